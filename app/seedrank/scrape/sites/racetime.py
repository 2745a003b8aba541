"""Reads racetime.gg's listing of finished races, its open rooms, and single rooms."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Generic, TypeVar, cast
from urllib.parse import urlsplit

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, StringConstraints, ValidationError, WrapValidator

from seedrank.core.clock import now
from seedrank.core.errors import InputError, SiteError
from seedrank.core.http import NotFoundError, PassingError, SiteClient
from seedrank.core.records import MAP_RANDO_CATEGORY, Entry, Race, Racer, Status
from seedrank.core.seed_links import seed_links

FULL_PAGE, SMALL_PAGE = 100, 10
_RACE_NAME = r"[A-Za-z0-9_-]{1,100}/[A-Za-z0-9_-]{1,200}"
_RESULTS = ("done", "dnf", "dq")
_ENDED = ("finished", "cancelled", "partitioned")
_NOT_IN_THE_FIELD = ("requested", "invited", "declined")
# This allows for a wrong clock on either side.
_FURTHEST_AHEAD = timedelta(days=1)

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


def _storable(value: object) -> object:
    """Return text without NULs or halves of surrogate pairs, which Postgres cannot store."""
    return value[:5000].replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else value


def _none_if_bad(value: object, validate: Callable[[object], object]) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


# A value that a race can do without is dropped if it is bad.
Dispensable = Annotated[T | None, WrapValidator(_none_if_bad)]
Text = Annotated[str, BeforeValidator(_storable)]
_Number = Annotated[int, Field(gt=-(2**30), lt=2**30)]
_Moment = Annotated[AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(2200, 1, 1, tzinfo=UTC))]


class _Valued(BaseModel, Generic[T]):
    value: T


class _User(BaseModel):
    # The id is empty while the room hides its entrants, and the name is then a disguise.
    id: Annotated[str, StringConstraints(pattern=r"^[\w-]{0,100}$")]
    name: Text
    discriminator: Dispensable[Text] = None
    url: Dispensable[Text] = None


class _Entrant(BaseModel):
    user: _User | None
    status: _Valued[str]
    team: Any = None
    # A time that cannot be read may mean a new format, which must show as a problem and overwrite nothing.
    finish_time: timedelta | None = None
    place: Dispensable[_Number] = None
    score: Dispensable[_Number] = None
    score_change: Dispensable[_Number] = None


class _Goal(BaseModel):
    name: Text
    custom: bool


class _RoomFacts(BaseModel):
    name: Annotated[str, StringConstraints(pattern=f"^{_RACE_NAME}$")]
    status: _Valued[Text]
    goal: _Goal
    info: Dispensable[Text] = None


class _Room(_RoomFacts):
    started_at: _Moment | None
    opened_at: Dispensable[_Moment] = None
    ended_at: _Moment | None = None
    recorded: bool = False
    unlisted: bool = False
    team_race: bool = False
    disqualify_unready: bool = False
    hide_entrants: bool = False
    entrants: list[_Entrant]


class _Listing(BaseModel):
    count: Annotated[int, Field(ge=0, lt=2**30)]
    num_pages: int
    races: list[Any]


class _Category(BaseModel):
    name: Text
    goals: list[Text]


class _Summary(_RoomFacts):
    started_at: _Moment | None = None
    entrants_count: Dispensable[_Number] = None


class _OpenRooms(BaseModel):
    current_races: list[Dispensable[_Summary]] = []


@dataclass(frozen=True)
class Page:
    """A page of the listing. By race name, `unreadable` gives each bad race's fault and `info` each room's text."""

    count: int
    last_page: int
    races: Sequence[Race]
    racers: Sequence[Racer]
    unreadable: dict[str, str]
    info: Mapping[str, str]


@dataclass(frozen=True)
class RoomEntrant:
    """An entrant of a room. `status` is None until they have a result, and `seconds` 0 for a finish with no time.

    `unready` is set for a `dq` with no time, in a room that disqualifies those who are not ready at the start.
    """

    racer: Racer | None
    status: Status | None
    seconds: float | None
    unready: bool = False


@dataclass(frozen=True)
class RoomSummary:
    """An open room as its category's data describes it."""

    name: str
    state: str
    goal: str
    custom_goal: bool
    started_at: datetime | None
    seeds: tuple[str, ...]
    entrant_count: int | None
    team_race: bool = False
    info: str = ""


