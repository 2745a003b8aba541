"""Reads the races of results files, as they are typed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from statistics import median

from seedrank.core.clock import format_duration
from seedrank.core.records import Status, fold
from seedrank.imports.files.cells import Grid
from seedrank.imports.files.dates import date_as_name
from seedrank.imports.files.faults import FileError, Place, row_error
from seedrank.imports.files.opening import open_grids
from seedrank.imports.files.results.columns import missing
from seedrank.imports.files.results.layouts import Hints, Table, entry_rows
from seedrank.imports.files.tables import TableRow
from seedrank.imports.files.times import has_dotted_times, time_reader
from seedrank.imports.files.values import Outcome, computed, is_blank, name, outcome

_SHORTEST_FINISH, _LONGEST_FINISH = 1, 30 * 86400
# A date typed without a zone is read as UTC, which it may be ahead of.
_FURTHEST_ZONE = timedelta(hours=14)
# A data frame saves version 113 as 113.0. Shorter numbers, such as 2.0, are really written so.
_FLOATED_VERSION = re.compile(r"^(\d{3,})\.0+$")
_DateReader = Callable[[str], datetime]


class NoResultsError(FileError):
    """A file has a header but no results."""


@dataclass(frozen=True, slots=True)
class FileEntry:
    """One racer's result as a file gives it. `started_at` is the row's own date, if it has one."""

    row: TableRow
    racer: str
    racer_id: str
    status: Status
    seconds: float | None
    forfeit_seconds: float | None
    started_at: datetime | None


@dataclass
class FileRace:
    """This is a race as files give it. `listed_start` is from a row that is no entry, and dates it if no entry does."""

    name: str
    version: str | None = None
    seed: str | None = None
    mode: str | None = None
    reveal_at: datetime | None = None
    entries: list[FileEntry] = field(default_factory=list)
    listed_start: datetime | None = None

    @property
    def starts(self) -> list[datetime]:
        own = [entry.started_at for entry in self.entries if entry.started_at]
        return own or ([self.listed_start] if self.listed_start else [])

    @cached_property
    def started_at(self) -> datetime:
        """Return the start of the first run. It is cached, so ask only once all rows have joined."""
        return min(self.starts)

    @property
    def places(self) -> list[Place]:
        return [entry.row.place for entry in self.entries]


def read_results(
    paths: Iterable[Path], now: datetime, hints: Hints | None = None, usual_seconds: float | None = None
) -> list[FileRace]:
    """Return the races of files in order. A race may span files. Raise InputError for the first row at fault."""
    hints = hints or Hints()
    files = ((path.name, open_grids(path, hints.sheet)) for path in paths)
    return races_in(files, now, hints, usual_seconds)


def races_in(
    files: Iterable[tuple[str, Sequence[Grid]]], now: datetime, hints: Hints, usual_seconds: float | None
) -> list[FileRace]:
    """Return the races of files that are open as grids. `usual_seconds` is the league's median finish."""
    races: dict[str, FileRace] = {}
    unentered: list[tuple[TableRow, FileRace]] = []
    for file, grids in files:
        table = entry_rows(file, grids, hints)
        statuses = [(row, _status(row, hints)) for row in table.rows]
        if not (started := [(row, status) for row, status in statuses if status != "dns"]):
            raise NoResultsError.plain(f"{file} has a header but no results.")
        read_date = hints.date_reader(row[column] for row in table.rows for column in ("started_at", "reveal_at"))
        for race in _rows_as_races(table, started, read_date, now, hints, usual_seconds):
            if (earlier := races.setdefault(fold(race.name), race)) is not race:
                _join(earlier, race)
        unentered += _races_of_no_shows(table, (row for row, status in statuses if status == "dns"), read_date, now)
    for row, said in unentered:
        if entered := races.get(fold(said.name)):
            _complete(entered, said, row)
    for race in races.values():
        if not race.starts:
            raise row_error(race.places, problem := "its started_at is empty: give each race its date", problem)
    return list(races.values())


def _rows_as_races(
    table: Table,
    started: Sequence[tuple[TableRow, Status]],
    read_date: _DateReader,
    now: datetime,
    hints: Hints,
    usual_seconds: float | None,
) -> Iterator[FileRace]:
    is_workbook = table.header.grid.sheet is not None
    dotted = has_dotted_times(row[column] for row, _ in started for column in ("seconds", "forfeit_seconds"))

    def reader(column: str, of: Status, usual: float | None) -> Callable[[str], float]:
        cells = (row[column] for row, status in started if status == of and row[column])
        advice = hints.time_advice
        return time_reader(cells, hints.short_times, usual, decimal_point=is_workbook, dotted=dotted, advice=advice)

    read_finish = reader("seconds", "done", usual_seconds)
    times = [_finish(row, read_finish) if status == "done" else None for row, status in started]
    read_forfeit = reader("forfeit_seconds", "dnf", median(filter(None, times)) if any(times) else usual_seconds)
    forfeits = [_forfeit(row, read_forfeit) if status == "dnf" else None for row, status in started]
    # One racer may forfeit in the first second, but not all who ever forfeit.
    if 0 < (latest := max(each or 0 for each in forfeits)) < _SHORTEST_FINISH:
        raise _in_days(started[forfeits.index(latest)][0], "forfeit_seconds", latest)
    starts = []
    for (row, status), seconds, forfeited in zip(started, times, forfeits, strict=True):
        starts.append(start := _start(row, read_date, now))
        race = _race_of(row, table, start, read_date)
        racer_id = row.read("racer_id", name) if row["racer_id"] else ""
        race.entries.append(FileEntry(row, row.read("racer", name), racer_id, status, seconds, forfeited, start))
        yield race
    if "race" not in table.columns and _are_runs_not_races(starts):
        also = ", or make the whole file one race with --race NAME. Its dates alone would leave racers with no opponent"
        raise missing(table.header.grid.file, table.header, "race", hints.columns, also)


