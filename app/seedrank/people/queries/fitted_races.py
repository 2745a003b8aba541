"""Renames or forgets races in fits' rows. These have no foreign key, and a race with no seed lends its name to one."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import Column, Connection, func

from seedrank.db.bulk import is_any, replace_values
from seedrank.db.tables import metadata
from seedrank.db.tables.fits import fits


def forget(connection: Connection, names: Collection[str]) -> None:
    for column in _columns():
        connection.execute(column.table.delete().where(is_any(column, names)))


def rename(connection: Connection, leagues: Collection[str], new_names: Mapping[str, str]) -> None:
    forget(connection, new_names.values())
    for column in _columns():
        replace_values(connection, column, new_names, is_any(column.table.c.league, leagues))
    # A fit under way would publish the old names.
    running = fits.update().where(is_any(fits.c.league, leagues), fits.c.status == "running")
    connection.execute(running.values(status="failed", reason="A race was renamed while it ran.", ended_at=func.now()))


def _columns() -> Iterator[Column[Any]]:
    for table in (each for each in metadata.tables.values() if "league" in each.c):
        yield from (c for c in table.c if c.name in ("race", "seed", "key", "label") and not c.foreign_keys)
