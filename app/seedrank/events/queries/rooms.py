"""Reads the stored races that an event may take its games from."""

from collections.abc import Set
from dataclasses import dataclass

from sqlalchemy import Connection

from seedrank.core.records import Race
from seedrank.db.bulk import query
from seedrank.db.queries import races
from seedrank.events.records import Event

# A bracket takes a room whatever its goal or seed. A season's end does not stop it, but its parent's does.
_WOULD_BE_THE_LEAGUES = """
    NOT r.team_race AND (s.included OR s.reason_code <> 'scraped' AND (r.started_at AT TIME ZONE 'UTC')::date
      BETWEEN coalesce((l.definition ->> 'since')::date, '-infinity')
      AND coalesce((coalesce(parent.definition, l.definition) ->> 'until')::date, 'infinity'))"""
_ROOMS = """
    WITH excluded AS (
      SELECT c.race, coalesce(a.merged_into, a.id) AS racer_id
      FROM store.corrections c JOIN store.racers a ON a.id = c.racer_id JOIN store.leagues l ON l.name = :league
      WHERE c.kind = 'exclude' AND c.undone_at IS NULL AND coalesce(c.league, l.name) IN (l.name, l.history_from))
    SELECT r.name, r.file_order, s.included,
      array_agg(e.position) FILTER (WHERE o.race IS NOT NULL AND NOT (:named AND s.informs)) AS left_out,
      array_agg(e.position) FILTER (WHERE o.reason_code <> 'excluded' AND NOT (:named AND s.informs)
        OR (r.name, coalesce(a.merged_into, a.id)) IN (SELECT * FROM excluded)) AS void
    FROM store.races r
    JOIN store.race_selection s ON s.race = r.name AND s.league = :league
    JOIN store.leagues l ON l.name = s.league LEFT JOIN store.leagues parent ON parent.name = l.history_from
    JOIN store.entries e ON e.race = r.name
    LEFT JOIN store.racers a ON a.id = e.racer_id
    LEFT JOIN store.left_out_entries o ON (o.league, o.race, o.position) = (s.league, e.race, e.position)
    WHERE coalesce(s.reason_code, '') NOT IN ('excluded', 'unlisted') AND {taken}
      AND r.started_at BETWEEN coalesce(:since, r.started_at) AND coalesce(:until, r.started_at)
    GROUP BY r.name, s.included HAVING count(*) FILTER (WHERE coalesce(a.merged_into, a.id) = ANY(:ids)) > 1
    ORDER BY r.started_at, coalesce(r.file_order, 0), r.name"""


@dataclass(frozen=True)
class Room:
    """A stored race, with the positions of the entries that are `left_out`.

    A `void` entry is left out for its own sake, and not because its racer is excluded from everything.
    """

    race: Race
    order: int
    counted: bool
    left_out: Set[int]
    void: Set[int]


def rooms_of(connection: Connection, event: Event) -> list[Room]:
    """Return each race of the event's source that two entrants were in, in the order raced.

    A named race counts even if the league's rule leaves it out, but not once it is excluded, withdrawn or secret.
    """
    source, ids = event.source, [entrant.racer_id for entrant in event.entrants if entrant.racer_id]
    named, unnamed = source.kind == "races", "s.included" if event.rules.format == "pods" else _WOULD_BE_THE_LEAGUES
    scope = {"named": named, "races": list(source.races), "since": source.since, "until": source.until}
    statement = _ROOMS.format(taken="r.name = ANY(:races)" if named else unnamed)
    rows = query(connection, statement, league=event.league, ids=ids, **scope)
    found = {race.name: race for race in races.load_races(connection, races.named(row["name"] for row in rows))}
    return [
        Room(found[row["name"]], row["file_order"] or 0, row["included"], {*(row["left_out"] or ()), *void}, void)
        for row in rows
        for void in [set(row["void"] or ())]
    ]
