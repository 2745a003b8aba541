"""Brings an event's matches up to its results.

A named event's matches move in the transaction that changes its races, so that a correction shows at once. Its odds are
cleared there, so that none is ever of an earlier score, and `forecasting` renews them, so that writers stay short.
"""

from collections.abc import Mapping, Sequence
from math import inf

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.digests import digest
from seedrank.db.queries.newcomers import link_newcomers
from seedrank.events.brackets.progress import bracket_progress
from seedrank.events.decisions import in_force, withdrawn
from seedrank.events.queries import events
from seedrank.events.queries.rooms import Room, rooms_of
from seedrank.events.records import Event, Game, Progress, Result, TopFour
from seedrank.leagues.typed_rooms import typed_rooms


def refresh_events(connection: Connection, league: str) -> None:
    """Link a league's newcomers, and replay each of its named events."""
    link_newcomers(connection, league)
    for event_id in events.event_ids(connection, league).values():
        save_progress(connection, event_id, progress_of(connection, events.load_event(connection, event_id)))


def save_progress(connection: Connection, event_id: int, progress: Progress) -> None:
    """Store a named event's top four, games and matches, if they have changed."""
    stored = progress.event.top_four
    if progress.qualified and not (stored and stored.seeds == progress.qualified):
        top_four = TopFour(progress.qualified, progress.pod_winners) if progress.played_on else None
        events.save_top_four(connection, event_id, top_four)
    events.save_games(connection, event_id, progress, now())
    if (state := digest_of(progress)) != events.stored_digest(connection, event_id):
        events.save_matches(connection, event_id, progress, state, withdrawn(progress.event))


def digest_of(progress: Progress) -> str:
    # No id goes in, since the digest would outlive its erasure.
    linked, decided = [bool(each.racer_id) for each in progress.event.entrants], in_force(progress.event)
    return digest((linked, progress.matches, *(each.number for each in decided)))


def progress_of(connection: Connection | None, event: Event) -> Progress:
    """Replay an event's results. Only those that come from a league need a connection."""
    if event.source.kind == "file":
        return progress_after(event, [Game(result) for result in event.source.results])
    assert connection
    return progress_after(event, games_in_rooms(connection, event, open_rooms=event.source.kind == "races"))


def progress_after(event: Event, games: Sequence[Game]) -> Progress:
    if event.rules.format != "pods":
        return bracket_progress(event, games)
    # Pods need scipy, which is slow to import.
    from seedrank.events.pods.progress import pods_progress

    aside = {each.race for each in in_force(event) if each.race}
    return pods_progress(event, [game for game in games if game.race not in aside])


def games_in_rooms(connection: Connection, event: Event, *, open_rooms: bool = False) -> list[Game]:
    """Return the games in an event's rooms. Without `open_rooms`, a room must hold just a match, or just entrants."""
    seeds = {each.racer_id: seed for seed, each in reversed(list(enumerate(event.entrants, 1))) if each.racer_id}
    taken = []
    for room in rooms_of(connection, event):
        result, outsiders = _result(room, seeds)
        private = not outsiders and (len(result) == 2 or event.rules.format == "pods")
        if len(result) > 1 and (open_rooms or private):
            taken.append((room, result))
    # A room that does not count may have been typed in and imported, and is one game all the same.
    typed_in = set() if open_rooms else {typed.room for typed in typed_rooms([room.race for room, _ in taken])}
    return [
        Game(result, room.race.name, room.race.started_at, room.order, room.race.ended_at)
        for room, result in taken
        if room.counted or room.race.name not in typed_in
    ]


def _result(room: Room, seeds: Mapping[str, int]) -> tuple[Result, bool]:
    """Return a room's result among entrants, and whether anybody else is in it.

    An entry that is left out is no part of a room. A game of two stands all the same, unless its winner's is void.
    """
    entries = dict(enumerate(room.race.entries))
    times = {at: entry.seconds or inf for at, entry in entries.items() if entry.racer_id in seeds}
    if len(times) > 2 or min(times, key=times.__getitem__) in room.void:
        times = {at: seconds for at, seconds in times.items() if at not in room.left_out}
    result = {seeds[entries[at].racer_id or ""]: seconds for at, seconds in times.items()}
    return result, bool(entries.keys() - times.keys() - room.left_out)
