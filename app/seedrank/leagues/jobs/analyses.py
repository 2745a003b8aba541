"""Gives events and studies a league's results, and stores their answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from seedrank.core.records import NO_FINISH, Contest, ModelRace, Race, Row
from seedrank.db.queries import analyses, races
from seedrank.db.queries.analyses import Basis, save_basis
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import find_race
from seedrank.leagues.jobs.selecting import compute_selection
from seedrank.leagues.league import League


@dataclass(frozen=True)
class RaceChoice:
    """A choice of stored races by name, or of a league's counted races between two moments."""

    names: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None

    def __bool__(self) -> bool:
        return bool(self.names or self.since or self.until)

    def spans(self, moment: datetime) -> bool:
        return (self.since or moment) <= moment <= (self.until or moment)


def season_races(connection: Connection, league: League) -> list[ModelRace]:
    """Return the counted races of a league's season, in order. A hidden racer's entries have no `racer_id`."""
    shown = analyses.shown_names(connection)
    return [
        replace(race, entries=tuple(e if e.racer_id in shown else replace(e, racer_id=None) for e in race.entries))
        for race in compute_selection(connection, league, stored_leagues(connection)).fitted
        if race.role == "counts"
    ]


def season_contests(connection: Connection, league: League) -> list[Contest]:
    return [_contest(race) for race in season_races(connection, league)]


def dated_contests(connection: Connection, league: League, choice: RaceChoice) -> list[tuple[datetime, Contest]]:
    """Return the chosen races with their starts, in order. One that is named counts even if the league omits it."""
    chosen: dict[str, ModelRace | Race] = {race.name: race for race in season_races(connection, league)}
    if choice.names:
        named = races.load_races(connection, races.named(find_race(connection, league, name) for name in choice.names))
        chosen = {race.name: chosen.get(race.name, race) for race in named}
    return [(race.started_at, _contest(race)) for race in chosen.values() if choice.spans(race.started_at)]


def namer(shown: Mapping[str, str]) -> Callable[[Row], Row]:
    """Return a function that turns a row's `racer` into an id and a name. Someone not `shown` has only a name."""

    def named(row: Row) -> Row:
        person = {"racer_id": racer if (racer := row["racer"]) in shown else None, "name": shown.get(racer, racer)}
        return person | {key: value for key, value in row.items() if key != "racer"}

    return named


def _contest(race: ModelRace | Race) -> Contest:
    """Return each racer's time. Merged accounts can give one racer two entries, and then the better stands."""
    ordered = sorted(race.entries, key=lambda entry: entry.seconds or NO_FINISH, reverse=True)
    return {entry.racer_id or f"deleted/{at}": entry.seconds or NO_FINISH for at, entry in enumerate(ordered)}


def save(context: Context, basis: Basis, tables: Mapping[str, Sequence[Row]], **scope: str | None) -> None:
    """Store a study's answer and what it rests on, in one transaction."""
    with context.database.changing() as connection:
        analyses.save_answer(connection, tables, league=basis.leagues[0], **scope)
        save_basis(connection, basis)
