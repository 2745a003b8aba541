"""Reads points tables from the views `points` and `race_points`, which work them out."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypedDict, cast

from sqlalchemy import Connection, select, text

from seedrank.db.bulk import query
from seedrank.db.tables.leagues import leagues


class Standing(TypedDict):
    rank: int
    name: str
    points: float
    racer_id: str
    discriminator: str | None
    race_count: int
    counted_race_count: int
    forfeit_count: int
    races: list[str]
    scores: list[float]


class Part(TypedDict):
    race: str
    started_at: datetime
    status: str
    seconds: float | None
    place: int | None
    par_seconds: float | None
    score: float | None
    counted: bool
    dropped: str | None
    registered: bool


@dataclass(frozen=True)
class Coverage:
    """The races that a league counts, oldest first, and how many of them no fit has seen."""

    races: list[str]
    unfitted: int
    first_at: datetime | None
    last_at: datetime | None


def standings(connection: Connection, league: str) -> list[Standing]:
    statement = """
        SELECT rank, p.name, points, racer_id, discriminator, race_count, counted_race_count, forfeit_count,
          races, scores
        FROM points p JOIN racers USING (racer_id)
        WHERE league = :league ORDER BY position"""
    return cast(list[Standing], query(connection, statement, league=league))


def down_to(rows: list[Standing], rank: int | None) -> list[Standing]:
    """Return a table's rows down to a rank. Racers who are tied there all stay."""
    return [row for row in rows if not rank or row["rank"] <= rank]


def parts(connection: Connection, league: str, racer_id: str) -> list[Part]:
    statement = f"""
        SELECT {", ".join(Part.__annotations__)} FROM race_points JOIN file_orders USING (race)
        WHERE league = :league AND racer_id = :racer_id ORDER BY started_at, file_order, race"""
    return cast(list[Part], query(connection, statement, league=league, racer_id=racer_id))


def coverage(connection: Connection, league: str) -> Coverage:
    statement = """
        SELECT coalesce(array_agg(r.name ORDER BY r.started_at, o.file_order, r.name), '{}'),
          count(*) - count(d.race), min(r.started_at), max(r.started_at)
        FROM store.race_selection s JOIN store.races r ON r.name = s.race JOIN store.file_orders o ON o.race = s.race
        LEFT JOIN dashboard.race_difficulties d ON (d.league, d.race) = (s.league, s.race)
        WHERE s.league = :league AND s.included"""
    return Coverage(*connection.execute(text(statement), {"league": league}).one())


def save_rule(connection: Connection, league: str, settings: Mapping[str, Any] | None) -> None:
    """Store a league's rule for points, and nothing else. Points select no races, so the league is not stale."""
    named = leagues.c.name == league
    definition = dict(connection.scalar(select(leagues.c.definition).where(named)) or {})
    definition.pop("points", None)
    definition |= {"points": settings} if settings else {}
    connection.execute(leagues.update().where(named).values(definition=definition))
