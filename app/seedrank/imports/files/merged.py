"""Fills in a race that is named only in its first row, which is how merged cells look in a sheet saved as text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from seedrank.core.records import fold
from seedrank.imports.files.tables import TableRow

RACE_COLUMNS = ("race", "started_at", "version", "seed", "mode", "reveal_at")


def filled_down(rows: Iterable[TableRow], key: str, *, own_dates: bool = False) -> list[TableRow]:
    """Give the rows whose `key` is empty the race of the row above, where that cannot be a slip.

    It may be a slip if that race is written out in the next or the previous row as well, or if a row has another date
    and `own_dates` does not allow that. Such rows stay empty, for their reader to refuse.
    """
    rows = list(rows)
    named = [at for at, row in enumerate(rows) if row[key]]
    for first, end in pairwise([*named, len(rows)]):
        if end > first + 1:
            neighbours = [rows[at] for at in (first - 1, end) if 0 <= at < len(rows)]
            if all(fold(row[key]) != fold(rows[first][key]) for row in neighbours):
                rows[first + 1 : end] = _continuing(rows[first], rows[first + 1 : end], own_dates)
    return rows


def _continuing(first: TableRow, below: Sequence[TableRow], own_dates: bool) -> Iterator[TableRow]:
    above = first
    for at, row in enumerate(below):
        if not own_dates and row["started_at"] not in ("", above["started_at"]):
            yield from below[at:]
            return
        yield (above := row.having({name: above[name] for name in RACE_COLUMNS if above[name] and not row[name]}))
