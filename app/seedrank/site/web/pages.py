"""Serves the pages that only a running service can give."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from seedrank.core.clock import now
from seedrank.core.errors import FitError, InputError
from seedrank.live.jobs.leagues import result_pages
from seedrank.public import jobs as website
from seedrank.public.addresses import league_folder
from seedrank.public.jobs import RatedLeague
from seedrank.ratings.jobs.predicting import LARGEST_FIELD, Question, predict
from seedrank.site.web import odds
from seedrank.site.web.api import RoomPart
from seedrank.site.web.odds import Name
from seedrank.site.web.reads import reads_of
from seedrank.site.web.refusals import SITE_DOWN, RefusedError, refusal_for
from seedrank.site.web.replies import Reply, page
from seedrank.site.web.report_files import report_file

router = APIRouter(include_in_schema=False)
_WAIT_SECONDS = 8.0
_STARTING = "The service is starting. Ask again in a moment."


@router.get("/live")
async def live(request: Request) -> Response:
    reads = reads_of(request)
    found, reachable = await odds.open_rooms(reads)
    notice = None if reachable else SITE_DOWN
    return page("live", rooms=found, notice=notice, simulated=not reads.settings.racetime_url).to(request)


@router.get("/live/{category}/{slug}")
async def room(request: Request, category: RoomPart, slug: RoomPart) -> Response:
    reads = reads_of(request)
    name, result = f"{category.lower()}/{slug}", None
    service = await reads.service_state(lambda each: each.leagues is not None, _WAIT_SECONDS, _STARTING)
    if name.isprintable() and (name not in service.rooms or service.rooms[name].state == "finished"):
        stored = partial(result_pages, reads.reader, name, service.leagues or ())
        pages = await reads.current(request, ("result pages", name), stored)
        result = next((f"/{each}" for each in pages if (reads.settings.report_dir / each).exists()), None)
    # A room keeps its charts for as long as the service keeps its past, unless racetime.gg is needed to rebuild it.
    is_down = service.reachable.get(category.lower()) is False
    if result and (name not in service.rooms or (is_down and name not in service.odds)):
        return RedirectResponse(result)
    watched = await odds.watch(reads, category, slug)
    stale, site = watched.is_stale(now()), reads.settings.racetime_url

    def job() -> Reply:
        values = {"room": watched.room, "odds": watched.odds, "stale": stale, "result": result}
        return page("room", source=site and f"{site}/{name}", simulated=not site, **values)

    key = ("room page", watched.odds.revision, stale, result)
    return (await reads.cached(request, key, job, reads.quick)).to(request)


@router.get("/match")
async def default_match(request: Request) -> Response:
    if not (leagues := await _leagues(request)):
        raise RefusedError(503, "No league has a fit yet.")
    return RedirectResponse(f"/{league_folder(leagues[0].name)}match.html")


@router.get("/leagues/{folder}/match.html")
async def match(
    request: Request,
    folder: str,
    racer: Annotated[list[Name] | None, Query(max_length=LARGEST_FIELD + 1)] = None,
    allow_new: bool = False,
    mode: Name = "",
) -> Response:
    """Serve the report's own match page, or a forecast if the address names a field."""
    if racer is None:
        return await report_file(request, f"leagues/{folder}/match.html")
    reads, question = reads_of(request), Question(odds.typed(racer), allow_new, mode=mode or None)
    by_folder = {league_folder(each.name): each for each in await _leagues(request)}
    if not (league := by_folder.get(f"leagues/{folder}/")):
        raise RefusedError(404, "No league with a fit has this address.")

    def job() -> Reply:
        forecast, status, fault = None, 200, None
        try:
            forecast = predict(reads.reader, question, league.name) if question.names else None
        except (InputError, FitError) as error:
            refusal = refusal_for(error)
            status, fault = refusal.status, str(refusal).replace("add allow_new=true", "tick the box")
        chances = odds.chances(forecast) if forecast else ()
        shown = page("field", league=league, question=question, forecast=forecast, chances=chances, fault=fault)
        return replace(shown, status=status)

    return (await odds.forecast(request, ("field", league.name), question, job)).to(request)


async def _leagues(request: Request) -> list[RatedLeague]:
    reads = reads_of(request)
    await reads.checksums()
    served = (await reads.service_state(lambda each: each.leagues is not None, _WAIT_SECONDS, _STARTING)).leagues or ()
    return await reads.current(request, ("rated leagues", served), lambda: website.rated_leagues(reads.reader, served))
