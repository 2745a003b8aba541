"""Stores backtests and the standing scorecard."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from seedrank.core.records import Row
from seedrank.db.bulk import query, replace_rows
from seedrank.db.tables import evaluation, metadata


def save_backtest(connection: Connection, league: str, parts: Mapping[str, Sequence[Row]]) -> None:
    """Store a backtest, whose `parts` hold the rows of each `backtest_<part>` table."""
    for part, rows in parts.items():
        replace_rows(connection, metadata.tables[f"store.backtest_{part}"], rows, league=league)


def races_to_score(connection: Connection) -> list[Row]:
    """Return the new or edited counted races that started under a fit which had not seen them and has its draws."""
    statement = """
        SELECT f.league, s.race, s.digest, f.id, f.model, f.draws_version
        FROM store.draws d
        JOIN store.fits f ON f.id = d.fit_id
        JOIN store.races r ON r.started_at > greatest(f.ended_at, f.as_of)
                          AND r.started_at <= coalesce(f.superseded_at, 'infinity')
        JOIN store.race_selection s ON (s.league, s.race) = (f.league, r.name) AND s.included
        WHERE d.purpose = 'forecast' AND d.racer_id IS NULL AND NOT EXISTS (
          SELECT FROM store.scorecard c WHERE (c.league, c.race, c.digest) = (s.league, s.race, s.digest))
        ORDER BY f.league, r.started_at"""
    return query(connection, statement)


def save_race_score(connection: Connection, league: str, race: str, rows: Sequence[Row]) -> None:
    replace_rows(connection, evaluation.scorecard, rows, league=league, race=race)
