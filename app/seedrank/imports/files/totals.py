"""Recognises rows such as `Total` and `Average`, which sum a table up, and tells them from racers of those names."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from statistics import mean, median

from seedrank.core.errors import InputError
from seedrank.core.records import fold
from seedrank.imports.files.tables import Header, TableRow
from seedrank.imports.files.values import outcome

_COUNTED = r"(?:entrants|entries|players|racers|runners|participants|games|matches|times?)"
_TOTAL = rf"(?:grand |sub-? ?)?totals?(?: (?:of )?{_COUNTED})?"
_AVERAGE = r"(?:average|avg\.?|mean|median)(?: time| rating)?"
# A figure needs a sign before it, since Total99 and Sum 41 are names.
_FIGURE = rf"(?: ?[:=]| ?[:=,;\t(]+ ?\d[\d.,]*(?: {_COUNTED})?\)?)?"
_LABEL = re.compile(rf"(?:(?P<total>{_TOTAL})|sum|{_AVERAGE}){_FIGURE}|\d+ {_COUNTED}", re.IGNORECASE)
_NO_ENTRY = {"racer": "", "seconds": "", "status": ""}
# This keeps the work linear where a racer who is called Mean is in every race.
_MOST_SUMMED = 5000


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


def without_sums(
    header: Header, rows: Sequence[TableRow], key: str, reader: Callable[[], Callable[[str], float]]
) -> Iterator[TableRow]:
    """Empty the rows that sum others up, but for what they say of their race.

    `key` is the column that tells races apart. `reader` gives the reader of the times, which few tables need here.
    """
    suspects = {row.line for row in rows if not row["racer_id"] and is_summary(row["racer"])}
    nameless = {row.line for row in rows if not row["racer"]}
    labelled = {
        line
        for line, cells in (header.records() if nameless else ())
        if line in nameless and any(map(is_summary, cells))
    }
    if not suspects | labelled:
        yield from rows
        return
    read, others = reader(), [row for row in rows if row.line not in suspects and row.line not in labelled]
    is_merged = not all(row[key] for row in others)
    above, of_race, race = list[TableRow](), list[TableRow](), ""
    for row in rows:
        if row.line in labelled:
            # The word may stand in the column of races or of dates, where it names none.
            yield row.having(_NO_ENTRY | {name: "" for name, text in row.cells.items() if is_summary(text)})
        elif row.line in suspects and _is_sum(row, key, read, [of_race, above], is_merged):
            yield row.having(_NO_ENTRY)
        else:
            if row[key] and fold(row[key]) != race:
                of_race, race = [], fold(row[key])
            above.append(row)
            of_race.append(row)
            yield row


def _is_sum(
    row: TableRow, key: str, read: Callable[[str], float], groups: Sequence[Sequence[TableRow]], is_merged: bool
) -> bool:
    if outcome(row["seconds"]) or outcome(row["status"]) not in (None, "done"):
        return False
    if not any(figures := _times([row], read)):
        return is_total(row["racer"]) or not row[key]
    label = row["racer"].casefold()
    statistic = sum if is_total(label) or label.startswith("sum") else median if label.startswith("median") else mean
    for group in groups:
        if 1 < len(group) <= _MOST_SUMMED and (times := _times(group, read)):
            # Each time that is shown may have lost a fraction of a second.
            slack = len(times) if statistic is sum else 1
            if abs(statistic(times) - figures[0]) <= slack or figures[0] in (len(group), len(times)):
                return True
    if not row[key] and is_merged and is_total(label):
        mend = f"could be a total or a racer. Delete the row, or write the racer's {key} in it"
        raise row.error(f"{row['racer']!r} {mend}", f"it {mend}")
    return not (row[key] or is_merged)


def _times(rows: Sequence[TableRow], read: Callable[[str], float]) -> list[float]:
    times = []
    for row in rows:
        with suppress(InputError):
            times.append(read(row["seconds"]))
    return times
