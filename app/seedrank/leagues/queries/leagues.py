"""Stores and reads leagues and their selections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from seedrank.core.digests import digest
from seedrank.core.records import Row
from seedrank.db.bulk import copy_rows, first_row, is_any, query, replace_rows, upsert
from seedrank.db.tables.leagues import configuration, leagues, left_out_entries, race_selection, site_scores

_VERDICT = ("included", "informs", "reason_code", "reason", "admitted_by", "mode", "digest")


@dataclass(frozen=True)
class StoredLeague:
    name: str
    stale: bool
    revision: int
    counted_digest: str | None


def load_leagues(connection: Connection) -> dict[str, StoredLeague]:
    columns = select(*(leagues.c[name] for name in StoredLeague.__annotations__)).order_by(leagues.c.name)
    return {row.name: StoredLeague(*row) for row in connection.execute(columns)}


def save_league(connection: Connection, definition: Mapping[str, Any], rule: str, model: str) -> None:
    """Store a league and mark it as stale, unless it is stored so already."""
    row: Row = {"definition": definition, "rule": rule, "model": model}
    row |= {name: definition.get(name) for name in ("name", "category", "history_from")}
    if first_row(connection, select(*leagues.c[*row]).filter_by(name=row["name"])) != row:
        upsert(connection, leagues, [row | {"stale": True}])
        mark_stale(connection, league=definition["name"])


def load_configuration(connection: Connection) -> tuple[list[str], str | None]:
    """Return the leagues that the last good configuration file named, and its default league."""
    row = connection.execute(select(configuration)).first()
    return (row.leagues, row.default_league) if row else ([], None)


def save_configuration(connection: Connection, named: list[str], default_league: str | None) -> None:
    if (named, default_league) != load_configuration(connection):
        connection.execute(configuration.delete())
        connection.execute(configuration.insert().values(leagues=named, default_league=default_league))


def mark_stale(connection: Connection, *, category: str | None = None, league: str | None = None) -> None:
    """Mark as stale the leagues that select from a category or from a league's imports, or else all of them."""
    update = leagues.update().where(~leagues.c.stale).values(stale=True)
    if category:
        update = update.where(leagues.c.category == category)
    if league:
        update = update.where(_selects_from(league))
    connection.execute(update)


def selecting_from(connection: Connection, league: str) -> list[str]:
    """Return the leagues that select from a league's imports."""
    return list(connection.scalars(select(leagues.c.name).where(_selects_from(league))))


def _selects_from(league: str) -> ColumnElement[bool]:
    return (leagues.c.name == league) | (leagues.c.history_from == league)


def save_selection(
    connection: Connection,
    league: StoredLeague,
    verdicts: Sequence[Row],
    left_out: Sequence[Row],
    scores: Mapping[str, int],
    at: datetime,
) -> None:
    """Store the verdicts that changed. Each has `race`, and the columns of `_VERDICT`."""
    of_league = race_selection.c.league == league.name
    stored = {row["race"]: row for row in query(connection, select(race_selection).where(of_league))}
    counted_digest = digest([verdict["digest"] for verdict in verdicts if verdict["digest"]])
    revision = league.revision + (counted_digest != league.counted_digest)
    changed: list[Row] = []
    for verdict in verdicts:
        was = stored.pop(verdict["race"], {"digest": None, "revision": 0, "changed_at": at})
        if any(was.get(name) != verdict[name] for name in _VERDICT):
            since = was if was["digest"] == verdict["digest"] else {"revision": revision, "changed_at": at}
            changed.append(verdict | {"revision": since["revision"], "changed_at": since["changed_at"]})
    outdated = is_any(race_selection.c.race, [*stored, *(verdict["race"] for verdict in changed)])
    connection.execute(race_selection.delete().where(of_league, outdated))
    copy_rows(connection, race_selection, changed, league=league.name)
    replace_rows(connection, left_out_entries, left_out, league=league.name)
    replace_rows(connection, site_scores, [{"racer_id": k, "score": v} for k, v in scores.items()], league=league.name)
    selected = leagues.update().where(leagues.c.name == league.name)
    connection.execute(selected.values(stale=False, revision=revision, counted_digest=counted_digest))


def load_site_scores(connection: Connection, league: str) -> dict[str, int]:
    scores = select(site_scores.c.racer_id, site_scores.c.score).where(site_scores.c.league == league)
    return dict(connection.execute(scores).all())


def repeats_a_room(connection: Connection, league: str, race: str) -> bool:
    """Say whether some entries of a counted race are left out for being a room's."""
    scraped = select(left_out_entries).filter_by(league=league, race=race, reason_code="scraped")
    return bool(connection.scalar(select(scraped.exists())))
