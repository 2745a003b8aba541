"""Converts values to what JSON and CSV can hold, for commands and for the report's files."""

import csv
import json
import math
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any, TextIO

from seedrank.core.text import printable


def write_csv(file: TextIO, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(_spreadsheet_cell, row) for row in (headings, *rows))


def _spreadsheet_cell(value: object) -> object:
    if not isinstance(value, str):
        simple = plain(value)
        return json.dumps(simple) if isinstance(simple, list | dict) else simple
    text = printable(value)
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def plain(value: Any) -> Any:
    """Convert a value, however nested, to the types that JSON can hold."""
    match value:
        case float():
            return value if math.isfinite(value) else None
        case None | str() | int():
            return value
        case dict():
            return {key: plain(each) for key, each in value.items()}
        case list() | tuple():
            return [plain(each) for each in value]
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 else plain(float(value))
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case bytes():
            return "\\x" + value.hex()
    return str(value)
