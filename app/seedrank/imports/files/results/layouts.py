"""Brings each layout of results to one: a row for each entry, with cells by column name."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import permutations

from seedrank.core.clock import BlankTimes, DateOrder, ShortTimes
from seedrank.core.errors import InputError
from seedrank.core.seed_links import seed_links
from seedrank.imports.files.cells import MAX_ROWS, Grid
from seedrank.imports.files.dates import TwoWayDateError, date_as_name, date_reader
from seedrank.imports.files.faults import FileError, row_error
from seedrank.imports.files.merged import RACE_COLUMNS, filled_down
from seedrank.imports.files.results.columns import PLAIN, candidates, is_clock, missing, positions
from seedrank.imports.files.results.duels import Sides, duel_entries, side_positions, sides_of
from seedrank.imports.files.tables import Header, TableRow, column_key, find_header, possible_headers
from seedrank.imports.files.times import has_dotted_times, time_reader
from seedrank.imports.files.totals import is_summary, without_sums
from seedrank.imports.files.values import computed, is_blank, outcome

_DATE_WITHIN = re.compile(r"\d{1,4}([/.-])\d{1,2}\1\d{2,4}|(?<=\().{6,}(?=\)$)")
# These columns of a wide table sum its races up.
_SUMMARY = re.compile(r"(?:.*_)?(?:total|sum|average|avg\.?|mean|median|best|pb|points|pts|score|rank|place|#)(?:_.*)?")
_LONGEST_DATE = 60
_TICKED = {"true", "yes", "y", "x", "1", "✓", "✔"}


@dataclass(frozen=True)
class Hints:
    """The facts that a user gives about a file. `race` and `date` stand in for a missing column."""

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    short_times: ShortTimes | None = None
    date_order: DateOrder | None = None
    race: str | None = None
    date: str | None = None
    blank_times: BlankTimes | None = None
    # This is false where the user has no way to give these, so that no message offers one.
    has_options: bool = True

    def date_reader(self, column: Iterable[str]) -> Callable[[str], datetime]:
        advice = ", or add --date-order day-first or --date-order month-first" * self.has_options
        return date_reader(column, self.date_order, advice)

    @property
    def time_advice(self) -> str:
        return "; or for all such times add --short-times minutes or --short-times hours" * self.has_options

    @property
    def blank_advice(self) -> str:
        return "; or for all such rows add --blank-times forfeit or --blank-times skip" * self.has_options


@dataclass(frozen=True)
class Table:
    header: Header
    columns: frozenset[str]
    rows: list[TableRow]


def entry_rows(file: str, grids: Sequence[Grid], hints: Hints) -> Table:
    header = _header(file, possible_headers(grids), hints.columns)
    if sides := sides_of(header, hints.columns):
        columns = positions(header, hints.columns, RACE_COLUMNS)
        return Table(header, frozenset({*columns, *PLAIN}), list(_duels(header, columns, sides, hints)))
    columns = positions(header, hints.columns)
    if "seconds" in columns:
        shared = _shared(header, columns, hints)
        rows = list(_long(header, columns, shared))
        key = "race" if "race" in columns | shared else "started_at"
        entries = without_sums(header, rows, key, lambda: _sums_reader(header, rows, hints))
        return Table(header, frozenset(columns | shared), filled_down(entries, key))
    if "started_at" in columns or "race" in columns:
        raise missing(file, header, "seconds", hints.columns)
    return Table(header, frozenset({*columns, *PLAIN}), list(_wide(header, columns, hints)))


def _shared(header: Header, columns: Mapping[str, int], hints: Hints) -> dict[str, str]:
    """Return the cells that every row is given, by the options or by what stands above the header."""
    file = header.grid.file
    given = {name: text for name, text in [("race", hints.race), ("started_at", hints.date)] if text}
    if twice := [name for name in given if name in columns]:
        raise InputError(f"{file} has a column {twice[0]} of its own. To ignore it, add --column {twice[0]}=")
    shared = {name: text for name, text in (_room(header, hints) | given).items() if name not in columns}
    if "started_at" not in {*columns, *shared}:
        raise missing(file, header, "started_at", hints.columns, ", or date the whole file with --date 2024-01-31")
    return shared


def _sums_reader(header: Header, rows: Iterable[TableRow], hints: Hints) -> Callable[[str], float]:
    cells, is_workbook = [row["seconds"] for row in rows], header.grid.sheet is not None
    # A total that is compared with the rows above it needs them read one way, and it matters little which.
    return time_reader(cells, hints.short_times or "minutes", decimal_point=is_workbook, dotted=has_dotted_times(cells))


def _duels(header: Header, columns: Mapping[str, int], sides: Sides, hints: Hints) -> Iterator[TableRow]:
    shared = _shared(header, columns, hints)
    typed = (row.having(shared) for row in header.rows({**side_positions(sides), **columns}))
    rows = filled_down(typed, "race" if "race" in columns else "started_at", own_dates=True)
    read_date = hints.date_reader(row[column] for row in rows for column in ("started_at", "reveal_at"))
    return duel_entries(rows, sides, read_date, has_names="race" in columns, race=shared.get("race"))


def _header(file: str, headers: Sequence[Header], named: Mapping[str, str]) -> Header:
    def has(header: Header, column: str) -> bool:
        return bool(candidates(header, column, named))

    advice = "Choose one with --sheet NAME."
    found = (
        find_header(headers, lambda h: h.grid.sheet is None and not named and {*PLAIN} <= {*h.keys})
        or find_header(headers, lambda h: has(h, "racer") and (has(h, "seconds") or _has_dated_column(h)), advice)
        or find_header(headers, lambda h: sides_of(h, named), advice)
        or find_header(headers, lambda h: has(h, "racer") and _filled(h) > 1, advice)
    )
    if found:
        return found
    likeliest = max(headers, key=lambda h: (sum(has(h, column) for column in PLAIN), _filled(h)), default=None)
    raise missing(file, likeliest, "racer", named)


def _filled(header: Header) -> int:
    return sum(map(bool, header.cells))


def _long(header: Header, columns: Mapping[str, int], shared: Mapping[str, str]) -> Iterator[TableRow]:
    """Read a table with a row for each entry. A ticked column such as `Forfeit?` stands in for a status column."""
    boxes = {key: at for at, key in enumerate(header.keys) if outcome(key.rstrip("?")) in ("dnf", "dq", "dns")}
    if "status" in columns:
        boxes = {}
    for row in header.rows({**columns, **boxes}):
        ticked = [key.rstrip("?") for key in boxes if row[key].casefold() in _TICKED or outcome(row[key])]
        given = {**shared, "status": ticked[0]} if ticked else shared
        yield row.having(given) if given else row


def _room(header: Header, hints: Hints) -> dict[str, str]:
    """Return the race's cells from the labelled rows above the header of a room exported from racetime.gg."""
    facts = {}
    for line, cells in header.above:
        for label, value in permutations([cell for cell in cells if cell][:2], 2):
            facts[column_key(label)] = TableRow(header.grid.file, line, {"value": value})
    if "room_name" not in facts:
        return {}
    if "cancelled_at_(utc)" in facts or not (start := facts.get("started_at_(utc)")):
        raise row_error([header.place], problem := "its room was cancelled, or has no row `Started at (UTC)`", problem)
    dates = (fact["value"] for label, fact in facts.items() if label.endswith("_(utc)"))
    started_at = start.read("value", hints.date_reader(dates))
    room = {"race": facts["room_name"]["value"], "started_at": started_at.isoformat()}
    links = seed_links(facts["info"]["value"]) if "info" in facts else ()
    return room | ({"seed": f"https://maprando.com/seed/{links[0]}/"} if len(links) == 1 else {})


