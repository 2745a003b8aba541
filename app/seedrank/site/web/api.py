"""Serves the JSON API. Each path calls the job that its command calls."""

from collections.abc import Callable, Hashable
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import JSONResponse

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.series import MAX_BEST_OF, typed_score, wins_needed
from seedrank.live.records import ServiceState
from seedrank.public import answers
from seedrank.public import jobs as website
from seedrank.public import records as schemas
from seedrank.public.event_records import Bracket, EventSummary, Pods
from seedrank.ratings.jobs import games, predicting, reading
from seedrank.ratings.jobs.predicting import Question
from seedrank.site.web import odds
from seedrank.site.web.odds import AllowNew, Name, Racers
from seedrank.site.web.reads import Reads, reads_of
from seedrank.site.web.refusals import DATABASE_DOWN, LONGEST_NAME, RefusedError, refusal_for, refuse_other_parameters
from seedrank.site.web.replies import Reply

_FAULTS = {
    400: "The question cannot be answered as it stands, as when several racers share a name.",
    404: "No such league, fit, racer, race, points table, event or room.",
    409: "There are no odds at present, for the reason given.",
    414: "The address is too long.",
    422: "A parameter is unknown, missing, malformed, given twice or over its limit.",
    429: "Too many requests. See `Retry-After`.",
    503: "The database or racetime.gg is down, or the answer is not ready. See `Retry-After`.",
}
_HEALTH_KEPT_FOR, _HEALTH_WAIT_SECONDS = timedelta(seconds=5), 10
_LONGEST_RACE_SECONDS = 72 * 3600
_REPEATABLE = {"predict": ("racer", "mode")}

LeagueName = Annotated[str, Path(max_length=LONGEST_NAME, description="A league's name.", examples=["main"])]
RoomPart = Annotated[str, Path(max_length=LONGEST_NAME)]


def _faults(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": schemas.Fault, "description": _FAULTS[status]} for status in statuses}


async def _refuse_other_parameters(request: Request) -> None:
    """Refuse what a path of the API does not take, since passing over it would answer another question."""
    if request.scope["query_string"] and (route := request.scope["route"]).path.startswith("/api/"):
        known = [each.alias for each in route.dependant.query_params]
        refuse_other_parameters(request.query_params, known, _REPEATABLE.get(route.name, ()), "path")


router = APIRouter(responses=_faults(414, 429), dependencies=[Depends(_refuse_other_parameters)])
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
    if mode is None:
        return await _answer(request, list[schemas.Standing], answers.leaderboard, league, top)
    return await _answer(request, list[schemas.ModeStanding], answers.mode_leaderboard, league, mode, top)


@router.get("/api/v1/leagues", response_model=list[schemas.League], responses=_faults(422, 503))
async def leagues(request: Request) -> Response:
    """List the leagues, as `seedrank leagues --json` does."""
    return await _answer(request, list[schemas.League], website.leagues)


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


@router.get(
    "/api/v1/leagues/{league}/predict",
    response_model=schemas.Forecast | schemas.SeriesForecast,
    responses=_OF_A_LEAGUE | _faults(409),
)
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
    mode: Annotated[
        list[Name] | None,
        Query(description="In this mode, rather than the league's recent mix. In a series, repeat it for each game."),
    ] = None,
    best_of: Annotated[
        int | None, Query(ge=1, le=MAX_BEST_OF, description="Forecast a series of this odd number of games.")
    ] = None,
    score: Annotated[Name | None, Query(description="With `best_of`: the games won so far, as `1-0`.")] = None,
) -> Response:
    """Forecast a race between named racers, or a series between two, as `seedrank predict NAME... --json` does."""
    modes = tuple(mode or ())
    question = Question(tuple(racer), allow_new, version, race, under_seconds)
    if best_of is not None:
        return await _series(request, league, question, best_of, score, modes)
    if score is not None or len(modes) > 1:
        raise RefusedError(422, f"{'More than one mode' if score is None else 'score'} needs best_of.")
    reader, question = reads_of(request).reader, replace(question, mode=next(iter(modes), None))

    def job() -> Reply:
        return Reply.of_rows(schemas.Forecast, predicting.predict(reader, question, league))

    return (await odds.forecast(request, ("predict", league), question, job)).to(request)


async def _series(
    request: Request, league: str, question: Question, best_of: int, score: str | None, modes: tuple[str, ...]
) -> Response:
    if question.race or question.under_seconds:
        raise RefusedError(422, "best_of forecasts games on new seeds, so leave out race and under_seconds.")
    try:
        wins_needed(best_of)
        won = typed_score(score)
    except InputError as error:
        raise RefusedError(422, str(refusal_for(error))) from None
    reader = reads_of(request).reader

    def job() -> Reply:
        answer = games.predict_series(reader, question, best_of, won, modes, league)
        return Reply.of_rows(schemas.SeriesForecast, answer)

    return (await odds.forecast(request, ("series", league, best_of, won, modes), question, job)).to(request)


@router.get(
    "/api/v1/leagues/{league}/points",
    response_model=list[schemas.PointsStanding] | list[schemas.ScoredRace],
    responses=_OF_A_LEAGUE,
)
async def points(
    request: Request,
    league: LeagueName,
    top: Annotated[int | None, Query(ge=1, description="Ranks 1 to N, with all who are tied there.")] = None,
    racer: Annotated[Name | None, Query(description="Give this racer's scores, oldest first, and no table.")] = None,
) -> Response:
    """Return the points table, or how one racer's points add up, as `seedrank points --json` does."""
    if racer is None:
        return await _answer(request, list[schemas.PointsStanding], answers.points, league, top)
    if top:
        raise RefusedError(422, "Give top or racer, not both.")
    return await _answer(request, list[schemas.ScoredRace], answers.racer_points, league, racer)


@router.get("/api/v1/leagues/{league}/events", response_model=list[EventSummary], responses=_faults(404, 422, 503))
async def events(request: Request, league: LeagueName) -> Response:
    """List the stored events, the open ones first and then the newest."""
    return await _answer(request, list[EventSummary], answers.events, league)


@router.get("/api/v1/leagues/{league}/events/{name}", response_model=Bracket | Pods, responses=_faults(404, 422, 503))
async def event(
    request: Request,
    league: LeagueName,
    name: Annotated[str, Path(max_length=LONGEST_NAME, description="The event's name, in any letter case.")],
) -> Response:
    """Return an event as `seedrank event bracket --json` or `event pods --json` does, with no delay.

    Each entrant has their odds and their next match, and a finished event has its placings.
    """
    return await _answer(request, Bracket | Pods, answers.event, league, name)


@router.get("/api/v1/leagues/{league}/races/{race:path}", response_model=schemas.Race, responses=_OF_A_LEAGUE)
async def race(
    request: Request,
    league: LeagueName,
    race: Annotated[str, Path(max_length=LONGEST_NAME, description="A race's full name, or its last part.")],
) -> Response:
    """Return a race with its results, rating changes and points, as `seedrank race RACE --json` does."""
    return await _answer(request, schemas.Race, reading.race, race, league)


async def _answer(request: Request, schema: Hashable, job: Callable[..., object], *arguments: Hashable) -> Response:
    """Reply with what a job reads from the public layer, cut down to a schema and cached until that changes."""
    reads = reads_of(request)
    reply = await reads.current(request, (job, arguments), lambda: Reply.of_rows(schema, job(reads.reader, *arguments)))
    return reply.to(request)


@router.get("/api/v1/live", response_model=schemas.OpenRooms, responses=_faults(422, 503))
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
    watched = await odds.watch_fresh(reads, category, slug)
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
