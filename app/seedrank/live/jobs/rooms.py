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
from seedrank.db.queries import races, seeds
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import require_fit
from seedrank.leagues.league import League
from seedrank.leagues.modes import mode_of
from seedrank.leagues.rules import Reason, objection
from seedrank.leagues.selection import headline_settings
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
    mode = mode_of(league.modes, room.goal, room.info, custom_goal=room.custom_goal) or ""
    conditions = Conditions(elapsed_seconds=elapsed, under_seconds=under_seconds, mode=mode)
    if seed:
        conditions = replace(conditions, version=seed.version, seed=seed.name, settings=headline_settings(seed))
    forecast = forecast_field(connection, fit, [_starter(each, shown) for each in field_of(room)], conditions)
    return {"room": room.name, "room_state": room.state, **forecast, "warnings": list(_warnings(league, room, seed))}


def objection_to(room: Room | RoomSummary, seed: Seed | None, league: League) -> Reason | None:
    """Return why the league would leave the room's race out, or None if it would count it."""
    as_race = Race(room.name, room.started_at or now(), (), league.category, goal=room.goal, seeds=room.seeds)
    as_race = replace(as_race, custom_goal=room.custom_goal, team_race=room.team_race)
    return objection(league, as_race, {seed.name: seed} if seed else {})


def _warnings(league: League, room: Room, seed: Seed | None) -> Iterator[str]:
    if len(room.seeds) == 1 and not seed:
        yield "The room's seed could not be read, so the league's usual version is assumed."
    reason = objection_to(room, seed, league)
    if reason and reason.code != "seed_unread":
        yield f"This race would not count in {league.name}, so its times may differ. {reason.sentence}"
    if absent := len(room.starters) - len(field_of(room)):
        yield f"Left out, as disqualified for not being ready or finished with no time: {counted(absent, 'entrant')}."


def _starter(entrant: racetime.RoomEntrant, shown: Mapping[str, str | None]) -> Starter:
    racer_id = shown.get(entrant.racer.id, entrant.racer.id) if entrant.racer else None
    name = entrant.racer.name if entrant.racer and racer_id else "(unnamed)"
    return Starter(racer_id, name, entrant.seconds, entrant.status in ("dnf", "dq"))
