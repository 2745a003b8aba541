"""Names the array types, and sums values by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Rng = np.random.Generator


def sums(group: Ints, values: Floats | Flags, groups: int = 0) -> Floats:
    return np.asarray(np.bincount(group, values, groups), dtype=float)
