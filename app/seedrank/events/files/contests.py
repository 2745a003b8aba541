"""Reads who beat whom, from games, races with places or a results file, and reads seeded lists of entrants."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from seedrank.core.errors import InputError
from seedrank.core.records import NO_FINISH, Contest
from seedrank.events.files.entrants import entrants_in
from seedrank.events.files.scores import rows_with_sides, sides_games, winners_games
from seedrank.imports.files.merged import filled_down
from seedrank.imports.files.opening import open_grids
from seedrank.imports.files.results.checked import read_checked_results
from seedrank.imports.files.tables import TableRow, possible_headers, rows_among
from seedrank.imports.files.totals import above_totals, is_total
from seedrank.imports.files.values import Spellings, is_blank, number, outcome, whole_number

GAMES, SCORES, PLACES = ("winner", "loser"), ("Player 1", "Player 2", "Score"), ("race", "racer", "place")
_PLACE = re.compile(r"[=#T]?(\d{1,6})(?:st|nd|rd|th|[.,]0{0,2})?=?", re.IGNORECASE)


@dataclass(frozen=True)
class Listed:
    """An entrant as a list or a command gives them."""

    name: str
    rating: float | None = None
    seed: int | None = None


def read_contests(path: Path, now: datetime) -> list[Contest]:
    """Return a file's games in its order, or timed races as raced. A row with a score is one game."""
    return [contest for group in read_grouped(path, now, series=False) for contest in group]


def read_grouped(path: Path, now: datetime, *, series: bool) -> list[list[Contest]]:
    """Return a file's contests, grouped by the row or race that gives them. With `series`, a score gives its games."""
    grids = open_grids(path)
    headers, names = possible_headers(grids), Spellings()
    if games := rows_among(headers, GAMES, ("score",) if series else ()):
        games = above_totals(games, GAMES)
        # A count beside `Total` would otherwise be the name of the racer who lost to them.
        counted = games and is_total(games[-1]["winner"]) and games[-1]["loser"].isdigit()
        return [winners_games(row, names, series=series) for row in games[: -1 if counted else None]]
    if games := rows_with_sides(headers) if games is None else games:
        return [sides_games(row, names, series=series) for row in games]
    if rows := rows_among(headers, PLACES, ("status",)):
        race_names, rows = Spellings(), filled_down(above_totals(rows, ("race", "racer")), "race")
        results = [(race_names.of(row, "race"), row, place) for row in rows if (place := _place(row))]
    elif [] in (games, rows):
        raise InputError(f"{path.name} has a header but no rows.")
    else:
        timed = sorted(read_checked_results(path, grids, now, GAMES, SCORES, PLACES), key=lambda race: race.started_at)
        results = [(race.name, entry.row, entry.seconds or NO_FINISH) for race in timed for entry in race.entries]
    races: dict[str, dict[str, float]] = {}
    for race, row, place in results:
        if (racer := names.of(row, "racer")) in races.setdefault(race, {}):
            raise row.error(f"{racer!r} is in the race {race!r} twice")
        races[race][racer] = place
    return [[race] for race in races.values()]


def among(contests: Iterable[Contest], racers: Container[str]) -> list[Contest]:
    """Return the contests with these racers alone."""
    return [{racer: place for racer, place in contest.items() if racer in racers} for contest in contests]


def read_listed(path: Path) -> list[Listed]:
    """Return a file's entrants in its order, with Elo ratings for all or for none, and seeds for any."""
    grids = open_grids(path)
    entrants, headers = entrants_in(path, grids), possible_headers(grids)
    spellings, listed, seeded = Spellings(), dict[str, Listed](), dict[int, int]()
    ratings, seeds = ({row.line: row for row in rows_among(headers, [name]) or ()} for name in ("rating", "seed"))
    rated = any(row["rating"] for row in ratings.values())
    for line, typed in entrants:
        row, seed = ratings.get(line, TableRow(path.name, line, {})), None
        if (name := spellings(typed)) in listed:
            raise row.error(f"{name!r} is listed twice")
        # In a plain list of names, `seed` is one of them.
        if line in seeds and seeds[line]["seed"] != typed and not is_blank(seeds[line]["seed"]):
            if (seed := whole_number(seeds[line], "seed")) < 1:
                raise row.error("its seed must be 1 or more")
            if seeded.setdefault(seed, line) != line:
                raise row.error(f"its seed {seed} is already in row {seeded[seed]}")
        listed[name] = Listed(name, _rating(row) if rated else None, seed)
    return list(listed.values())


def _rating(row: TableRow) -> float:
    if re.fullmatch(r"\d[.,]\d{3}", row["rating"]):
        raise row.error(f"its rating {row['rating']!r} reads two ways: write it without a thousands separator")
    if abs(rating := number(row, "rating")) > 10_000:
        raise row.error("its rating is over the limit of 10000 Elo points")
    return rating


def _place(row: TableRow) -> float | None:
    """Return a row's place, or None for a no-show. An empty place is a forfeit, as is `dnf` or `dq` anywhere."""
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
