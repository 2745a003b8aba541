"""Stores and reads corrections, and writes their effects on racers and races."""

from collections.abc import Collection
from dataclasses import asdict, replace

from sqlalchemy import Connection, func, select

from seedrank.core.records import ERASED, Rulings
from seedrank.db.bulk import is_any, set_each
from seedrank.db.queries.races import merged_accounts
from seedrank.db.tables.archive import racers, races
from seedrank.db.tables.leagues import corrections
from seedrank.people.corrections import Correction, effects_of, rulings_of


def add_correction(connection: Connection, correction: Correction) -> int:
    return int(connection.execute(corrections.insert().returning(corrections.c.id), asdict(correction)).scalar_one())


def undo_correction(connection: Connection, number: int) -> None:
    connection.execute(corrections.update().where(corrections.c.id == number).values(undone_at=func.now()))


def load_corrections(connection: Connection) -> dict[int, Correction]:
    """Return the corrections in force by number, oldest first."""
    columns = select(corrections.c.id, *(corrections.c[name] for name in Correction.__slots__))
    in_force = columns.where(corrections.c.undone_at.is_(None)).order_by(corrections.c.id)
    return {number: Correction(*rest) for number, *rest in connection.execute(in_force)}


def shown_reasons(connection: Connection) -> dict[int, str]:
    """Return the masked reasons by number. One about a hidden racer could describe them, and is left out."""
    about_hidden = select(racers.c.id).where(racers.c.id == corrections.c.racer_id, racers.c.hidden).exists()
    return dict(connection.execute(select(corrections.c.id, corrections.c.shown_reason).where(~about_hidden)).all())


def load_rulings(connection: Connection, leagues: Collection[str]) -> Rulings:
    """Return what the corrections in force rule in or out of the leagues."""
    reasons = shown_reasons(connection)
    masked = [replace(each, reason=reasons.get(number, "")) for number, each in load_corrections(connection).items()]
    return rulings_of(masked, leagues, merged_accounts(connection))


def apply_corrections(connection: Connection) -> set[str]:
    """Store who is merged or hidden and which seeds are corrected. Return the racers who appear or disappear."""
    erased = set(connection.scalars(select(racers.c.id).where(racers.c.id.startswith(ERASED))))
    effects = effects_of(load_corrections(connection).values(), erased)
    cleared = racers.update().where(racers.c.hidden | racers.c.merged_into.is_not(None)).returning(racers.c.id)
    before = set(connection.scalars(cleared.values(hidden=False, merged_into=None)))
    connection.execute(racers.update().where(is_any(racers.c.id, effects.hidden)).values(hidden=True))
    set_each(connection, racers.c.merged_into, effects.merged_into)
    connection.execute(races.update().where(races.c.corrected_seed.is_not(None)).values(corrected_seed=None))
    set_each(connection, races.c.corrected_seed, effects.seeds)
    return before ^ {*effects.hidden, *effects.merged_into}
