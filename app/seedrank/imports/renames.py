"""Recognises a renamed race or a respelt racer by their results."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from seedrank.core.records import Status

# A corrected hour or time zone moves a race by less.
SAME_OCCASION = timedelta(days=1)


class Result(NamedTuple):
    """One racer's result. `racer` is an account's id, a label for a new name, or None for a deleted racer."""

    racer: str | None
    status: Status
    seconds: float | None


@dataclass(frozen=True)
class RaceResults:
    """A race as it is stored, or as a file gives it. `lost` are the results that a stored race has lately lost."""

    started_at: datetime
    results: Sequence[Result]
    lost: Sequence[Result] = ()

    @cached_property
    def racers(self) -> set[str | None]:
        return {each.racer for each in self.results}

    @cached_property
    def known(self) -> list[Result]:
        return [*self.results, *self.lost]

    def is_same_day(self, other: "RaceResults") -> bool:
        return abs(self.started_at - other.started_at) <= SAME_OCCASION


Races = Mapping[str, RaceResults]
# A row is a race's name, and one racer's status and time in it.
_Row = tuple[str, Status, float | None]


def renamed_races(stored: Races, found: Races, newcomers: Set[str]) -> dict[str, str]:
    """Return the new name of each stored race whose results now stand under another, as in a swap or a renumbering.

    Where several races could go on under one name, the one with the most results there does. `newcomers` are the
    racers in `found` who have no stored race.
    """
    holding = defaultdict(set)
    for name, race in found.items():
        for each in race.results:
            holding[each.seconds or (each.racer, race.started_at)].add(name)
    pairs = []
    for old, race in stored.items():
        keys = [each.seconds or (each.racer, race.started_at) for each in _telling(race.known)]
        for new in {name for key in keys for name in holding.get(key, ())}:
            shared = shared_results(race.known, race, found[new], newcomers)
            if shared and (old == new or _has_moved(race, found[new], newcomers)):
                pairs.append((-shared, old != new, not race.results, old, new))
    successors, taken = dict[str, str](), set[str]()
    for *_, old, new in sorted(pairs):
        if old not in successors and new not in taken:
            successors[old] = new
            taken.add(new)
    return {old: new for old, new in successors.items() if old != new}


def shared_results(results: Sequence[Result], stored: RaceResults, found: RaceResults, newcomers: Set[str]) -> int:
    """Count the stored race's `results` that `found` has too. On the same day, their racers may be respelt."""
    wanted, given = Counter(_telling(results)), Counter(found.results)
    exact = (wanted & given).total()
    if not stored.is_same_day(found):
        return exact
    times = Counter(each.seconds for each in (wanted - given).elements() if each.seconds)
    respelt = Counter(e.seconds for e in (given - wanted).elements() if e.seconds and e.racer in newcomers)
    return exact + (times & respelt).total()


def _telling(results: Sequence[Result]) -> Sequence[Result]:
    """Return the results that identify a race: its finishes, or its forfeits if nobody finished."""
    return [each for each in results if each.seconds] or results


def _has_moved(stored: RaceResults, found: RaceResults, newcomers: Set[str]) -> bool:
    """Say whether most of its finishes are in `found`. Half will do if the day and the field are the same."""
    same_day = stored.is_same_day(found)
    for results in (stored.results, stored.known):
        shared, count = shared_results(results, stored, found, newcomers), len(_telling(results))
        enough = 2 * shared > count or (2 * shared == count and same_day and stored.racers == found.racers)
        # On another day, one equal time is chance.
        if enough and shared > (0 if same_day else 1):
            return True
    return False


def renamed_racers(stored: Races, found: Races, renamable: Set[str], new_names: Set[str]) -> dict[str, str]:
    """Return the new name of each racer who was respelt. Races of one name in `stored` and `found` are the same race.

    The old name must leave every row, two or more, and one of `new_names` must take exactly those results. It may
    also be in races that are new, and bring back results that the racer lost lately. `renamable` are the accounts
    that have no result outside `stored`.
    """
    had = _rows_by_racer({name: race.results for name, race in stored.items()})
    known = _rows_by_racer({name: race.known for name, race in stored.items()})
    given = _rows_by_racer({name: race.results for name, race in found.items() if name in stored})
    staying = {racer for race in found.values() for racer in race.racers}
    holders = defaultdict(list)
    for old in (known.keys() & renamable) - staying:
        for row in known[old]:
            holders[row].append(old)
    pairs = [
        (old, new)
        for new, rows in given.items()
        if new in new_names and len(rows) > 1
        for old in holders.get(next(iter(rows)), ())
        if had.get(old, set()) <= rows <= known[old]
    ]
    # Two racers who only ever forfeited the same races cannot be told apart.
    mentions = Counter(racer for pair in pairs for racer in pair)
    return {old: new for old, new in pairs if mentions[old] == mentions[new] == 1}


def _rows_by_racer(races: Mapping[str, Sequence[Result]]) -> dict[str, set[_Row]]:
    rows = defaultdict(set)
    for name, results in races.items():
        for racer, status, seconds in results:
            if racer:
                rows[racer].add((name, status, seconds))
    return dict(rows)


class StandIn(NamedTuple):
    """A racer who has come into a race in place of a `withheld` one, and if `same_result` has their result."""

    race: str
    racer: str
    withheld: str
    same_result: bool


def stand_ins(stored: Races, found: Races, withheld: Set[str], newcomers: Set[str]) -> Iterator[StandIn]:
    """Yield the racers who may be hidden or erased racers under another name.

    That is whoever takes over the result that one of them loses, or if nobody does, each newcomer to that race who
    does not take over another racer's finish.
    """
    finishers = defaultdict(list)
    arrivals: dict[str, list[Result]] = {}
    for name, race in found.items():
        before = stored[name].racers if name in stored else set()
        arrivals[name] = [each for each in race.results if each.racer not in before]
        for each in arrivals[name]:
            finishers[each.seconds].append((name, each.racer))
    for name, race in stored.items():
        staying, arrived = found[name].racers if name in found else set(), arrivals.get(name, [])
        freed = {each.seconds for each in race.known if each.seconds and each.racer not in staying}
        unexplained = [each for each in arrived if each.racer in newcomers and each.seconds not in freed]
        for gone in race.known:
            if not gone.racer or gone.racer not in withheld or gone.racer in staying:
                continue
            is_fresh = gone.racer in race.racers or not race.results
            takers = [
                (name, each.racer)
                for each in arrived
                if each[1:] == gone[1:] and (gone.seconds or is_fresh or each.racer in newcomers)
            ]
            if gone.seconds and not takers:
                takers = [(at, who) for at, who in finishers[gone.seconds] if race.is_same_day(found[at])]
            suspects = takers or [(name, each.racer) for each in unexplained if is_fresh]
            for at, racer in suspects:
                if racer and racer not in withheld:
                    yield StandIn(at, racer, gone.racer, bool(takers))
