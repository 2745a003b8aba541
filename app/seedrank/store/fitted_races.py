"""Races' names in what fits have stored. They have no foreign key, and a race with no seed lends its name to one."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import Column, Connection, func, select

from seedrank.store.bulk import is_any
from seedrank.store.keys import replace_values
from seedrank.store.tables import metadata
from seedrank.store.tables.fits import draws, fits


def forget(connection: Connection, names: Collection[str]) -> None:
    for column in _columns():
        connection.execute(column.table.delete().where(is_any(column, names)))


def rename(connection: Connection, leagues: Collection[str], new_names: Mapping[str, str]) -> None:
    forget(connection, new_names.values())
    for column in _columns():
        replace_values(connection, column, new_names, is_any(column.table.c.league, leagues))
    theirs = is_any(fits.c.league, leagues)
    # A warm state lists its seeds, and a fit under way would publish the old names.
    warm = draws.delete().where(draws.c.purpose == "warm")
    connection.execute(warm.where(draws.c.fit_id.in_(select(fits.c.id).where(theirs))))
    running = fits.update().where(theirs, fits.c.status == "running")
    connection.execute(running.values(status="failed", reason="A race was renamed while it ran.", ended_at=func.now()))


def _columns() -> Iterator[Column[Any]]:
    for table in (each for each in metadata.tables.values() if "league" in each.c):
        yield from (c for c in table.c if c.name in ("race", "seed", "key", "label") and not c.foreign_keys)
