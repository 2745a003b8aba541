"""Finds times, dates and repeated races that can be read, but are more likely mistakes than true."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median, median_low

from seedrank.core.clock import format_duration
from seedrank.core.records import Race, fold
from seedrank.core.text import counted, day, short_race
from seedrank.imports.files.faults import Place, row_error
from seedrank.imports.files.results.races import FileEntry, FileRace
from seedrank.leagues.typed_rooms import ANY_ZONES_DAY

# Real files reach 12 times their race's median.
MOST_TIMES_THE_MEDIAN = 30
_LONG_RACE_SECONDS = 10 * 3600
_WEEK, _MONTH, _SEASON, _NEARLY_A_YEAR, _YEAR = (timedelta(days=days) for days in (6, 31, 120, 300, 365.25))
_DAY = timedelta(days=1)
# This keeps the search linear where someone is given the same time in race after race.
_RACES_REMEMBERED = 20


@dataclass(frozen=True)
class Oddity:
    """A likely mistake in a race. `problem` ends in the way to mend it, and `public` says it without any cell."""

    race: str
    places: Sequence[Place]
    problem: str
    public: str


def refuse_unforced(odd: Sequence[Oddity], forced: Callable[[str], bool]) -> None:
    """Raise FileError for the first kind of oddity in a race that is not forced."""
    if refused := [each for each in odd if not forced(each.race)]:
        first = refused[0]
        alike = [each for each in refused if each.public == first.public]
        more = f" {counted(len(refused) - len(alike), 'other doubt')} would follow." * (len(alike) < len(refused))
        raise row_error(
            (place for each in alike for place in each.places),
            f"{first.problem}, or add --force if it is true.{more}",
            f"{first.public}, or list the race in the key `force` if it is true",
        )


def slow_times(
    races: Sequence[FileRace], usual_seconds: float | None, joining: Mapping[str, Race] | None = None
) -> Iterator[Oddity]:
    """Yield the races with times that are far too slow, such as minutes that a spreadsheet saved as hours.

    `usual_seconds` is the league's median finish. `joining` has, by name, the stored races that these are added to.
    """
    finishes = [(entry, entry.seconds) for race in races for entry in race.entries if entry.seconds]
    sound = [seconds for entry, seconds in finishes if not _could_be_minutes(entry)]
    sound = sound or [seconds for _, seconds in finishes if seconds < _LONG_RACE_SECONDS]
    scale = usual_seconds or (median(sound) if sound else None)
    overall = usual_seconds or median_low([seconds for _, seconds in finishes] or [0])
    for race in races:
        stored = joining[race.name].entries if joining and race.name in joining else ()
        times = [*filter(None, [entry.seconds for entry in race.entries] + [entry.seconds for entry in stored])]
        if not times:
            continue
        # The lower median lets a duel's time be far out. It may itself be a slip of a few seconds, hence the floor.
        limit = min(MOST_TIMES_THE_MEDIAN * median(times), max(MOST_TIMES_THE_MEDIAN * median_low(times), 4 * overall))
        slow = [e for e in race.entries if e.seconds and (e.seconds > limit or _is_minutes(e, e.seconds, scale))]
        if slow:
            yield Oddity(race.name, [entry.row.place for entry in slow], *_slow_in_words(slow[0]))


def _could_be_minutes(entry: FileEntry) -> bool:
    return bool(entry.seconds and entry.seconds % 60 == 0 and re.search(r":.*:|\..*\.|H", entry.row["seconds"]))


def _is_minutes(entry: FileEntry, seconds: float, scale: float | None) -> bool:
    """Tell whether a time is minutes saved as hours. Its race's median cannot, if most of the race was saved so."""
    if not _could_be_minutes(entry):
        return False
    if scale:
        return MOST_TIMES_THE_MEDIAN * scale < seconds < 4 * 60 * scale
    return _LONG_RACE_SECONDS <= seconds < 60 * 3600


def _slow_in_words(entry: FileEntry) -> tuple[str, str]:
    typed, far = entry.row["seconds"], f"is over {MOST_TIMES_THE_MEDIAN} times the median finish"
    if entry.seconds and _could_be_minutes(entry):
        minutes = format_duration(entry.seconds / 60)
        public = "a time looks like minutes that a spreadsheet saved as hours. Write it as 0:mm:ss"
        return f"the time {typed!r} looks like minutes that a spreadsheet saved as hours. Write it as {minutes}", public
    return f"the time {typed!r} {far} of its race. Correct it", f"a time {far} of its race. Correct it"


def split_races(races: Iterable[FileRace], joining: Mapping[str, Race]) -> Iterator[Oddity]:
    """Yield the races whose runs start a month apart, or in groups that are plainly races of their own."""
    for race in races:
        starts = Counter(race.starts + ([joining[race.name].started_at] if race.name in joining else []))
        gap, before, after = max(
            ((b - a, a, b) for a, b in pairwise(sorted(starts))), default=(timedelta(), None, None)
        )
        if gap > _MONTH or (gap >= _WEEK and min(starts.values()) > 1):
            places = [entry.row.place for entry in race.entries if entry.started_at in (before, after)]
            mend = "Correct the date, or give each race a name of its own"
            problem = f"the race {race.name!r} has runs on {before:%Y-%m-%d} and then on {after:%Y-%m-%d}. {mend}"
            yield Oddity(race.name, places, problem, f"one race has runs {gap.days} days apart. {mend}")