def _races_of_no_shows(
    table: Table, rows: Iterable[TableRow], read_date: _DateReader, now: datetime
) -> Iterator[tuple[TableRow, FileRace]]:
    """Yield what each row that is no entry says of its race, since it may be the only row with `reveal_at`.

    A fault in such a row matters only if it could spoil a secret.
    """
    for row in rows:
        start = None
        with suppress(FileError):
            start = _start(row, read_date, now)
        try:
            race = _race_of(row, table, start, read_date)
        except FileError:
            if row["reveal_at"] and not is_blank(row.read("reveal_at", computed)):
                raise
        else:
            race.listed_start = start
            yield row, race


def _start(row: TableRow, read_date: _DateReader, now: datetime) -> datetime | None:
    start = row.read("started_at", lambda text: read_date(computed(text))) if row["started_at"] else None
    if start and start > now + _FURTHEST_ZONE:
        raise row.error(f"the date {row['started_at']!r} is in the future", "its date is in the future")
    return start


def _race_of(row: TableRow, table: Table, start: datetime | None, read_date: _DateReader) -> FileRace:
    key = "race" if "race" in table.columns else "started_at"
    if not row[key]:
        problem = f"its {key} is empty, and it may not belong with the row above: write its {key} in it"
        raise row.error(problem, problem)
    for column in ("version", "seed", "mode", "reveal_at"):
        if row[column]:
            row.read(column, computed)
    return FileRace(
        row.read("race", name) if key == "race" else date_as_name(start or row.read("started_at", read_date)),
        _FLOATED_VERSION.sub(r"\1", row["version"]) or None,
        row["seed"] or None,
        None if is_blank(row["mode"]) else row.read("mode", name),
        None if is_blank(row["reveal_at"]) else row.read("reveal_at", read_date),
    )


def _are_runs_not_races(starts: Sequence[datetime | None]) -> bool:
    """Tell whether dates are too varied to group rows into races, as when a form stamps each answer."""
    # Where only days are given, a racer may well have been alone on some of them.
    has_hours = any(start and (start.hour or start.minute) for start in starts)
    return len(starts) > 1 and len(set(starts)) > (0.75 * len(starts) if has_hours else len(starts) - 1)


def _status(row: TableRow, hints: Hints) -> Outcome:
    """Take the status from its own column, else from the time's, else from what the user says of blank times."""
    stated, in_time = outcome(row["status"]), outcome(row["seconds"])
    if not stated and not is_blank(row["status"]):
        raise row.error(f"the status {row['status'][:40]!r} is not done, dnf, dq or dns", "its status is unknown")
    if not stated and is_blank(row["seconds"]):
        return _blank_status(row, hints)
    return stated or in_time or "done"


def _blank_status(row: TableRow, hints: Hints) -> Outcome:
    # A failed lookup of a time must not become a forfeit.
    for column in ("racer", "seconds", "status"):
        if row[column]:
            row.read(column, computed)
    # A row that names nobody is a race's heading, or is waiting to be filled in.
    if not (row["racer"] or row["racer_id"]) or hints.blank_times == "skip":
        return "dns"
    if hints.blank_times == "forfeit":
        return "dnf"
    problem = "it has no time and no status: write a time, DNF, DQ or DNS"
    raise row.error(problem + hints.blank_advice, f"{problem}; or set the key `blank_times` to forfeit or skip")


def _finish(row: TableRow, read: Callable[[str], float]) -> float:
    if 0 < (seconds := row.read("seconds", lambda text: read(computed(text)))) < _SHORTEST_FINISH:
        raise _in_days(row, "seconds", seconds)
    if not _SHORTEST_FINISH <= seconds <= _LONGEST_FINISH:
        bounds = "is not between 1 second and 30 days"
        raise row.error(f"the time {row['seconds']!r} {bounds}", f"its time {bounds}")
    return seconds


def _in_days(row: TableRow, column: str, days: float) -> FileError:
    """Explain a time under a second: a spreadsheet keeps times in days, and a cell of General format shows that."""
    problem = "is not between 1 second and 30 days. A cell of General format shows a time as a fraction of a day"
    mend = "Format the column as a duration, [h]:mm:ss, and save it again"
    meant = f"which would make this {format_duration(days * 86400)}"
    return row.error(f"the time {row[column]!r} {problem}, {meant}. {mend}", f"its time {problem}. {mend}")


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
    earlier.entries += later.entries


def _complete(race: FileRace, said: FileRace, row: TableRow) -> None:
    """Add what only a row that is no entry says. The entries overrule it, but never about when a secret ends."""
    if race.reveal_at and said.reveal_at and race.reveal_at != said.reveal_at:
        problem = f"the race {race.name!r} has reveal_at {race.reveal_at} in another row, but {said.reveal_at} here"
        raise row.error(problem, "its race has another reveal_at in another row")
    for column in ("version", "seed", "mode", "reveal_at", "listed_start"):
        setattr(race, column, getattr(race, column) or getattr(said, column))
