"""Makes the read-only roles: one for dashboards and `seedrank sql`, and one for the website.

A reader logs in as its role, because a query could undo `SET ROLE`.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any, Literal

import psycopg
from psycopg import sql
from sqlalchemy import Connection, select, text

from seedrank.core.errors import SetupError
from seedrank.db.bulk import driver, upsert
from seedrank.db.tables.operations import logins

Kind = Literal["dashboard", "website"]
# Each role can read one schema, and nothing else.
_SCHEMAS: dict[Kind, str] = {"dashboard": "dashboard", "website": "published"}
_LOGIN = """
    ALTER ROLE {role} LOGIN PASSWORD {password} CONNECTION LIMIT {connections};
    ALTER ROLE {role} SET default_transaction_read_only = on;
    ALTER ROLE {role} SET statement_timeout = '60s';
    ALTER ROLE {role} SET search_path = {schema};
    ALTER ROLE {role} SET jit = off"""
_GRANTS = """
    GRANT CONNECT ON DATABASE {database} TO {role};
    GRANT USAGE ON SCHEMA {schema} TO {role};
    GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role};
    ALTER DEFAULT PRIVILEGES IN SCHEMA {schema} GRANT SELECT ON TABLES TO {role}"""


@dataclass(frozen=True)
class Login:
    role: str
    password: str = field(repr=False)


def role_name(server: psycopg.Connection[Any], kind: Kind) -> str:
    """Return the role's name, which includes the database's because roles belong to the whole server."""
    [(database,)] = server.execute("SELECT current_database()")
    return f"{database[:50]}_{kind}"


def kept_login(connection: Connection, kind: Kind) -> Login | None:
    role = role_name(driver(connection), kind)
    password = connection.scalar(select(logins.c.password).where(logins.c.role == role))
    return Login(role, password) if password else None


def ensure_role(connection: Connection, kind: Kind, chosen: str | None = None, *, hashed: bool = True) -> Login:
    """Make or update the role, and return its login. A password is generated once, unless one is chosen."""
    server, kept = driver(connection), kept_login(connection, kind)
    login = Login(role_name(server, kind), chosen or (kept.password if kept else secrets.token_urlsafe(24)))
    exists = connection.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :role"), {"role": login.role})
    role, schema = sql.Identifier(login.role), sql.Identifier(_SCHEMAS[kind])
    try:
        with server.transaction():
            if not exists:
                server.execute(sql.SQL("CREATE ROLE {}").format(role))
            _let_in(server, login, schema, hashed=hashed)
    except psycopg.errors.InsufficientPrivilege:
        # A role that we may not alter can still be given its grants.
        if not (exists and (chosen or kept)):
            raise SetupError(
                f"This needs the read-only role {login.role}, which the database's user may not make. Grant it "
                "CREATEROLE, or have that role made with LOGIN and put its password in SEEDRANK_DASHBOARD_PASSWORD."
            ) from None
    database = connection.scalar(text("SELECT current_database()"))
    server.execute(sql.SQL(_GRANTS).format(role=role, schema=schema, database=sql.Identifier(database)))
    upsert(connection, logins, [{"role": login.role, "password": login.password}])
    return login


def _let_in(server: psycopg.Connection[Any], login: Login, schema: sql.Identifier, *, hashed: bool) -> None:
    role, password = sql.Identifier(login.role), login.password
    if hashed:
        # Hashing it here keeps the password out of the server's log.
        password = server.pgconn.encrypt_password(password.encode(), login.role.encode()).decode()
    [(user, is_member, most)] = server.execute(
        "SELECT current_user, pg_has_role(%s, 'USAGE'), current_setting('max_connections')::int", [login.role]
    )
    # Readers must leave connections for the service.
    server.execute(sql.SQL(_LOGIN).format(role=role, schema=schema, password=password, connections=most // 2))
    if not is_member:
        # A member may end the role's sessions when they block a migration.
        server.execute(sql.SQL("GRANT {} TO {}").format(role, sql.Identifier(user)))


def login_name(role: str, own_login: str, own_role: str) -> str:
    """Return the name to log in with. Supabase's pooler takes `role.project`, and passes on only the role."""
    return role + own_login.removeprefix(own_role) if own_login.startswith(f"{own_role}.") else role
