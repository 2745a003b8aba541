"""Works out an audit's posteriors: of a suspected bias, and of the symbol that follows each context."""

import numpy as np
from scipy.special import betaincc, betaincinv, xlog1py, xlogy

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import Row
from seedrank.model.arrays import Floats
from seedrank.studies.audit.draws import Draws
from seedrank.studies.audit.files import Favourites

MASS = 0.89
_BISECTIONS = 30


def bias_signal(visits: int, hits: int, baseline: float, prior_weight: float) -> Row:
    """Summarise the posterior of `p - baseline`, for `hits ~ Binomial(visits, p)` and a Beta prior at `baseline`."""
    if not 0 <= hits <= visits or not 1 <= visits <= 10**12:
        raise InputError(f"{hits} hits in {visits} visits cannot be: hits run from 0 to the visits, of 1 to 10^12.")
    if not 0 < baseline < 1:
        raise InputError("Some symbols must be favoured and some not, or there is no bias to measure.")
    a, b = hits + prior_weight * baseline, visits - hits + prior_weight * (1 - baseline)
    mean = a / (a + b)
    low, high = highest_density(np.array([a]), np.array([b]))
    return {
        "visits": visits,
        "hits": hits,
        "baseline": baseline,
        "mean": mean - baseline,
        "sd": float(np.sqrt(mean * (1 - mean) / (a + b + 1))),
        "low": float(low[0] - baseline),
        "high": float(high[0] - baseline),
        "p_positive": float(betaincc(a, b, baseline)),
    }


def signal_of(draws: Draws, favourites: Favourites, shares: Floats) -> Row:
    """Measure how much more often than by chance a favoured symbol comes up. `shares` are the chances without bias."""
    order = len(next(iter(favourites)))
    favoured = np.array([[one in favourites.get(key, ()) for one in draws.symbols] for key in draws.contexts(order)])
    at = np.flatnonzero(draws.position >= order)
    at = at[favoured[draws.context_numbers(order, at)].any(axis=1)]
    if not len(at):
        raise TooLittleDataError(
            f"No draw follows {'>'.join(next(iter(favourites)))!r}, so there is no bias to measure."
        )
    context = draws.context_numbers(order, at)
    hit = favoured[context, draws.drawn[at]]
    sequences = int(draws.sequence[-1]) + 1
    visits, hits = (np.bincount(which, minlength=sequences) for which in (draws.sequence[at], draws.sequence[at][hit]))
    by_sequence = [{"visits": int(n), "hits": int(x)} for n, x in zip(visits, hits, strict=True)]
    baseline = float((favoured @ shares)[context].mean())
    return bias_signal(len(at), int(hit.sum()), baseline, len(draws.symbols)) | {"by_sequence": by_sequence}


def posterior_rows(draws: Draws, order: int, claimed: Floats | None) -> list[Row]:
    """Return the chance of each symbol after each context seen, under a flat prior. `claimed` is contexts x symbols."""
    counts, contexts = draws.counts(order), draws.contexts(order)
    occurred = np.flatnonzero(counts.any(axis=1))
    own = counts[occurred] + 1
    total = own.sum(axis=1, keepdims=True)
    low, high = highest_density(own, total - own)
    rows = []
    for (at, symbol), count in np.ndenumerate(counts[occurred]):
        claim = None if claimed is None else float(claimed[occurred[at], symbol])
        bounds = {"low": float(low[at, symbol]), "high": float(high[at, symbol])}
        rows.append(
            {"order": order, "context": list(contexts[occurred[at]]), "symbol": draws.symbols[symbol]}
            | {"count": int(count), "mean": float((count + 1) / total[at, 0]), **bounds, "claimed": claim}
            | {"claim_inside": None if claim is None else bounds["low"] <= claim <= bounds["high"]}
        )
    return rows


def highest_density(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the shortest intervals that hold MASS of Beta(a, b). Their ends have equal density, or one is 0 or 1."""
    shape = a.shape
    (a, b), which = np.unique(np.stack([a.ravel(), b.ravel()]), axis=1, return_inverse=True)
    least, most = np.zeros_like(a), np.full_like(a, 1 - MASS)
    for _ in range(_BISECTIONS):
        tail = (least + most) / 2
        ends = betaincinv(a, b, np.stack([tail, tail + MASS]))
        log_density = xlogy(a - 1, ends) + xlog1py(b - 1, -ends)
        too_low = log_density[0] < log_density[1]
        least, most = np.where(too_low, tail, least), np.where(too_low, most, tail)
    low, high = np.where((a <= 1) & (b > a), 0, ends[0]), np.where((b <= 1) & (a > b), 1, ends[1])
    return low[which].reshape(shape), high[which].reshape(shape)
