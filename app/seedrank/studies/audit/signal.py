"""One number for a suspected bias: how much more often than chance a favoured symbol comes up."""

import numpy as np
from scipy.special import betaincc

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import Row
from seedrank.model.arrays import Floats
from seedrank.studies.audit.draws import Draws
from seedrank.studies.audit.files import Favourites
from seedrank.studies.audit.posteriors import highest_density


def bias_signal(visits: int, hits: int, baseline: float, prior_weight: float) -> Row:
    """The posterior of `p - baseline`, for `hits ~ Binomial(visits, p)` and a Beta prior with mean `baseline`."""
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
    """Counts the visits to the contexts that have favourites. `shares` are the symbols' chances without bias."""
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
