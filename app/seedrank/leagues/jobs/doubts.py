"""Finds likely typing mistakes in a league: names that its races do not bear out, and imported times that are left out.

None is an error. A room may be named before it is raced, and real files have timers that were stopped by accident.
"""

import difflib
from collections.abc import Container, Iterator
from itertools import islice

from sqlalchemy import Connection

from seedrank.core import text
from seedrank.core.digests import name_digest
from seedrank.core.records import fold
from seedrank.db.queries import races, reads
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import directory, source_of
from seedrank.leagues.league import League
from seedrank.leagues.queries import picks, reveals
from seedrank.leagues.rules import is_of_goal, names_of

_MOST_LISTED, _MOST_TIMES_LISTED = 20, 5


def configured_doubts(context: Context, only: str | None = None) -> list[str]:
    """Return a sentence on each name that finds nothing or several racers, in one stored league or in all."""
    with context.database.snapshot() as connection:
        wanted = [name for name in stored_leagues(connection) if not only or fold(name) == fold(only)]
        named = (each for each in context.last_good_config(connection).named if each.name in wanted)
        found = (
            f"leagues.{league.name}.{doubt}"
            for league in named
            for doubts_of in (_of_races, _of_goals, _of_entrants)
            for doubt in doubts_of(connection, league)
        )
        listed = list(islice(found, _MOST_LISTED))
        return [*listed, "More names than these are in doubt."] if next(found, None) else listed


def too_fast_doubts(context: Context, league: str, among: Container[str] | None = None) -> list[str]:
    """Return a sentence on each of the latest imported finishes that are too fast to count, in some races or all."""
    with context.database.public_snapshot() as connection:
        rows = [row for row in reads.imported_too_fast(connection, league) if among is None or row["race"] in among]
    listed = [
        f"{row['name'] or 'Someone'}'s {text.result(row)} in {text.short_race(row['race'])} does not count. "
        f"{row['reason']}"
        for row in rows[:_MOST_TIMES_LISTED]
    ]
    if unlisted := len(rows) - len(listed):
        listed.append(f"The view league_results has {text.counted(unlisted, 'more time')} like these.")
    return listed


def _of_races(connection: Connection, league: League) -> Iterator[str]:
    if not (typed := [name for name in league.races if name.typed]):
        return
    known = {name_digest(name) for race in races.names_of(connection, source_of(league)) for name in names_of(race)}
    known |= races.masked_races(connection, league.name).keys()
    shown = {fold(name): name for race in reads.race_names(connection, league.name) for name in names_of(race)}
    for name in typed:
        if name.digest not in known:
            close = [shown[each] for each in difflib.get_close_matches(fold(name.typed), shown, 1, 0.8)]
            yield f"races: {name.typed!r} is not among the stored races yet.{_hint(close)}"


def _of_goals(connection: Connection, league: League) -> Iterator[str]:
    if not league.further_goals:
        return
    rooms = races.load_races(connection, races.of_source(league.category) & reveals.revealed())
    # A custom goal may name a hidden racer, and so is never suggested.
    goals = {room.goal for room in rooms if room.goal and not room.custom_goal}
    for goal in league.further_goals:
        if rooms and not any(is_of_goal(league, room, goal) for room in rooms):
            close = difflib.get_close_matches(goal, sorted({*goals, "goal", "none"}), 1)
            yield f"learn_from: no stored room has the goal {goal!r}.{_hint(close)}"


def _of_entrants(connection: Connection, league: League) -> Iterator[str]:
    if not (typed := [name for name in league.entrants if name.typed]):
        return
    racers = directory(connection, league)
    for name, found in sorted(picks.bearers(connection, league.name, typed).items(), key=lambda each: not each[1]):
        if not found:
            yield f"points.entrants: no racer is called {name.typed!r} yet.{_hint(list(racers.close(name.typed)))}"
        elif len(found) > 1:
            yield f"points.entrants: {name.typed!r} could be {len(found)} racers. Give the full name or the id."


def _hint(close: list[str]) -> str:
    return f" Did you mean {' or '.join(close)}?" if close else ""
