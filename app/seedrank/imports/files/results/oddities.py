"""Times and dates that can be read, but are more likely mistakes than true."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median, median_low

from seedrank.core.clock import format_duration
from seedrank.core.records import Race, fold
from seedrank.imports.files.faults import Place
from seedrank.imports.files.results.races import FileEntry, FileRace

# Real files reach 12 times their race's median.
MOST_TIMES_THE_MEDIAN = 30
_LONG_RACE_SECONDS = 10 * 3600
_WEEK, _MONTH, _SEASON, _NEARLY_A_YEAR, _YEAR = (timedelta(days=days) for days in (6, 31, 120, 300, 365.25))


@dataclass(frozen=True)
class Oddity:
    """`problem` ends in the way to mend it. `public` says the same without any cell."""

    race: str
    places: Sequence[Place]
    problem: str
    public: str


def slow_times(
    races: Sequence[FileRace], usual_seconds: float | None, joining: Mapping[str, Race] | None = None
) -> Iterator[Oddity]:
    """Above all, minutes that a spreadsheet saved as hours. `usual_seconds` is the league's median finish.

    `joining` has the stored races that these are added to, by the names that these have.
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
        # The lower middle, or no time of a duel could be far out. That one may itself be a slip of a few seconds.
        limit = min(MOST_TIMES_THE_MEDIAN * median(times), max(MOST_TIMES_THE_MEDIAN * median_low(times), 4 * overall))
        slow = [e for e in race.entries if e.seconds and (e.seconds > limit or _is_minutes(e, e.seconds, scale))]
        if slow:
            yield Oddity(race.name, [entry.row.place for entry in slow], *_slow_in_words(slow[0]))


def _could_be_minutes(entry: FileEntry) -> bool:
    return bool(entry.seconds and entry.seconds % 60 == 0 and re.search(r":.*:|\..*\.|H", entry.row["seconds"]))


def _is_minutes(entry: FileEntry, seconds: float, scale: float | None) -> bool:
    """Where most of a race was saved so, its own median shows nothing."""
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
    """Runs may each have their start, but not a month apart, nor in groups that are plainly races of their own."""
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
    """One race a year away from those around it: in the file, in a numbered series, or among all the league's.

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
    """Each race that breaks an order which, oldest or newest first, is otherwise by date."""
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
    """The league's first or last race, if another year would put it just where a race of the others belongs."""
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