def _wide(header: Header, columns: Mapping[str, int], hints: Hints) -> Iterator[TableRow]:
    """Read a table with a column for each race and a row for each racer."""
    others = {str(at): at for at in range(len(header.cells)) if at not in columns.values()}
    rows, room = [], MAX_ROWS
    for row in header.rows({**columns, **others}):
        if (room := room - len(row.cells)) < 0:
            raise FileError.plain(f"{row.file} is over the limit of {MAX_ROWS:,} filled cells. Split it.")
        rows.append(row)
    nameless = rows and column_key(rows[0]["racer"]) in ("", "date", "dates", "date:", "day", "started_at")
    has_dates = nameless and any(map(_is_date, rows[0].cells.values()))
    under = rows.pop(0) if has_dates else TableRow(header.grid.file, header.line, {})
    sums = [row for row in rows if is_summary(row["racer"])]
    rows = [row for row in rows if not is_summary(row["racer"])]
    races = _dated_races(header, others, under, hints)
    _refuse_undated(header, {key: at for key, at in others.items() if key not in races}, races, rows, hints)
    for row in rows:
        who = {name: row[name] for name in columns if name not in ("status", "forfeit_seconds")}
        for key, text in row.cells.items():
            if key in races and not is_blank(text):
                yield TableRow(row.file, row.line, {**who, **races[key], "seconds": text})
    # A row that enters no race may still be the only one to say that the races are secret.
    idle = (row for row in rows if row["reveal_at"] and all(is_blank(row[key]) for key in races))
    for row in {row["reveal_at"]: row for row in (under, *sums, *idle) if row["reveal_at"]}.values():
        yield from (TableRow(row.file, row.line, {**race, "reveal_at": row["reveal_at"]}) for race in races.values())


