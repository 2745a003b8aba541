"""Serves the JSON API. Each path calls the job that its command calls."""

from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import JSONResponse

from seedrank.core.clock import now
from seedrank.live.records import ServiceState
from seedrank.public import jobs as website
from seedrank.public import records as schemas
from seedrank.ratings.jobs import predicting, reading
from seedrank.ratings.jobs.predicting import Question
from seedrank.site.web import odds
from seedrank.site.web.odds import AllowNew, Name, Racers
from seedrank.site.web.reads import Reads, reads_of
from seedrank.site.web.refusals import DATABASE_DOWN, LONGEST_NAME, RefusedError
from seedrank.site.web.replies import Reply

_FAULTS = {
    400: "The question cannot be answered as it stands, as when several racers share a name.",
    404: "No such league, fit, racer or room.",
    409: "There are no odds at present, for the reason given.",
    414: "The address is too long.",
    422: "A parameter is missing, malformed or over its limit.",
    429: "Too many requests. See `Retry-After`.",
    503: "The database or racetime.gg is down, or the answer is not ready. See `Retry-After`.",
}
_HEALTH_KEPT_FOR, _HEALTH_WAIT_SECONDS = timedelta(seconds=5), 10
_LONGEST_RACE_SECONDS = 72 * 3600

LeagueName = Annotated[str, Path(max_length=LONGEST_NAME, examples=["main"])]
RoomPart = Annotated[str, Path(max_length=LONGEST_NAME)]


def _faults(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": schemas.Fault, "description": _FAULTS[status]} for status in statuses}


router = APIRouter(responses=_faults(414, 429))
_OF_A_LEAGUE = _faults(400, 404, 422, 503)


@router.get(
    "/api/v1/leagues/{league}/leaderboard",
    response_model=list[schemas.Standing] | list[schemas.ModeStanding],
    responses=_OF_A_LEAGUE,
)
async def leaderboard(
    request: Request,
    league: LeagueName,
    top: Annotated[int | None, Query(ge=1, description="The first N.")] = None,
    mode: Annotated[Name | None, Query(description="Rank by skill in this mode.")] = None,
) -> Response:
    """Return the leaderboard, ranked racers first, as `seedrank leaderboard --json` does."""
    reads = reads_of(request)

    def job() -> Reply:
        if mode is not None:
            rows = reading.mode_leaderboard(reads.reader, mode, league).rows[:top]
            return Reply.of_rows(list[schemas.ModeStanding], rows)
        return Reply.of_rows(list[schemas.Standing], reading.leaderboard(reads.reader, league).rows[:top])

    return (await reads.current(request, ("leaderboard", league, top, mode), job)).to(request)


@router.get("/api/v1/leagues", response_model=list[schemas.League], responses=_faults(503))
async def leagues(request: Request) -> Response:
    """List the leagues, as `seedrank leagues --json` does."""
    reads = reads_of(request)

    def job() -> Reply:
        return Reply.of_rows(list[schemas.League], website.leagues(reads.reader))

    return (await reads.current(request, "leagues", job)).to(request)


@router.get(
    "/api/v1/leagues/{league}/racers/{name:path}",
    response_model=schemas.RatedRacer | schemas.UnratedRacer,
    responses=_OF_A_LEAGUE,
)
async def racer(
    request: Request,
    league: LeagueName,
    name: Annotated[str, Path(max_length=LONGEST_NAME, description="A name, `name#1234` or id, percent-encoded.")],
) -> Response:
    """Return a racer's rating and results, as `seedrank racer NAME --json` does."""
    reads = reads_of(request)

    def job() -> Reply:
        found = reading.racer(reads.reader, name, league)
        return Reply.of_rows(schemas.RatedRacer if "fit_id" in found else schemas.UnratedRacer, found)

    return (await reads.current(request, ("racer", league, name), job)).to(request)


@router.get("/api/v1/leagues/{league}/predict", response_model=schemas.Forecast, responses=_OF_A_LEAGUE | _faults(409))
async def predict(
    request: Request,
    league: LeagueName,
    racer: Racers,
    allow_new: AllowNew = False,
    version: Annotated[Name | None, Query(description="On a new seed of this version.")] = None,
    race: Annotated[Name | None, Query(description="On this past race's seed.")] = None,
    under_seconds: Annotated[
        float | None, Query(ge=1, le=_LONGEST_RACE_SECONDS, description="Adds each racer's chance of beating it.")
    ] = None,
    mode: Annotated[Name | None, Query(description="In this mode, rather than the league's recent mix.")] = None,
) -> Response:
    """Forecast a race between named racers, as `seedrank predict NAME... --json` does."""
    reads, question = reads_of(request), Question(tuple(racer), allow_new, version, race, under_seconds, mode=mode)

    def job() -> Reply:
        return Reply.of_rows(schemas.Forecast, predicting.predict(reads.reader, question, league))

    return (await odds.forecast(request, ("predict", league), question, job)).to(request)


@router.get("/api/v1/live", response_model=schemas.OpenRooms, responses=_faults(503))
async def open_rooms(request: Request) -> Response:
    """List the public rooms that are open in the leagues' categories."""
    found, reachable = await odds.open_rooms(reads_of(request))
    answer = {"site_reachable": reachable, "rooms": list(map(asdict, found))}
    return Reply.of_rows(schemas.OpenRooms, answer).to(request)


@router.get(
    "/api/v1/live/{category}/{slug}", response_model=schemas.RoomForecast, responses=_faults(404, 409, 422, 503)
)
async def room(request: Request, category: RoomPart, slug: RoomPart) -> Response:
    """Forecast a room with no delay, as `seedrank predict --room --json` does. Stale odds are refused."""
    reads = reads_of(request)
    watched = await odds.watch(reads, category, slug)
    if watched.is_stale(now()):
        raise RefusedError(503, f"{watched.room.name} cannot be read at present, so its odds are out of date.")
    if not (forecast := watched.odds.forecast):
        raise RefusedError(409, str(watched.odds.frames[-1].refusal))
    key, job = ("room", watched.odds.revision), partial(Reply.of_rows, schemas.RoomForecast, forecast)
    return (await reads.cached(request, key, job, reads.quick)).to(request)


@router.get(
    "/healthz",
    response_model=schemas.Health,
    responses={503: {"model": schemas.Health, "description": "There is an alarm, or the database is down."}},
)
async def health_check(request: Request) -> Response:
    """Report the service's health, failing whenever `seedrank status` would."""
    raised = await _alarms(reads_of(request))
    alarms = [schemas.Alarm(kind=kind, subject=subject) for kind, subject in raised or ()]
    found = schemas.Health(healthy=raised == (), database=raised is not None, alarms=alarms)
    return JSONResponse(found.model_dump(), 200 if found.healthy else 503, {"Cache-Control": "no-store"})


async def _alarms(reads: Reads) -> tuple[tuple[str, str], ...] | None:
    """Ask the service, since alarms rest on what the website may not read. None means that the database is down."""
    since = now() - _HEALTH_KEPT_FOR

    def is_fresh(service: ServiceState) -> bool:
        reads.link.wants_health = not (service.health and service.health.at >= since)
        return not reads.link.wants_health

    try:
        await reads.checksums()
        health = (await reads.service_state(is_fresh, _HEALTH_WAIT_SECONDS, DATABASE_DOWN)).health
    except RefusedError:
        return None
    return health.alarms if health else None