def stray_dates(races: Sequence[FileRace], stored: Mapping[str, datetime], now: datetime) -> Iterator[Oddity]:
    """Yield each race that is a year away from its neighbours in the file, in a numbered series or in the league.

    `stored` has the starts of the league's other races, by name.
    """
    by_name = {race.name: race for race in races}
    starts = {**stored, **{race.name: race.started_at for race in races}}
    series = defaultdict(list)
    for race in starts:
        if numbered := re.fullmatch(r"(.*?)(\d{1,9})", fold(race)):
            series[numbered[1]].append((int(numbered[2]), race))
    orders = [list(by_name), *([race for _, race in sorted(each)] for each in series.values())]
    found = {race: near for order in orders for race, near in _out_of_order(order, starts, by_name)}
    for race, near in (found | dict(_alone_at_an_end(starts, now))).items():
        if race in by_name:
            dates = f"is dated {starts[race]:%Y-%m-%d}, but those around it near {near:%Y-%m-%d}"
            public = "a race is dated a year away from those around it. Correct the year"
            yield Oddity(race, by_name[race].places, f"the race {race!r} {dates}. Correct the year", public)


def _out_of_order(
    order: Sequence[str], starts: Mapping[str, datetime], suspects: Container[str]
) -> Iterator[tuple[str, datetime]]:
    """Yield each race that breaks an order which is otherwise by date, with the date of its neighbour."""
    dates, strays = [starts[race] for race in order], {}
    for at in range(len(dates) if len(dates) > 2 else 0):
        inside = 0 < at < len(dates) - 1
        near, other = (dates[at - 1], dates[at + 1]) if inside else dates[1:3] if at == 0 else dates[-2:-4:-1]
        away = min(abs(dates[at] - near), abs(dates[at] - other))
        # At an end, a race that carries the order on may open or close a season.
        turns_back = (dates[at] - near).total_seconds() * (near - other).total_seconds() < 0
        by_years = _off_whole_years(dates[at] - near) < 2 * _MONTH
        if away >= _NEARLY_A_YEAR and abs(near - other) <= _SEASON and (inside or (turns_back and by_years)):
            strays[at] = near
    steps = [b - a for a, b in pairwise(date for at, date in enumerate(dates) if at not in strays)]
    if all(step > -_SEASON for step in steps) or all(step < _SEASON for step in steps):
        yield from ((order[at], near) for at, near in strays.items() if order[at] in suspects)


def _alone_at_an_end(starts: Mapping[str, datetime], now: datetime) -> Iterator[tuple[str, datetime]]:
    """Yield the league's first or last race, if another year would put it just where a race belongs."""
    order = sorted(starts, key=starts.__getitem__)
    dates = [starts[race] for race in order]
    if len(dates) < 3:
        return
    step = median_low([b - a for a, b in pairwise(dates) if b > a] or [timedelta()])
    slack = min(2 * step, _MONTH) + timedelta(days=2)
    first, last = dates[0] + _YEAR, dates[-1] - _YEAR
    if step > _SEASON:
        return
    if dates[1] - dates[0] >= _NEARLY_A_YEAR and dates[1] - slack <= first <= dates[-1] + slack:
        yield order[0], dates[1]
    # A race of the last few weeks is the start of a new season, whenever the one before it ended.
    if dates[-2] < last <= dates[-2] + slack and now - dates[-1] > _MONTH:
        yield order[-1], dates[-2]


def _off_whole_years(gap: timedelta) -> timedelta:
    return abs(gap - round(gap / _YEAR) * _YEAR)


def repeated_races(
    races: Iterable[Race], suspects: Container[str], found: Mapping[str, FileRace], who: Callable[[str], str]
) -> Iterator[Oddity]:
    """Yield each of the `suspects` that has another race's results on the same day.

    `found` has the file's races by key, and `who` gives what a racer's id is known by.
    """
    for race, twin in _repeats(races, suspects, who):
        typed, kind = found[race.name], "room" if twin.category else "race"
        same = f"repeats the results of the {kind} {short_race(twin.name)!r} of {day(twin.started_at)}"
        if twin.category:
            same += ", whose results count once unless you run `seedrank correct include`"
        places = typed.places + (found[twin.name].places if twin.name in found else [])
        public = f"a race repeats the results of a {kind} of that day. Leave one out"
        yield Oddity(typed.name, places, f"the race {typed.name!r} {same}. Leave one out", public)


def _repeats(races: Iterable[Race], suspects: Container[str], who: Callable[[str], str]) -> Iterator[tuple[Race, Race]]:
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
    return later.started_at - earlier.started_at < (ANY_ZONES_DAY if earlier.category or later.category else _DAY)


def _is_repeat(one: Race, other: Race, shared_times: list[float], who: Callable[[str], str]) -> bool:
    """Tell whether two races share most finishes. One shared time may be chance, unless all else is the same."""
    finishes = [sum(bool(entry.seconds) for entry in race.entries) for race in (one, other)]
    telling = sum(count == 1 for count in Counter(shared_times).values())
    if telling > 1 and 2 * len(shared_times) > min(finishes):
        return True
    first, second = (Counter(who(e.racer_id) if e.racer_id else "" for e in race.entries) for race in (one, other))
    return len(one.entries) > 1 and first == second and len(shared_times) >= max(finishes)
