"""Erases a deleted account, and gives everything back to one that turns up again.

Its row stays, nameless and hidden, under a digest of its id. That way its corrections hold, no file brings its name
back, and a mistake can be taken back.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import Connection, func, select

from seedrank.core.digests import digests_of, erased_id
from seedrank.core.records import ERASED, Race, Racer
from seedrank.db.bulk import change_keys, is_any
from seedrank.db.queries.races import add_other_names, load_racers, load_races, named, racer_row
from seedrank.db.tables.archive import entries, racers, races
from seedrank.db.tables.leagues import corrections

_NAMELESS = {"name": "", "discriminator": None, "url": None, "id_digest": None, "hidden": True}

_ON_THE_SITE = races.c.category.is_not(None)


def erase(connection: Connection, ids: Collection[str]) -> set[str]:
    """Erase the accounts and the imported racers who were merged into them, and return their new ids."""
    imported = is_any(racers.c.merged_into, ids) & racers.c.id.startswith("import/")
    found = load_racers(connection, is_any(racers.c.id, ids) | imported)
    add_other_names(connection, {racer.id: digests_of(racer) for racer in found})
    change_keys(connection, racers, {racer.id: _NAMELESS | {"id": erased_id(racer.id)} for racer in found})
    return {erased_id(racer.id) for racer in found}


def erased_among(connection: Connection, found: Sequence[Racer]) -> dict[str, Racer]:
    """Return those of the racers who were erased, by the id of the row that each left."""
    by_row = {erased_id(racer.id): racer for racer in found}
    return {row: by_row[row] for row in connection.scalars(select(racers.c.id).where(is_any(racers.c.id, by_row)))}


def restore(connection: Connection, returning: dict[str, Racer]) -> None:
    change_keys(connection, racers, {row: racer_row(racer) for row, racer in returning.items()})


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
