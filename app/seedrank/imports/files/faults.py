"""Says what is wrong with a file twice: in full for whoever holds it, and without its cells for anyone else."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from seedrank.core.errors import InputError

_ROWS_NAMED = 10


class Place(NamedTuple):
    file: str
    line: int


class FileError(InputError):
    """A fault in a file. `public` quotes no cell, since a sheet's alarm is public while its results may not be."""

    def __init__(self, message: str, public: str) -> None:
        super().__init__(message)
        self.public = public

    @classmethod
    def plain(cls, message: str) -> Self:
        """Make an error whose message quotes no cell, and so serves as its public wording too."""
        return cls(message, message)


def row_error(places: Iterable[Place], problem: object, public: str) -> FileError:
    where = name_rows(places)
    return FileError(f"{where}: {str(problem).rstrip('.')}.", f"{where}: {public.rstrip('.')}.")


def name_rows(places: Iterable[Place]) -> str:
    """Name rows for a message, as in `cup.csv, rows 2, 3 and 7`."""
    by_file: dict[str, set[int]] = {}
    for file, line in places:
        by_file.setdefault(file, set()).add(line)
    return "; ".join(f"{file}, {_rows(sorted(lines))}" for file, lines in by_file.items())


def _rows(lines: list[int]) -> str:
    if len(lines) == 1:
        return f"row {lines[0]}"
    shown = [str(line) for line in lines[:_ROWS_NAMED]]
    if len(lines) > _ROWS_NAMED:
        shown.append(f"{len(lines) - _ROWS_NAMED:,} more")
    return f"rows {', '.join(shown[:-1])} and {shown[-1]}"
