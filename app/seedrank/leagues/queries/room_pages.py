"""Says which rooms' pages are still to be read, and stores what was found on the others."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, select, text

from seedrank.core.records import ERASED
from seedrank.db.bulk import copy_rows, is_any, query, upsert
from seedrank.db.tables.archive import racers, races
from seedrank.db.tables.rooms import page_findings, room_pages


@dataclass(frozen=True)
class Finding:
    racer_id: str
    forfeit_seconds: float | None = None
    unready: bool = False


@dataclass(frozen=True)
class PageVisit:
    """A visit to a room's page holds the times that the race then had. One that failed has `retry_at`."""

    race: str
    started_at: datetime
    ended_at: datetime
    failures: int = 0
    retry_at: datetime | None = None
    last_error: str | None = None


@dataclass(frozen=True)
class EntryFinding:
    race: str
    position: int
    forfeit_seconds: float | None
    unready: bool


def due_pages(
    connection: Connection, category: str, due_by: datetime | None, since: datetime | None
) -> list[PageVisit]:
    """Return the unread solo races with a forfeit: those that count, that inform and the rest, each newest first.

    With no `due_by`, waits are ignored. A race that was taken up again after its end has a new end, and is due again.
    """
    statement = """
        SELECT r.name AS race, r.started_at, r.ended_at, coalesce(p.failures, 0) AS failures FROM store.races r
        LEFT JOIN store.room_pages p ON (p.race, p.started_at, p.ended_at) = (r.name, r.started_at, r.ended_at)
        WHERE r.category = :category AND r.listed AND NOT r.team_race
          AND (p.race IS NULL OR p.retry_at <= coalesce(CAST(:due_by AS timestamptz), 'infinity'))
          AND r.ended_at >= coalesce(CAST(:since AS timestamptz), '-infinity')
          AND EXISTS (SELECT FROM store.entries e WHERE e.race = r.name AND e.status <> 'done'
                      AND e.racer_id NOT LIKE :erased || '%')
        ORDER BY p.race IS NOT NULL,
          (SELECT bool_and(s.informs) FROM store.race_selection s WHERE s.race = r.name AND s.digest IS NOT NULL)
            NULLS LAST,
          r.started_at DESC, r.name"""
    rows = query(connection, statement, category=category, due_by=due_by, since=since, erased=ERASED)
    return [PageVisit(**row) for row in rows]


def save_visits(connection: Connection, visits: Sequence[tuple[PageVisit, Sequence[Finding]]]) -> None:
    """Store the visits and their findings, except for races and racers that have gone since the page was read."""
    rooms = set(connection.scalars(select(races.c.name).where(is_any(races.c.name, (v.race for v, _ in visits)))))
    found = [{"race": visit.race, **asdict(each)} for visit, own in visits if visit.race in rooms for each in own]
    known = set(connection.scalars(select(racers.c.id).where(is_any(racers.c.id, (row["racer_id"] for row in found)))))
    upsert(connection, room_pages, [asdict(visit) for visit, _ in visits if visit.race in rooms])
    connection.execute(page_findings.delete().where(is_any(page_findings.c.race, rooms)))
    copy_rows(connection, page_findings, [row for row in found if row["racer_id"] in known])


def load_findings(connection: Connection, category: str) -> list[EntryFinding]:
    statement = """
        SELECT f.race, f.position, f.forfeit_seconds, f.unready FROM store.entry_findings f
        JOIN store.races r ON r.name = f.race WHERE r.category = :category"""
    return [EntryFinding(*row) for row in connection.execute(text(statement), {"category": category})]
