"""What an import asks of the races that are stored already."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, select

from seedrank.store.bulk import is_any
from seedrank.store.dropping import drop_racers
from seedrank.store.tables.archive import entries, racers, races
from seedrank.store.tables.fits import skills
from seedrank.store.tables.leagues import corrections, race_selection


def median_finish(connection: Connection, source: ColumnElement[bool]) -> float | None:
    middle = func.percentile_cont(0.5).within_group(entries.c.seconds)
    seconds: float | None = connection.scalar(select(middle).select_from(entries.join(races)).where(source))
    return seconds


def starts_of(connection: Connection, which: ColumnElement[bool]) -> dict[str, datetime]:
    return dict(connection.execute(select(races.c.name, races.c.started_at).where(which)).all())


def started_between(first: datetime, last: datetime) -> ColumnElement[bool]:
    return races.c.started_at.between(first, last)


def left_out(connection: Connection, league: str) -> set[str]:
    """The races that a league's fits do not see, and will not once their seeds are read."""
    unseen = race_selection.c.digest.is_(None) & (race_selection.c.reason_code != "seed_unread")
    return set(connection.scalars(select(race_selection.c.race).where(race_selection.c.league == league, unseen)))


def forget_unused(connection: Connection, racer_ids: Iterable[str]) -> None:
    """Deletes imported racers of whom nothing is left, such as a misspelling that no fit has seen."""
    unused = is_any(racers.c.id, racer_ids) & racers.c.id.startswith("import/") & ~racers.c.hidden
    for column in (entries.c.racer_id, skills.c.racer_id, corrections.c.racer_id, corrections.c.into_racer_id):
        unused &= ~select(column).where(column == racers.c.id).exists()
    drop_racers(connection, connection.scalars(select(racers.c.id).where(unused)).all())
