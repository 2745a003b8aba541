"""Stores backtests and the standing scorecard."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import Connection

from seedrank.core.records import Row
from seedrank.db.bulk import query, replace_rows
from seedrank.db.tables import evaluation, metadata


def save_backtest(connection: Connection, league: str, parts: Mapping[str, Sequence[Row]]) -> None:
    """Store a backtest, whose `parts` hold the rows of each `backtest_<part>` table."""
    for part, rows in parts.items():
        replace_rows(connection, metadata.tables[f"store.backtest_{part}"], rows, league=league)


def awaits_backtest(connection: Connection, league: str, interval_days: float, wait_after_failure: timedelta) -> bool:
    """Say whether a league is crawled and fitted, has no fit under way, and has no recent backtest or failed try."""
    statement = """
        SELECT 1 FROM dashboard.freshness n WHERE league = :league AND last_fit_at IS NOT NULL AND NOT backfilling
          AND NOT EXISTS (SELECT FROM dashboard.fits f WHERE f.league = n.league AND status = 'running')
          AND NOT EXISTS (SELECT FROM store.backtest_fits b
                          WHERE b.league = n.league AND extract(epoch FROM now() - tested_at) / 86400 < :days)
          AND NOT EXISTS (SELECT FROM dashboard.job_runs WHERE (job, subject, status) = ('backtest', n.league, 'failed')
                          AND started_at + coalesce(wall_seconds, 0) * interval '1 second' > now() - :wait)"""
    return bool(query(connection, statement, league=league, days=interval_days, wait=wait_after_failure))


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
