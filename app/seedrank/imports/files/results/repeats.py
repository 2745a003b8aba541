"""Finds one day's results under two names."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator
from datetime import timedelta

from seedrank.core.records import Race

_DAY = timedelta(days=1)
# A file gives its own zone's day, and a room the moment in UTC.
_ANY_ZONES_DAY = _DAY + timedelta(hours=14)
# Keeps the search linear where someone is given the same time in race after race.
_RACES_REMEMBERED = 20


def repeats(races: Iterable[Race], suspects: Container[str], who: Callable[[str], str]) -> Iterator[tuple[Race, Race]]:
    """Each of the `suspects` that repeats another race, with that race. `who` gives what a racer's id is known by."""
    recent: defaultdict[tuple[str, int], deque[tuple[Race, float]]] = defaultdict(
        lambda: deque(maxlen=_RACES_REMEMBERED)
    )
    for race in sorted(races, key=lambda race: race.started_at):
        finishes = [(who(entry.racer_id), entry.seconds) for entry in race.entries if entry.racer_id and entry.seconds]
        shared: defaultdict[str, list[float]] = defaultdict(list)
        others = {}
        for racer, seconds in finishes:
            # Files round or drop the site's fractions.
            for whole in range(int(seconds) - 1, int(seconds) + 2):
                for other, theirs in recent.get((racer, whole), ()):
                    if abs(theirs - seconds) < 1 and _on_one_day(other, race):
                        shared[other.name].append(seconds)
                        others[other.name] = other
        for name, times in shared.items():
            if (race.name in suspects or name in suspects) and _is_repeat(race, others[name], times, who):
                yield (race, others[name]) if race.name in suspects else (others[name], race)
        for racer, seconds in finishes:
            recent[racer, int(seconds)].append((race, seconds))


def _on_one_day(earlier: Race, later: Race) -> bool:
    return later.started_at - earlier.started_at < (_ANY_ZONES_DAY if earlier.category or later.category else _DAY)


def _is_repeat(one: Race, other: Race, shared_times: list[float], who: Callable[[str], str]) -> bool:
    """Most finishes are the same. One shared time may be chance or a time limit, unless all else is the same too."""
    finishes = [sum(bool(entry.seconds) for entry in race.entries) for race in (one, other)]
    telling = sum(count == 1 for count in Counter(shared_times).values())
    if telling > 1 and 2 * len(shared_times) > min(finishes):
        return True
    first, second = (Counter(who(e.racer_id) if e.racer_id else "" for e in race.entries) for race in (one, other))
    return len(one.entries) > 1 and first == second and len(shared_times) >= max(finishes)