def _dated_races(header: Header, others: Mapping[str, int], under: TableRow, hints: Hints) -> dict[str, dict[str, str]]:
    """Return the `race` and `started_at` of each column that has a date, under its header or in it."""
    dates = {key: under[key] if _is_date(under[key]) else _date_in(header.cells[at]) for key, at in others.items()}
    read = hints.date_reader(dates.values())
    races = {}
    for key, typed in dates.items():
        if typed:
            label, line = header.cells[others[key]], under.line if typed == under[key] else header.line
            moment = TableRow(header.grid.file, line, {"date": typed}).read("date", read)
            if label:
                TableRow(header.grid.file, header.line, {"race": label}).read("race", computed)
            name = (label or typed).replace(typed, date_as_name(moment))
            races[key] = {"race": name, "started_at": moment.isoformat()}
    if len({column_key(race["race"]) for race in races.values()}) < len(races):
        raise row_error([header.place], problem := "two races' columns have one name: tell them apart", problem)
    return races


def _refuse_undated(
    header: Header, undated: Mapping[str, int], races: Mapping[str, object], rows: Sequence[TableRow], hints: Hints
) -> None:
    """Refuse a column of times that has no date, which would otherwise be passed over as notes."""
    filled = [(key, text) for row in rows for key, text in row.cells.items()]
    in_seconds = not any(is_clock(text) for key, text in filled if key in races or not races)
    pattern = re.compile(
        r"[\d.,]+" if in_seconds else r"\d+:\d\d.*|\d\.\d\d\.\d\d|\d+ ?h ?\d+ ?m.*|P\w*T\d.*", re.IGNORECASE
    )
    timed = {key for key, text in filled if key in undated and (pattern.fullmatch(text) or outcome(text) == "dnf")}
    labels = [
        header.cells[at] for key, at in undated.items() if key in timed and not _SUMMARY.fullmatch(header.keys[at])
    ]
    advice = "Put each race's date, such as 2024-01-31, in its header or in the row under it"
    if not races and len(labels) < 2:
        raise missing(header.grid.file, header, "seconds", hints.columns, f". Or is each column a race? {advice}")
    if labels:
        listed = ", ".join(repr(label[:40]) for label in labels[:10])
        raise row_error([header.place], f"no date is given for {listed}. {advice}", f"a race has no date. {advice}")


def _has_dated_column(header: Header) -> bool:
    under = header.below[0][1] if header.below else []
    return any(map(_date_in, header.cells)) or any(map(_is_date, under))


def _date_in(label: str) -> str:
    within = _DATE_WITHIN.search(label)
    return next((text for text in (label, within[0] if within else "") if _is_date(text)), "")


def _is_date(text: str) -> bool:
    """Tell whether a text is a date, even one that reads two ways."""
    try:
        return bool(re.search(r"\d", text)) and len(text) < _LONGEST_DATE and bool(date_reader([text])(text))
    except InputError as error:
        return isinstance(error, TwoWayDateError)