@dataclass(frozen=True, kw_only=True)
class Room(RoomSummary):
    """A room in any state. `race` is its result, if it has ended. One that hides its entrants has no `starters`."""

    listed: bool
    starters: Sequence[RoomEntrant]
    race: Race | None
    unlisted: bool = False
    opened_at: datetime | None = None
    hides_entrants: bool = False
    # This is set if it hides its entrants while it runs, even once it has ended and shows them.
    disguises: bool = False


def fetch_page(site: SiteClient, category: str, number: int, size: int = FULL_PAGE) -> Page:
    try:
        path = f"/{category}/races/data"
        return site.get(path, lambda body: parse_page(body, category), show_entrants="true", per_page=size, page=number)
    except NotFoundError:
        raise SiteError(f"{site.host} has no category {category!r}. Check the configuration.") from None


def fetch_room(site: SiteClient, name: str) -> Room:
    return site.get(f"/{name}/data", parse_room)


def fetch_category(site: SiteClient, category: str) -> tuple[str, list[str]]:
    """Return a category's full name and its active goals."""
    found = site.get(f"/{category}/data", lambda body: _validated(_Category, body))
    return found.name, found.goals


def fetch_open_rooms(site: SiteClient, category: str) -> list[RoomSummary]:
    return site.get(f"/{category}/data", lambda body: parse_open_rooms(body, category))


def parse_open_rooms(body: bytes, category: str) -> list[RoomSummary]:
    """Return a category's open rooms, without any that cannot be read or that is of another category."""
    return [
        RoomSummary(
            room.name,
            room.status.value,
            room.goal.name,
            room.goal.custom,
            room.started_at and room.started_at.astimezone(UTC),
            _seeds(category, room.info),
            room.entrants_count,
            info=room.info or "",
        )
        for room in _validated(_OpenRooms, body).current_races
        if room and room.name.startswith(f"{category}/")
    ]


def _seeds(category: str, info: str | None) -> tuple[str, ...]:
    return seed_links(info or "") if category == MAP_RANDO_CATEGORY else ()


def room_name(address: str) -> str:
    """Return `category/slug` from a room's name or address. The address's own host is never requested."""
    try:
        # Without the slashes, a host that has a port would be read as a scheme.
        path = urlsplit(re.sub(r"^(?=[^/]*:\d+/)", "//", address.strip())).path
    except ValueError:
        path = ""
    parts = [part for part in path.split("/") if part and "." not in part]
    if not re.fullmatch(_RACE_NAME, name := "/".join(parts[:2])):
        raise InputError(
            f"{address!r} is not a room. Give its address, such as https://racetime.gg/smr/calm-ridley-1234."
        )
    return name


def parse_page(body: bytes, category: str) -> Page:
    listing = _validated(_Listing, body)
    races, racers, unreadable, info = dict[str, Race](), dict[str, Racer](), {}, dict[str, str]()
    for item in listing.races:
        try:
            room = _room(_Room.model_validate(item))
            if not (room.race and room.race.listed and room.race.ended_at and room.race.category == category):
                raise ValueError("it is not a finished race of this category with a result for every entrant")
        except ValueError as error:
            name = item.get("name") if isinstance(item, dict) else None
            named = isinstance(name, str) and re.fullmatch(_RACE_NAME, name)
            unreadable[str(name) if named else f"{category}/(no name)"] = _fault(error)
            continue
        races.setdefault(room.name, room.race)
        info.setdefault(room.name, room.info)
        # The listing is newest first, so the first name seen for an account is its latest.
        racers = {each.racer.id: each.racer for each in room.starters if each.racer} | racers
    return Page(listing.count, listing.num_pages, list(races.values()), list(racers.values()), unreadable, info)


