"""Serves the page for OBS, which holds no figure itself and asks each second for the frame that its delay allows.

It polls, since a browser keeps only six connections to a host and an event stream would hold one for each source. The
delay is applied here, so that no spoiler reaches a browser.
"""

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from seedrank.core import text
from seedrank.core.clock import now
from seedrank.live.records import Chance
from seedrank.live.timelines import LONGEST_DELAY
from seedrank.ratings.jobs.predicting import LARGEST_FIELD, Question, predict
from seedrank.site.web import odds, wording
from seedrank.site.web.api import LeagueName, RoomPart
from seedrank.site.web.odds import Name
from seedrank.site.web.reads import reads_of
from seedrank.site.web.replies import document

router = APIRouter(include_in_schema=False)

Corner = Literal["top-left", "top-right", "bottom-left", "bottom-right"]
_NAMED_RACERS_SECONDS = 10


class Options(BaseModel):
    delay: float = Field(default=0, ge=0, le=LONGEST_DELAY.total_seconds())
    top: int = Field(default=8, ge=1, le=LARGEST_FIELD)
    corner: Corner = "top-left"


class FieldOptions(Options):
    racer: list[Name] = Field(min_length=1, max_length=LARGEST_FIELD)
    allow_new: bool = False
    mode: Name = ""


@router.get("/frames/{category}/{slug}")
async def room_frame(
    request: Request, category: RoomPart, slug: RoomPart, options: Annotated[Options, Query()]
) -> Response:
    watched = await odds.watch(reads_of(request), category, slug)
    at = now() - timedelta(seconds=options.delay)
    if not (frame := watched.odds.frame_at(at)):
        return JSONResponse({"error": "Catching up with the room."}, 202, {"Cache-Control": "no-store"})
    if frame.state == "in_progress" and frame.started_at:
        heading = text.duration(max(0, (at - frame.started_at).total_seconds()) // 1)
    else:
        heading = wording.state(frame.state)
    return _frame(heading, frame.chances, options, frame.refusal, stale=watched.is_stale(at))


@router.get("/frames/{league}")
async def field_frame(request: Request, league: LeagueName, options: Annotated[FieldOptions, Query()]) -> Response:
    """Forecast named racers from the fit that was current a delay ago, since a later one may know the result."""
    reads, question = reads_of(request), Question(tuple(options.racer), options.allow_new, mode=options.mode or None)

    def job() -> Sequence[Chance]:
        return odds.chances(predict(reads.reader, question, league, now() - timedelta(seconds=options.delay)))

    key = ("frame", league, options.delay, options.delay and time.monotonic() // _NAMED_RACERS_SECONDS)
    return _frame("forecast", await odds.forecast(request, key, question, job), options)


@router.get("/overlay/{category}/{slug}")
async def room_overlay(request: Request, options: Annotated[Options, Query()]) -> Response:
    """Serve the page whatever the state of the room or the database, since OBS does not load a page twice."""
    return document("overlay", corner=options.corner).to(request)


@router.get("/overlay/{league}")
async def field_overlay(request: Request, options: Annotated[FieldOptions, Query()]) -> Response:
    return document("overlay", corner=options.corner).to(request)


def _frame(
    heading: str, chances: Sequence[Chance], options: Options, note: str | None = None, *, stale: bool = False
) -> Response:
    lines = wording.lines(chances)
    # In a large field, early finishers make room for those whose odds still move.
    running = sum(not each.status for each in chances)
    done = sum(each.status == "done" for each in chances)
    skipped = max(0, done - max(options.top - running, options.top // 2))
    kept = (lines[: done - skipped] + lines[done:])[: options.top]
    shown = {
        "heading": heading,
        "stake": wording.stake(chances) if chances else "",
        "time": ("Expected" if running else "Time") if chances else "",
        "lines": kept,
        "note": note or (f"and {len(lines) - len(kept)} more" if len(kept) < len(lines) else ""),
        "stale": stale,
    }
    return JSONResponse(shown, headers={"Cache-Control": "no-store"})
