"""Forecasts a racetime.gg room as it stands, and stores nothing."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError, SiteError
from seedrank.core.http import NotFoundError, SiteClient
from seedrank.core.progress import log
from seedrank.core.records import Race, Row, Seed
from seedrank.core.text import counted
from seedrank.db.queries import mode_boards, races, seeds
from seedrank.leagues.context import Context
from seedrank.leagues.informing import informing_mode, informs, seed_in_mode
from seedrank.leagues.jobs.lookup import require_fit
from seedrank.leagues.league import League
from seedrank.leagues.modes import mode_of
from seedrank.leagues.patterns import is_found
from seedrank.leagues.rules import SEED_PENDING, Reason, league_mode, objection
from seedrank.leagues.selection import headline_settings
from seedrank.live.records import UNNAMED
from seedrank.ratings.jobs.draws import Conditions
from seedrank.ratings.jobs.predicting import Starter, forecast_field
from seedrank.scrape.jobs.sync import sites
from seedrank.scrape.sites import racetime
from seedrank.scrape.sites.maprando import fetch_seed
from seedrank.scrape.sites.racetime import Room, RoomSummary

WATCH_SECONDS = 10
_OVER = ("finished", "cancelled")


def follow_room(
    context: Context,
    address: str,
    league: str | None,
    under_seconds: float | None,
    sleep: Callable[[float], None] | None,
) -> Iterator[Row]:
    """Yield a room's forecast. With `sleep`, yield another whenever the room or its clock moves, until it ends."""
    name, last = racetime.room_name(address), None
    with context.reading(league) as (connection, chosen):
        require_fit(connection, chosen)
    if chosen.category != name.partition("/")[0]:
        raise InputError(
            f"The room {name} is not in the category of the league {chosen.name}. Choose one with --league."
        )
    with sites(context) as (racetime_site, maprando_site):
        seed_of = cache(partial(only_seed, context, maprando_site))
        while True:
            try:
                room = _fetch_room(racetime_site, name)
            except SiteError as error:
                if not (sleep and last):
                    raise
                log(f"{error} Trying again.")
                room = last
            if not (field_of(room) or sleep):
                raise InputError(nobody_races(room))
            if field_of(room) and (room != last or room.state == "in_progress"):
                seed = seed_of(room.seeds)
                with context.database.snapshot() as connection:
                    shown = races.shown_as(connection, [each.racer.id for each in room.starters if each.racer])
                    fit = require_fit(connection, chosen)
                    forecast = forecast_room(connection, chosen, fit, room, seed, shown, now(), under_seconds)
                yield forecast
            if not sleep or room.state in _OVER:
                return
            last = room
            sleep(WATCH_SECONDS)


def _fetch_room(site: SiteClient, name: str) -> Room:
    try:
        room = racetime.fetch_room(site, name)
    except NotFoundError:
        raise InputError(f"There is no room {name} on {site.host}. Check its address.") from None
    if reason := refusal(room):
        raise InputError(reason)
    return room


def refusal(room: Room) -> str | None:
    """Return why a room can have no odds, whoever is in it, or None if it can."""
    if room.team_race:
        return f"{room.name} is a team race, and seedrank rates solo races only."
    if room.state == "cancelled":
        return f"{room.name} was cancelled."
    if room.state == "partitioned":
        return f"{room.name} is a ladder lobby that has been split into matches, each with a room of its own."
    if room.hides_entrants:
        return f"The entrants of {room.name} are hidden until it ends, so seedrank gives no odds for it."
    return None


def nobody_races(room: Room) -> str:
    return f"Nobody is racing in {room.name}." if room.starters else f"Nobody has joined {room.name} yet."


def field_of(room: Room) -> list[racetime.RoomEntrant]:
    """Return a room's entrants, without those who never started or who finished with no time."""
    return [each for each in room.starters if not each.unready and each.seconds != 0]


def only_seed(context: Context, site: SiteClient, linked: tuple[str, ...]) -> Seed | None:
    """Return a room's seed from the database or else the site, or None unless it links just one that can be read."""
    if len(linked) != 1:
        return None
    with context.database.snapshot() as connection:
        stored = seeds.load_seed(connection, linked[0])
    try:
        return stored or fetch_seed(site, linked[0])[0]
    except SiteError:
        return None


