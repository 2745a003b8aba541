"""Reads the corrections in force, which every selection heeds."""

from sqlalchemy import Connection, select

from seedrank.core.records import Correction
from seedrank.db.tables.archive import racers
from seedrank.db.tables.leagues import corrections


def load_corrections(connection: Connection) -> dict[int, Correction]:
    """Those in force, oldest first."""
    columns = select(corrections.c.id, *(corrections.c[name] for name in Correction.__slots__))
    in_force = columns.where(corrections.c.undone_at.is_(None)).order_by(corrections.c.id)
    return {number: Correction(*rest) for number, *rest in connection.execute(in_force)}


def shown_reasons(connection: Connection) -> dict[int, str]:
    """By number, with hidden racers' names masked. One about a hidden racer could describe them, and is left out."""
    about_hidden = select(racers.c.id).where(racers.c.id == corrections.c.racer_id, racers.c.hidden).exists()
    return dict(connection.execute(select(corrections.c.id, corrections.c.shown_reason).where(~about_hidden)).all())
