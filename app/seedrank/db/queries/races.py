"""Stores and reads races, their entries and their racers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, intersect, or_, select, text
from sqlalchemy.dialects.postgresql import insert

from seedrank.core.digests import digest, digests_of
from seedrank.core.records import Entry, Race, Racer, Row, id_digest_of
from seedrank.db.bulk import change_keys, copy_rows, is_any, set_each, upsert
from seedrank.db.tables.archive import entries, racers, races, seeds

_RACE_COLUMNS = [column.name for column in fields(Race) if column.name not in ("entries", "picked_by")]


@dataclass
class Changes:
    """Changes sort the names of races by how they compare with what is stored."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.changed)


def of_source(category: str | None, leagues: Iterable[str | None] = ()) -> ColumnElement[bool]:
    """Select the races of a category, and those imported into some leagues."""
    imported = is_any(races.c.imported_into, filter(None, leagues))
    return or_(races.c.category == category, imported) if category else imported


def named(names: Iterable[str]) -> ColumnElement[bool]:
    return is_any(races.c.name, names)


def compare(connection: Connection, found: Sequence[Race]) -> Changes:
    names = is_any(races.c.name, (race.name for race in found))
    stored = dict(connection.execute(select(races.c.name, races.c.digest).where(names)).all())
    changes = Changes()
    for race in found:
        same = changes.unchanged if stored.get(race.name) == digest(race) else changes.changed
        (same if race.name in stored else changes.added).append(race.name)
    return changes


def renamed(connection: Connection, found: Sequence[Racer]) -> list[Racer]:
    """Return the racers who are new, or are stored under another name."""
    stored = set(load_racers(connection, is_any(racers.c.id, (racer.id for racer in found))))
    return [racer for racer in found if racer not in stored]


def save_racers(connection: Connection, found: Sequence[Racer]) -> bool:
    """Store the racers, and return whether one was renamed."""
    changed = renamed(connection, found)
    before = load_racers(connection, is_any(racers.c.id, (racer.id for racer in changed))) if changed else []
    add_other_names(connection, {racer.id: digests_of(racer) for racer in before})
    upsert(connection, racers, list(map(racer_row, changed)))
    return bool(before)


def racer_row(racer: Racer) -> Row:
    return asdict(racer) | {"id_digest": id_digest_of(racer.id)}


def add_other_names(connection: Connection, digests: Mapping[str, Set[str]]) -> None:
    if not digests:
        return
    stored = connection.execute(select(racers.c.id, racers.c.other_names).where(is_any(racers.c.id, digests)))
    grown = {key: sorted({*known, *digests[key]}) for key, known in stored if not digests[key] <= set(known)}
    set_each(connection, racers.c.other_names, grown)


def save_file_ids(connection: Connection, digests: Mapping[str, str]) -> None:
    set_each(connection, racers.c.file_id, digests)


def save_races(connection: Connection, found: Sequence[Race], imported_into: str | None = None) -> None:
    """Replace each race whole, and queue the seeds that rooms link."""
    rows = [
        {name: getattr(race, name) for name in _RACE_COLUMNS} | {"seeds": list(race.seeds), "digest": digest(race)}
        for race in found
    ]
    upsert(connection, races, [row | {"imported_into": imported_into, "shown_goal": None} for row in rows])
    connection.execute(entries.delete().where(is_any(entries.c.race, (race.name for race in found))))
    results = [
        {"race": race.name, "position": position} | {name: getattr(entry, name) for name in Entry.__slots__}
        for race in found
        for position, entry in enumerate(race.entries)
    ]
    copy_rows(connection, entries, results)
    queue_seeds(connection, {seed for race in found if race.category for seed in race.seeds})


def queue_seeds(connection: Connection, names: Iterable[str]) -> None:
    if rows := [{"name": name} for name in sorted(names)]:
        connection.execute(insert(seeds).on_conflict_do_nothing(), rows)


def withdraw(connection: Connection, name: str) -> None:
    connection.execute(races.update().where(races.c.name == name).values(listed=False, digest=""))


def load_races(connection: Connection, which: ColumnElement[bool], *, corrected: bool = True) -> list[Race]:
    """Return races in start order, with merges and corrected seeds applied unless `corrected` is False."""
    racer = func.coalesce(racers.c.merged_into, entries.c.racer_id) if corrected else entries.c.racer_id
    results = select(entries.c.race, racer, *(entries.c[name] for name in Entry.__slots__[1:]))
    results = results.select_from(entries.join(races).outerjoin(racers)).where(which)
    by_race = defaultdict(list)
    for race, *entry in connection.execute(results.order_by(entries.c.position)).all():
        by_race[race].append(Entry(*entry))
    loaded = []
    for row in connection.execute(select(races).where(which).order_by(races.c.started_at, races.c.name)).mappings():
        linked = [row["corrected_seed"]] if corrected and row["corrected_seed"] else row["seeds"]
        columns: Row = {name: row[name] for name in _RACE_COLUMNS} | {"seeds": tuple(linked)}
        loaded.append(Race(entries=tuple(by_race[row["name"]]), **columns))
    return loaded


