"""Finds a room's results in an imported race. An import cannot refuse them if the room is scraped only afterwards."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from seedrank.core.records import Entry, Race

# A file gives its own zone's day, and a room the moment in UTC.
ANY_ZONES_DAY = timedelta(days=1, hours=14)


@dataclass(frozen=True)
class TypedRoom:
    """A typed room says that the entries at `positions` of the imported `race` are results of `room`."""

    race: str
    room: str
    positions: frozenset[int]


def typed_rooms(races: Sequence[Race]) -> Iterator[TypedRoom]:
    """Yield each room that an imported race repeats, in whole or in part. `races` are in start order."""
    rooms = [race for race in races if race.category]
    names, starts = {room.name for room in rooms}, [room.started_at for room in rooms]
    for race in (each for each in races if not each.category):
        # A room's export is imported under the room's name.
        if (title := race.name.split("/", 2)[-1]) in names:
            yield TypedRoom(race.name, title, frozenset(range(len(race.entries))))
            continue
        earliest, latest = race.started_at - ANY_ZONES_DAY, race.started_at + ANY_ZONES_DAY
        for room in rooms[bisect_left(starts, earliest) : bisect_right(starts, latest)]:
            if _is_repeat(race, room, pairs := _equal_results(race, room)):
                yield TypedRoom(race.name, room.name, _positions_in_room(race, room, pairs))


def _has_no_account(entry: Entry) -> bool:
    """Say whether the entry lacks a site account, as it must until the racer's first room has been scraped."""
    return not entry.racer_id or entry.racer_id.startswith("import/")


def _equal_results(race: Race, room: Race) -> dict[int, int]:
    """Pair the positions of entries with the same result, by the same racer or by one who had no account."""
    by_second = defaultdict(list)
    for at, entry in enumerate(room.entries):
        by_second[int(entry.seconds or 0)].append((at, entry))
    typed, pairs = {entry.racer_id for entry in race.entries}, dict[int, int]()
    for position, entry in enumerate(race.entries):
        seconds = entry.seconds or 0
        # Files round or drop the site's fractions.
        near = (each for whole in range(int(seconds) - 1, int(seconds) + 2) for each in by_second.get(whole, ()))
        for at, theirs in near:
            same_racer = theirs.racer_id == entry.racer_id or (_has_no_account(entry) and theirs.racer_id not in typed)
            if same_racer and abs((theirs.seconds or 0) - seconds) < 1 and at not in pairs.values():
                pairs[position] = at
                break
    return pairs


def _is_repeat(race: Race, room: Race, pairs: Mapping[int, int]) -> bool:
    """Say whether most finishes agree. One shared time may be chance or a time limit, unless all else agrees too."""
    shared = [race.entries[position] for position in pairs if race.entries[position].seconds]
    finishes = min(sum(bool(entry.seconds) for entry in each.entries) for each in (race, room))
    telling = sum(count == 1 for count in Counter(entry.seconds for entry in shared).values())
    if telling > 1 and 2 * len(shared) > finishes:
        return True
    same_field = len(race.entries) == len(room.entries) == len(pairs) > 1
    return bool(shared) and same_field and not all(map(_has_no_account, race.entries))


def _positions_in_room(race: Race, room: Race, pairs: Mapping[int, int]) -> frozenset[int]:
    """Add the entries with a mistyped time to the pairs. The rest are runs that were made outside the room."""
    entered = {entry.racer_id for entry in room.entries}
    theirs = {position for position, entry in enumerate(race.entries) if position in pairs or entry.racer_id in entered}
    unknown = {position for position, entry in enumerate(race.entries) if _has_no_account(entry)} - theirs
    return frozenset(theirs | unknown if len(theirs | unknown) == len(room.entries) else theirs)
