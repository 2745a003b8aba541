"""The races of results files, as they are typed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from statistics import median

from seedrank.records import Status, fold
from seedrank.sources.files.cells import Grid, open_grids
from seedrank.sources.files.dates import date_as_name, date_reader
from seedrank.sources.files.faults import FileError, Place, row_error
from seedrank.sources.files.results.columns import missing
from seedrank.sources.files.results.layouts import Hints, Table, entry_rows
from seedrank.sources.files.tables import TableRow
from seedrank.sources.files.times import time_reader
from seedrank.sources.files.values import Outcome, is_blank, name, outcome

_SHORTEST_FINISH, _LONGEST_FINISH = 1, 30 * 86400
# A date typed without a zone is read as UTC, which it may be ahead of.
_FURTHEST_ZONE = timedelta(hours=14)
# A data frame saves version 113 as 113.0. Shorter numbers, such as 2.0, are really written so.
_FLOATED_VERSION = re.compile(r"^(\d{3,})\.0+$")


class NoResultsError(FileError):
    pass


@dataclass(frozen=True, slots=True)
class FileEntry:
    """`started_at` is the row's own, if it has one."""

    row: TableRow
    racer: str
    racer_id: str
    status: Status
    seconds: float | None
    forfeit_seconds: float | None
    started_at: datetime | None


@dataclass
class FileRace:
    """`times_reveal` is whether its file has a column `reveal_at`, so that an empty cell means at once."""

    name: str
    version: str | None = None
    seed: str | None = None
    mode: str | None = None
    reveal_at: datetime | None = None
    times_reveal: bool = False
    entries: list[FileEntry] = field(default_factory=list)

    @property
    def starts(self) -> list[datetime]:
        return [entry.started_at for entry in self.entries if entry.started_at]

    @cached_property
    def started_at(self) -> datetime:
        """Of the first run, where each has a start of its own. Not to be asked for while rows are still joining."""
        return min(self.starts)

    @property
    def places(self) -> list[Place]:
        return [entry.row.place for entry in self.entries]


def read_results(
    paths: Iterable[Path], now: datetime, hints: Hints | None = None, usual_seconds: float | None = None
) -> list[FileRace]:
    """In the files' order. Rows of one race may stand in several. Raises InputError with the first row at fault."""
    hints = hints or Hints()
    files = ((path.name, open_grids(path, hints.sheet)) for path in paths)
    return races_in(files, now, hints, usual_seconds)


def races_in(
    files: Iterable[tuple[str, Sequence[Grid]]], now: datetime, hints: Hints, usual_seconds: float | None
) -> list[FileRace]:
    """`usual_seconds` is the league's median finish."""
    races: dict[str, FileRace] = {}
    for file, grids in files:
        race = None
        for race in _rows_as_races(entry_rows(file, grids, hints), now, hints, usual_seconds):
            if (earlier := races.setdefault(fold(race.name), race)) is not race:
                _join(earlier, race)
        if not race:
            raise NoResultsError.plain(f"{file} has a header but no results.")
    for race in races.values():
        if not race.starts:
            raise row_error(race.places, problem := "its started_at is empty", problem)
    return list(races.values())


def _rows_as_races(table: Table, now: datetime, hints: Hints, usual_seconds: float | None) -> Iterator[FileRace]:
    started = [(row, status) for row in table.rows if (status := _status(row)) != "dns"]
    dates = (row[column] for row in table.rows for column in ("started_at", "reveal_at"))
    read_date = date_reader(dates, hints.date_order, hints.date_advice)

    def reader(column: str, of: Status, usual: float | None) -> Callable[[str], float]:
        cells = (row[column] for row, status in started if status == of and row[column])
        is_workbook = table.header.grid.sheet is not None
        return time_reader(cells, hints.short_times, usual, decimal_point=is_workbook, advice=hints.time_advice)

    read_finish = reader("seconds", "done", usual_seconds)
    times = [_finish(row, read_finish) if status == "done" else None for row, status in started]
    read_forfeit = reader("forfeit_seconds", "dnf", median(filter(None, times)) if any(times) else usual_seconds)
    starts = []
    for (row, status), seconds in zip(started, times, strict=True):
        start = row.read("started_at", read_date) if row["started_at"] or "race" not in table.columns else None
        if start and start > now + _FURTHEST_ZONE:
            raise row.error(f"the date {row['started_at']!r} is in the future", "its date is in the future")
        starts.append(start)
        racer_id = row.read("racer_id", name) if row["racer_id"] else ""
        forfeited = _forfeit(row, read_forfeit) if status == "dnf" else None
        yield FileRace(
            date_as_name(start) if start and "race" not in table.columns else row.read("race", name),
            _FLOATED_VERSION.sub(r"\1", row["version"]) or None,
            row["seed"] or None,
            None if is_blank(row["mode"]) else row.read("mode", name),
            None if is_blank(row["reveal_at"]) else row.read("reveal_at", read_date),
            "reveal_at" in table.columns,
            [FileEntry(row, row.read("racer", name), racer_id, status, seconds, forfeited, start)],
        )
    if "race" not in table.columns and _are_runs_not_races(starts):
        also = ", or make the whole file one race with --race NAME. Its dates alone would leave racers with no opponent"
        raise missing(table.header.grid.file, table.header, "race", hints.columns, also)


def _are_runs_not_races(starts: Sequence[datetime | None]) -> bool:
    """A form stamps each answer, and a club writes the day alone, on which someone may well have been alone."""
    has_hours = any(start and (start.hour or start.minute) for start in starts)
    return len(starts) > 1 and len(set(starts)) > (0.75 * len(starts) if has_hours else len(starts) - 1)


def _status(row: TableRow) -> Outcome:
    """From its own column, else from the time's."""
    stated, in_time = outcome(row["status"]), outcome(row["seconds"])
    if not stated and not is_blank(row["status"]):
        raise row.error(f"the status {row['status'][:40]!r} is not done, dnf, dq or dns", "its status is unknown")
    if not stated and is_blank(row["seconds"]):
        raise row.error(problem := "it has no time and no status: write a time, DNF, DQ or DNS", problem)
    return stated or in_time or "done"


def _finish(row: TableRow, read: Callable[[str], float]) -> float:
    if not _SHORTEST_FINISH <= (seconds := row.read("seconds", read)) <= _LONGEST_FINISH:
        bounds = "is not between 1 second and 30 days"
        raise row.error(f"the time {row['seconds']!r} {bounds}", f"its time {bounds}")
    return seconds


def _forfeit(row: TableRow, read: Callable[[str], float]) -> float | None:
    if is_blank(row["forfeit_seconds"]):
        return None
    if (seconds := row.read("forfeit_seconds", read)) > _LONGEST_FINISH:
        raise row.error(problem := "its forfeit_seconds is over 30 days", problem)
    # Bots write zero for a time that they do not know.
    return seconds or None


def _join(earlier: FileRace, later: FileRace) -> None:
    for column in ("version", "seed", "mode", "reveal_at"):
        was, now = getattr(earlier, column), getattr(later, column)
        if was and now and was != now and not (column == "mode" and fold(was) == fold(now)):
            problem = f"the race {earlier.name!r} has {column} {was} in an earlier row, but {now} here"
            raise later.entries[0].row.error(problem, f"its race has another {column} in an earlier row")
        setattr(earlier, column, was or now)
    earlier.times_reveal |= later.times_reveal
    earlier.entries += later.entries
