"""Names the array types, and works out sums, means and quantiles over many columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Rng = np.random.Generator


def sums(group: Ints, values: Floats | Flags, groups: int = 0) -> Floats:
    return np.asarray(np.bincount(group, values, groups), dtype=float)


def quantiles(draws: Floats, shares: Sequence[float]) -> Floats:
    """Return quantiles over the first axis. A full SIMD sort is several times faster than `np.quantile`."""
    ordered = np.moveaxis(draws, 0, -1).copy(order="C")
    ordered.sort(axis=-1)
    position = np.multiply(shares, len(draws) - 1)
    below, above = (ordered[..., rounded(position).astype(int)] for rounded in (np.floor, np.ceil))
    return np.asarray(np.moveaxis(below + (above - below) * (position % 1), -1, 0))


def estimates(draws: Floats) -> list[tuple[float, float, float]]:
    """Return each column's mean, and the ends of its 90% interval."""
    return list(zip(draws.mean(axis=0, dtype=float).tolist(), *quantiles(draws, [0.05, 0.95]).tolist(), strict=True))
