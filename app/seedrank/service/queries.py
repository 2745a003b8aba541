"""Runs a user's own SQL in a session of the dashboard role."""

from typing import Any

import psycopg

from seedrank.core.errors import InputError, SetupError

Answer = tuple[list[str], list[tuple[object, ...]]]
_BEGIN = """BEGIN READ ONLY; SET LOCAL search_path = dashboard, public; SET LOCAL TIME ZONE 'UTC'; SET LOCAL jit = off;
            SET LOCAL statement_timeout = '60s';"""


def run_users_query(session: psycopg.Connection[Any], role: str, statement: str) -> Answer:
    """Run one statement read-only, and return its columns and rows. The caller must then close the session."""
    session.autocommit = True
    session.execute(_BEGIN)
    # After this query the transaction can no longer be made writable.
    if session.execute("SELECT session_user").fetchone() != (role,):
        raise SetupError(f"A pooler turns the login of {role} into another user's, so the query was not run.")
    query = statement.encode(errors="surrogateescape")
    # Parsing admits one statement alone, so no second one can leave the transaction.
    if (parsed := session.pgconn.prepare(b"", query)).status == psycopg.pq.ExecStatus.FATAL_ERROR:
        raise psycopg.errors.error_from_result(parsed)
    try:
        cursor = session.execute(query)
    except psycopg.ProgrammingError as error:
        if error.sqlstate:
            raise
        raise InputError("`seedrank sql` cannot COPY. Give the query itself, with --csv.") from None
    return [column.name for column in cursor.description or ()], cursor.fetchall() if cursor.description else []
