"""Serves the pages that only a running service can give."""

from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from seedrank.core.clock import now
from seedrank.live.jobs.leagues import result_pages
from seedrank.public import jobs as website
from seedrank.public.jobs import RatedLeague
from seedrank.site.web import odds
from seedrank.site.web.api import RoomPart
from seedrank.site.web.reads import reads_of
from seedrank.site.web.refusals import SITE_DOWN
from seedrank.site.web.replies import Page, page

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

    def job() -> Page:
        values = {"room": watched.room, "odds": watched.odds, "stale": stale, "result": result}
        return page("room", source=site and f"{site}/{name}", simulated=not site, **values)

    key = ("room page", watched.odds.revision, stale, result)
    return (await reads.cached(request, key, job, reads.quick)).to(request)


async def rated_leagues(request: Request) -> list[RatedLeague]:
    reads = reads_of(request)
    await reads.checksums()
    served = (await reads.service_state(lambda each: each.leagues is not None, _WAIT_SECONDS, _STARTING)).leagues or ()
    return await reads.current(request, ("rated leagues", served), lambda: website.rated_leagues(reads.reader, served))
