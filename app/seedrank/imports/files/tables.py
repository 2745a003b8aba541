"""Finds a table among a file's cells: its header in any letter case, under a title if need be, and the rows below."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from seedrank.core.errors import InputError
from seedrank.imports.files.cells import MAX_CELL_CHARACTERS, Grid, Merge, Record
from seedrank.imports.files.faults import FileError, Place, row_error
from seedrank.imports.files.opening import open_grids

MAX_COLUMNS = 2**14
_HEADER_WITHIN_ROWS = 30
Columns = tuple[str, ...]
T = TypeVar("T")


class MissingColumnError(FileError):
    """No header of a file names a column that is needed."""


@dataclass(frozen=True, slots=True)
class TableRow:
    """A row's trimmed cells, by column name. An optional column that the file lacks reads as empty."""

    file: str
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    def having(self, cells: Mapping[str, str]) -> "TableRow":
        return TableRow(self.file, self.line, {**self.cells, **cells})

    def error(self, problem: object, public: str = "it cannot be read") -> FileError:
        return row_error([self.place], problem, public)

    def read(self, column: str, reader: Callable[[str], T]) -> T:
        """Read a cell that must be filled, and add the row to any InputError that the reader raises."""
        if not (text := self[column]):
            raise self.error(problem := f"its {column} is empty", problem)
        try:
            return reader(text)
        except InputError as error:
            public = error.public if isinstance(error, FileError) else f"its {column} cannot be read"
            raise self.error(error, public) from None


@dataclass(frozen=True)
class Header:
    """A row that may be a header: its cells as typed, their `keys` for comparing, and the rows around it."""

    grid: Grid
    line: int
    cells: Sequence[str]
    keys: Sequence[str]
    above: Sequence[Record]
    below: Sequence[Record]

    @property
    def place(self) -> Place:
        return Place(self.grid.file, self.line)

    def position(self, key: str) -> int:
        if self.keys.count(key) > 1:
            raise row_error([self.place], f"the column {key!r} appears twice", "a column appears twice")
        return self.keys.index(key)

    def records(self) -> Iterator[Record]:
        for line, cells in self.grid.records():
            if line > self.line:
                yield line, cells

    def rows(self, columns: Mapping[str, int]) -> Iterator[TableRow]:
        """Yield the cells at these positions. A cell that a workbook merges down several rows stands in each."""
        rows = self._typed_rows(columns)
        return _with_merged_cells(rows, self.grid.merges, columns) if self.grid.merges else rows

    def _typed_rows(self, columns: Mapping[str, int]) -> Iterator[TableRow]:
        """Yield each row as it is typed. A repeat of the header is passed over."""
        width, (first, *_) = len(self.cells), columns.values()
        leftmost_first = sorted((at, name) for name, at in columns.items())
        for line, cells in self.records():
            reached = islice(leftmost_first, bisect_left(leftmost_first, (len(cells),)))
            filled = {name: cells[at] for at, name in reached if cells[at]}
            row = TableRow(self.grid.file, line, filled)
            if any(cells[width:]):
                problem = (
                    f"it has more cells than the header; put quotes around a value that holds {self.grid.separator!r}"
                )
                raise row.error(problem, problem)
            if max(map(len, filled.values()), default=0) > MAX_CELL_CHARACTERS:
                raise row.error(problem := f"a cell is over the limit of {MAX_CELL_CHARACTERS} characters", problem)
            starts_alike = first < len(cells) and column_key(cells[first]) == self.keys[first]
            if not (starts_alike and all(column_key(row[name]) == self.keys[at] for name, at in columns.items())):
                yield row


def _with_merged_cells(
    rows: Iterator[TableRow], merges: Sequence[Merge], columns: Mapping[str, int]
) -> Iterator[TableRow]:
    names, starting = {at: name for name, at in columns.items()}, defaultdict(list)
    for merge in merges:
        if merge.position in names:
            starting[merge.first_line].append((names[merge.position], merge.last_line))
    reaching: dict[str, tuple[int, str]] = {}
    for row in rows:
        merged = {name: text for name, (last, text) in reaching.items() if row.line <= last and not row[name]}
        reaching |= {name: (last, row[name]) for name, last in starting.get(row.line, ()) if row[name]}
        # A row with no cell of its own only makes the row above it taller.
        yield row.having(merged) if merged and row.cells else row


def column_key(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.casefold())


def possible_headers(grids: Sequence[Grid]) -> list[Header]:
    headers = []
    for grid in grids:
        top = list(islice(grid.records(strict=False), _HEADER_WITHIN_ROWS))
        for index, (line, cells) in enumerate(top):
            if len(cells) <= MAX_COLUMNS:
                keys = [column_key(cell) for cell in cells]
                headers.append(Header(grid, line, cells, keys, top[:index], top[index + 1 :]))
    return headers


def find_header(headers: Sequence[Header], fits: Callable[[Header], object], advice: str = "") -> Header | None:
    """Return the first header that fits. If several sheets have one, refuse with `advice` on choosing."""
    fitting = [header for header in headers if fits(header)]
    if len(sheets := dict.fromkeys(header.grid.sheet for header in fitting)) > 1:
        file, advice = fitting[0].grid.file, advice or "Save the one that you mean by itself."
        raise FileError(
            f"{file} has such a table in the sheets {', '.join(map(repr, sheets))}. {advice}",
            f"{file} has results in several tabs. Name one with its key `tab`.",
        )
    return fitting[0] if fitting else None


def rows_among(
    headers: Sequence[Header], required: Sequence[str], optional: Sequence[str] = ()
) -> list[TableRow] | None:
    """Return the rows under the first header that names the required columns, or None if none does."""
    if header := find_header(headers, lambda header: {*required} <= {*header.keys}):
        columns = {name: header.position(name) for name in (*required, *optional) if name in header.keys}
        return list(header.rows(columns))
    return None


def read_rows(path: Path, required: Columns, optional: Columns = ()) -> list[TableRow]:
    """Return the rows under a file's first header that names every required column. Raise InputError for none."""
    headers = possible_headers(open_grids(path))
    if rows := rows_among(headers, required, optional):
        return rows
    if rows is not None:
        raise InputError(f"{path.name} has a header but no rows.")
    closest = max((header.keys for header in headers), key=lambda keys: len({*required} & {*keys}), default=())
    missing = ", ".join(name for name in required if name not in closest)
    raise MissingColumnError.plain(f"{path.name} has no column {missing}. Its header must name: {', '.join(required)}.")
