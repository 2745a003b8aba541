"""Stores organisers' corrections, and sets the columns that follow from those in force."""

from dataclasses import asdict

from sqlalchemy import Connection, func, select

from seedrank.core.records import ERASED, Correction
from seedrank.db.bulk import is_any
from seedrank.db.tables.archive import racers, races
from seedrank.db.tables.leagues import corrections
from seedrank.leagues.queries.corrections import load_corrections


def add_correction(connection: Connection, correction: Correction) -> int:
    return int(connection.execute(corrections.insert().returning(corrections.c.id), asdict(correction)).scalar_one())


def undo_correction(connection: Connection, number: int) -> None:
    connection.execute(corrections.update().where(corrections.c.id == number).values(undone_at=func.now()))


def apply_corrections(connection: Connection) -> set[str]:
    """Sets who is merged or hidden and which seeds are corrected. Returns the racers now shown or no longer shown."""
    in_force = load_corrections(connection).values()
    joins: dict[str, str] = {}
    for merge in (c for c in in_force if c.racer_id and c.into_racer_id):
        # A merge names accounts, and joins whoever they are part of by then. Undoing one leaves no cycle.
        joins[_follow(joins, merge.racer_id or "")] = _follow(joins, merge.into_racer_id or "")
    survivor = {account: _follow(joins, account) for account in joins}
    hidden = {survivor.get(c.racer_id, c.racer_id) for c in in_force if c.kind == "hide" and c.racer_id}
    erased = set(connection.scalars(select(racers.c.id).where(racers.c.id.startswith(ERASED))))
    hidden |= erased | {account for account, racer in survivor.items() if racer in hidden or racer in erased}

    marked = racers.c.hidden | racers.c.merged_into.is_not(None)
    before = set(
        connection.scalars(racers.update().where(marked).values(hidden=False, merged_into=None).returning(racers.c.id))
    )
    connection.execute(racers.update().where(is_any(racers.c.id, hidden)).values(hidden=True))
    for account, racer in survivor.items():
        connection.execute(racers.update().where(racers.c.id == account).values(merged_into=racer))

    connection.execute(races.update().where(races.c.corrected_seed.is_not(None)).values(corrected_seed=None))
    for correction in in_force:
        if correction.seed:
            connection.execute(
                races.update().where(races.c.name == correction.race).values(corrected_seed=correction.seed)
            )
    return before ^ (hidden | set(survivor))


def _follow(joins: dict[str, str], account: str) -> str:
    while account in joins:
        account = joins[account]
    return account
