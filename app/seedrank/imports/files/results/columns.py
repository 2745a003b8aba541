"""Finds which column of a results file holds what."""

from collections.abc import Iterable, Mapping

from seedrank.core.clock import DOTTED_CLOCK
from seedrank.core.errors import InputError
from seedrank.imports.files.faults import row_error
from seedrank.imports.files.tables import Header, MissingColumnError, column_key
from seedrank.imports.files.values import outcome

COLUMNS = {
    "racer": "the racers' names",
    "seconds": "the finish times",
    "started_at": "the dates",
    "race": "the races' names",
    "status": "the statuses",
    "racer_id": "the racers' ids",
    "version": "the versions",
    "seed": "the seeds",
    "mode": "the modes",
    "forfeit_seconds": "the times of forfeits",
    "reveal_at": "the moments from which races are shown",
}
PLAIN = ("race", "started_at", "racer", "status", "seconds")
# Optional columns have no everyday headers here, or a column that a file keeps for itself could gain a meaning.
_GUESSES = {
    "racer": "player runner entrant name participant competitor athlete user username racers players runners "
    "racer_name player_name runner_name entrant_name user_name nickname",
    "seconds": "time finish_time final_time finishing_time duration elapsed elapsed_time run_time race_time rta "
    "finish_seconds time_(s) time_(seconds) time_(h:mm:ss) time_(hh:mm:ss)",
    "started_at": "date day start started start_time start_date race_date datetime date_time timestamp "
    "started_at_(utc) date_(utc)",
    "race": "race_name race_id room room_name event round week match heat",
}
_COLUMN_OF = {key: column for column, keys in _GUESSES.items() for key in keys.split()}
# These hold a time in one file, and a status or a place in the next.
_EITHER = ("result", "outcome")
_HEADERS_LISTED = 20


def column_of(key: str) -> str:
    """Return the column that an everyday header stands for, or else the header's own key."""
    return _COLUMN_OF.get(key, key)


def is_clock(cell: str) -> bool:
    return ":" in cell or bool(DOTTED_CLOCK.fullmatch(cell))


def named_columns(named: Mapping[str, str]) -> dict[str, str]:
    """Return the headers that a user named, by column. An everyday word such as `time` may stand for a column."""
    columns = {column_of(column_key(word.strip())): header for word, header in named.items()}
    if unknown := [column for column in columns if column not in COLUMNS]:
        raise InputError(f"There is no column {unknown[0]!r} to name. The columns are {', '.join(COLUMNS)}.")
    return columns


def candidates(header: Header, column: str, named: Mapping[str, str]) -> list[str]:
    """Return the keys of the headers that could be a column: the one named for it, its own name, or guesses."""
    if column in named:
        return [key] if (key := column_key(named[column].strip())) and key in header.keys else []
    taken = {column_key(each.strip()) for each in named.values()}
    free = [key for key in dict.fromkeys(header.keys) if key not in taken]
    if column in free:
        return [column]
    guessed = [key for key in free if _COLUMN_OF.get(key) == column]
    either = [key for key in free if key in _EITHER]
    if column == "seconds":
        return guessed + [key for key in either if not guessed or any(map(is_clock, _cells(header, key)))]
    if column == "status":
        timed = candidates(header, "seconds", named)
        return [key for key in either if key not in timed and any(map(outcome, _cells(header, key)))]
    return guessed


def _cells(header: Header, key: str) -> list[str]:
    at = header.keys.index(key)
    return [cells[at] for _, cells in header.records() if at < len(cells)]


def positions(header: Header, named: Mapping[str, str], wanted: Iterable[str] = COLUMNS) -> dict[str, int]:
    """Find the `wanted` columns that the header has. Two headers that could both be one column are refused."""
    found = {}
    for column in wanted:
        keys = candidates(header, column, named)
        if len(keys) > 1:
            typed = [header.cells[header.keys.index(key)] for key in keys]
            raise row_error(
                [header.place],
                f"{' or '.join(map(repr, typed))} could be the column {column}. Say which with {option(column)}",
                f"several headers could be the column {column}. Name one in the key `columns`",
            )
        if keys:
            found[column] = header.position(keys[0])
        elif named.get(column):
            raise missing(header.grid.file, header, column, named)
    return found


def option(column: str) -> str:
    return f'--column {column}="HEADER"'


def missing(
    file: str, header: Header | None, column: str, named: Mapping[str, str], also: str = ""
) -> MissingColumnError:
    typed = [repr(cell[:40]) for cell in header.cells if cell] if header else []
    found = f"Its headers are {', '.join(typed[:_HEADERS_LISTED])}{', ...' * (len(typed) > _HEADERS_LISTED)}."
    wanted = repr(named[column]) if named.get(column) else column
    return MissingColumnError(
        f"{file} has no column {wanted}. {found if typed else 'It is empty.'} Name the one that holds "
        f"{COLUMNS[column]} with {option(column)}{also}.",
        f"{file} has no column {column}. Name its header in the key `columns`.",
    )