def load_racers(connection: Connection, which: ColumnElement[bool]) -> list[Racer]:
    columns = select(racers.c.id, racers.c.name, racers.c.discriminator, racers.c.url)
    return [Racer(*row) for row in connection.execute(columns.where(which).order_by(racers.c.id)).all()]


def racers_of(
    connection: Connection, source: ColumnElement[bool] | None, *, hidden: bool = False
) -> tuple[list[Racer], dict[str, Racer]]:
    """Return the accounts that raced in a source (None for all), and the racer that each merged one became."""
    which = racers.c.id.in_(select(entries.c.racer_id).join(races).where(*([] if source is None else [source])))
    accounts = load_racers(connection, which if hidden else which & ~racers.c.hidden)
    merged = merged_accounts(connection)
    survivors = {racer.id: racer for racer in load_racers(connection, is_any(racers.c.id, merged.values()))}
    return accounts, {account: survivors[survivor] for account, survivor in merged.items()}


def shown_as(connection: Connection, ids: Iterable[str]) -> dict[str, str | None]:
    """Return the racer that each stored account is shown as: itself, the one that it joined, or None if hidden."""
    statement = """
        SELECT r.id, shown.id FROM store.racers r
        LEFT JOIN store.shown_accounts shown ON shown.account_id = r.id WHERE r.id = ANY(:ids)"""
    return dict(connection.execute(text(statement), {"ids": list(ids)}).all())


def last_raced(connection: Connection, source: ColumnElement[bool]) -> dict[str, datetime]:
    latest = select(entries.c.racer_id, func.max(races.c.started_at)).join(races).where(source)
    return dict(connection.execute(latest.group_by(entries.c.racer_id)).all())


def names_of(connection: Connection, source: ColumnElement[bool] | None = None) -> list[str]:
    return list(connection.scalars(select(races.c.name).where(*([] if source is None else [source]))))


def races_with_both(connection: Connection, first: str, second: str) -> list[str]:
    """Return the races that both racers entered, under any account that was merged into them."""
    racer = func.coalesce(racers.c.merged_into, racers.c.id)
    entered = [select(entries.c.race).join(racers).where(racer == each) for each in (first, second)]
    return sorted(connection.scalars(intersect(*entered)))


def listed_since(connection: Connection, category: str, ended_at: datetime | None = None) -> list[str]:
    """Return the category's listed races that ended after a moment, or all of them."""
    listed = (races.c.category == category) & races.c.listed
    return names_of(connection, listed & (races.c.ended_at > ended_at) if ended_at else listed)


def count_listed(connection: Connection, category: str) -> int:
    return connection.scalar(select(func.count()).where(races.c.category == category, races.c.listed)) or 0


def fields_of(connection: Connection, which: ColumnElement[bool]) -> dict[str, Sequence[str]]:
    """Return the accounts in each race."""
    known = (
        select(entries.c.race, func.array_agg(entries.c.racer_id)).join(races).where(entries.c.racer_id.is_not(None))
    )
    return dict(connection.execute(known.where(which).group_by(entries.c.race)).all())


def masked_races(connection: Connection, league: str) -> dict[str, str]:
    """Return the names of a league's imported races that mask a racer, by the digest of their title as given."""
    masked = select(races.c.title_digest, races.c.name).where(races.c.title_digest.is_not(None))
    return dict(connection.execute(masked.where(races.c.imported_into == league)).all())


def rename(connection: Connection, changes: Mapping[str, Row]) -> None:
    change_keys(connection, races, changes)
    moved = load_races(connection, named(values["name"] for values in changes.values()), corrected=False)
    set_each(connection, races.c.digest, {race.name: digest(race) for race in moved})


def merged_accounts(connection: Connection) -> dict[str, str]:
    """Return the racer that each merged account became."""
    merged = select(racers.c.id, racers.c.merged_into).where(racers.c.merged_into.is_not(None))
    return dict(connection.execute(merged).all())


def vanished() -> ColumnElement[bool]:
    return races.c.imported_into.is_not(None) & ~races.c.listed
