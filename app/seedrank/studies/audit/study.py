"""Audits sequences: which order of Markov chain they support, how a claim fares, and how strong a bias is.

Every model is judged on the same draws: those that follow two others in their sequence.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy

from seedrank.core.errors import InputError
from seedrank.core.records import Row
from seedrank.model.arrays import Floats
from seedrank.studies.audit.draws import ORDERS, Draws
from seedrank.studies.audit.files import Claim, Favourites
from seedrank.studies.audit.posteriors import MASS, posterior_rows, signal_of

# The prior's concentration per symbol, from nearly fixed successors to nearly no memory. Each is equally likely.
CONCENTRATIONS = np.geomspace(0.1, 100, 31)
# Weaker evidence than this, either way, is "barely worth mentioning" (Jeffreys).
LOG_FACTOR_TO_MATTER = np.log(3)


def log_bayes_factors(draws: Draws) -> Floats:
    """Return each order's evidence against no memory, with every prior centred on the overall frequencies.

    So an order gains nothing from uneven frequencies, and only from their changing with the context.
    """
    shares = draws.shares
    no_memory = draws.counts(0, skip=ORDERS[-1])[0] @ np.log(shares)
    memory = [_log_evidence(draws.counts(order, skip=ORDERS[-1]), shares) - no_memory for order in ORDERS[1:]]
    return np.array([0, *memory])


def supported_order(log_factors: Floats) -> int:
    """Return the highest order that clearly beats every lower one."""
    return max(order for order in ORDERS if (log_factors[order] - log_factors[:order] > LOG_FACTOR_TO_MATTER).all())


def claimed_chances(draws: Draws, claim: Claim, order: int) -> Floats | None:
    """Return a claim's chances as contexts of `order` x symbols, or None if it has a longer memory."""
    memory, chances = _tabulate(draws, claim)
    return np.tile(chances, (len(draws.symbols) ** (order - memory), 1)) if memory <= order else None


def judge_claim(draws: Draws, claim: Claim) -> Row:
    """Weigh a claim against any of the three orders, with priors centred on equal chances."""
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
    """Return a claim's order, and its chances as contexts x symbols."""
    memory = len(next(iter(claim)))
    contexts = draws.contexts(memory)
    for context, counts in zip(contexts, draws.counts(memory), strict=True):
        if counts.any() and context not in claim:
            raise InputError(f"The claim says nothing of what follows {'>'.join(context)!r}. Add its rows.")
    table = [[claim.get(context, {}).get(symbol, 0) for symbol in draws.symbols] for context in contexts]
    return memory, np.array(table, dtype=float)


def _log_evidence(counts: Floats, centre: Floats) -> float:
    """Return the log Dirichlet-multinomial probability of the draws, averaged over CONCENTRATIONS."""
    context, symbol = np.nonzero(counts)
    totals = counts.sum(axis=1)
    weight = CONCENTRATIONS[:, None] * len(centre)
    prior = weight * centre[symbol]
    each = (gammaln(prior + counts[context, symbol]) - gammaln(prior)).sum(axis=1)
    each -= (gammaln(weight + totals) - gammaln(weight)).sum(axis=1)
    return float(logsumexp(each, b=1 / len(each)))


def audit(
    sequences: Sequence[Sequence[str]],
    claim: Claim | None = None,
    favourites: Favourites | None = None,
    streaks_of: str | None = None,
) -> Row:
    """Audit some sequences. By default all symbols are claimed equally likely, and the signal is of any repeat.

    With `streaks_of`, nothing is claimed by default, and the signal is of that symbol's repeats.
    """
    draws = Draws.of(sequences, also=[symbol for chances in (claim or {}).values() for symbol in chances])
    if not (claim or streaks_of):
        claim = {(): dict.fromkeys(draws.symbols, 1 / len(draws.symbols))}
    claimed = [claimed_chances(draws, claim, order) if claim else None for order in ORDERS]
    log_factors = log_bayes_factors(draws)
    return {
        "supported_order": supported_order(log_factors),
        "symbols": list(draws.symbols),
        "sequence_count": len(sequences),
        "draw_count": len(draws.drawn),
        "interval_mass": MASS,
        "orders": [{"order": order, "log_bayes_factor": float(log_factors[order])} for order in ORDERS],
        "claim": judge_claim(draws, claim) if claim else None,
        "signal": _favoured(draws, claimed[0], favourites) if favourites else _repeats(draws, streaks_of),
        "posteriors": [row for order in ORDERS for row in posterior_rows(draws, order, claimed[order])],
    }


def _repeats(draws: Draws, only: str | None) -> Row:
    """Measure streaks against the symbols' own frequencies, since a common symbol repeats often by chance."""
    repeats: Favourites = {(symbol,): {symbol} for symbol in ([only] if only else draws.symbols)}
    return {"kind": f"{only} streaks" if only else "repeats"} | signal_of(draws, repeats, draws.shares)


def _favoured(draws: Draws, claimed: Floats | None, favourites: Favourites) -> Row:
    if unknown := sorted(set().union(*favourites, *favourites.values()).difference(draws.symbols)):
        raise InputError(f"The favourites name {unknown[0]!r}, which is never drawn. Write a context of two as A>B.")
    shares = np.full(len(draws.symbols), 1 / len(draws.symbols)) if claimed is None else claimed[0]
    return {"kind": "favourites"} | signal_of(draws, favourites, shares)
