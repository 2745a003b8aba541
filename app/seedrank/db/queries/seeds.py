"""Stores and reads seeds, their settings, and the order of versions."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, select, union

from seedrank.core.records import HEADLINE, Seed, version_key
from seedrank.db.bulk import is_any, query, replace_rows, upsert
from seedrank.db.tables.archive import races, seed_settings, seeds, versions

_PRESET_ROWS = {
    "settings_preset": "Settings preset",
    "skill_preset": "Skill assumption",
    "progression_preset": "Item progression",
}


def unread_seeds(connection: Connection, due_by: datetime | None, since: datetime | None) -> dict[str, int]:
    """Return how often each unread seed has failed, newest race first. With no `due_by`, waits are ignored."""
    rows = query(
        connection,
        """SELECT s.name, s.failures FROM store.races r
           CROSS JOIN unnest(CASE WHEN corrected_seed IS NULL THEN r.seeds ELSE ARRAY[corrected_seed] END) linked
           JOIN store.seeds s ON s.name = linked
           WHERE s.version IS NULL AND r.listed AND r.held_until IS NULL
             AND (s.retry_at <= CAST(:due_by AS timestamptz)) IS NOT FALSE
             AND (r.started_at >= CAST(:since AS timestamptz)) IS NOT FALSE
           GROUP BY s.name ORDER BY s.failures > 0, max(r.started_at) DESC, s.name""",
        due_by=due_by,
        since=since,
    )
    return {row["name"]: row["failures"] for row in rows}


def save_seed(connection: Connection, seed: Seed, page: bytes) -> None:
    presets = {column: seed.settings.get((HEADLINE, label)) for column, label in _PRESET_ROWS.items()}
    row = {"name": seed.name, "version": seed.version, "page": zlib.compress(page), **presets}
    upsert(connection, seeds, [row | {"failures": 0, "retry_at": None, "last_error": None}])
    rows = [{"section": section, "label": label, "value": value} for (section, label), value in seed.settings.items()]
    replace_rows(connection, seed_settings, rows, seed=seed.name)


def save_seed_failure(connection: Connection, name: str, error: str, retry_at: datetime | None) -> None:
    """Store a failure. One with no `retry_at` is retried at the next sync, and does not make the seed unreadable."""
    failed = seeds.update().where(seeds.c.name == name).values(failures=seeds.c.failures + 1, last_error=error)
    connection.execute(failed.values(retry_at=retry_at) if retry_at else failed)


def load_seeds(connection: Connection, labels: Iterable[str]) -> dict[str, Seed]:
    """Return every seed that has been read, with its headline rows and the detail rows that have one of `labels`."""
    wanted = (seed_settings.c.section == HEADLINE) | is_any(func.lower(seed_settings.c.label), map(str.lower, labels))
    return _load(connection, wanted)


def unreadable_seeds(connection: Connection) -> set[str]:
    """Return the seeds whose pages have failed for more than a passing fault, and have not been read since."""
    return set(connection.scalars(select(seeds.c.name).where(seeds.c.retry_at.is_not(None))))


def load_seed(connection: Connection, name: str) -> Seed | None:
    return _load(connection, seed_settings.c.seed == name).get(name)


def _load(connection: Connection, which: ColumnElement[bool]) -> dict[str, Seed]:
    settings: defaultdict[tuple[str, str], dict[tuple[str, str], str]] = defaultdict(dict)
    rows = select(seed_settings, seeds.c.version).join(seeds).where(which)
    for seed, section, label, value, version in connection.execute(rows).all():
        settings[seed, version][section, label] = value
    return {name: Seed(name, version, dict(sorted(rows.items()))) for (name, version), rows in settings.items()}


def order_versions(connection: Connection) -> None:
    known = filter(None, connection.scalars(union(select(seeds.c.version), select(races.c.version))))
    ordered = sorted(known, key=version_key)
    if ordered != list(connection.scalars(select(versions.c.version).order_by(versions.c.position))):
        replace_rows(connection, versions, [{"version": v, "position": n} for n, v in enumerate(ordered, 1)])
