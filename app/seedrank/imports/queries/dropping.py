"""Deletes a league or an imported race, and what would be left dangling. Foreign keys take the rest."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, func, select

from seedrank.db.bulk import is_any
from seedrank.db.queries import newcomers
from seedrank.db.tables.archive import entries, racers, races
from seedrank.db.tables.fits import fits
from seedrank.db.tables.leagues import corrections, leagues
from seedrank.db.tables.operations import alarms, job_runs
from seedrank.people.queries import fitted_races


@dataclass(frozen=True)
class Losses:
    races: int
    results: int
    racers: frozenset[str]
    corrections: int
    fits: int


def losses(connection: Connection, league: str, race: str | None) -> Losses:
    """Return what dropping the league, or that one race of it, would delete."""
    doomed = select(races.c.name).where(races.c.name == race if race else races.c.imported_into == league)
    people = _left_without_a_race(connection, league, race, entries.c.race.in_(doomed))
    rulings = corrections.c.race.in_(doomed) | is_any(corrections.c.racer_id, people)
    rulings |= is_any(corrections.c.into_racer_id, people)
    return Losses(
        _count(connection, races, races.c.name.in_(doomed) & races.c.listed),
        _count(connection, entries, entries.c.race.in_(doomed)),
        people,
        _count(connection, corrections, rulings if race else rulings | (corrections.c.league == league)),
        0 if race else _count(connection, fits, fits.c.league == league),
    )


def _left_without_a_race(
    connection: Connection, league: str, race: str | None, is_doomed: ColumnElement[bool]
) -> frozenset[str]:
    """Return the imported racers who go with the doomed races.

    A hidden one stays, so that no later file publishes them, and so does half of a merged pair.
    """
    theirs = select(entries.c.racer_id).where(entries.c.racer_id == racers.c.id)
    going = racers.c.id.startswith(f"import/{league}/", autoescape=True) & ~racers.c.hidden
    going &= ~theirs.where(~is_doomed).exists()
    if race:
        # The race may be imported again, and rulings on its racers are then to hold.
        ruled = select(corrections.c.id).where(corrections.c.racer_id == racers.c.id, corrections.c.race.is_(None))
        going &= theirs.exists() & ~ruled.where(corrections.c.undone_at.is_(None)).exists()
    person = func.coalesce(racers.c.merged_into, racers.c.id)
    accounts = connection.execute(select(racers.c.id, person, going)).all()
    staying = {who for _, who, goes in accounts if not goes}
    return frozenset(account for account, who, _ in accounts if who not in staying)


def drop_league(connection: Connection, league: str) -> None:
    category = connection.scalar(leagues.delete().where(leagues.c.name == league).returning(leagues.c.category))
    connection.execute(alarms.delete().where(alarms.c.subject == league, alarms.c.kind != "sync_failing"))
    connection.execute(job_runs.delete().where(job_runs.c.subject == league, job_runs.c.job != "sync"))
    if category and not _count(connection, leagues, leagues.c.category == category):
        connection.execute(alarms.delete().where(alarms.c.subject == category, alarms.c.kind == "sync_failing"))


def drop_race(connection: Connection, race: str) -> None:
    connection.execute(races.delete().where(races.c.name == race))
    fitted_races.forget(connection, [race])


def drop_racers(connection: Connection, ids: Collection[str]) -> None:
    newcomers.unlink(connection, ids)
    connection.execute(racers.delete().where(is_any(racers.c.id, ids)))


def _count(connection: Connection, table: Table, which: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(table).where(which)) or 0
