"""Sets up an installation and looks after its database, for `setup` and `db`."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import IO
from urllib.parse import quote, urlencode

from seedrank.core.errors import InputError
from seedrank.core.processes import programs
from seedrank.db import backups, schema
from seedrank.db import embedded as postgres
from seedrank.db.bulk import driver
from seedrank.db.database import connection_parameters
from seedrank.leagues.context import Context
from seedrank.service.jobs import readers

UNFINISHED_PREFIX = ".seedrank-"


def setup(context: Context, *, database: bool = True) -> None:
    for name in programs.program_names():
        programs.executable(name, context.settings)
    if database:
        upgrade(context)
    elif context.embedded:
        postgres.programs_folder(context.settings.cache, postgres.NEWEST_MAJOR)


def upgrade(context: Context) -> tuple[bool, str]:
    """Migrate the database, and return whether its schema changed and its revision."""
    return schema.ensure_current(context.unmigrated), schema.revisions()[-1]


def database_url(context: Context, *, dashboard: bool = False) -> str:
    """Return a URL that psql and SQL clients take, with the read-only role's login if it is for dashboards."""
    parameters = connection_parameters(context.database.url())
    if dashboard:
        parameters |= readers.login_parameters(context, readers.ensure_dashboard_role(context))
    user, password, name = (quote(parameters.pop(key, ""), safe="") for key in ("user", "password", "dbname"))
    login = (f"{user}:{password}" if password else user) + ("@" if user or password else "")
    address = ""
    if not set(parameters.get("host", "/")) & set("/,:"):
        address = ":".join(filter(None, [parameters.pop("host"), parameters.pop("port", "")]))
    return f"postgresql://{login}{address}/{name}" + (
        f"?{urlencode(parameters, quote_via=quote)}" if parameters else ""
    )


def stop(context: Context) -> bool:
    """Stop the embedded Postgres, and return whether it was running."""
    if not context.embedded:
        raise InputError("SEEDRANK_DATABASE_URL names a server that seedrank does not run, so it was left alone.")
    context.unmigrated.close()
    return context.embedded.stop()


def backup(context: Context, path: Path, *, overwrite: bool = False) -> None:
    """Write a backup to a file, which appears whole or not at all and which only its owner can read."""
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or add --overwrite.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=UNFINISHED_PREFIX) as folder:
        unfinished = Path(folder) / "backup"
        unfinished.touch(0o600)
        with unfinished.open("wb") as file, context.database.snapshot() as connection:
            backups.write_backup(connection, file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def restore(context: Context, source: IO[bytes], *, overwrite: bool = False, latest: bool = False) -> str:
    """Load a backup in one transaction, so that a bad file changes nothing, and return where it went, in words."""
    with tempfile.TemporaryFile() as copy:
        # A zip is read from its end, which a pipe does not allow.
        if not source.seekable():
            shutil.copyfileobj(source, copy)
        with context.database.changing() as connection:
            if backups.has_data(connection) and not overwrite:
                raise InputError("The database already holds races. To replace everything in it, add --overwrite.")
            backups.read_backup(connection, source if source.seekable() else copy, latest=latest)
            server = driver(connection).info
            if context.embedded:
                return f"the embedded database in {context.settings.home}"
            return f"the database {server.dbname} on {server.host}"
