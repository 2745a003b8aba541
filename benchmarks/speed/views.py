"""Every view, on an install that has a fit."""

import statistics
import time

import psycopg

from benchmarks.measuring import report

PAST_FITS = 5000
EXPLAIN = "EXPLAIN (ANALYZE, TIMING OFF)"
HISTORY_SCOPES = {"one fit": "AND fit_id = 1", "the last 100 fits": "AND fit_id > -100"}
VIEWS = """SELECT table_name, array_agg(column_name::text) FROM information_schema.columns
           WHERE table_schema = 'dashboard' GROUP BY 1 ORDER BY 1"""


def add_past_fits(install):
    [(columns,)] = install.rows(
        """SELECT string_agg(column_name, ', ') FROM information_schema.columns
           WHERE (table_schema, table_name) = ('store', 'fits') AND column_name NOT IN ('id', 'is_current')"""
    )
    kept = "skill, skill_q05, skill_q95, race_count, rank, active, provisional, racer_id"
    install.rows(
        f"""INSERT INTO store.fits (id, {columns})
              SELECT n - {PAST_FITS}, {columns} FROM store.fits, generate_series(1, {PAST_FITS}) n WHERE id = 1;
            INSERT INTO store.skills (fit_id, {kept})
              SELECT n - {PAST_FITS}, {kept} FROM generate_series(1, {PAST_FITS}) n, store.skills
              WHERE fit_id = 1 ORDER BY n"""
    )
    install.rows("VACUUM ANALYZE")


def time_views(install, repeats):
    """Every column of every row, as the server produces them, with planning but without the network."""
    [(racer,)] = install.rows("SELECT racer_id FROM dashboard.leaderboard ORDER BY race_count DESC LIMIT 1")
    milliseconds = {}
    with psycopg.connect(install.server.url()) as connection:
        for view, columns in install.rows(VIEWS):
            filters = {"league": "league = 'main'", "racer": f"racer_id = '{racer}'"}
            for scope, column in (("league", "league"), ("racer", "racer_id")):
                if column in columns or (scope == "league" and "racer_id" not in columns):
                    where = " AND ".join(filters[s] for s, c in (("league", "league"), (scope, column)) if c in columns)
                    statement = f"{EXPLAIN} SELECT * FROM dashboard.{view} WHERE {where or 'true'}"
                    milliseconds[f"{view} by {scope}"] = 1000 * median_seconds(connection, statement, repeats)
        for scope, rest in HISTORY_SCOPES.items():
            statement = f"{EXPLAIN} SELECT * FROM dashboard.skill_history WHERE league = 'main' {rest}"
            milliseconds[f"skill_history, {scope}"] = 1000 * median_seconds(connection, statement, repeats)
    for view in sorted(milliseconds, key=milliseconds.get, reverse=True):
        report(view, milliseconds=milliseconds[view])


def median_seconds(connection, statement, repeats):
    def once():
        started = time.perf_counter()
        connection.execute(statement)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(repeats))
