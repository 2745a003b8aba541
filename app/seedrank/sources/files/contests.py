"""Files of who beat whom: games, races with places, or a results file. And lists of entrants."""

import math
import re
from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from pathlib import Path

from seedrank.errors import InputError
from seedrank.sources.files.cells import open_grids
from seedrank.sources.files.entrants import read_entrants
from seedrank.sources.files.results.checked import read_checked_results
from seedrank.sources.files.tables import MissingColumnError, TableRow, possible_headers, read_table, rows_among
from seedrank.sources.files.values import Spellings, number, outcome

# Each racer's place or time in one race; lower is better.
Contest = Mapping[str, float]
NO_FINISH = math.inf
GAMES, PLACES = ("winner", "loser"), ("race", "racer", "place")
_PLACE = re.compile(r"[=#T]?(\d{1,6})(?:st|nd|rd|th|[.,]0{0,2})?=?", re.IGNORECASE)


def read_contests(path: Path, now: datetime) -> list[Contest]:
    """In the file's order, or for a results file in the order raced."""
    headers, names = possible_headers(open_grids(path)), Spellings()
    if games := rows_among(headers, GAMES):
        return [_game(row, names) for row in games]
    if rows := rows_among(headers, PLACES, ("status",)):
        race_names = Spellings()
        results = [(race_names.of(row, "race"), row, place) for row in rows if (place := _place(row))]
    elif [] in (games, rows):
        raise InputError(f"{path.name} has a header but no rows.")
    else:
        timed = sorted(read_checked_results(path, now, GAMES, PLACES), key=lambda race: race.started_at)
        results = [(race.name, entry.row, entry.seconds or NO_FINISH) for race in timed for entry in race.entries]
    races: dict[str, dict[str, float]] = {}
    for race, row, place in results:
        if (racer := names.of(row, "racer")) in races.setdefault(race, {}):
            raise row.error(f"{racer!r} is in the race {race!r} twice")
        races[race][racer] = place
    return list(races.values())


def among(contests: Iterable[Contest], racers: Container[str]) -> list[Contest]:
    return [{racer: place for racer, place in contest.items() if racer in racers} for contest in contests]


def read_rated_entrants(path: Path) -> dict[str, float | None]:
    """Names in the file's order, with Elo ratings for all or for none."""
    entrants, spellings, ratings = read_entrants(path), Spellings(), dict[str, float | None]()
    try:
        rows = {row.line: row for row in read_table(path, ["rating"])}
    except MissingColumnError:
        rows = {}
    rated = any(row["rating"] for row in rows.values())
    for line, typed in entrants:
        row = rows.get(line, TableRow(path.name, line, {}))
        if (name := spellings(typed)) in ratings:
            raise row.error(f"{name!r} is listed twice")
        ratings[name] = _rating(row) if rated else None
    return ratings


def _rating(row: TableRow) -> float:
    if re.fullmatch(r"\d[.,]\d{3}", row["rating"]):
        raise row.error(f"its rating {row['rating']!r} reads two ways: write it without a thousands separator")
    if abs(rating := number(row, "rating")) > 10_000:
        raise row.error("its rating is over the limit of 10000 Elo points")
    return rating


def _game(row: TableRow, names: Spellings) -> Contest:
    winner, loser = (names.of(row, column) for column in GAMES)
    if winner == loser:
        raise row.error(f"{winner!r} is both the winner and the loser")
    return {winner: 1, loser: 2}


def _place(row: TableRow) -> float | None:
    """An empty place is a forfeit, and so is `dnf` or `dq` in either column. None for someone who did not start."""
    status, in_place = (outcome(row[column]) for column in ("status", "place"))
    if row["status"] and not status:
        raise row.error(f"the status {row['status'][:40]!r} is not done, dnf, dq or dns")
    if "dns" in (status, in_place):
        return None
    if {status, in_place} & {"dnf", "dq"} or not (status or row["place"]):
        return NO_FINISH
    if (match := _PLACE.fullmatch(row["place"])) and int(match[1]):
        return int(match[1])
    raise row.error(f"its place {row['place'][:40]!r} is not 1 or more, nor dnf")