def forecast_room(
    connection: Connection,
    league: League,
    fit: Row,
    room: Room,
    seed: Seed | None,
    shown: Mapping[str, str | None],
    at: datetime,
    under_seconds: float | None = None,
) -> Row:
    """Return the JSON of `predict --room` at a moment. `shown` gives the id under which each account appears."""
    running = room.started_at and room.state == "in_progress"
    elapsed = max(0, (at - room.started_at).total_seconds()) if room.started_at and running else 0
    race, known = _as_race(room, league), _by_name(seed)
    race = replace(race, mode=mode_of(league.modes, room.goal, room.info, custom_goal=room.custom_goal))
    race = replace(race, mode=league_mode(league, race, known))
    # Most rooms get their seed just before the start, and until then are taken for the league's own.
    awaits_seed = (
        room.state in ("open", "invitational")
        and (reason := objection(league, race, known))
        and reason.code == "no_seed"
    )
    informing = not awaits_seed and would_inform(room, seed, league, fit)
    own_modes = set(mode_boards.own_modes(connection, league.name)) if informing or seed else set()
    mode = informing_mode(league, race, known, own_modes) if informing else race.mode or ""
    conditions = Conditions(elapsed_seconds=elapsed, under_seconds=under_seconds, mode=mode)
    if seed:
        # A seed that the fit knows in another mode tells nothing of this race, unless both modes are the league's own.
        fitted = mode_boards.mode_of_seed(connection, league.name, seed.name)
        is_shared = fitted in (None, mode) or (fitted in own_modes and not informing)
        key, settings = seed.name if is_shared else seed_in_mode(seed.name, mode), headline_settings(seed)
        conditions = replace(conditions, version=seed.version, seed=key, settings={} if informing else settings)
    forecast = forecast_field(connection, fit, [_starter(each, shown) for each in field_of(room)], conditions)
    warnings = _warnings(league, room, seed, mode if informing and forecast["models_modes"] else None)
    return {"room": room.name, "room_state": room.state, **forecast, "warnings": list(warnings)}


def objection_to(room: RoomSummary, seed: Seed | None, league: League) -> Reason | None:
    """Return why the league would leave the room's race out, or None if it would count it."""
    return objection(league, _as_race(room, league), _by_name(seed))


def would_inform(room: RoomSummary, seed: Seed | None, league: League, fit: Row) -> bool:
    """Say whether the room's race would inform the league. An unknown seed is taken to be of the fit's version."""
    race, known, version = _as_race(room, league), _by_name(seed), seed.version if seed else fit["version"]
    return bool(objection(league, race, known)) and informs(league, league, race, known, version)


def _as_race(room: RoomSummary, league: League) -> Race:
    race = Race(room.name, room.started_at or now(), (), league.category, goal=room.goal, seeds=room.seeds)
    picked_by = frozenset([league.name] if is_found(league.info, room.info) else [])
    return replace(race, custom_goal=room.custom_goal, team_race=room.team_race, picked_by=picked_by)


def _by_name(seed: Seed | None) -> dict[str, Seed]:
    return {seed.name: seed} if seed else {}


def _warnings(league: League, room: Room, seed: Seed | None, other_mode: str | None) -> Iterator[str]:
    """Yield what a reader must know of the odds. `other_mode` is theirs, if it is one that only informs the league."""
    reason, odds = objection_to(room, seed, league), other_mode and f"these are the odds of the mode {other_mode}"
    if len(room.seeds) == 1 and not seed:
        also = f", and {odds}" if odds and reason == SEED_PENDING else ""
        yield f"The room's seed could not be read, so the league's usual version is assumed{also}."
    if reason and reason != SEED_PENDING:
        yield f"This race would not count in {league.name}, so {odds or 'its times may differ'}. {reason.sentence}"
    if absent := len(room.starters) - len(field_of(room)):
        yield f"Left out, as disqualified for not being ready or finished with no time: {counted(absent, 'entrant')}."


def _starter(entrant: racetime.RoomEntrant, shown: Mapping[str, str | None]) -> Starter:
    racer_id = shown.get(entrant.racer.id, entrant.racer.id) if entrant.racer else None
    name = entrant.racer.name if entrant.racer and racer_id else UNNAMED
    return Starter(racer_id, name, entrant.seconds, entrant.status in ("dnf", "dq"))
