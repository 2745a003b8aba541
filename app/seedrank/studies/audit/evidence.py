"""Which order of Markov chain the draws support, and how a claim fares against them.

Every model is judged on the same draws: those that follow two others in their sequence.
"""

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy

from seedrank.core.errors import InputError
from seedrank.core.records import Row
from seedrank.model.arrays import Floats
from seedrank.studies.audit.draws import ORDERS, Draws
from seedrank.studies.audit.files import Claim

# The prior's concentration per symbol, from nearly fixed successors to nearly no memory. Each is equally likely.
CONCENTRATIONS = np.geomspace(0.1, 100, 31)
# Weaker evidence than this, either way, is "barely worth mentioning" (Jeffreys).
LOG_FACTOR_TO_MATTER = np.log(3)


def log_bayes_factors(draws: Draws) -> Floats:
    """Each order against no memory. Every context's prior is centred on the overall frequencies.

    So an order gains nothing from uneven frequencies, and only from their changing with the context.
    """
    shares = draws.shares
    no_memory = draws.counts(0, skip=ORDERS[-1])[0] @ np.log(shares)
    memory = [_log_evidence(draws.counts(order, skip=ORDERS[-1]), shares) - no_memory for order in ORDERS[1:]]
    return np.array([0, *memory])


def supported_order(log_factors: Floats) -> int:
    """The highest order that clearly beats every lower one."""
    return max(order for order in ORDERS if (log_factors[order] - log_factors[:order] > LOG_FACTOR_TO_MATTER).all())


def claimed_chances(draws: Draws, claim: Claim, order: int) -> Floats | None:
    """Contexts of `order` x symbols, or None if the claim has a longer memory."""
    memory, chances = _tabulate(draws, claim)
    return np.tile(chances, (len(draws.symbols) ** (order - memory), 1)) if memory <= order else None


def judge_claim(draws: Draws, claim: Claim) -> Row:
    """The claim's Bayes factor against "something else": any of the three orders, centred on equal chances."""
    memory, chances = _tabulate(draws, claim)
    even = np.full(len(draws.symbols), 1 / len(draws.symbols))
    ruled_out = int(draws.counts(memory)[chances == 0].sum())
    others = [_log_evidence(draws.counts(order, skip=ORDERS[-1]), even) for order in ORDERS]
    log_factor = xlogy(draws.counts(memory, skip=ORDERS[-1]), chances).sum() - logsumexp(others, b=1 / len(ORDERS))
    rejected = ruled_out or log_factor < -LOG_FACTOR_TO_MATTER
    return {
        "order": memory,
        "log_bayes_factor": None if ruled_out else float(log_factor),
        "impossible_draws": ruled_out,
        "verdict": "contradicted" if rejected else "supported" if log_factor > LOG_FACTOR_TO_MATTER else "undecided",
    }


def _tabulate(draws: Draws, claim: Claim) -> tuple[int, Floats]:
    """The claim's order, and its contexts x symbols."""
    memory = len(next(iter(claim)))
    contexts = draws.contexts(memory)
    for context, counts in zip(contexts, draws.counts(memory), strict=True):
        if counts.any() and context not in claim:
            raise InputError(f"The claim says nothing of what follows {'>'.join(context)!r}. Add its rows.")
    table = [[claim.get(context, {}).get(symbol, 0) for symbol in draws.symbols] for context in contexts]
    return memory, np.array(table, dtype=float)


def _log_evidence(counts: Floats, centre: Floats) -> float:
    """The Dirichlet-multinomial probability of the draws, averaged over CONCENTRATIONS."""
    context, symbol = np.nonzero(counts)
    totals = counts.sum(axis=1)
    weight = CONCENTRATIONS[:, None] * len(centre)
    prior = weight * centre[symbol]
    each = (gammaln(prior + counts[context, symbol]) - gammaln(prior)).sum(axis=1)
    each -= (gammaln(weight + totals) - gammaln(weight)).sum(axis=1)
    return float(logsumexp(each, b=1 / len(each)))
