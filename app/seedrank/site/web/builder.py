"""Serves the form that builds an overlay's address. Its script asks again for the page at every keystroke."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import parse_qs, quote, unquote, urlencode

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, ValidationError

from seedrank.core import text
from seedrank.core.errors import InputError
from seedrank.public.addresses import race_page
from seedrank.public.jobs import RatedLeague, room_name
from seedrank.ratings.jobs.predicting import LARGEST_FIELD
from seedrank.site.web import odds
from seedrank.site.web.odds import Name
from seedrank.site.web.overlay_options import Options
from seedrank.site.web.pages import rated_leagues
from seedrank.site.web.reads import reads_of
from seedrank.site.web.refusals import RefusedError
from seedrank.site.web.replies import page

router = APIRouter(include_in_schema=False)
_OUR_PATH = re.compile(r"^(?:.*/)?(?:live|overlay|frames)/(?=[\w-]+/[\w-])|^.*/overlay\?(?:.*&)?room=")


class Form(BaseModel):
    """The form as it is typed, so that a slip gets advice beside the address."""

    room: Name = ""
    league: Name = ""
    racer: list[Name] = Field(default=[], max_length=LARGEST_FIELD + 1)
    following: bool = False
    event: Name = ""
    allow_new: bool = False
    mode: Name = ""
    delay: Name = ""
    top: Name = ""
    corner: Name = ""


@dataclass
class Address:
    """An overlay's address, or else the `fault` in its form. `close` are the rooms that may have been meant."""

    path: str | None = None
    delay: str | None = None
    fault: str | None = None
    caution: str | None = None
    close: list[str] = field(default_factory=list)


@router.get("/overlay")
async def overlay_builder(request: Request, form: Annotated[Form, Query()]) -> Response:
    reads = reads_of(request)
    found, _ = await odds.open_rooms(reads)
    leagues = await rated_leagues(request)
    league = next((each for each in leagues if each.name == form.league), leagues[0] if leagues else None)
    address = address_of(form, league, reads.link.state.rooms if reads.link.state else ())
    values = {"rooms": found, "leagues": leagues, "league": league, "racers": odds.typed(form.racer)}
    return page("builder", form=form, address=address, **values).to(request)


def address_of(form: Form, league: RatedLeague | None, rooms: Collection[str]) -> Address:
    """Return the address that a form asks for. Racers and an event come before a room, which links fill in."""
    racers = odds.typed(form.racer)
    # An overlay's own address may be pasted as the room, and then keeps its delay.
    pasted = parse_qs(form.room.partition("?")[2]).get("delay", [""])[0]
    typed = {"delay": form.delay.strip() or pasted, "top": form.top.strip(), "corner": form.corner}
    try:
        options = Options.model_validate({name: value for name, value in typed.items() if value})
    except RefusedError as error:
        return Address(fault=str(error))
    except ValidationError:
        return Address(fault=f"Give from 1 to {LARGEST_FIELD} rows, and one of the four corners.")
    address = Address(delay=_delay_in_words(options.delay))
    query = options.model_dump(exclude_defaults=True) | ({"delay": f"{options.delay:g}"} if options.delay else {})
    if league and (racers or form.event):
        shown = {"event": form.event, "follow" if form.following or form.event else "racer": racers}
        query = shown | query | {"allow_new": form.allow_new and "true", "mode": form.mode}
        query = {name: value for name, value in query.items() if value}
        address.path = f"/overlay/{quote(league.name)}?{urlencode(query, doseq=True)}"
        if form.room.strip():
            address.caution = f"The room is left out, since {'an event is' if form.event else 'racers are'} named."
    elif form.room.strip():
        try:
            name = _room_meant(form.room, rooms)
            address.path = f"/overlay/{name}?{urlencode(query)}".rstrip("?")
        except InputError as error:
            name, address.fault = form.room.strip(), str(error)
        if name not in rooms:
            address.caution = address.path and f"{name} is not open at present. A new room can take a minute to show."
            address.close = _close_rooms(name, rooms)
    return address


def _room_meant(typed: str, rooms: Collection[str]) -> str:
    """Return a room's name from its address on racetime.gg or here, or from its last part alone."""
    typed = unquote(typed).strip().strip("<>\"'")
    for room in rooms:
        if typed.lower() == room.partition("/")[2].lower() or race_page(room) in typed:
            return room
    name = room_name(_OUR_PATH.sub("", typed).partition("&")[0])
    return next((room for room in rooms if room.lower() == name.lower()), name)


def _close_rooms(typed: str, rooms: Collection[str]) -> list[str]:
    wanted, slugs = typed.rpartition("/")[2].lower(), {room.partition("/")[2].lower(): room for room in rooms}
    close = [*difflib.get_close_matches(wanted, slugs), *(slug for slug in slugs if wanted in slug)]
    return [slugs[slug] for slug in dict.fromkeys(close)][:3]


def _delay_in_words(seconds: float) -> str:
    minutes, rest = divmod(seconds, 60)
    parts = [text.counted(int(minutes), "minute")] * bool(minutes) + [f"{rest:g} second{'s' * (rest != 1)}"] * bool(
        rest
    )
    return f"Delayed by {' '.join(parts)}." if parts else "Not delayed: results show as they happen."
