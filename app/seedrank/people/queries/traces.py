"""Finds where a site account has left entries, since those rooms can show whether it was deleted."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, func, select

from seedrank.core.records import ERASED, Race
from seedrank.db.bulk import is_any
from seedrank.db.queries.races import load_races, named
from seedrank.db.tables.archive import entries, racers, races
from seedrank.db.tables.leagues import corrections

_ON_THE_SITE = races.c.category.is_not(None)


def latest_rooms(connection: Connection, racer_id: str, but: Iterable[str], limit: int) -> list[Race]:
    """Return the racer's latest rooms other than those in `but`, newest first."""
    theirs = select(races.c.name).join(entries).where(entries.c.racer_id == racer_id, _ON_THE_SITE, ~named(but))
    names = connection.scalars(theirs.order_by(races.c.started_at.desc()).limit(limit))
    return load_races(connection, named(names), corrected=False)[::-1]


def last_rooms(connection: Connection, category: str) -> list[str]:
    """Return a withdrawn room for each account that is in no listed race."""
    rooms = select(func.max(races.c.name).filter(races.c.category == category)).select_from(entries.join(races))
    rooms = rooms.where(_ON_THE_SITE, ~entries.c.racer_id.startswith(ERASED)).group_by(entries.c.racer_id)
    return sorted({name for name in connection.scalars(rooms.having(~func.bool_or(races.c.listed))) if name})


def unused(connection: Connection, ids: Iterable[str]) -> set[str]:
    """Return those of the accounts that have no entry, and into which nobody is merged."""
    entered = select(entries.c.racer_id).where(entries.c.racer_id == racers.c.id).exists()
    merges = select(corrections.c.id).where(corrections.c.kind == "merge", corrections.c.undone_at.is_(None))
    joined = merges.where(corrections.c.into_racer_id == racers.c.id).exists()
    return set(connection.scalars(select(racers.c.id).where(is_any(racers.c.id, ids), ~entered, ~joined)))


def link_entries(connection: Connection, race: str, owners: Mapping[int, str]) -> None:
    for position, racer_id in owners.items():
        entry = entries.update().where(entries.c.race == race, entries.c.position == position)
        connection.execute(entry.values(racer_id=racer_id))


def read_again(connection: Connection, racer_ids: Iterable[str]) -> None:
    """Make the racers' rooms count as changed when they are next read."""
    theirs = races.c.name.in_(select(entries.c.race).where(is_any(entries.c.racer_id, racer_ids)))
    connection.execute(races.update().where(theirs, _ON_THE_SITE).values(digest=""))
