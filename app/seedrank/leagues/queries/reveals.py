"""Holds back imported races until their `reveal_at`, and with them the racers who have no other race.

`held_until` follows from `reveal_at`, a race's own or else its league's. Views compare it with the clock. Selections
and look-ups ask whether it is set, so that they agree with each other until the next refresh clears it.
"""

from sqlalchemy import ColumnElement, Connection, text

from seedrank.db.tables.archive import races
from seedrank.leagues.queries import leagues

_HOLD_RACES = """
    UPDATE store.races r SET held_until = wanted.until
    FROM (SELECT r.name, CASE WHEN at > now() THEN at END AS until
          FROM store.races r JOIN store.leagues l ON l.name = r.imported_into,
            coalesce(r.reveal_at, CAST(l.definition ->> 'reveal_at' AS timestamptz)) at) wanted
    WHERE r.name = wanted.name AND r.held_until IS DISTINCT FROM wanted.until"""
_ANYTHING_HELD = """
    SELECT EXISTS (SELECT FROM store.races WHERE held_until IS NOT NULL)
      OR EXISTS (SELECT FROM store.racers WHERE held_until IS NOT NULL)"""
# Merged accounts are shown or held together.
_HOLD_RACERS = """
    UPDATE store.racers p SET held_until = wanted.until
    FROM (SELECT coalesce(a.merged_into, a.id) AS person,
            CASE WHEN every(r.held_until IS NOT NULL) THEN min(r.held_until) END AS until
          FROM store.entries e JOIN store.races r ON r.name = e.race JOIN store.racers a ON a.id = e.racer_id
          GROUP BY 1) wanted
    WHERE coalesce(p.merged_into, p.id) = wanted.person AND p.held_until IS DISTINCT FROM wanted.until
    RETURNING p.id"""


def revealed() -> ColumnElement[bool]:
    """Select the races that are in view. An imported race that is not listed has gone from its sheet."""
    return races.c.held_until.is_(None) & (races.c.listed | races.c.category.is_not(None))


def mark_due(connection: Connection) -> None:
    """Mark as stale the leagues with a race whose time has come."""
    for league in connection.scalars(
        text("SELECT DISTINCT imported_into FROM store.races WHERE held_until <= now()")
    ).all():
        leagues.mark_stale(connection, league=league)


def hold(connection: Connection) -> list[str]:
    """Hold back or release races and racers, and return the racers for whom that changed something."""
    connection.execute(text(_HOLD_RACES))
    return list(connection.scalars(text(_HOLD_RACERS))) if connection.scalar(text(_ANYTHING_HELD)) else []
