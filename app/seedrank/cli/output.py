"""Prints lines, tables, JSON and CSV, with no control character that could drive the terminal."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from seedrank.core.tabular import plain, write_csv
from seedrank.core.text import printable


def say(*lines: str) -> None:
    for line in lines or [""]:
        print(printable(line))


def warn(line: str) -> None:
    print(f"seedrank: {printable(line)}", file=sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[str] = ()) -> None:
    """Print a table without cutting any cell short. Columns whose heading is in `left` are aligned left."""
    from rich.cells import cell_len

    lines = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padding = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (
            cell + pad if name in left else pad + cell for cell, pad, name in zip(line, padding, headings, strict=True)
        )
        print("  ".join(cells).rstrip())


def print_json(value: object, *, one_line: bool = False) -> None:
    print(json.dumps(plain(value), indent=None if one_line or not sys.stdout.isatty() else 2), flush=True)


def print_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_csv(sys.stdout, headings, rows)


def print_rows(rows: Sequence[Mapping[str, object]], *, as_csv: bool) -> None:
    """Print rows as CSV, or else as JSON."""
    print_csv(list(rows[0]) if rows else [], [list(row.values()) for row in rows]) if as_csv else print_json(rows)


def seed_label(entrant: Mapping[str, Any], column: str = "seed") -> str:
    return f"{'' if entrant['order_determined'] else '~'}{entrant[column]}"


def seed_note(entrants: Iterable[Mapping[str, Any]]) -> list[str]:
    settled = all(entrant["order_determined"] for entrant in entrants)
    return [] if settled else ["~ marks a seed that the results cannot separate from the one above or below."]
