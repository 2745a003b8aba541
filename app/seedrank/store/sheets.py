"""The state of leagues' sheets, and the races that came from them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from seedrank.store.bulk import is_any, upsert
from seedrank.store.dropping import drop_race
from seedrank.store.tables.archive import entries, races
from seedrank.store.tables.leagues import corrections
from seedrank.store.tables.sheets import sheets


@dataclass(frozen=True)
class SheetState:
    league: str
    digest: str | None = None
    last_attempt_at: datetime | None = None
    last_sync_at: datetime | None = None
    paused_until: datetime | None = None
    failures: int = 0
    last_error: str | None = None


def load_state(connection: Connection, league: str) -> SheetState:
    row = connection.execute(select(sheets).where(sheets.c.league == league)).mappings().first()
    return SheetState(**row) if row else SheetState(league)


def save_state(connection: Connection, state: SheetState) -> None:
    upsert(connection, sheets, [asdict(state)])


def from_sheet(league: str, sheet: str) -> ColumnElement[bool]:
    return (races.c.imported_into == league) & (races.c.sheet == sheet) & races.c.listed


def digests(connection: Connection, which: ColumnElement[bool]) -> dict[str, str]:
    return dict(connection.execute(select(races.c.name, races.c.digest).where(which).order_by(races.c.name)).all())


def set_sheet(connection: Connection, names: Iterable[str], sheet: str | None) -> None:
    others = is_any(races.c.name, names) & races.c.sheet.is_distinct_from(sheet)
    connection.execute(races.update().where(others).values(sheet=sheet))


def has_corrections(connection: Connection, race: str) -> bool:
    in_force = select(corrections.c.id).where(corrections.c.race == race, corrections.c.undone_at.is_(None))
    return connection.scalar(in_force.limit(1)) is not None


def remove_race(connection: Connection, race: str) -> None:
    """One with a correction stays as an empty, unlisted race, so that the correction holds if its rows come back."""
    if has_corrections(connection, race):
        connection.execute(entries.delete().where(entries.c.race == race))
        connection.execute(races.update().where(races.c.name == race).values(listed=False, digest=""))
    else:
        drop_race(connection, race)


def move_corrections(connection: Connection, race: str, renamed: str) -> None:
    connection.execute(corrections.update().where(corrections.c.race == race).values(race=renamed))
