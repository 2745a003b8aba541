"""Stores how far each category's listing has been read, and which of its races could not be."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from seedrank.db.bulk import first_row, is_any, upsert
from seedrank.db.tables.operations import crawls, unreadable_races
from seedrank.scrape.records import PollState


@dataclass(frozen=True)
class Crawl(PollState):
    """A category's progress. Every race that ended between the two times has been read."""

    category: str
    newest_ended_at: datetime | None = None
    oldest_ended_at: datetime | None = None
    last_full_at: datetime | None = None
    reached_end: bool = False
    backfilled: bool = False
    # This is the site's count of races less ours, which stays the same while nothing changes.
    count_gap: int | None = None


def load_crawl(connection: Connection, category: str) -> Crawl:
    row = first_row(connection, select(crawls).filter_by(category=category))
    return Crawl(**row) if row else Crawl(category)


def save_crawl(connection: Connection, category: str, **changes: Any) -> None:
    upsert(connection, crawls, [{"category": category, **changes}])


def save_unreadable(connection: Connection, category: str, faults: Mapping[str, str], read: Iterable[str]) -> None:
    """Record the races that could not be read, and clear the records of those that were."""
    connection.execute(unreadable_races.delete().where(is_any(unreadable_races.c.race, read)))
    upsert(connection, unreadable_races, [{"race": r, "category": category, "error": e} for r, e in faults.items()])
