"""Reads a league's points table, and how one racer came by their points."""

from dataclasses import dataclass, replace
from typing import Self

from sqlalchemy import Connection

from seedrank.core.errors import InputError
from seedrank.core.progress import log
from seedrank.events.queries import points
from seedrank.events.queries.points import Coverage, Part, Standing
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.doubts import configured_doubts, too_fast_doubts
from seedrank.leagues.jobs.lookup import directory
from seedrank.leagues.league import League
from seedrank.leagues.points import Points
from seedrank.leagues.queries import picks

_EDITED = "Edits to the league beyond its points are not in this table yet. Run `seedrank run`."


@dataclass(frozen=True)
class PointsTable:
    league: str
    rule: Points
    coverage: Coverage
    rows: list[Standing]
    warnings: list[str]

    @property
    def races_waiting(self) -> int:
        return self.coverage.unfitted if self.rule.kind == "adjusted" else 0

    def top(self, rank: int | None) -> Self:
        return replace(self, rows=points.down_to(self.rows, rank))

    def by_race(self, most_races: int) -> tuple[list[str], list[list[float | None]]]:
        """Return the races, oldest first, and each row's scores in them. Too many races give none."""
        races = self.coverage.races if len(self.coverage.races) <= most_races else []
        scores = (dict(zip(row["races"], row["scores"], strict=True)) if races else {} for row in self.rows)
        return races, [[each.get(race) for race in races] for each in scores]


@dataclass(frozen=True)
class RacerPoints:
    league: str
    rule: Points
    name: str
    standing: Standing | None
    parts: list[Part]
    warnings: list[str]


def points_table(context: Context, league: str | None = None) -> PointsTable:
    """Return a league's table under its configured rule, by rank and then by name."""
    adopt_points_rule(context, league)
    with context.reading(league) as (connection, chosen):
        rule, name = _rule(chosen), chosen.name
        covered, rows = points.coverage(connection, name), points.standings(connection, name)
    return PointsTable(name, rule, covered, rows, _warnings(context, league))


def racer_points(context: Context, name: str, league: str | None = None) -> RacerPoints:
    adopt_points_rule(context, league)
    with context.reading(league) as (connection, chosen):
        rule, racer = _rule(chosen), directory(connection, chosen).require(name)
        standing = next((row for row in points.standings(connection, chosen.name) if row["racer_id"] == racer.id), None)
        parts = points.parts(connection, chosen.name, racer.id)
    return RacerPoints(chosen.name, rule, racer.name, standing, parts, _warnings(context, league))


def prepare_seeding(context: Context, league: str | None) -> None:
    """Bring a table that is to seed an event up to date, and warn of whatever may make its seeds wrong."""
    adopt_points_rule(context, league)
    for warning in _warnings(context, league):
        log(warning)


def _warnings(context: Context, league: str | None) -> list[str]:
    with context.reading(league) as (connection, stored):
        is_edited = _configured(context, connection, stored) != stored
    return [_EDITED] * is_edited + configured_doubts(context, stored.name) + too_fast_doubts(context, stored.name)


def _rule(league: League) -> Points:
    if league.points:
        return league.points
    key = league.name if league.name.isascii() and not {" ", "."} & set(league.name) else f'"{league.name}"'
    raise InputError(f'{league.name} has no points. Add [leagues.{key}.points] to seedrank.toml, with kind = "par".')


def adopt_points_rule(context: Context, league: str | None) -> None:
    """Store an edit to a league's `points` alone, so that it needs no fit and other edits can still be previewed."""
    with context.reading(league) as (connection, stored):
        wanted = _configured(context, connection, stored)
    if wanted.points != stored.points:
        with context.database.changing() as connection:
            points.save_rule(connection, stored.name, wanted.points.model_dump(mode="json") if wanted.points else None)
            picks.register(connection, stored.name, wanted.entrants)


def _configured(context: Context, connection: Connection, stored: League) -> League:
    return next((each for each in context.config(connection).named if each.name == stored.name), stored)
