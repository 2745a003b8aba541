"""Reads and renames the stored races and racers that an import meets."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import chain, count
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, func, select

from seedrank.db.bulk import is_any, set_each
from seedrank.db.queries.races import rename
from seedrank.db.queries.seeds import unreadable_seeds
from seedrank.db.tables.archive import entries, racers, races
from seedrank.db.tables.fits import skills
from seedrank.db.tables.leagues import corrections, left_out_entries, race_selection
from seedrank.imports.queries.dropping import drop_racers
from seedrank.leagues.queries.leagues import selecting_from
from seedrank.leagues.rules import SEED_PENDING
from seedrank.people.queries import fitted_races

_AROUND = timedelta(days=2)


def median_finish(connection: Connection, source: ColumnElement[bool]) -> float | None:
    middle = func.percentile_cont(0.5).within_group(entries.c.seconds)
    seconds: float | None = connection.scalar(select(middle).select_from(entries.join(races)).where(source))
    return seconds


def starts_of(connection: Connection, which: ColumnElement[bool]) -> dict[str, datetime]:
    return dict(connection.execute(select(races.c.name, races.c.started_at).where(which, races.c.listed)).all())


def started_around(dates: Sequence[datetime]) -> ColumnElement[bool]:
    return races.c.started_at.between(min(dates) - _AROUND, max(dates) + _AROUND)


def left_out(connection: Connection, league: str) -> set[str]:
    """Return the races that cannot make a result count twice: the uncounted, and those cleared of a room's results.

    A race that only waits for its seed to be read is not among them. One that informs is, as it gives way to an import.
    """
    uncounted = race_selection.c.digest.is_(None) | race_selection.c.informs
    seed = func.coalesce(races.c.corrected_seed, races.c.seeds[1])
    waits = (race_selection.c.reason_code == SEED_PENDING.code) & ~is_any(seed, unreadable_seeds(connection))
    whole = select(race_selection.c.race).join(races).where(race_selection.c.league == league, uncounted & ~waits)
    in_part = select(left_out_entries.c.race).filter_by(league=league, reason_code="scraped")
    return set(connection.scalars(whole.union(in_part)))


def count_entries(connection: Connection, racer_id: str) -> int:
    return connection.scalar(select(func.count()).where(entries.c.racer_id == racer_id)) or 0


def keep_order(connection: Connection, league: str, names: Sequence[str]) -> bool:
    """Store the order of a file's races among those with the same start, and return whether it has changed.

    New races follow the stored ones. Stored ones share out the places that they had, so correcting one moves nothing.
    """
    positions = {name: at for at, name in enumerate(names)}
    # The planner takes a new league for empty, so a join to find just the file's starts would compare every pair.
    own = select(races.c.started_at, races.c.name, races.c.file_order).filter_by(imported_into=league)
    by_start, changes = defaultdict[datetime, dict[str, int | None]](dict), dict[str, int]()
    for start, name, order in connection.execute(own):
        by_start[start][name] = order
    for stored in by_start.values():
        given = sorted(stored.keys() & positions.keys(), key=positions.__getitem__)
        # Races whose order was never kept get one only from a file that has them all.
        if any(order == 0 and name not in positions for name, order in stored.items()):
            given = [name for name in given if stored[name] != 0]
        held = sorted(filter(None, map(stored.get, given)))
        places = chain(held, count(max(order or 0 for order in stored.values()) + 1))
        changes |= {name: place for name, place in zip(given, places, strict=False) if place != stored[name]}
    set_each(connection, races.c.file_order, changes)
    return bool(changes)


def rename_races(connection: Connection, league: str, new_names: Mapping[str, str]) -> None:
    """Give races new keys, with all that is stored about them. One may take the key that another gives up."""
    passing = {old: uuid4().hex for old in new_names}
    for step in (passing, {passing[old]: new for old, new in new_names.items()}):
        rename(connection, {old: {"name": new, "title": None, "title_digest": None} for old, new in step.items()})
        fitted_races.rename(connection, selecting_from(connection, league), step)


def move_corrections(connection: Connection, race: str, heir: str) -> None:
    connection.execute(corrections.update().where(corrections.c.race == race).values(race=heir))


def forget_unused(connection: Connection, racer_ids: Iterable[str]) -> list[str]:
    """Delete imported racers of whom nothing is left, such as a misspelling that no fit saw. Return their names."""
    unused = is_any(racers.c.id, racer_ids) & racers.c.id.startswith("import/") & ~racers.c.hidden
    for column in (entries.c.racer_id, skills.c.racer_id, corrections.c.racer_id, corrections.c.into_racer_id):
        unused &= ~select(column).where(column == racers.c.id).exists()
    names: dict[str, str] = dict(connection.execute(select(racers.c.id, racers.c.name).where(unused)).all())
    drop_racers(connection, names)
    return list(names.values())
