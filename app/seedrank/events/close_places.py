"""Which places of a seeding the results leave open."""

from collections.abc import Sequence
from itertools import pairwise
from math import hypot

from seedrank.core.records import Row

# The widths of 90% intervals are 3.29 standard deviations. A lead of 0.25 of them is a 60% chance of being the better.
_LEAD_PER_WIDTH = 0.25 / 3.29


def too_close(one: Row | None, other: Row | None, by: str = "skill") -> bool:
    """Of two rows of a fit's skills. None is someone whom it does not know."""
    if not (one and other):
        return one is other
    width = hypot(*(row["skill_q95"] - row["skill_q05"] for row in (one, other)))
    return bool(abs(one[by] - other[by]) < _LEAD_PER_WIDTH * width)


def order_determined(close_to_next: Sequence[bool]) -> list[bool]:
    """For each of a list, from whether each but the last is too close to the one after it."""
    return [not (above or below) for above, below in pairwise([False, *close_to_next, False])]
