"""Starts, continues and drops named events. Their entrants, seeding and rules are fixed when they start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.records import fold
from seedrank.events.brackets.lengths import lengths_by_round
from seedrank.events.brackets.rules import draw_bracket
from seedrank.events.decisions import as_of
from seedrank.events.files.contests import Listed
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
from seedrank.events.jobs.points import prepare_seeding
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
    # Each is `N` or `ROUND=N`.
    best_of: tuple[str, ...] = ()
    pod_rounds: int | None = None
    modes: tuple[str, ...] = ()
    third_place: bool = False
    # This allows a stored bracket new lengths, and a source that undoes finished matches.
    force: bool = False

    def rules(
        self, connection: Connection | None, league: League | None, entrants: int, stored: Rules | None = None
    ) -> Rules:
        if self.pods:
            usual_rounds = (stored.pod_rounds if stored else None) or 2
            check_rounds(rounds := usual_rounds if self.pod_rounds is None else self.pod_rounds)
            return Rules("pods", pod_rounds=rounds)
        usual = stored or Rules("single")
        rules = replace(usual, format=self.format or usual.format, third_place=self.third_place or usual.third_place)
        names = [each.name for each in draw_bracket(entrants, rules)]
        if self.best_of:
            best_of, lengths = lengths_by_round(self.best_of, names, usual.best_of)
            rules = replace(rules, best_of=best_of, lengths=lengths)
        modes = self.modes or (usual.modes[:1] if len({*usual.modes}) == 1 else usual.modes)
        if not (connection and league) or (not self.modes and len(usual.modes) in (0, rules.longest)):
            return rules
        return replace(rules, modes=game_modes(connection, league, modes, rules.longest))


@dataclass(frozen=True)
class EventState:
    """An event as it stands. It has no odds while its league has no fit."""

    progress: Progress
    people: People
    odds: EventOdds | None
    warnings: Sequence[str] = ()


def open_event(context: Context, sources: EventSources, asked: Asked) -> EventState:
    """Start a named event, or give it the results that the command names. On any error nothing is stored."""
    if sources.by_points:
        prepare_seeding(context, sources.league)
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
            before = progress_of(connection, event)
            rules = _continued_rules(connection, league, event, sources, asked)
            if rules != event.rules:
                events.save_lengths(connection, event_id, rules)
            event = with_results(connection, league, replace(event, rules=rules), sources)
        else:
            before, (event, _) = None, enter(connection, league, sources, partial(asked.rules, connection, league))
            source = event.source if sources.results_file or sources.races else Source("rooms", since=now())
            event = replace(event, name=_valid(sources.name or ""), source=source)
            event_id = events.add_named(connection, event)
        progress, people = progress_of(connection, event), people_of(connection, event)
        if before and not (asked.pods or asked.force) and (problem := undone_matches(before, progress, people)):
            advice = "To add one result, use `seedrank event result`. To replace them all the same, add --force."
            raise InputError(f"The new results replace the old, which {problem}. {advice}")
        check_results(progress, people, sources)
        events.save_source(connection, event_id, event.source)
        save_progress(connection, event_id, progress)
    return state_of(context, league, event.name or "")


def state_of(context: Context, league: League, name: str) -> EventState:
    """Return a stored event as it stands, once its odds are up to date."""
    with context.database.snapshot() as connection:
        event_id = _require(connection, league, name)
    forecast_events(context, event_id)
    with context.database.snapshot() as connection:
        event = events.load_event(connection, _require(connection, league, name))
        people, odds = people_of(connection, event), events.load_odds(connection, league.name, event.name or "")
        progress = progress_of(connection, event)
    waits = event.source.kind == "rooms" and any(match.state == "due" for match in progress.matches)
    has_ended = league.until and league.until < now().date() and not league.history_from
    ended = f"{league.name} ended on {league.until}, so it gives no later room. Name such races with --race."
    return EventState(progress, people, odds, [ended] if waits and has_ended else [])


def undone_matches(before: Progress, after: Progress, people: People) -> str | None:
    """Word the finished matches of a bracket that a change would take back or give another winner, if there are any."""
    undone = [
        f"match {was.match} ({people[winner]['name']} beat {people[sum(was.seeds) - winner]['name']})"
        for was in before.matches
        if (winner := was.winner_seed) and was.decided_by != "withdrawal"
        if ((match := after.matches[was.match - 1]).seeds, match.winner_seed) != (was.seeds, winner)
    ]
    return f"would undo {', '.join(undone)}" if undone else None


def find_event(context: Context, connection: Connection, name: str, league: str | None) -> tuple[League, int]:
    holder = _league_of(context, connection, name, league, prefer_default=False)
    return holder, _require(connection, holder, name)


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
    if not (holders or default) and not prefer_default and (leagues := stored_leagues(connection)):
        others = ", ".join(name for league in leagues for name in events.event_ids(connection, league))
        raise InputError(f"No league has an event {event!r}.{f' The stored events are {others}.' if others else ''}")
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


def _continued_rules(
    connection: Connection, league: League, event: Event, sources: EventSources, asked: Asked
) -> Rules:
    """Return a started event's rules, and refuse any change but forced lengths. Its first command can be run again."""
    if asked.pods != (event.rules.format == "pods"):
        raise InputError(f"Use `seedrank event {'bracket' if asked.pods else 'pods'}` for {event.name}.")
    change, advice = None, "To start it again, first `seedrank event drop` it."
    if listed := sources.listed():
        at_first, _ = as_of(event, (), datetime.min.replace(tzinfo=UTC))
        change = _other_entrants(connection, at_first, listed) and _other_entrants(connection, event, listed)
    if sources.by_points and event.seeded_by not in ("points", "file"):
        change = f"seeded by {event.seeded_by}"
    stored, rules = event.rules, asked.rules(connection, league, len(event.entrants), event.rules)
    is_relengthened = (rules.best_of, rules.lengths) != (stored.best_of, stored.lengths)
    if is_relengthened and (rules.format, rules.third_place) == (stored.format, stored.third_place):
        if not (change or asked.force):
            change, advice = f"as {stored.in_words}", "To change its lengths and keep its games, add --force."
    elif rules != stored:
        change = f"as {stored.in_words}"
    if change:
        raise InputError(f"{event.name} has started, {change}. {advice}")
    return rules


def _other_entrants(connection: Connection, event: Event, listed: Sequence[Listed]) -> str | None:
    """Say how an event's entrants differ from a list, if they do."""
    find = SeedFinder(connection, event.entrants)
    seeds = {each: find(each.name) for each in listed}
    if strangers := [each.name for each, seed in seeds.items() if not seed]:
        return f"without {strangers[0]!r}"
    if not len(listed) == len(set(seeds.values())) == len(event.entrants):
        return f"with {len(event.entrants)} entrants"
    given = [seeds[each] or 0 for each in sorted(listed, key=lambda each: each.seed or 0) if each.seed]
    return "with other seeds" if any(one > other for one, other in pairwise(given)) else None
