"""Remembers for a while what files have lost, so that it is known again if it comes back under any name.

A race that loses all its rows has vanished. It stays as an unlisted race, so its rating changes, corrections, scores
and message survive a slip. Its entries move to `lost_entries`, so no reader of `entries` needs a rule for it.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select

from seedrank.core.digests import name_digest
from seedrank.db.bulk import copy_rows, is_any, upsert
from seedrank.db.queries.races import vanished
from seedrank.db.tables.archive import entries, races
from seedrank.db.tables.leagues import corrections
from seedrank.db.tables.sheets import lost_entries, lost_names
from seedrank.imports.queries.dropping import drop_race
from seedrank.imports.records import LostEntry

KEPT_FOR = timedelta(days=30)


def load_entries(connection: Connection, league: str) -> dict[str, list[LostEntry]]:
    """Return the entries that each of a league's imported races has lost."""
    own = lost_entries.c
    rows = select(own.race, own.racer_id, own.status, own.seconds, own.lost_at).join(races).order_by(own.position)
    by_race = defaultdict(list)
    for race, *entry in connection.execute(rows.where(races.c.imported_into == league)):
        by_race[race].append(LostEntry(*entry))
    return dict(by_race)


def save_entries(connection: Connection, by_race: Mapping[str, Sequence[LostEntry]]) -> None:
    """Replace the lost entries of these races."""
    connection.execute(lost_entries.delete().where(is_any(lost_entries.c.race, by_race)))
    rows = [
        {"race": race, "position": position} | asdict(entry)
        for race, lost in by_race.items()
        for position, entry in enumerate(lost)
    ]
    copy_rows(connection, lost_entries, rows)


def mark_vanished(connection: Connection, names: Collection[str]) -> None:
    connection.execute(entries.delete().where(is_any(entries.c.race, names)))
    connection.execute(races.update().where(is_any(races.c.name, names)).values(listed=False, digest=""))


def save_names(connection: Connection, league: str, names: Collection[str], at: datetime) -> None:
    digests = {name_digest(name) for name in names}
    upsert(connection, lost_names, [{"league": league, "digest": each, "lost_at": at} for each in digests])


def expire(connection: Connection) -> None:
    """Delete what was lost too long ago. A vanished race with a correction in force keeps its empty row."""
    for table in (lost_entries, lost_names):
        connection.execute(table.delete().where(table.c.lost_at < func.now() - KEPT_FOR))
    remembered = select(lost_entries.c.race).where(lost_entries.c.race == races.c.name).exists()
    ruled = select(corrections.c.id).where(corrections.c.race == races.c.name, corrections.c.undone_at.is_(None))
    for race in connection.scalars(select(races.c.name).where(vanished(), ~remembered, ~ruled.exists())).all():
        drop_race(connection, race)
