"""Serves the pages that only a running service can give."""

from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.public import jobs as website
from seedrank.public.jobs import RatedLeague
from seedrank.ratings.jobs.predicting import LARGEST_FIELD
from seedrank.site.web import odds
from seedrank.site.web.api import RoomPart
from seedrank.site.web.odds import Name
from seedrank.site.web.overlay import Options
from seedrank.site.web.reads import reads_of
from seedrank.site.web.refusals import SITE_DOWN
from seedrank.site.web.replies import Page, page

router = APIRouter(include_in_schema=False)
_WAIT_SECONDS = 8.0
_STARTING = "The service is starting. Ask again in a moment."


class OverlayForm(Options):
    room: Name = ""
    league: Name = ""
    racer: list[Name] = Field(default=[], max_length=LARGEST_FIELD + 1)
    allow_new: bool = False
    mode: Name = ""


@router.get("/live")
async def live(request: Request) -> Response:
    reads = reads_of(request)
    found, reachable = await odds.open_rooms(reads)
    notice = None if reachable else SITE_DOWN
    return page("live", rooms=found, notice=notice, simulated=not reads.settings.racetime_url).to(request)


@router.get("/live/{category}/{slug}")
async def room(request: Request, category: RoomPart, slug: RoomPart) -> Response:
    reads = reads_of(request)
    watched = await odds.watch(reads, category, slug)
    stale, site = watched.is_stale(now()), reads.settings.racetime_url

    def job() -> Page:
        source = site and f"{site}/{watched.room.name}"
        return page("room", room=watched.room, odds=watched.odds, stale=stale, source=source, simulated=not source)

    return (await reads.cached(request, ("room page", watched.odds.revision, stale), job, reads.quick)).to(request)


@router.get("/overlay")
async def overlay_builder(request: Request, form: Annotated[OverlayForm, Query()]) -> Response:
    found, _ = await odds.open_rooms(reads_of(request))
    leagues, racers = await rated_leagues(request), odds.typed(form.racer)
    league = next((each for each in leagues if each.name == form.league), leagues[0] if leagues else None)
    options = Options(delay=form.delay, top=form.top, corner=form.corner).model_dump(exclude_defaults=True)
    if "delay" in options:
        options["delay"] = f"{form.delay:g}"
    path = fault = None
    if form.room.strip():
        try:
            path = f"overlay/{website.room_name(form.room)}?{urlencode(options)}".rstrip("?")
        except InputError as error:
            fault = str(error)
    elif racers and league:
        options |= {"allow_new": "true"} if form.allow_new else {}
        options |= {"mode": form.mode} if form.mode in league.modes else {}
        path = f"overlay/{quote(league.name)}?{urlencode({'racer': racers, **options}, doseq=True)}"
    values = {"rooms": found, "leagues": leagues, "league": league, "racers": racers, "fault": fault}
    return page("builder", form=form, path=path, **values).to(request)


async def rated_leagues(request: Request) -> list[RatedLeague]:
    reads = reads_of(request)
    await reads.checksums()
    served = (await reads.service_state(lambda each: each.leagues is not None, _WAIT_SECONDS, _STARTING)).leagues or ()
    return await reads.current(request, ("rated leagues", served), lambda: website.rated_leagues(reads.reader, served))
