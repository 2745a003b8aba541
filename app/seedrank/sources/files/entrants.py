"""A list of entrants: a name on each line, or a table with a column of names."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from seedrank.errors import InputError
from seedrank.sources.files.cells import MAX_CELL_CHARACTERS, Grid, open_grids
from seedrank.sources.files.tables import possible_headers, rows_among

MOST_ENTRANTS = 5000
_NAME_COLUMNS = ("racer_id", "racer", "name", "entrant", "player", "racers", "names", "entrants", "players")


def read_entrants(path: Path) -> list[tuple[int, str]]:
    return entrants_in(path, open_grids(path))


def entrants_in(path: Path, grids: Sequence[Grid]) -> list[tuple[int, str]]:
    """Each name with its row's number."""
    names = _from_table(path, grids) or list(islice(_from_lines(path, grids), MOST_ENTRANTS + 1))
    if not names:
        raise InputError(f"{path.name} names nobody. Put one name on each line.")
    if len(names) > MOST_ENTRANTS:
        raise InputError(f"{path.name} is over the limit of {MOST_ENTRANTS} entrants.")
    return names


def _from_table(path: Path, grids: Sequence[Grid]) -> list[tuple[int, str]]:
    headers = possible_headers(grids)
    for column in _NAME_COLUMNS:
        if (rows := rows_among(headers, [column], _NAME_COLUMNS)) is not None:
            if names := [
                (row.line, name) for row in rows if (name := next(filter(None, (row[c] for c in _NAME_COLUMNS)), ""))
            ]:
                return names
            raise InputError(f"{path.name} has a header but no names.")
    return []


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
