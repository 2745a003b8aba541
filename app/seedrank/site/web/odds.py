"""Gets the odds of open rooms and of named racers, for the API, the pages and the overlay alike.

Rooms are read and forecast in the service, and the website only asks for the odds. One process thus keeps to
racetime.gg's rate limit, and a visitor can cause no request of their own choosing.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Annotated

from fastapi import Query, Request
from pydantic import StringConstraints

from seedrank.core import text
from seedrank.core.clock import now
from seedrank.core.records import Row
from seedrank.live.records import Attendance, Chance, Frame, OpenRoom, RoomOdds, ServiceState, chances_of
from seedrank.live.timelines import OVER
from seedrank.public.addresses import namesake_tag
from seedrank.ratings.jobs.predicting import LARGEST_FIELD, Question
from seedrank.site.web.reads import Reads, T, reads_of
from seedrank.site.web.refusals import LONGEST_NAME, SITE_DOWN, RefusedError

_WAIT_SECONDS = 8.0
# A list of rooms waits this long for who is in them, and then goes without.
_ROSTER_WAIT_SECONDS = 1.0
# A room's odds are stale once it has missed this many readings.
_STALE_TURNS = 6
_STARTING = "The service is still looking for open rooms. Ask again in a moment."
_NOT_READY = "This room's odds are not ready. Ask again in a moment."
Name = Annotated[str, StringConstraints(max_length=LONGEST_NAME)]
Racers = Annotated[
    list[Name], Query(min_length=1, max_length=LARGEST_FIELD, description="A name, `name#1234` or id. Repeat it.")
]
AllowNew = Annotated[bool, Query(description="Take unknown names as newcomers.")]


@dataclass(frozen=True)
class Watched:
    room: OpenRoom
    odds: RoomOdds
    frame: Frame
    fresh_for: timedelta

    def is_stale(self, at: datetime) -> bool:
        return self.room.state not in OVER and (not self.room.checked_at or at > self.room.checked_at + self.fresh_for)


async def open_rooms(reads: Reads) -> tuple[list[OpenRoom], bool]:
    """Return the open rooms, running ones first, and whether racetime.gg could be read."""
    withheld = (await reads.checksums()).withheld
    service = await reads.service_state(lambda each: None not in each.reachable.values(), _WAIT_SECONDS, _STARTING)
    with suppress(RefusedError):
        service = await _with_rosters(reads, withheld, _ROSTER_WAIT_SECONDS)
    known = service.attendance if _is_safe(reads, service, withheld) else {}
    rooms = (
        replace(room, racers=_names(known[name])) if name in known else room
        for name, room in service.rooms.items()
        if room.state not in OVER
    )
    return sorted(rooms, key=lambda room: (room.state != "in_progress", room.name)), all(service.reachable.values())


async def attendance(reads: Reads, category: str | None) -> dict[str, Attendance]:
    """Return who has been in each listed room that is open or has just ended, of one category or of all."""
    service = await _with_rosters(reads, (await reads.checksums()).withheld, _WAIT_SECONDS)
    return {name: each for name, each in service.attendance.items() if category in (None, name.partition("/")[0])}


async def watch(reads: Reads, category: str, slug: str, at: datetime | None = None) -> Watched:
    """Ask the service to follow a room that it has found, and wait for odds that name no withheld racer.

    They are those of a past moment, or else of the present.
    """
    name, withheld = f"{category.lower()}/{slug}", (await reads.checksums()).withheld

    def frame_of(service: ServiceState) -> Frame | None:
        odds = service.odds.get(name)
        return odds.frame_at(at or now()) if odds and _is_safe(reads, service, withheld) else None

    def is_settled(service: ServiceState) -> bool:
        reachable = service.reachable.get(category.lower(), True)
        if name not in service.rooms:
            return reachable is not None
        reads.link.watch(name, None if (frame := frame_of(service)) else at)
        return bool(frame) or (reachable is False and not service.odds.get(name))

    service = await reads.service_state(is_settled, _WAIT_SECONDS, _NOT_READY)
    if (room := service.rooms.get(name)) and (odds := service.odds.get(name)) and (frame := frame_of(service)):
        return Watched(room, odds, frame, timedelta(seconds=_STALE_TURNS * reads.settings.live_interval_seconds))
    if service.reachable.get(category.lower()) is False:
        raise RefusedError(503, SITE_DOWN)
    raise RefusedError(
        404, f"{name} is not an open, listed room of a category in use. A new one can take a minute to show."
    )


async def watch_fresh(reads: Reads, category: str, slug: str) -> Watched:
    """Watch a room, and wait for its next reading if the last is stale, as that of a room nobody watched may be."""
    watched = await watch(reads, category, slug)
    if not watched.is_stale(now()):
        return watched
    last, refusal = watched.room, f"{watched.room.name} cannot be read at present, so its odds are out of date."

    def is_read_again(service: ServiceState) -> bool:
        if service.reachable.get(category.lower()) is False:
            raise RefusedError(503, refusal)
        return last.name not in service.rooms or service.rooms[last.name].checked_at not in (None, last.checked_at)

    await reads.service_state(is_read_again, _WAIT_SECONDS, refusal)
    return await watch(reads, category, slug)


async def _with_rosters(reads: Reads, withheld: str, seconds: float) -> ServiceState:
    def is_ready(service: ServiceState) -> bool:
        reads.link.wants_rosters, reachable = True, service.reachable.values()
        is_read = None not in reachable and (service.has_rosters or False in reachable)
        return is_read and _is_safe(reads, service, withheld)

    return await reads.service_state(is_ready, seconds, _STARTING)


def _is_safe(reads: Reads, service: ServiceState, withheld: str) -> bool:
    """Say whether the service's odds and rosters leave out all that the database withheld when it was last read."""
    return service.odds_withheld in (withheld, reads.link.withheld)


def _names(room: Attendance) -> list[str]:
    rows = (asdict(racer) | {"racer_id": racer.id} for racer in room.rosters[-1].racers)
    return list(text.labels(rows, namesake_tag).values())


async def forecast(request: Request, key: Hashable, question: Question, job: Callable[[], T]) -> T:
    """Run a job that forecasts a question, or reuse its answer."""
    reads = reads_of(request)
    return await reads.current(request, (key, question), job, reads.forecasts, cost_of(question))


def cost_of(question: Question) -> int:
    """Return what a forecast counts for against a visitor's limit: one, and one more for each ten racers."""
    return 1 + len(question.names) // 10


def chances(answer: Row) -> tuple[Chance, ...]:
    """Return each racer's chances in a forecast, numbered by their place in the question."""
    racers = answer["racers"]
    rows = [racer | {"racer_id": racer["racer_id"] or str(n), "discriminator": None} for n, racer in enumerate(racers)]
    labels = text.labels(rows, namesake_tag)
    return chances_of(answer, list(labels.values()), range(len(racers)))


def typed(names: list[str]) -> tuple[str, ...]:
    """Return the names in a form, which sends its empty boxes too."""
    return tuple(filter(None, map(str.strip, names)))
