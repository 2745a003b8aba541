"""Stores the answers of analyses with what they rest on, so that the views can say when one is out of date."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select, text

from seedrank.core.records import Row
from seedrank.db.bulk import query, replace_rows
from seedrank.db.queries.newcomers import link_newcomers
from seedrank.db.tables import metadata
from seedrank.db.tables.analyses import analysis_bases
from seedrank.db.tables.archive import racers

_RACER_COLUMNS = ("racer_id", "opponent_id")


def shown_names(connection: Connection) -> dict[str, str]:
    return {row["id"]: row["name"] for row in query(connection, "SELECT id, name FROM store.shown_racers")}


def setting_values(connection: Connection, league: str, setting: str) -> list[Row]:
    """`setting` and `value` for each seed of a league, in the order first raced.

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
    """Replaces the answer in `scope`. Keys that are no column are dropped, and so are rows of racers not shown.

    An event's games and odds need all their entrants, so those tables lose only a racer who was erased meanwhile.
    """
    shown, stored = shown_names(connection), {None, *connection.scalars(select(racers.c.id))}
    for name, rows in tables.items():
        table = metadata.tables[f"store.{name}"]
        columns = [column.name for column in table.c if column.name not in scope and not column.server_default]
        ids, keeps = [each for each in columns if each in _RACER_COLUMNS], stored if "newcomer" in columns else shown
        kept = [row for row in rows if all(row[column] in keeps for column in ids)]
        replace_rows(connection, table, [{column: row[column] for column in columns} for row in kept], **scope)
        if "newcomer" in columns:
            link_newcomers(connection, scope["league"])


@dataclass(frozen=True)
class Basis:
    """The counted races of `leagues`, narrowed to some names, a span or a racer's own, and perhaps a fit.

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
    """If races changed while the analysis ran it gets no checksum, and is out of date at once."""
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
