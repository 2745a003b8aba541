"""Decides what a file has lost of the stored races, and whether a sheet has lost too much."""

import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from seedrank.core.records import Entry, Race
from seedrank.imports.files.faults import FileError
from seedrank.imports.files.results.races import FileRace
from seedrank.imports.records import LostEntry

# Losses this close together count as one, so that a sheet cannot drain away in small steps.
_RUN_OF_LOSSES = timedelta(days=1)
# Deleting a trial race, or a few rows of a young sheet, is an ordinary edit.
_FEWEST_RACES, _FEWEST_ROWS = 2, 5


class _RowCounts(NamedTuple):
    """The numbers of rows that a race has `stored`, has `lost` in this run of losses, and is `found` with."""

    stored: int
    lost: int
    found: int


class ShrunkError(FileError):
    """A sheet has lost too much. The message neither names nor counts the `races`, which may still be secret."""

    def __init__(self, message: str, races: Sequence[str]) -> None:
        super().__init__(message, message)
        self.races = races


def refuse_shrinkage(
    stored: Sequence[Race],
    lost: Mapping[str, Sequence[LostEntry]],
    found: Mapping[str, FileRace],
    moves: Mapping[str, str],
    forced: Callable[[str], bool],
    now: datetime,
) -> None:
    """Raise ShrunkError if a sheet has lost most of its races or rows. `moves` has the new keys of renamed races."""
    counts, since, unclaimed = {}, now - _RUN_OF_LOSSES, dict(found)
    for race in sorted(stored, key=lambda race: race.name not in moves):
        typed = unclaimed.pop(moves.get(race.name, race.name), None)
        rows = len(typed.entries) if typed else 0
        if typed and forced(typed.name):
            counts[race.name] = _RowCounts(rows, 0, rows)
        else:
            lately = sum(entry.lost_at > since for entry in lost.get(race.name, ()))
            counts[race.name] = _RowCounts(len(race.entries), lately, rows)
    if not (shrunk := _shrinkage(counts, sum(len(race.entries) for race in unclaimed.values()))):
        return
    lost_most_of, at_fault = shrunk
    problem = f"It has lost most of its {lost_most_of}" if found else "It has a header but no results"
    league = stored[0].name.split("/")[1]
    way_on = f"delete each race that has gone with `seedrank drop --race RACE --league {shlex.quote(league)}`"
    if found and lost_most_of == "rows":
        way_on = f"list each race that has lost rows in the key `force`, and {way_on}"
    raise ShrunkError(f"{problem}. Put them back, or if that was meant, {way_on}.", at_fault)


def _shrinkage(
    counts: Mapping[str, _RowCounts], rows_of_new_races: int
) -> tuple[Literal["races", "rows"], list[str]] | None:
    """Return what a sheet has lost most of, and the races that lack rows, if this reading adds to the loss.

    A filter or a paste under way does that to a sheet, and an ordinary edit does not.
    """
    had = {name: each for name, each in counts.items() if each.stored or each.lost}
    gone = [name for name, each in had.items() if not each.found]
    if len(gone) >= _FEWEST_RACES and 2 * len(gone) > len(had) and (fresh := [n for n in gone if had[n].stored]):
        return ("races", fresh)
    rows = sum(each.stored + each.lost for each in had.values())
    lost = sum(max(0, each.stored + each.lost - each.found) for each in had.values())
    # Rows that only moved, as when a race is split into heats, leave the sheet no shorter.
    is_shorter = rows_of_new_races + sum(each.found - each.stored for each in counts.values()) < 0
    if is_shorter and lost >= _FEWEST_ROWS and 2 * lost > rows:
        return ("rows", [name for name, each in had.items() if each.found < each.stored])
    return None


def still_lost(
    earlier: Sequence[LostEntry], before: Sequence[Entry], race: Race | None, at: datetime
) -> list[LostEntry]:
    """Return what a race has lost, `earlier` or of the entries it had `before`, now that it is `race` or has gone.

    A result that has only passed to another racer is not lost.
    """
    entries = race.entries if race else ()
    racers, racers_before = ({entry.racer_id for entry in each} for each in (entries, before))
    known = [*(LostEntry(each.racer_id, each.status, each.seconds, at) for each in before), *earlier]
    accounted = racers_before | {each.racer_id for each in earlier}
    arrived = Counter((each.status, each.seconds) for each in entries if each.racer_id not in accounted)
    remaining = []
    for each in (each for each in known if each.racer_id not in racers):
        if arrived[each.status, each.seconds]:
            arrived[each.status, each.seconds] -= 1
        else:
            remaining.append(each)
    return remaining
