"""What the analyses read, and storing their answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, select

from seedrank.records import Row
from seedrank.store.bulk import query, replace_rows
from seedrank.store.privacy.newcomers import link_newcomers
from seedrank.store.tables import metadata
from seedrank.store.tables.archive import racers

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
