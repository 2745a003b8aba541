"""Logs in as a read-only role, for `sql`, for dashboards and for the website."""

import os
from contextlib import closing, suppress
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import text

from seedrank.core.errors import SetupError
from seedrank.core.progress import log
from seedrank.db import roles
from seedrank.db.bulk import driver
from seedrank.db.database import as_one_line, connection_parameters
from seedrank.leagues.context import Context
from seedrank.public.jobs import SiteSettings
from seedrank.service.queries import Answer, run_users_query


def ensure_dashboard_role(context: Context) -> roles.Login:
    return _ensure_role(context, "dashboard", _chosen_password(context))


def website_connection(context: Context) -> str:
    """Return what the website connects with: its own role, or where none can be made or used, seedrank's own login."""
    own = connection_parameters(context.database.url())
    try:
        login = _ensure_role(context, "website")
        _connect(context, login).close()
    except SetupError:
        log("website", detail="It has no role of its own, which takes CREATEROLE and a login by password.")
        return make_conninfo(**{"password": os.environ.get("PGPASSWORD"), **own})
    return make_conninfo(**own | login_parameters(context, login))


def _ensure_role(context: Context, kind: roles.Kind, password: str | None = None) -> roles.Login:
    try:
        with context.database.changing() as connection:
            return roles.ensure_role(connection, kind, password)
    except SetupError as error:
        # Neon refuses a hashed password, and only at the commit.
        if "plaintext passwords" not in str(error):
            raise
    with context.database.changing() as connection:
        return roles.ensure_role(connection, kind, password, hashed=False)


def login_parameters(context: Context, login: roles.Login) -> dict[str, str]:
    """Return the connection parameters of a role's login, with the database, which would default to the role's name."""
    with context.database.transaction() as connection:
        own, own_role = driver(connection).info, connection.scalar(text("SELECT session_user"))
        user = roles.login_name(login.role, own.user, own_role)
        return {"user": user, "password": login.password, "dbname": own.dbname}


def sql(context: Context, statement: str) -> Answer:
    """Run a user's statement in a session that logs in as the dashboard role, since a query can undo `SET ROLE`."""
    with context.database.transaction() as connection:
        login = roles.kept_login(connection, "dashboard")
    session = None
    if login and _chosen_password(context) in (None, login.password):
        with suppress(SetupError):
            session = _connect(context, login)
    if not (login and session):
        login = ensure_dashboard_role(context)
        session = _connect(context, login)
    with as_one_line(), closing(session):
        return run_users_query(session, login.role, statement)


def _connect(context: Context, login: roles.Login) -> psycopg.Connection[Any]:
    advice = f"Queries run as {login.role}, so the server and any pooler must let that role log in with a password."
    return context.database.connect(advice, **login_parameters(context, login))


def _chosen_password(context: Context) -> str | None:
    chosen = context.settings.dashboard_password
    return chosen.get_secret_value() if chosen else None


def site_settings(context: Context) -> SiteSettings:
    settings = context.settings
    assert settings.report_dir
    site = None if context.demo else str(settings.racetime_url).rstrip("/")
    return SiteSettings(
        website_connection(context), settings.report_dir.expanduser(), site, settings.live_interval_seconds
    )
