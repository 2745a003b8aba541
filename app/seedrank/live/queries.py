"""Reads from the public layer what overlays and live pages need of the past."""

from datetime import datetime

from sqlalchemy import Connection

from seedrank.db.bulk import query


def fit_times(connection: Connection, league: str, since: datetime) -> list[datetime]:
    """Return when each fit was published that has been current since a moment, oldest first."""
    statement = """
        SELECT ended_at FROM shown_fits WHERE league = :league AND (is_current OR superseded_at > :since) ORDER BY 1"""
    return [row["ended_at"] for row in query(connection, statement, league=league, since=since)]


def leagues_of_race(connection: Connection, race: str) -> dict[str, int]:
    """Return the leagues that know a race, each with 0 if it counts there, 1 if it informs, and otherwise 2."""
    statement = """
        SELECT league, CASE WHEN included THEN 0 WHEN informs THEN 1 ELSE 2 END AS distance
        FROM race_selection WHERE race = :race"""
    return {row["league"]: row["distance"] for row in query(connection, statement, race=race)}
