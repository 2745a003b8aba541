"""The read-only role that dashboards and `seedrank sql` log in as."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg import sql
from sqlalchemy import Connection, select, text

from seedrank.errors import SetupError
from seedrank.store.bulk import driver, upsert
from seedrank.store.tables.operations import logins

_LOGIN = """
    ALTER ROLE {role} LOGIN PASSWORD {password} CONNECTION LIMIT {connections};
    ALTER ROLE {role} SET default_transaction_read_only = on;
    ALTER ROLE {role} SET statement_timeout = '60s';
    ALTER ROLE {role} SET search_path = dashboard;
    ALTER ROLE {role} SET jit = off"""
_GRANTS = """
    GRANT CONNECT ON DATABASE {database} TO {role};
    GRANT USAGE ON SCHEMA dashboard TO {role};
    GRANT SELECT ON ALL TABLES IN SCHEMA dashboard TO {role};
    ALTER DEFAULT PRIVILEGES IN SCHEMA dashboard GRANT SELECT ON TABLES TO {role}"""


@dataclass(frozen=True)
class Login:
    role: str
    password: str = field(repr=False)


def dashboard_role(server: psycopg.Connection[Any]) -> str:
    """Roles belong to the whole server, so each database has its own."""
    [(database,)] = server.execute("SELECT current_database()")
    return f"{database[:50]}_dashboard"


def kept_login(connection: Connection) -> Login | None:
    role = dashboard_role(driver(connection))
    password = connection.scalar(select(logins.c.password).where(logins.c.role == role))
    return Login(role, password) if password else None


def ensure_dashboard_role(connection: Connection, chosen: str | None = None, *, hashed: bool = True) -> Login:
    """With no password chosen, one is made the first time and kept. A role that we may not alter gets its grants."""
    server, kept = driver(connection), kept_login(connection)
    login = Login(dashboard_role(server), chosen or (kept.password if kept else secrets.token_urlsafe(24)))
    exists = connection.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :role"), {"role": login.role})
    role = sql.Identifier(login.role)
    try:
        with server.transaction():
            if not exists:
                server.execute(sql.SQL("CREATE ROLE {}").format(role))
            _let_in(server, login, hashed=hashed)
    except psycopg.errors.InsufficientPrivilege:
        if not (exists and (chosen or kept)):
            raise SetupError(
                f"This needs the read-only role {login.role}, which the database's user may not make. Grant it "
                "CREATEROLE, or have that role made with LOGIN and put its password in SEEDRANK_DASHBOARD_PASSWORD."
            ) from None
    database = connection.scalar(text("SELECT current_database()"))
    server.execute(sql.SQL(_GRANTS).format(role=role, database=sql.Identifier(database)))
    upsert(connection, logins, [{"role": login.role, "password": login.password}])
    return login


def _let_in(server: psycopg.Connection[Any], login: Login, *, hashed: bool) -> None:
    role, password = sql.Identifier(login.role), login.password
    if hashed:
        # So that the password never reaches the server's log.
        password = server.pgconn.encrypt_password(password.encode(), login.role.encode()).decode()
    [(user, is_member, most)] = server.execute(
        "SELECT current_user, pg_has_role(%s, 'USAGE'), current_setting('max_connections')::int", [login.role]
    )
    # Dashboards must leave connections for the service.
    server.execute(sql.SQL(_LOGIN).format(role=role, password=password, connections=most // 2))
    if not is_member:
        # A member may end the role's sessions when they block a migration.
        server.execute(sql.SQL("GRANT {} TO {}").format(role, sql.Identifier(user)))


def login_name(role: str, own_login: str, own_role: str) -> str:
    """Supabase's pooler takes `role.project`, and passes on only the role."""
    return role + own_login.removeprefix(own_role) if own_login.startswith(f"{own_role}.") else role
