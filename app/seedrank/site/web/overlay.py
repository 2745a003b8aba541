"""Serves the page for OBS, which holds no figure itself and asks each second for the frame that its delay allows.

It polls, since a browser keeps only six connections to a host and an event stream would hold one for each source. The
delay is applied here, so that no spoiler reaches a browser.
"""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from seedrank.site.web.api import LeagueName, RoomPart
from seedrank.site.web.overlay_options import LeagueOptions, Options
from seedrank.site.web.panel import Panel
from seedrank.site.web.refusals import RefusedError
from seedrank.site.web.replies import Reply, document
from seedrank.site.web.streams import Stream

router = APIRouter(include_in_schema=False)


@router.get("/frames/{category}/{slug}")
async def room_frame(
    request: Request, category: RoomPart, slug: RoomPart, options: Annotated[Options, Query()]
) -> Response:
    options.refuse_others(request)
    return _reply(await Stream(request, options.moment()).room(f"{category}/{slug}"), options)


@router.get("/frames/{league}")
async def league_frame(request: Request, league: LeagueName, options: Annotated[LeagueOptions, Query()]) -> Response:
    options.refuse_others(request)
    if not (options.racer or options.follow or options.event):
        raise RefusedError(422, "Say what to show, with follow, event or racer.")
    return _reply(await Stream(request, options.moment()).of_league(league, options), options)


@router.get("/overlay/{category}/{slug}")
@router.get("/overlay/{league}")
async def overlay(request: Request) -> Response:
    return overlay_page(request).to(request)


def overlay_page(request: Request) -> Reply:
    """Return the page whatever is wrong, since OBS does not load a page twice. Its script learns of any fault."""
    corner = request.query_params.get("corner", "")
    return document("overlay", sides=[side for side in ("bottom", "right") if side in corner])


def _reply(panel: Panel, options: Options) -> Response:
    return JSONResponse(panel.in_words(options.top), headers={"Cache-Control": "no-store"})
