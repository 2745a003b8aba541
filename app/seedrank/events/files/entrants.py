"""Reads a list of entrants: a name on each line, or a table with a column of names."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from seedrank.core.errors import InputError
from seedrank.imports.files.cells import MAX_CELL_CHARACTERS, Grid
from seedrank.imports.files.opening import open_grids
from seedrank.imports.files.tables import Header, TableRow, find_header, possible_headers
from seedrank.imports.files.totals import is_summary, is_total
from seedrank.imports.files.values import computed

MOST_ENTRANTS = 5000
_MOST_TOTALS = 10
_NAME_COLUMNS = ("racer_id", "racer", "name", "entrant", "player", "racers", "names", "entrants", "players")


def read_entrants(path: Path) -> list[tuple[int, str]]:
    return entrants_in(path, open_grids(path))


def entrants_in(path: Path, grids: Sequence[Grid]) -> list[tuple[int, str]]:
    """Return each name with its row's number. Rows that sum the list up are left out."""
    listed = _from_table(path, grids) or list(islice(_from_lines(path, grids), MOST_ENTRANTS + _MOST_TOTALS + 1))
    names = _without_totals(listed)
    if not names:
        raise InputError(f"{path.name} names nobody. Put one name on each line.")
    if len(names) > MOST_ENTRANTS:
        raise InputError(f"{path.name} is over the limit of {MOST_ENTRANTS} entrants.")
    return [(line, TableRow(path.name, line, {"name": name}).read("name", computed)) for line, name in names]


def _without_totals(names: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Leave out the summaries at the foot of a list. In a list that has none there, `Total` is somebody's name."""
    end = len(names)
    while end and len(names) - end < _MOST_TOTALS and is_summary(names[end - 1][1]):
        end -= 1
    # A racer who is called Mean or Sum may well come last, but not below a total.
    while end < len(names) and names[end][1].casefold() in ("mean", "median", "sum"):
        end += 1
    has_totals = any(is_total(name) for _, name in names[end:])
    return [each for each in names[:end] if not is_total(each[1]) or (each[1].casefold() == "total" and not has_totals)]


def _from_table(path: Path, grids: Sequence[Grid]) -> list[tuple[int, str]]:
    headers = possible_headers(grids)
    for column in _NAME_COLUMNS:
        if header := _header_with(headers, column):
            rows = header.rows({key: header.position(key) for key in (column, *_NAME_COLUMNS) if key in header.keys})
            names = [(row.line, next(filter(None, (row[c] for c in _NAME_COLUMNS)), "")) for row in rows]
            # A figure among the names is a count where another cell of its row says `Total`.
            figures = {line for line, name in names if name.isdigit()}
            counts = {line for line, cells in header.records() if line in figures and any(map(is_summary, cells))}
            if names := [(line, name) for line, name in names if name and line not in counts]:
                return names
            raise InputError(f"{path.name} has a header but no names.")
    return []


def _header_with(headers: Sequence[Header], column: str) -> Header | None:
    return find_header(headers, lambda header: column in header.keys)


def _from_lines(path: Path, grids: Sequence[Grid]) -> Iterator[tuple[int, str]]:
    texts = {grid.sheet: grid.content for grid in grids if grid.content}
    if len(texts) > 1:
        raise InputError(f"{path.name} has several sheets. Head the entrants' column `name`.")
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(b"".join(texts.values())), "utf-8-sig"), 1):
        if len(line) > MAX_CELL_CHARACTERS + 1:
            raise InputError(f"{path.name}, row {number}: it is over the limit of {MAX_CELL_CHARACTERS} characters.")
        # A spreadsheet quotes some names, and pads rows with separators.
        name = line.strip().strip(",;\t").strip()
        if name.startswith('"') and name.endswith('"'):
            name = ",".join(next(csv.reader([name]))).strip()
        if name:
            yield number, name
