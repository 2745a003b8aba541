"""Stores and loads what an organiser enters by hand for a named event."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, Table, func, select

from seedrank.core.records import Row
from seedrank.db.bulk import copy_rows, query
from seedrank.db.tables.archive import racers
from seedrank.db.tables.events import event_decisions, event_entrants
from seedrank.events.records import Decision, Entrant

_COLUMNS = [name for name in Decision.__annotations__ if name != "other"]


def decision_of(row: Row) -> Decision:
    """Return the decision in a row that has its columns, and the `racer_id` and `newcomer` of its other racer."""
    other = Entrant(row["racer_id"], row["newcomer"]) if row["kind"] == "replacement" else None
    return Decision(**{name: row[name] for name in _COLUMNS}, other=other)


def load_decisions(connection: Connection, event_id: int) -> list[Decision]:
    own, person = event_decisions.c, func.coalesce(racers.c.merged_into, racers.c.id).label("racer_id")
    rows = select(*own[*_COLUMNS, "newcomer"], person).select_from(event_decisions.outerjoin(racers))
    return list(map(decision_of, query(connection, rows.where(own.event_id == event_id).order_by(own.number))))


def add_decisions(connection: Connection, event_id: int, decisions: Sequence[Decision]) -> None:
    """Store decisions. The `other` racer of a replacement takes its seed."""
    for each in decisions:
        other = {"racer_id": each.other.racer_id, "newcomer": each.other.newcomer} if each.other else {}
        row = {name: getattr(each, name) for name in _COLUMNS} | other
        copy_rows(connection, event_decisions, [row], event_id=event_id)
        _swap_racers(connection, event_id, each)


def undo_decision(connection: Connection, event_id: int, decision: Decision, at: datetime) -> None:
    own = event_decisions.update().filter_by(event_id=event_id, number=decision.number)
    connection.execute(own.values(undone_at=at))
    _swap_racers(connection, event_id, decision)


def _swap_racers(connection: Connection, event_id: int, decision: Decision) -> None:
    """Exchange a replacement's racer for the one who has its seed."""
    if decision.kind != "replacement":
        return
    places: list[tuple[Table, Row]] = [
        (event_entrants, {"seed": decision.seed}),
        (event_decisions, {"number": decision.number}),
    ]
    held = [
        connection.execute(select(table.c.racer_id, table.c.newcomer).filter_by(event_id=event_id, **key)).one()
        for table, key in places
    ]
    for (table, key), racer in zip(places, reversed(held), strict=True):
        connection.execute(table.update().filter_by(event_id=event_id, **key).values(racer._asdict()))
