"""Computes rank-normalised R-hat and effective sample sizes (Vehtari et al. 2021), for many columns at once.

arviz-stats loops over columns, which took longer than the sampling. A test holds these values to its own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from seedrank.core.processes.cores import on_every_core
from seedrank.model.arrays import Floats

_VALUES_PER_BLOCK = 200_000
_POSITION_BITS = 2**28 - 1


@dataclass(frozen=True)
class Convergence:
    """Each array holds one value per column, which is NaN where the column is constant or not finite."""

    rhat: Floats
    ess_bulk: Floats
    ess_tail: Floats


def convergence(draws: Floats) -> Convergence:
    """Measure chains x an even number of draws x columns."""
    chains, length, columns = draws.shape
    half = length // 2
    result = np.full((3, columns), np.nan)
    step = max(1, _VALUES_PER_BLOCK // (chains * length))

    def measure_block(start: int) -> None:
        block = np.moveaxis(draws[:, :, start : start + step], 2, 0)
        split = np.concatenate([block[:, :, :half], block[:, :, -half:]], axis=1).astype(np.float32)
        width = np.ptp(split, axis=(1, 2))
        varies = (width > 0) & np.isfinite(width)
        if varies.any():
            result[:, start + np.flatnonzero(varies)] = _measure(np.ascontiguousarray(split[varies]))

    on_every_core(measure_block, range(0, columns, step))
    return Convergence(*result)


def _measure(split: Floats) -> tuple[Floats, Floats, Floats]:
    """Measure columns x half-chains x draws."""
    bulk, ordered = _normal_scores(split)
    total = ordered.shape[1]
    median = (ordered[:, total // 2] + ordered[:, (total - 1) // 2]) / 2
    folded, _ = _normal_scores(np.abs(split - median[:, None, None]))
    tails = [(split <= ordered[:, int(share * (total - 1)), None, None]).astype(np.float32) for share in (0.05, 0.95)]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.maximum(_rhat(bulk), _rhat(folded)), _ess(bulk), np.minimum(*map(_ess, tails))


def _normal_scores(split: Floats) -> tuple[Floats, Floats]:
    """Return each value's normal score, and each column's values in order."""
    flat = split.reshape(len(split), -1)
    total = flat.shape[1]
    # Widening leaves a value's low bits empty. With its position in them, a sort is an argsort at twice the speed.
    tagged = flat.astype(np.float64)
    bits = tagged.view(np.int64)
    bits |= np.arange(total)
    tagged.sort(axis=1)
    order = bits & _POSITION_BITS
    order += (np.arange(len(flat)) * total)[:, None]
    scores = np.zeros(flat.size, dtype=np.float32)
    scores[order] = ndtri((np.arange(1, total + 1) - 0.375) / (total + 0.25))
    return scores.reshape(split.shape), tagged.astype(np.float32)


def _rhat(split: Floats) -> Floats:
    length = split.shape[2]
    means = split.mean(axis=2)
    within = (np.vecdot(split, split) - length * means**2).mean(axis=1) / (length - 1)
    return np.asarray(np.sqrt((length - 1) / length + means.var(axis=1, ddof=1) / within))


def _ess(split: Floats) -> Floats:
    """Sum Geyer's initial monotone sequence one pair of lags at a time, since most columns end within a few."""
    columns, chains, length = split.shape
    means = split.mean(axis=2, keepdims=True)
    centred = split - means

    def autocovariance(lag: int) -> Floats:
        return np.asarray(np.vecdot(centred[:, :, lag:], centred[:, :, : length - lag]).mean(axis=1) / length)

    variance = autocovariance(0)
    within, pooled = variance * length / (length - 1), variance + means[:, :, 0].var(axis=1, ddof=1)
    last_pair = 2 - (within - autocovariance(1)) / pooled
    time, open_columns = 2 * last_pair - 1, np.arange(columns)
    for lag in range(2, length - 2, 2):
        even, odd = (1 - (within - autocovariance(lag + step)) / pooled for step in (0, 1))
        goes_on = (even + odd > 0) & (lag + 2 < length - 2)
        last_pair = np.minimum(even + odd, last_pair)
        time[open_columns] += np.where(goes_on, 2 * last_pair, np.maximum(even, 0))
        if not goes_on.any():
            break
        if not goes_on.all():
            open_columns, centred = open_columns[goes_on], centred[goes_on]
            within, pooled, last_pair = within[goes_on], pooled[goes_on], last_pair[goes_on]
    return np.asarray(chains * length / np.maximum(time, 1 / np.log10(chains * length)))
