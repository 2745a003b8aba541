"""Reads and stores the state of leagues' sheets, and which races came from them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from sqlalchemy import ColumnElement, Connection, select

from seedrank.db.bulk import first_row, is_any, upsert
from seedrank.db.tables.archive import races
from seedrank.db.tables.sheets import missing_races, sheets
from seedrank.scrape.records import PollState


@dataclass(frozen=True)
class SheetState(PollState):
    """A sheet's polling. `digest` covers its content, its settings and the races stored from it."""

    league: str
    digest: str | None = None


def load_state(connection: Connection, league: str) -> SheetState:
    row = first_row(connection, select(sheets).filter_by(league=league))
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


def load_missing(connection: Connection, league: str) -> list[str]:
    """Return the races that the league's sheet is broken for lacking, oldest first."""
    missing = select(races.c.name).join(missing_races).where(races.c.imported_into == league)
    return list(connection.scalars(missing.order_by(races.c.started_at, races.c.name)))


def save_missing(connection: Connection, league: str, names: Iterable[str]) -> None:
    of_league = select(races.c.name).where(races.c.imported_into == league)
    connection.execute(missing_races.delete().where(missing_races.c.race.in_(of_league)))
    connection.execute(missing_races.insert().from_select(["race"], of_league.where(is_any(races.c.name, names))))
