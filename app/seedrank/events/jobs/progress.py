"""Brings an event's matches up to its results.

A named event's matches move in the transaction that changes its races, so that a correction shows at once. Its odds are
cleared there, so that none is ever of an earlier score, and `forecasting` renews them, so that writers stay short.
"""

from math import inf

from sqlalchemy import Connection

from seedrank.core.digests import digest
from seedrank.db.queries.newcomers import link_newcomers
from seedrank.events.brackets.progress import bracket_progress
from seedrank.events.queries import events
from seedrank.events.records import Event, Game, Progress, TopFour


def refresh_events(connection: Connection, league: str) -> None:
    """Link a league's newcomers, and replay each of its named events."""
    link_newcomers(connection, league)
    for event_id in events.event_ids(connection, league).values():
        save_progress(connection, event_id, progress_of(connection, events.load_event(connection, event_id)))


def save_progress(connection: Connection, event_id: int, progress: Progress) -> None:
    """Store a named event's top four and matches, if they have changed."""
    stored = progress.event.top_four
    if progress.qualified and not (stored and stored.seeds == progress.qualified):
        top_four = TopFour(progress.qualified, progress.pod_winners) if progress.played_on else None
        events.save_top_four(connection, event_id, top_four)
    if (state := digest_of(progress)) != events.stored_digest(connection, event_id):
        events.save_matches(connection, event_id, progress, state)


def digest_of(progress: Progress) -> str:
    # No id goes in, since the digest would outlive its erasure.
    return digest(([bool(each.racer_id) for each in progress.event.entrants], progress.matches))


def progress_of(connection: Connection | None, event: Event) -> Progress:
    """Replay an event's results. Only those that come from a league need a connection."""
    if event.source.kind == "file":
        games = [Game(result) for result in event.source.results]
    else:
        assert connection
        games = games_in_rooms(connection, event, open_rooms=event.source.kind == "races")
    if event.rules.format != "pods":
        return bracket_progress(event, games)
    # Pods need scipy, which is slow to import.
    from seedrank.events.pods.progress import pods_progress

    return pods_progress(event, games)


def games_in_rooms(connection: Connection, event: Event, *, open_rooms: bool = False) -> list[Game]:
    """Return the games in an event's rooms. Without `open_rooms`, a room must hold just a match, or just entrants."""
    seeds = {each.racer_id: seed for seed, each in reversed(list(enumerate(event.entrants, 1))) if each.racer_id}
    games = []
    for room in events.room_entries(connection, event):
        result = {seeds[racer]: seconds or inf for racer, seconds in room.entries if racer in seeds}
        private = len(result) == len(room.entries) and (len(result) == 2 or event.rules.format == "pods")
        if len(result) > 1 and (open_rooms or private):
            games.append(Game(result, room.race, room.started_at))
    return games
