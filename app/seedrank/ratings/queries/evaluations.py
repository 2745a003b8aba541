"""Stores and reads the checks and comparisons of models."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from seedrank.core.fit_rows import CheckRow
from seedrank.core.records import Row
from seedrank.db.bulk import query, replace_rows
from seedrank.db.queries import races
from seedrank.db.tables.evaluation import checks, compared_estimates, model_comparisons
from seedrank.ratings.queries.publishing import of_stored_racers


def save_checks(connection: Connection, league: str, model: str, rows: Sequence[CheckRow]) -> None:
    """Store a model's checks, but not those of a race that was renamed meanwhile, whose old name may be withheld."""
    stored = {None, *races.names_of(connection)}
    rows = [row for row in rows if row.get("race") in stored]
    replace_rows(connection, checks, of_stored_racers(connection, rows), league=league, model=model)


def save_comparison(
    connection: Connection, league: str, scores: Sequence[Row], estimates: Sequence[Row], at: datetime
) -> None:
    replace_rows(connection, model_comparisons, [row | {"compared_at": at} for row in scores], league=league)
    replace_rows(connection, compared_estimates, of_stored_racers(connection, estimates), league=league)


def diagnostics(connection: Connection, fit_id: int) -> list[Row]:
    statement = "SELECT diagnostic, value, gate, passed, explanation FROM dashboard.diagnostics WHERE fit_id = :fit_id"
    return query(connection, statement, fit_id=fit_id)


def suspects(connection: Connection, league: str) -> list[Row]:
    statement = "SELECT * FROM dashboard.fit_suspects WHERE league = :league ORDER BY position"
    return query(connection, statement, league=league)


def league_checks(connection: Connection, league: str, model: str) -> list[Row]:
    statement = """
        SELECT kind, statistic, bin_low, bin_high, observed, q05, q25, q50, q75, q95, p_higher FROM dashboard.checks
        WHERE league = :league AND model = :model AND scope = 'league' ORDER BY kind, statistic, bin_low"""
    return query(connection, statement, league=league, model=model)


def shares_outside_band(connection: Connection, league: str, model: str) -> list[Row]:
    statement = """
        SELECT scope, statistic, count(*) AS compared, avg((observed NOT BETWEEN q05 AND q95)::int)::float8 AS share
        FROM checks
        WHERE league = :league AND model = :model AND scope <> 'league' AND (q95 > 0 OR observed > 0)
        GROUP BY 1, 2 ORDER BY 1, 2"""
    return query(connection, statement, league=league, model=model)


def worst_races(connection: Connection, league: str, model: str, limit: int) -> list[Row]:
    statement = (
        "SELECT * FROM dashboard.worst_races WHERE league = :league AND model = :model ORDER BY position LIMIT :limit"
    )
    return query(connection, statement, league=league, model=model, limit=limit)


def worst_entries(connection: Connection, league: str, limit: int) -> list[Row]:
    statement = "SELECT * FROM dashboard.worst_entries WHERE league = :league ORDER BY position LIMIT :limit"
    return query(connection, statement, league=league, limit=limit)
