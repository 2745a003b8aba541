"""Dirichlet posteriors of what follows each context, with highest-density intervals."""

import numpy as np
from scipy.special import betaincinv, xlog1py, xlogy

from seedrank.core.records import Row
from seedrank.model.arrays import Floats
from seedrank.studies.audit.draws import Draws

MASS = 0.89
_BISECTIONS = 30


def posterior_rows(draws: Draws, order: int, claimed: Floats | None) -> list[Row]:
    """Each symbol after each context that occurred, under a flat prior. `claimed` is contexts x symbols."""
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
    """The shortest intervals that hold MASS of Beta(a, b): their ends have equal density, or one is 0 or 1."""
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
