"""Reads a gauntlet's log: the lives before and after each round."""

from dataclasses import dataclass
from pathlib import Path

from seedrank.imports.files.tables import read_rows
from seedrank.imports.files.values import whole_number

COLUMNS = ("lives_before", "lives_after")


@dataclass(frozen=True, slots=True)
class LoggedRound:
    row: int
    before: int
    after: int


def read_lives(path: Path) -> list[LoggedRound]:
    return [
        LoggedRound(row.line, *(whole_number(row, column) for column in COLUMNS)) for row in read_rows(path, COLUMNS)
    ]
