"""Starts, continues and drops named events. Their entrants, seeding and rules are fixed when they start."""

from dataclasses import dataclass, replace
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.records import fold
from seedrank.core.series import wins_needed
from seedrank.events.jobs.entrants import (
    EventSources,
    People,
    SeedFinder,
    check_results,
    default_league,
    enter,
    people_of,
    with_results,
)
from seedrank.events.jobs.forecasting import forecast_events
from seedrank.events.jobs.points import adopt_points_rule
from seedrank.events.jobs.progress import progress_of, save_progress
from seedrank.events.pods.rules import check_rounds
from seedrank.events.queries import events
from seedrank.events.records import Event, EventOdds, Format, Progress, Rules, Source
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.selecting import refresh_selections
from seedrank.leagues.league import League, Name
from seedrank.ratings.jobs.games import game_modes


@dataclass(frozen=True)
class Asked:
    """The rules as a command gives them. What is left out is as stored, or else the default."""

    pods: bool
    format: Format | None = None
    best_of: int | None = None
    pod_rounds: int | None = None
    modes: tuple[str, ...] = ()

    def rules(self, connection: Connection | None, league: League | None, stored: Rules | None = None) -> Rules:
        usual = stored or (Rules("pods", pod_rounds=2) if self.pods else Rules("single"))
        best_of = usual.best_of if self.best_of is None else self.best_of
        pod_rounds = usual.pod_rounds if self.pod_rounds is None else self.pod_rounds
        wins_needed(best_of) if pod_rounds is None else check_rounds(pod_rounds)
        modes = game_modes(connection, league, self.modes, best_of) if connection and league else ()
        return Rules(self.format or usual.format, best_of, pod_rounds, modes or usual.modes)


@dataclass(frozen=True)
class EventState:
    """An event as it stands. It has no odds while its league has no fit."""

    progress: Progress
    people: People
    odds: EventOdds | None


def open_event(context: Context, sources: EventSources, asked: Asked) -> EventState:
    """Start a named event, or give it the results that the command names. On any error nothing is stored."""
    if sources.by_points:
        adopt_points_rule(context, sources.league)
    with context.database.changing() as connection:
        refresh_selections(connection)
        starting = bool(sources.names or sources.entrants_file)
        league = _league_of(context, connection, sources.name or "", sources.league, prefer_default=starting)
        if starting:
            event_id = _event_id(connection, league, sources.name or "")
        else:
            event_id = _require(connection, league, sources.name or "", " To start it, give its entrants.")
        if event_id:
            event = events.load_event(connection, event_id)
            _check_unchanged(connection, league, event, sources, asked)
            event = with_results(connection, league, event, sources)
        else:
            event, _ = enter(connection, league, sources, asked.rules(connection, league))
            source = event.source if sources.results_file or sources.races else Source("rooms", since=now())
            event = replace(event, name=_valid(sources.name or ""), source=source)
            event_id = events.add_named(connection, event)
        check_results(progress := progress_of(connection, event), people_of(connection, event), sources)
        events.save_source(connection, event_id, event.source)
        save_progress(connection, event_id, progress)
    forecast_events(context, event_id)
    with context.database.snapshot() as connection:
        event = events.load_event(connection, _require(connection, league, event.name or ""))
        people, odds = people_of(connection, event), events.load_odds(connection, event_id)
        return EventState(progress_of(connection, event), people, odds)


def drop_event(context: Context, name: str, league: str | None) -> None:
    with context.database.changing() as connection:
        # Deleting cannot be undone, so the default league is never passed over for another.
        holder = _league_of(context, connection, name, league, prefer_default=True)
        events.drop_event(connection, _require(connection, holder, name))


def _league_of(
    context: Context, connection: Connection, event: str, asked: str | None, *, prefer_default: bool
) -> League:
    """Return the league asked for, or else the default if it has the event, or else the only one that has.

    With `prefer_default`, other leagues are searched only if none is the default.
    """
    if asked:
        return context.league(connection, asked)
    default = default_league(context, connection)
    if default and (prefer_default or _event_id(connection, default, event)):
        return default
    holders = [league for league in stored_leagues(connection).values() if _event_id(connection, league, event)]
    if len(holders) > 1:
        names = ", ".join(league.name for league in holders)
        raise InputError(f"Several leagues have an event {event!r}. Choose one with --league: {names}.")
    return holders[0] if holders else context.league(connection, None)


def _valid(name: str) -> str:
    try:
        return TypeAdapter(Name).validate_python(" ".join(name.split()))
    except ValidationError:
        raise InputError(
            f"{name!r} cannot name an event. Use up to 63 letters, digits, spaces, - _ and dots."
        ) from None


def _event_id(connection: Connection, league: League, name: str) -> int | None:
    stored = events.event_ids(connection, league.name)
    return {fold(each): event_id for each, event_id in stored.items()}.get(fold(name))


def _require(connection: Connection, league: League, name: str, advice: str = "") -> int:
    if event_id := _event_id(connection, league, name):
        return event_id
    others = ", ".join(events.event_ids(connection, league.name))
    raise InputError(f"{league.name} has no event {name!r}.{f' It has {others}.' if others else ''}{advice}")


def _check_unchanged(connection: Connection, league: League, event: Event, sources: EventSources, asked: Asked) -> None:
    """Refuse to change a started event. The command that started it can be run again."""
    if asked.pods != (event.rules.format == "pods"):
        raise InputError(f"Use `seedrank event {'bracket' if asked.pods else 'pods'}` for {event.name}.")
    change = None
    if listed := sources.listed():
        find = SeedFinder(connection, event.entrants)
        seeds = {each: find(each.name) for each in listed}
        given = [seeds[each] or 0 for each in sorted(listed, key=lambda each: each.seed or 0) if each.seed]
        if strangers := [each.name for each, seed in seeds.items() if not seed]:
            change = f"without {strangers[0]!r}"
        elif not len(listed) == len(set(seeds.values())) == len(event.entrants):
            change = f"with {len(event.entrants)} entrants"
        elif any(one > other for one, other in pairwise(given)):
            change = "with other seeds"
    if sources.by_points and event.seeded_by not in ("points", "file"):
        change = f"seeded by {event.seeded_by}"
    if asked.rules(connection, league, event.rules) != event.rules:
        change = f"as {event.rules.in_words}"
    if change:
        raise InputError(f"{event.name} has started, {change}. To start it again, first `seedrank event drop` it.")