def parse_room(body: bytes) -> Room:
    try:
        return _room(_validated(_Room, body))
    except ValueError as error:
        raise SiteError(f"The room cannot be read: {error}.") from None


def _validated(shape: type[M], body: bytes) -> M:
    try:
        # Pydantic's own parser would refuse the whole reply for one bad character.
        return shape.model_validate(json.loads(body.decode(errors="replace")))
    except RecursionError:
        raise SiteError("The site's reply is nested too deeply.") from None
    except ValueError as error:
        raise PassingError(f"The site's reply is not the JSON expected ({_fault(error)}).") from None


def _fault(error: ValueError) -> str:
    """Describe an error without quoting its input, which could name a racer."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))


def _room(room: _Room) -> Room:
    entrants = [entrant for entrant in room.entrants if entrant.status.value not in _NOT_IN_THE_FIELD]
    hidden = _hides_entrants(room, entrants)
    starters = [] if hidden else [_starter(entrant, room.disqualify_unready) for entrant in entrants]
    accounts = [starter.racer.id for starter in starters if starter.racer]
    if len(set(accounts)) < len(accounts):
        raise ValueError("it lists one account twice")
    category = room.name.partition("/")[0]
    seeds = _seeds(category, room.info)
    team_race = room.team_race or any(entrant.team is not None for entrant in entrants)
    listed = room.status.value == "finished" and not room.unlisted
    started_at, race = room.started_at and room.started_at.astimezone(UTC), None
    if started_at and not hidden and all(starter.status for starter in starters):
        if (latest := max(started_at, room.ended_at or started_at)) > now() + _FURTHEST_AHEAD:
            raise ValueError(f"it is dated {latest:%Y-%m-%d}, which is in the future")
        entries = list(map(_entry, starters, entrants))
        # The site's own order changes from one request to the next.
        entries.sort(key=lambda e: (e.seconds is None, e.seconds or 0, e.place or 0, e.status, e.racer_id or ""))
        race = Race(
            name=room.name,
            started_at=started_at,
            entries=tuple(entries),
            category=category,
            ended_at=room.ended_at and room.ended_at.astimezone(UTC),
            goal=room.goal.name,
            custom_goal=room.goal.custom,
            team_race=team_race,
            recorded=room.recorded,
            listed=listed,
            seeds=seeds,
        )
    return Room(
        name=room.name,
        state=room.status.value,
        goal=room.goal.name,
        custom_goal=room.goal.custom,
        started_at=started_at,
        seeds=seeds,
        entrant_count=None if hidden else len(starters),
        team_race=team_race,
        info=room.info or "",
        listed=listed,
        unlisted=room.unlisted,
        opened_at=room.opened_at,
        starters=starters,
        race=race,
        hides_entrants=hidden,
        disguises=hidden or room.hide_entrants,
    )


def _hides_entrants(room: _Room, field: Sequence[_Entrant]) -> bool:
    """Return whether a room hides its entrants. A user with no id is a disguise, whatever the room says."""
    asked = room.hide_entrants and room.status.value not in _ENDED
    return asked or any(entrant.user and not entrant.user.id for entrant in field)


def _starter(entrant: _Entrant, disqualify_unready: bool) -> RoomEntrant:
    user, status, seconds = entrant.user, entrant.status.value, None
    if status == "done":
        if "finish_time" not in entrant.model_fields_set:
            raise ValueError("a finisher has no time")
        seconds = max(0.0, entrant.finish_time.total_seconds()) if entrant.finish_time else 0.0
    path = user.url if user and user.url and user.url.startswith("/user/") else None
    racer = Racer(user.id, user.name, user.discriminator, path) if user else None
    unready = disqualify_unready and status == "dq" and not entrant.finish_time
    return RoomEntrant(racer, cast(Status, status) if status in _RESULTS else None, seconds, unready)


def _entry(starter: RoomEntrant, entrant: _Entrant) -> Entry:
    racer_id, place = starter.racer.id if starter.racer else None, entrant.place if starter.status == "done" else None
    return Entry(racer_id, cast(Status, starter.status), starter.seconds, place, entrant.score, entrant.score_change)
