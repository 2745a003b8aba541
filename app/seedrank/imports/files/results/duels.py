"""Reads the layout with a row for each duel, in which the racers stand side by side."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime

from seedrank.core.records import fold
from seedrank.imports.files.dates import date_as_name
from seedrank.imports.files.faults import row_error
from seedrank.imports.files.merged import RACE_COLUMNS
from seedrank.imports.files.results.columns import column_of
from seedrank.imports.files.tables import Header, TableRow
from seedrank.imports.files.totals import is_summary
from seedrank.imports.files.values import is_blank, name, outcome

# Each side of a duel has the positions of its columns.
Sides = dict[str, dict[str, int]]
_OF_A_SIDE = ("racer", "seconds", "status", "racer_id", "forfeit_seconds")
# The likeliest marking comes first: `Winner` may be only a note beside `Player 1` and `Player 2`.
_MARKINGS = (tuple("123456789"), tuple("abcd"), ("home", "away"), ("winner", "loser"))
# A racer whose headers have no mark may be followed by these.
_SECOND_MARKINGS = (tuple("23456789"), ("opponent",))
_MARKS = {
    **{mark: mark for marking in (*_MARKINGS, *_SECOND_MARKINGS) for mark in marking},
    **{f"p{number}": number for number in "123456789"},
    "one": "1",
    "two": "2",
    "winning": "winner",
    "winners": "winner",
    "losing": "loser",
    "losers": "loser",
}
_LONGEST_HEADER = 40


def sides_of(header: Header, named: Mapping[str, str]) -> Sides:
    """Find headers such as `Player 1,Time 1,Player 2,Time 2`. The result is empty for any other layout."""
    if "racer" in named or "seconds" in named:
        return {}
    found = _columns_by_side(header, named)
    timed = {side for side, columns in found.items() if "racer" in columns and {"seconds", "result"} & {*columns}}
    # Beside `Player,Time`, numbered runners from 1 up are the legs of a relay.
    markings = [("", *each) for each in _SECOND_MARKINGS if "1" not in timed] if "" in timed else _MARKINGS
    marking = next((each for each in markings if {*each[:2]} <= timed), ())
    chosen = {side: found[side] for side in marking if "racer" in found[side]}
    if not timed >= {*chosen} or any(len(at) > 1 for columns in chosen.values() for at in columns.values()):
        problem = "a row for each duel needs one column of names and one of times for each racer"
        raise row_error([header.place], problem, problem)
    sides = {side: _settled(header, columns, chosen.values()) for side, columns in chosen.items()}
    return {} if "opponent" in sides and _is_mirrored(header, sides) else sides


def _columns_by_side(header: Header, named: Mapping[str, str]) -> defaultdict[str, dict[str, list[int]]]:
    marked, plain = defaultdict[str, dict[str, list[int]]](dict), defaultdict[str, dict[str, list[int]]](dict)
    last_side = ""
    for at, key in enumerate(header.keys):
        side, column = _side_and_column(key) if len(key) <= _LONGEST_HEADER else ("", "")
        if column == "racer":
            last_side = side
        if column in (*_OF_A_SIDE, "result") and named.get(column) != "":
            (marked[side] if side else plain[last_side]).setdefault(column, []).append(at)
    # A plain `Time` belongs to the racer on its left, unless they have one that is marked as theirs.
    return defaultdict(dict, {side: plain[side] | marked[side] for side in {*plain, *marked}})


def _settled(header: Header, own: Mapping[str, list[int]], every: Collection[Mapping[str, object]]) -> dict[str, int]:
    """Return one side's columns. A `Status` that the other sides lack is the duel's, and says nothing of a racer."""
    columns = {name: at for name, (at,) in own.items() if name == "seconds" or all(name in each for each in every)}
    columns.pop("result", None)
    for at in own.get("result", ()):
        if "seconds" not in columns:
            columns["seconds"] = at
        elif all("result" in each for each in every) and any(outcome(row["0"]) for row in header.rows({"0": at})):
            columns.setdefault("status", at)
    return columns


def _side_and_column(key: str) -> tuple[str, str]:
    """Split a header such as `p1_time` into its side, if it has one, and the column that the rest names."""
    words = re.findall(r"p\d|[a-z]+|\d+", re.sub(r"['\u2019]s|\(h+:mm:ss\)", "", key))
    if len(marks := [word for word in words if word in _MARKS]) != 1:
        return "", column_of(key)
    rest = [word for word in words if word not in marks]
    if len(rest) > 1 and column_of(rest[0]) == "racer":
        rest = rest[1:]
    return _MARKS[marks[0]], "racer_id" if rest == ["id"] else column_of("_".join(rest) or "racer")


def _is_mirrored(header: Header, sides: Sides) -> bool:
    """Tell whether each opponent has a row of their own too, which makes this a row for each entry."""
    one, other, *_ = sides.values()
    at = {"0": one["racer"], "1": one["seconds"], "2": other["racer"], "3": other["seconds"]}
    rows = {tuple(fold(row[key]) for key in at) for row in header.rows(at)}
    return any((*row[2:], *row[:2]) in rows for row in rows if row[0] and row[1])


def side_positions(sides: Sides) -> dict[str, int]:
    return {f"{column} {side}": at for side, columns in sides.items() for column, at in columns.items()}


def duel_entries(
    rows: Sequence[TableRow], sides: Sides, read_date: Callable[[str], datetime], *, has_names: bool, race: str | None
) -> Iterator[TableRow]:
    """Yield a row for each entry. Each duel is a race, unless `race` makes the file one.

    A duel that has no name to itself is called after its racers, which holds however the rows are sorted.
    """
    duels = [(row, entries) for row in rows if (entries := _entries(row, sides))]
    # A secret that one row of a round gives, be it a bye's, holds for every duel of the round that has no other.
    key = "race" if has_names or race else "started_at"
    reveals = {fold(row[key]): row["reveal_at"] for row in rows if row["reveal_at"]}
    labels, meetings = Counter(fold(row["race"]) for row, _ in duels), Counter[str]()
    for row, entries in duels:
        if race:
            title = race
        elif has_names and labels[fold(row["race"])] == 1:
            title = row.read("race", name)
        else:
            label = row.read("race", name) if has_names else date_as_name(row.read("started_at", read_date))
            title = f"{label}: {' vs '.join(sorted((entry.read('racer', name) for entry in entries), key=fold))}"
            meetings[fold(title)] += 1
            title += f" ({meetings[fold(title)]})" * (meetings[fold(title)] > 1)
        reveal_at = row["reveal_at"] or reveals.get(fold(row[key]), "")
        yield from (entry.having({"race": title, "reveal_at": reveal_at}) for entry in entries)


def _entries(row: TableRow, sides: Sides) -> list[TableRow]:
    """Return the sides that somebody fills. There are none for a bye that was not run, or for a row of totals."""
    shared = {column: row[column] for column in RACE_COLUMNS}
    every = [
        TableRow(row.file, row.line, shared | {column: row[f"{column} {side}"] for column in _OF_A_SIDE})
        for side in sides
    ]
    if sum(bool(entry["racer"]) for entry in every) < 2 and any(map(is_summary, row.cells.values())):
        return []
    entries = [entry for entry in every if not _is_nobody(entry)]
    return entries if len(entries) > 1 or any(map(_has_result, entries)) else []


def _has_result(entry: TableRow) -> bool:
    return not (is_blank(entry["seconds"]) and is_blank(entry["status"]))


def _is_nobody(entry: TableRow) -> bool:
    racer = entry["racer"].strip("()-\u2013\u2014").casefold()
    if racer == "bye":
        # Some sheets have the bye forfeit, or finish in no time.
        return not re.search("[1-9]", entry["seconds"])
    return racer in ("", "tbd", "tba") and not _has_result(entry)
