"""Serves the page for OBS, which holds no figure itself and asks each second for the frame that its delay allows.

It polls, since a browser keeps only six connections to a host and an event stream would hold one for each source. The
delay is applied here, so that no spoiler reaches a browser.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from seedrank.core import text
from seedrank.core.errors import FitError, InputError
from seedrank.core.records import Racer
from seedrank.leagues.names import Directory
from seedrank.live.jobs.leagues import StreamedLeague, streamed_league
from seedrank.live.on_air import room_on_air
from seedrank.live.records import Attendance
from seedrank.ratings.jobs.predicting import Question, predict
from seedrank.site.web import odds, wording
from seedrank.site.web.api import LeagueName, RoomPart
from seedrank.site.web.overlay_options import LeagueOptions, Options
from seedrank.site.web.panel import Panel
from seedrank.site.web.reads import T, reads_of
from seedrank.site.web.refusals import RefusedError, refusal_for
from seedrank.site.web.replies import Reply, document

router = APIRouter(include_in_schema=False)


@router.get("/frames/{category}/{slug}")
async def room_frame(
    request: Request, category: RoomPart, slug: RoomPart, options: Annotated[Options, Query()]
) -> Response:
    options.refuse_others(request)
    return _reply(await _room(request, f"{category}/{slug}", options.moment()), options)


@router.get("/frames/{league}")
async def league_frame(request: Request, league: LeagueName, options: Annotated[LeagueOptions, Query()]) -> Response:
    options.refuse_others(request)
    if not (options.racer or options.follow or options.event):
        raise RefusedError(422, "Say what to show, with follow, event or racer.")
    streamed, at = await _league(request, league), options.moment()
    if options.racer:
        question = Question(tuple(options.racer), options.allow_new, mode=options.mode or None)
        return _reply(await _card(request, streamed, question, at), options)
    return _reply(await _following(request, streamed, options, at), options)


@router.get("/overlay/{category}/{slug}")
@router.get("/overlay/{league}")
async def overlay(request: Request) -> Response:
    return overlay_page(request).to(request)


def overlay_page(request: Request) -> Reply:
    """Return the page whatever is wrong, since OBS does not load a page twice. Its script learns of any fault."""
    corner = request.query_params.get("corner", "")
    return document("overlay", sides=[side for side in ("bottom", "right") if side in corner])


async def _following(request: Request, league: StreamedLeague, options: LeagueOptions, at: datetime) -> Panel:
    """Show the room that the followed racers were in at a moment, or else their card if there are several."""
    rooms = await odds.attendance(reads_of(request), league.category)
    racers = await _followed(request, league, options, rooms)
    ids = {racer.id for racer in racers}
    if name := room_on_air(rooms, lambda _, roster: ids <= roster.ids, at, ids):
        return await _room(request, name, at)
    if len(racers) > 1:
        names = tuple(racer.id if league.racers.matches(racer.id) else racer.name for racer in racers)
        return await _card(request, league, Question(names, allow_new=True, mode=options.mode or None), at)
    return Panel()


async def _followed(
    request: Request, league: StreamedLeague, options: LeagueOptions, rooms: Mapping[str, Attendance]
) -> Sequence[Racer]:
    """Find the racers to follow, and have each of their rooms watched, so that its past is there when it is due."""
    racers: dict[str, Racer] = {}
    # Someone in their first race is known only to its room.
    present = cache(lambda: Directory({racer for room in rooms.values() for racer in room.everyone}))
    for name in options.follow:
        racer = league.racers.find(name) or present().find(name)
        if not (racer or options.allow_new):
            job = partial(league.racers.require, name, "To wait for a newcomer, add --allow-new.")
            racer = await _answer(request, ("unknown racer", league.name, name), job)
        racer = racer or Racer(f"newcomer/{name}", name.strip())
        if racer.id in racers:
            raise RefusedError(400, f"{racer.name} is named twice.")
        racers[racer.id] = racer
    for name, room in rooms.items():
        if racers and racers.keys() <= room.rosters[-1].ids:
            reads_of(request).link.watch(name)
    return list(racers.values())


async def _room(request: Request, name: str, at: datetime) -> Panel:
    category, _, slug = name.partition("/")
    watched = await odds.watch(reads_of(request), category, slug, at)
    frame = watched.frame
    if frame.state == "in_progress" and frame.started_at:
        heading = text.duration(max(0, (at - frame.started_at).total_seconds()) // 1)
    else:
        heading = wording.state(frame.state)
    return Panel(heading, frame.chances, frame.mode, frame.refusal, watched.is_stale(at))


async def _card(request: Request, league: StreamedLeague, question: Question, at: datetime) -> Panel:
    """Forecast named racers from the fit that was current at a moment, since a later one may know the result."""
    reader = reads_of(request).reader

    def job() -> Panel:
        answer = predict(reader, question, league.name, at)
        is_mix = answer["models_modes"] and answer["mode"] is None
        return Panel("forecast", odds.chances(answer), "The recent mix of modes" if is_mix else answer["mode"])

    return await _answer(request, ("card", league.name, league.fit_time_at(at), question), job, odds.cost_of(question))


async def _league(request: Request, name: str) -> StreamedLeague:
    reads = reads_of(request)
    job = partial(_or_refusal, partial(streamed_league, reads.reader, name))
    return _unless_refused(await reads.current(request, ("streamed league", name), job))


async def _answer(request: Request, key: Hashable, job: Callable[[], T], cost: int = 1) -> T:
    """Return a job's answer, which outlasts a sync. `key` must name all else that it rests on, such as its fit."""
    reads = reads_of(request)
    key = (await reads.checksums()).withheld, key
    return _unless_refused(await reads.cached_in_turn(request, key, partial(_or_refusal, job), cost))


def _or_refusal(job: Callable[[], T]) -> T | RefusedError:
    """Make a refusal an answer that is cached, since a mistyped overlay would else use up its neighbours' limit."""
    try:
        return job()
    except (InputError, FitError) as error:
        return refusal_for(error)


def _unless_refused(answer: T | RefusedError) -> T:
    if isinstance(answer, RefusedError):
        raise RefusedError(answer.status, str(answer), answer.close)
    return answer


def _reply(panel: Panel, options: Options) -> Response:
    return JSONResponse(panel.in_words(options.top), headers={"Cache-Control": "no-store"})
