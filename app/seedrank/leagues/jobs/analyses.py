"""Gives events and studies a league's results, and stores their answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from seedrank.core.records import NO_FINISH, Contest, CountedRace, Race, Row
from seedrank.db.queries import analyses, races
from seedrank.db.queries.analyses import Basis, save_basis
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import find_race
from seedrank.leagues.jobs.selecting import compute_selection
from seedrank.leagues.league import League


@dataclass(frozen=True)
class RaceChoice:
    """Stored races by name, or a league's counted races between two moments."""

    names: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None

    def __bool__(self) -> bool:
        return bool(self.names or self.since or self.until)

    def spans(self, moment: datetime) -> bool:
        return (self.since or moment) <= moment <= (self.until or moment)


def season_races(connection: Connection, league: League) -> list[CountedRace]:
    """Those of its season, in start order. A hidden racer's entries look like a deleted account's."""
    shown = analyses.shown_names(connection)
    return [
        replace(race, entries=tuple(e if e.racer_id in shown else replace(e, racer_id=None) for e in race.entries))
        for race in compute_selection(connection, league, stored_leagues(connection)).counted
        if race.in_season
    ]


def stored_contests(connection: Connection, league: League, choice: RaceChoice) -> list[Contest]:
    return [contest for _, contest in dated_contests(connection, league, choice)]


def dated_contests(connection: Connection, league: League, choice: RaceChoice) -> list[tuple[datetime, Contest]]:
    """With their starts, in order. A race that is asked for by name is taken even if the league leaves it out."""
    chosen: dict[str, CountedRace | Race] = {race.name: race for race in season_races(connection, league)}
    if choice.names:
        named = races.load_races(connection, races.named(find_race(connection, league, name) for name in choice.names))
        chosen = {race.name: chosen.get(race.name, race) for race in named}
    return [(race.started_at, _contest(race)) for race in chosen.values() if choice.spans(race.started_at)]


def namer(shown: Mapping[str, str]) -> Callable[[Row], Row]:
    """Turns a row's `racer` into an id and a name. Someone who is not stored goes by their name."""

    def named(row: Row) -> Row:
        person = {"racer_id": racer if (racer := row["racer"]) in shown else None, "name": shown.get(racer, racer)}
        return person | {key: value for key, value in row.items() if key != "racer"}

    return named


def _contest(race: CountedRace | Race) -> Contest:
    """Merged accounts can give one racer two entries; the better stands."""
    ordered = sorted(race.entries, key=lambda entry: entry.seconds or NO_FINISH, reverse=True)
    return {entry.racer_id or f"deleted/{at}": entry.seconds or NO_FINISH for at, entry in enumerate(ordered)}


def save(context: Context, basis: Basis, tables: Mapping[str, Sequence[Row]], **scope: str | None) -> None:
    with context.database.changing() as connection:
        analyses.save_answer(connection, tables, league=basis.leagues[0], **scope)
        save_basis(connection, basis)


def narrowed(context: Context, basis: Basis, choice: RaceChoice) -> Basis:
    with context.reading(basis.leagues[0]) as (connection, league):
        names = [find_race(connection, league, name) for name in choice.names]
    return replace(basis, races=names, since=choice.since, until=choice.until)
