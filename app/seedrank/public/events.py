"""Works out a stored event as it stands, or as it stood at an earlier moment, from the public layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from seedrank.core.errors import UnknownError
from seedrank.core.records import ANONYMOUS, Row, fold
from seedrank.db.bulk import query
from seedrank.events.decisions import as_of
from seedrank.events.jobs.entrants import Person
from seedrank.events.jobs.named_events import EventState
from seedrank.events.jobs.progress import progress_after
from seedrank.events.queries.decisions import decision_of
from seedrank.events.queries.events import event_of
from seedrank.events.records import Entrant, Event, Game, Source


@dataclass(frozen=True)
class EventRecord:
    """All that an event can be replayed from, with its racers' names by their ids."""

    event: Event
    games: Sequence[Game]
    names: Mapping[str, str]

    @property
    def moments(self) -> set[datetime]:
        """Return the moments at which the event may have changed."""
        decided = (moment for each in self.event.decisions for moment in (each.entered_at, each.undone_at))
        return {moment for moment in (*decided, *(game.known_at for game in self.games)) if moment}

    def at(self, at: datetime) -> EventState:
        """Return the event at a moment. A room's game dates from its end, and all else from its entry."""
        event, known = as_of(self.event, self.games, at)
        names = [self.names[each.racer_id] if each.racer_id else each.newcomer for each in event.entrants]
        people = {
            seed: Person(racer_id=each.racer_id, name=names[seed - 1] or ANONYMOUS)
            for seed, each in enumerate(event.entrants, 1)
        }
        return EventState(progress_after(event, known), people, odds=None)


def event_row(connection: Connection, league: str, name: str) -> Row:
    """Return the row of the public view `events` that has a name, in any letter case."""
    stored = query(connection, "SELECT * FROM events WHERE league = :league ORDER BY event", league=league)
    if not (about := next((row for row in stored if fold(row["event"]) == fold(name)), None)):
        raise UnknownError(f"{league} has no event {name!r}.", tuple(row["event"] for row in stored))
    return about


def event_record(connection: Connection, about: Row) -> EventRecord:
    """Read the event of a row of the public view `events`."""
    own = "SELECT * FROM {} WHERE league = :league AND event = :event ORDER BY {}"
    entrants, decisions, games = (
        query(connection, own.format(*each), **about)
        for each in (("event_entrants", "seed"), ("event_decisions", "number"), ("event_games_taken", "position"))
    )
    names = {row["racer_id"]: row["name"] for row in (*entrants, *decisions)}
    for row in (*entrants, *decisions):
        row["newcomer"] = None if row["racer_id"] else row["name"]
    event = event_of(
        about | {"name": about["event"]},
        [Entrant(row["racer_id"], row["newcomer"], row["order_determined"]) for row in entrants],
        Source(about["results_from"], since=about["since"], until=about["until"]),
        list(map(decision_of, decisions)),
    )
    known = [
        Game(
            dict(zip(r["seeds"], r["places"], strict=True)), r["race"], r["started_at"], r["file_order"], r["known_at"]
        )
        for r in games
    ]
    return EventRecord(event, known, names)
