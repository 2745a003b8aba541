"""Stores the answers of analyses with what they rest on, so that the views can say when one is out of date."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, text

from seedrank.core.records import Row
from seedrank.db.bulk import query, replace_rows
from seedrank.db.tables import metadata
from seedrank.db.tables.analyses import analysis_bases


def shown_names(connection: Connection) -> dict[str, str]:
    return {row["id"]: row["name"] for row in query(connection, "SELECT id, name FROM store.shown_racers")}


def setting_values(connection: Connection, league: str, setting: str) -> list[Row]:
    """Return the `setting` and `value` of each seed of a league, in the order first raced.

    A row of the seed's page is named by its label, or as `section: label`. Imported races have only `Version`.
    """
    statement = """
        WITH seeds AS (
          SELECT coalesce(r.seed, r.race) AS seed, min(r.started_at) AS first_raced, min(r.version) AS version
          FROM dashboard.races r JOIN dashboard.race_selection s USING (race)
          WHERE s.league = :league AND s.included GROUP BY 1)
        SELECT t.section || ': ' || t.label AS setting, t.value, first_raced, seed
        FROM seeds JOIN dashboard.seed_settings t USING (seed)
        WHERE lower(:setting) IN (lower(t.label), lower(t.section || ': ' || t.label)) AND lower(:setting) <> 'version'
        UNION ALL
        SELECT 'Version', version, first_raced, seed FROM seeds
        WHERE lower(:setting) = 'version' AND version IS NOT NULL
        ORDER BY first_raced, seed"""
    return query(connection, statement, league=league, setting=setting)


def save_answer(connection: Connection, tables: Mapping[str, Sequence[Row]], **scope: Any) -> None:
    """Replace a study's rows in `scope`, leaving out keys that are no column and rows of racers who are not shown."""
    shown = shown_names(connection)
    for name, rows in tables.items():
        table = metadata.tables[f"store.{name}"]
        columns = [column.name for column in table.c if column.name not in scope and not column.server_default]
        kept = [row for row in rows if "racer_id" not in columns or row["racer_id"] in shown]
        replace_rows(connection, table, [{column: row[column] for column in columns} for row in kept], **scope)


@dataclass(frozen=True)
class Basis:
    """An analysis rests on the counted races of `leagues`, or some of them, and perhaps a fit.

    The answer is stored under the first league. `read_at` is a moment before the races were read.
    """

    analysis: str
    leagues: Sequence[str]
    read_at: datetime
    racer_id: str | None = None
    subject: str | None = None
    races: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None
    fit_id: int | None = None


def save_basis(connection: Connection, basis: Basis) -> None:
    """Store what an analysis rests on. If races changed while it ran, it gets no checksum and is out of date."""
    key = {"league": basis.leagues[0], "analysis": basis.analysis, "racer_id": basis.racer_id, "subject": basis.subject}
    connection.execute(analysis_bases.delete().where(*(analysis_bases.c[name] == value for name, value in key.items())))
    # A race's name can hold a racer's, which may have to be erased.
    races = [hashlib.sha256(name.encode()).digest() for name in basis.races]
    scope = {"leagues": list(basis.leagues), "races": races, "since": basis.since, "until": basis.until}
    row = {**key, **scope, "fit_id": basis.fit_id}
    number = connection.scalar(analysis_bases.insert().returning(analysis_bases.c.id), row)
    statement = """
        UPDATE store.analysis_bases b SET checksum = c.checksum FROM store.analysis_checksums c
        WHERE b.id = :id AND c.id = :id AND NOT EXISTS (
          SELECT FROM store.race_selection s WHERE s.league = ANY(b.leagues) AND s.changed_at > :read_at)"""
    connection.execute(text(statement), {"id": number, "read_at": basis.read_at})
