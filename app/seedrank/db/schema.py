"""Keeps the database's schema at this release's revision."""

from importlib import resources

from sqlalchemy import Connection, text

from seedrank.core.errors import SetupError
from seedrank.db import locks, views
from seedrank.db.database import SCHEMA_WAIT_SECONDS, WRITER_WAIT_SECONDS, Database, lock_timeout
from seedrank.db.hooks import hooks_of

OLDEST_POSTGRES = 15


def revisions() -> list[str]:
    """List the revisions from the migrations' file names, since importing Alembic would slow every command."""
    files = resources.files("seedrank.migrations.versions").iterdir()
    return sorted(file.name[:4] for file in files if file.name[:4].isdecimal() and file.name.endswith(".py"))


def stored_revision(connection: Connection) -> str | None:
    if not connection.scalar(text("SELECT to_regclass('store.alembic_version')")):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM store.alembic_version"))
    if revision and revision not in revisions():
        raise SetupError(f"The database has a newer schema ({revision}) than this seedrank knows. Upgrade seedrank.")
    return revision


def ensure_current(database: Database) -> bool:
    """Bring the tables and views up to date, and return whether that was needed."""
    with database.transaction() as connection:
        if (revision := stored_revision(connection)) == revisions()[-1] and views.are_current(connection):
            return False
        # An empty database has no table to lock, and no reader yet.
        turn = locks.AS_WRITER if revision else "SELECT pg_advisory_xact_lock(hashtextextended('seedrank:schema', 0))"
        connection.exec_driver_sql(f"{lock_timeout(WRITER_WAIT_SECONDS)}; {turn}; {lock_timeout(SCHEMA_WAIT_SECONDS)}")
        _check_server(connection)
        migrate(connection)
    return True


def migrate(connection: Connection, revision: str = "head", *, down: bool = False) -> None:
    """Migrate the tables. The views can be read only at the newest revision."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(resources.files("seedrank.migrations")).replace("%", "%%"))
    # Alembic takes a table that is on the search path for one with no schema.
    connection.exec_driver_sql("SET LOCAL search_path = public")
    views.set_aside(connection)
    (command.downgrade if down else command.upgrade)(config, revision)
    if revision == "head":
        views.apply(connection)
        hooks_of(connection).after_migration(connection)


def server_major(connection: Connection) -> int:
    return int(connection.scalar(text("SHOW server_version_num"))) // 10_000


def _check_server(connection: Connection) -> None:
    if server_major(connection) < OLDEST_POSTGRES:
        raise SetupError(f"Postgres {server_major(connection)} is too old. Use {OLDEST_POSTGRES} or later.")
    if connection.scalar(text("SHOW server_encoding")) not in ("UTF8", "SQL_ASCII"):
        raise SetupError("The database cannot hold every racer's name. Create it with ENCODING 'UTF8'.")
