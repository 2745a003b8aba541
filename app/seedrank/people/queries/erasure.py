"""Erases a deleted account, and gives everything back to one that turns up again.

Its row stays, nameless and hidden, under a digest of its id. That way its corrections hold, no file brings its name
back, and a mistake can be taken back.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, select

from seedrank.core.digests import digests_of, erased_id
from seedrank.core.records import Racer
from seedrank.db.bulk import change_keys, is_any
from seedrank.db.queries import races
from seedrank.db.tables.archive import racers

_NAMELESS = {"name": "", "discriminator": None, "url": None, "id_digest": None, "hidden": True}


def erase(connection: Connection, ids: Collection[str]) -> set[str]:
    """Erase the accounts and the imported racers who were merged into them, and return their new ids."""
    imported = is_any(racers.c.merged_into, ids) & racers.c.id.startswith("import/")
    found = races.load_racers(connection, is_any(racers.c.id, ids) | imported)
    races.add_other_names(connection, {racer.id: digests_of(racer) for racer in found})
    change_keys(connection, racers, {racer.id: _NAMELESS | {"id": erased_id(racer.id)} for racer in found})
    return {erased_id(racer.id) for racer in found}


def erased_among(connection: Connection, found: Sequence[Racer]) -> dict[str, Racer]:
    """Return those of the racers who were erased, by the id of the row that each left."""
    by_row = {erased_id(racer.id): racer for racer in found}
    return {row: by_row[row] for row in connection.scalars(select(racers.c.id).where(is_any(racers.c.id, by_row)))}


def restore(connection: Connection, returning: dict[str, Racer]) -> None:
    change_keys(connection, racers, {row: races.racer_row(racer) for row, racer in returning.items()})
