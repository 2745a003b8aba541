"""Decides what a file has lost of the stored races, and whether a sheet has lost too much."""

import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from seedrank.core.clock import now
from seedrank.core.records import Entry, Race
from seedrank.imports.files.faults import FileError
from seedrank.imports.files.results.races import FileRace
from seedrank.imports.queries.lost import LostEntry
from seedrank.imports.shrinking import RUN_OF_LOSSES, RowCounts, shrinkage


class ShrunkError(FileError):
    """The message names none of the `races` at fault and counts nothing, since they may still be secret."""

    def __init__(self, message: str, races: Sequence[str]) -> None:
        super().__init__(message, message)
        self.races = races


def refuse_shrinkage(
    stored: Sequence[Race],
    lost: Mapping[str, Sequence[LostEntry]],
    found: Mapping[str, FileRace],
    moves: Mapping[str, str],
    forced: Callable[[str], bool],
) -> None:
    """Raise ShrunkError if a sheet has lost most of its races or rows. `moves` has the new keys of renamed races."""
    counts, since, unclaimed = {}, now() - RUN_OF_LOSSES, dict(found)
    for race in sorted(stored, key=lambda race: race.name not in moves):
        typed = unclaimed.pop(moves.get(race.name, race.name), None)
        rows = len(typed.entries) if typed else 0
        if typed and forced(typed.name):
            counts[race.name] = RowCounts(rows, 0, rows)
        else:
            lately = sum(entry.lost_at > since for entry in lost.get(race.name, ()))
            counts[race.name] = RowCounts(len(race.entries), lately, rows)
    if not (shrunk := shrinkage(counts, sum(len(race.entries) for race in unclaimed.values()))):
        return
    problem = f"It has lost most of its {shrunk.of}" if found else "It has a header but no results"
    league = stored[0].name.split("/")[1]
    way_on = f"delete each race that has gone with `seedrank drop --race RACE --league {shlex.quote(league)}`"
    if found and shrunk.of == "rows":
        way_on = f"list each race that has lost rows in the key `force`, and {way_on}"
    raise ShrunkError(f"{problem}. Put them back, or if that was meant, {way_on}.", shrunk.races)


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
