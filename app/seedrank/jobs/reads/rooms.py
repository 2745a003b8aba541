"""Live odds for a racetime.gg room. Stores nothing."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from seedrank.clock import now
from seedrank.errors import InputError, SiteError
from seedrank.jobs.context import Context
from seedrank.jobs.ingest.sync import sites
from seedrank.jobs.lookup import require_fit
from seedrank.jobs.reads.predicting import Conditions, Starter, forecast_field
from seedrank.leagues.league import League
from seedrank.leagues.modes import mode_of
from seedrank.leagues.rules import objection
from seedrank.leagues.selection import headline_settings
from seedrank.progress import log
from seedrank.records import Race, Row, Seed
from seedrank.sources import racetime
from seedrank.sources.http import NotFoundError, SiteClient
from seedrank.sources.maprando import fetch_seed
from seedrank.sources.racetime import Room
from seedrank.store import races, seeds
from seedrank.text import counted

WATCH_SECONDS = 10
_OVER = ("finished", "cancelled")


def follow_room(
    context: Context,
    address: str,
    league: str | None,
    under_seconds: float | None,
    sleep: Callable[[float], None] | None,
) -> Iterator[Row]:
    """One forecast; with `sleep`, a new one each time the room or its clock has moved, until the race ends."""
    name, last = racetime.room_name(address), None
    with context.reading(league) as (connection, chosen):
        require_fit(connection, chosen)
    if chosen.category != name.partition("/")[0]:
        raise InputError(
            f"The room {name} is not in the category of the league {chosen.name}. Choose one with --league."
        )
    with sites(context) as (racetime_site, maprando_site):
        pages = _SeedPages(context, maprando_site)
        while True:
            try:
                room = _fetch_room(racetime_site, name)
            except SiteError as error:
                if not (sleep and last):
                    raise
                log(f"{error} Trying again.")
                room = last
            if not (_field(room) or sleep):
                raise InputError(f"Nobody is racing in {name}." if room.starters else f"Nobody has joined {name} yet.")
            if _field(room) and (room != last or room.state == "in_progress"):
                yield _forecast(context, chosen, room, pages.seed_of(room), under_seconds)
            if not sleep or room.state in _OVER:
                return
            last = room
            sleep(WATCH_SECONDS)


def _fetch_room(site: SiteClient, name: str) -> Room:
    try:
        room = racetime.fetch_room(site, name)
    except NotFoundError:
        raise InputError(f"There is no room {name} on {site.host}. Check its address.") from None
    if room.team_race:
        raise InputError(f"{name} is a team race, and seedrank rates solo races only.")
    if room.state == "cancelled":
        raise InputError(f"{name} was cancelled.")
    if room.state == "partitioned":
        raise InputError(f"{name} is a ladder lobby that has been split into matches, each with a room of its own.")
    if room.hides_entrants:
        raise InputError(f"The entrants of {name} are hidden until it ends, so seedrank gives no odds for it.")
    return room


def _field(room: Room) -> list[racetime.RoomEntrant]:
    """Without those who never started, and finishes with no time."""
    return [each for each in room.starters if not each.unready and each.seconds != 0]


class _SeedPages:
    """Each is asked for once at most, and not at all if it is stored."""

    def __init__(self, context: Context, site: SiteClient) -> None:
        self._context, self._site = context, site
        self._read: dict[str, Seed | None] = {}

    def seed_of(self, room: Room) -> Seed | None:
        if len(room.seeds) != 1:
            return None
        if (name := room.seeds[0]) not in self._read:
            with self._context.database.snapshot() as connection:
                stored = seeds.load_seed(connection, name)
            try:
                self._read[name] = stored or fetch_seed(self._site, name)[0]
            except SiteError:
                self._read[name] = None
        return self._read[name]


def _forecast(context: Context, league: League, room: Room, seed: Seed | None, under_seconds: float | None) -> Row:
    running = room.started_at and room.state == "in_progress"
    elapsed = max(0, (now() - room.started_at).total_seconds()) if room.started_at and running else 0
    mode = mode_of(league.modes, room.goal, room.info, custom_goal=room.custom_goal)
    conditions = Conditions(elapsed_seconds=elapsed, under_seconds=under_seconds, mode=mode)
    if seed:
        conditions = replace(conditions, version=seed.version, seed=seed.name, settings=headline_settings(seed))
    with context.database.snapshot() as connection:
        shown = races.shown_as(connection, [each.racer.id for each in room.starters if each.racer])
        starters = [_starter(each, shown) for each in _field(room)]
        forecast = forecast_field(connection, require_fit(connection, league), starters, conditions)
    return {"room": room.name, "room_state": room.state, **forecast, "warnings": list(_warnings(league, room, seed))}


def _warnings(league: League, room: Room, seed: Seed | None) -> Iterator[str]:
    if len(room.seeds) == 1 and not seed:
        yield "The room's seed could not be read, so the league's usual version is assumed."
    start = room.started_at or now()
    as_race = Race(
        room.name, start, (), league.category, goal=room.goal, custom_goal=room.custom_goal, seeds=room.seeds
    )
    reason = objection(league, as_race, {seed.name: seed} if seed else {})
    if reason and reason.code != "seed_unread":
        yield f"This race would not count in {league.name}, so its times may differ. {reason.sentence}"
    if absent := len(room.starters) - len(_field(room)):
        yield f"Left out, as disqualified for not being ready or finished with no time: {counted(absent, 'entrant')}."


def _starter(entrant: racetime.RoomEntrant, shown: dict[str, str | None]) -> Starter:
    racer_id = shown.get(entrant.racer.id, entrant.racer.id) if entrant.racer else None
    name = entrant.racer.name if entrant.racer and racer_id else "(unnamed)"
    return Starter(racer_id, name, entrant.seconds, entrant.status in ("dnf", "dq"))
