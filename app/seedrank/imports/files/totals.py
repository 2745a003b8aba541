"""Rows such as `Total` and `Average`, which sum a table up and name nobody."""

import re
from collections.abc import Sequence

from seedrank.imports.files.tables import TableRow

_COUNTED = r"(?:entrants|entries|players|racers|runners|participants|games|matches|times?)"
_TOTAL = rf"(?:grand |sub-? ?)?totals?(?: (?:of )?{_COUNTED})?"
_AVERAGE = r"(?:average|avg\.?|mean|median)(?: time| rating)?"
# A figure needs a sign before it, since Total99 and Sum 41 are names.
_FIGURE = rf"(?: ?[:=]| ?[:=,;\t(]+ ?\d[\d.,]*(?: {_COUNTED})?\)?)?"
_LABEL = re.compile(rf"(?:(?P<total>{_TOTAL})|sum|{_AVERAGE}){_FIGURE}", re.IGNORECASE)


def is_summary(text: str) -> bool:
    return bool(_LABEL.fullmatch(text))


def is_total(text: str) -> bool:
    """Tell `Total` and its kin from summaries such as `Mean`, which are likelier to be names."""
    return bool((label := _LABEL.fullmatch(text)) and label["total"])


def above_totals(rows: Sequence[TableRow], naming: Sequence[str]) -> list[TableRow]:
    """Leave out the last rows that have a word such as `Total` in one `naming` column, and leave another empty."""
    kept = list(rows)
    while kept and _sums_up([kept[-1][name] for name in naming]):
        kept.pop()
    return kept


def _sums_up(cells: Sequence[str]) -> bool:
    return any(map(is_summary, cells)) and not all(cells)
