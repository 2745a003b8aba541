"""Makes bootstrap intervals for many statistics at once, which stay defined when resamples do not vary."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from seedrank.core.progress import task
from seedrank.model.arrays import Floats, Ints, Rng

Method = Literal["basic", "percentile", "bc", "bca"]
_TIED = 1e-12


def bootstrap(
    statistic: Callable[[Floats], Floats], counts: Ints, resamples: int, confidence: float, rng: Rng
) -> tuple[Floats, dict[Method, Floats]]:
    """Return the estimate, and each method's bounds as 2 x statistics. `statistic` maps outcomes' shares to chances."""
    total = counts.sum()
    estimate = statistic(counts / total)
    # A resample is its counts, and samples of few kinds repeat theirs often.
    distinct, which = np.unique(rng.multinomial(total, counts / total, resamples), axis=0, return_inverse=True)
    values = np.empty((len(distinct), len(estimate)))
    with task("Resampling", len(distinct)) as advance:
        for number, row in enumerate(distinct):
            values[number] = statistic(row / total)
            advance()
    left_out = np.stack([statistic(row / (total - 1)) for row in counts - np.eye(len(counts))])
    return estimate, intervals(estimate, values[which], acceleration(left_out, counts), confidence)


def intervals(estimate: Floats, resampled: Floats, accelerations: Floats, confidence: float) -> dict[Method, Floats]:
    """Return each method's bounds. `resampled` is resamples x statistics, and is sorted in place."""
    resampled.sort(axis=0)
    z = ndtri([[(1 - confidence) / 2], [(1 + confidence) / 2]])
    bias = _bias(estimate, resampled)
    percentile = _quantiles(resampled, ndtr(z + np.zeros_like(bias)))
    # Past its pole the BCa formula would change sign; the bound is then the most extreme resample.
    stretch = np.maximum(1 - accelerations * (bias + z), 1e-9)
    return {
        "basic": np.clip(2 * estimate - percentile[::-1], 0, 1),
        "percentile": percentile,
        "bc": _quantiles(resampled, ndtr(2 * bias + z)),
        "bca": _quantiles(resampled, ndtr(bias + (bias + z) / stretch)),
    }


def acceleration(left_out: Floats, counts: Ints) -> Floats:
    """Return BCa's acceleration from a jackknife with one row per kind of outcome, or zero where nothing varies."""
    influence = counts @ left_out / counts.sum() - left_out
    size = np.abs(influence).max(axis=0)
    varies = size > _TIED * left_out.max(axis=0)
    influence = np.where(varies, influence, 1) / np.where(varies, size, 1)
    return np.where(varies, counts @ influence**3 / (6 * (counts @ influence**2) ** 1.5), 0)


def _bias(estimate: Floats, resampled: Floats) -> Floats:
    """Return BCa's bias. Ties count half, and the share stays off 0 and 1, where its normal score is infinite."""
    below = (resampled < estimate * (1 - _TIED)).sum(axis=0) + (resampled <= estimate * (1 + _TIED)).sum(axis=0)
    return np.asarray(ndtri(np.clip(below, 1, 2 * len(resampled) - 1) / (2 * len(resampled))))


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    """Return quantiles as `numpy.quantile` would, but with separate shares for each column."""
    position = shares * (len(ordered) - 1)
    index = np.minimum(position.astype(np.intp), len(ordered) - 2)
    below, above = (np.take_along_axis(ordered, index + step, axis=0) for step in (0, 1))
    return np.asarray(below + (position - index) * (above - below))
