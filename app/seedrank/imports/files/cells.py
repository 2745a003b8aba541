"""Reads a file as rows of text cells, be it CSV with any usual separator or a sheet of a workbook."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seedrank.imports.files.faults import FileError, Place, row_error

MAX_FILE_MEBIBYTES = 64
MAX_ROWS = 500_000
MAX_ROW_CHARACTERS = 200_000
MAX_CELL_CHARACTERS = 1000
# This is twice a spreadsheet's height, since some programs end each line twice.
_MAX_LINES = 2**21
_MOST_LINES_OF_A_ROW = 20

# A record is the line on which a row starts, and its trimmed cells.
Record = tuple[int, list[str]]


class Merge(NamedTuple):
    """A run of cells in one column that a workbook merges. Only the first of them holds the value."""

    first_line: int
    last_line: int
    position: int


@dataclass(frozen=True)
class Grid:
    """One way to read a file as cells. `sheet` is set for a sheet of a workbook."""

    file: str
    content: bytes
    separator: str = ","
    sheet: str | None = None
    merges: Sequence[Merge] = ()

    def records(self, *, strict: bool = True) -> Iterator[Record]:
        """Yield the rows that hold anything. Unless `strict`, stop quietly where the separator proves wrong."""
        lines = _Lines(self.file, self.content)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line, count = 1, 0
        try:
            for cells in reader:
                if strict and reader.line_num > line + _MOST_LINES_OF_A_ROW:
                    raise csv.Error("a quote is never closed")
                if "".join(cells).strip():
                    if (count := count + 1) > MAX_ROWS:
                        raise _too_many_rows(self.file)
                    yield line, [cell.strip() for cell in cells]
                line = lines.start_row(reader.line_num + 1)
        except csv.Error as error:
            if strict:
                raise row_error([Place(self.file, line)], error, "its quotes do not pair up") from None


class _Lines:
    """Holds a row to its limit before it is split, since a list of cells takes many times the room of their text."""

    def __init__(self, file: str, content: bytes) -> None:
        self._file, self._text = file, io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
        self.start_row(1)

    def start_row(self, line: int) -> int:
        if line > _MAX_LINES:
            raise _too_many_rows(self._file)
        self._line, self._room = line, MAX_ROW_CHARACTERS
        return line

    def __iter__(self) -> Iterator[str]:
        while text := self._text.readline(self._room + 1):
            self._room -= len(text)
            if self._room < 0:
                problem = f"it is over the limit of {MAX_ROW_CHARACTERS:,} characters, or a quote is never closed"
                raise row_error([Place(self._file, self._line)], problem, problem)
            yield text


def _too_many_rows(file: str) -> FileError:
    return FileError.plain(f"{file} is over the limit of {MAX_ROWS:,} rows. Split it.")
