"""Tells a sheet that has lost most of what it had, as under a filter or during a paste, from one that was edited."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

# Losses this close together count as one, so that a sheet cannot drain away in small steps.
RUN_OF_LOSSES = timedelta(days=1)
# Deleting a trial race, or a few rows of a young sheet, is an ordinary edit.
_FEWEST_RACES, _FEWEST_ROWS = 2, 5


@dataclass(frozen=True)
class RowCounts:
    """How many rows one race has `stored`, has `lost` in the present run of losses, and has `found` in the sheet."""

    stored: int
    lost: int
    found: int


@dataclass(frozen=True)
class Shrinkage:
    """`races` are the stored races that the sheet lacks, or has fewer rows of."""

    of: Literal["races", "rows"]
    races: list[str]


def shrinkage(counts: Mapping[str, RowCounts], rows_of_new_races: int) -> Shrinkage | None:
    """Return what the sheet has lost most of, if this reading of it adds to the loss."""
    had = {name: each for name, each in counts.items() if each.stored or each.lost}
    gone = [name for name, each in had.items() if not each.found]
    if len(gone) >= _FEWEST_RACES and 2 * len(gone) > len(had) and (fresh := [n for n in gone if had[n].stored]):
        return Shrinkage("races", fresh)
    rows = sum(each.stored + each.lost for each in had.values())
    lost = sum(max(0, each.stored + each.lost - each.found) for each in had.values())
    # Rows that only moved, as when a race is split into heats, leave the sheet no shorter.
    is_shorter = rows_of_new_races + sum(each.found - each.stored for each in counts.values()) < 0
    if is_shorter and lost >= _FEWEST_ROWS and 2 * lost > rows:
        return Shrinkage("rows", [name for name, each in had.items() if each.found < each.stored])
    return None
