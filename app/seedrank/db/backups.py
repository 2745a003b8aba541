"""Writes and reads backups, which zip every table in Postgres's own COPY format with the schema's revision.

Unlike pg_dump this needs no client of the server's version, runs no SQL from the file, and leaves users' own views and
grants in place.
"""

import json
import zipfile
import zlib
from pathlib import Path
from typing import IO

from psycopg import sql
from sqlalchemy import Connection, func, select, text

from seedrank.core.errors import STOPPED, InputError
from seedrank.db import database, locks, schema
from seedrank.db.bulk import analyze_grown_tables, driver, query
from seedrank.db.tables import archive, metadata, operations

_MANIFEST = "seedrank-backup.json"
_CHUNK_BYTES = 2**20
# The dashboard role's password, the locks of running jobs and the times of restores belong to one installation.
_LOCAL = (operations.logins, operations.locks, operations.restores)
_TABLES = [table for table in metadata.sorted_tables if table not in _LOCAL]


def has_data(connection: Connection) -> bool:
    return bool(connection.scalar(select(archive.races.c.name).limit(1)))


def holds_races(path: Path) -> bool:
    """Say whether a file is a backup with any race in it. One that cannot be opened holds none."""
    try:
        with zipfile.ZipFile(path) as backup:
            return backup.getinfo(archive.races.name).file_size > 0
    except (OSError, zipfile.BadZipFile, KeyError):
        return False


def write_backup(connection: Connection, file: IO[bytes]) -> None:
    """Write every table to the file. The connection must be a snapshot, so that the tables agree."""
    tables = {table.name: list(table.c.keys()) for table in _TABLES}
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as backup,
        driver(connection).cursor() as cursor,
    ):
        backup.writestr(_MANIFEST, json.dumps({"revision": schema.stored_revision(connection), "tables": tables}))
        for name, columns in tables.items():
            with (
                backup.open(name, "w", force_zip64=True) as member,
                cursor.copy(_copy(name, columns, "TO STDOUT")) as rows,
            ):
                for row in rows:
                    member.write(row)


def read_backup(connection: Connection, file: IO[bytes], *, latest: bool = False) -> None:
    """Replace everything stored. A backup of an older schema is loaded into that schema and then migrated.

    Races may have been posted to Discord since the backup, unless it is the `latest` state, so the time is noted.
    """
    connection.exec_driver_sql(f"{database.lock_timeout(database.SCHEMA_WAIT_SECONDS)}; {locks.ALONE}")
    _load(connection, file)
    _continue_ids(connection)
    schema.migrate(connection)
    # A daily backup holds its own run as still under way, which would now look like a failure and raise an alarm.
    runs = operations.job_runs
    connection.execute(runs.update().where(runs.c.status == "running").values(status="stopped", detail=STOPPED))
    if not latest:
        connection.execute(operations.restores.insert().values(restored_at=func.now()))
    analyze_grown_tables(connection)


def _load(connection: Connection, file: IO[bytes]) -> None:
    try:
        with zipfile.ZipFile(file) as backup:
            manifest = json.loads(backup.read(_MANIFEST))
            revision, tables = manifest["revision"], dict(manifest["tables"])
            if revision not in schema.revisions():
                raise InputError(
                    f"The backup has a newer schema ({revision}) than this seedrank knows. Upgrade seedrank."
                )
            emptied = [f"store.{table.name}" for table in _TABLES]
            connection.execute(text(f"TRUNCATE {', '.join(emptied)}"))
            schema.migrate(connection, revision, down=True)
            for name, columns in tables.items():
                with (
                    backup.open(name) as member,
                    driver(connection).cursor().copy(_copy(name, columns, "FROM STDIN")) as rows,
                ):
                    while chunk := member.read(_CHUNK_BYTES):
                        rows.write(chunk)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError):
        raise InputError("That file is not a whole backup made by `seedrank db backup`. Nothing was changed.") from None


def _copy(table: str, columns: list[str], direction: str) -> sql.Composed:
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    return sql.SQL("COPY {} ({}) {}").format(sql.Identifier("store", table), names, sql.SQL(direction))


def _continue_ids(connection: Connection) -> None:
    numbered = "SELECT table_name FROM information_schema.columns WHERE table_schema = 'store' AND is_identity = 'YES'"
    for table in (f"store.{row['table_name']}" for row in query(connection, numbered)):
        connection.execute(text(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"))
