"""Works out each moment of a followed room once, however many people watch. Nothing is stored."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from seedrank.core import text
from seedrank.core.clock import now
from seedrank.core.errors import FitError, InputError
from seedrank.core.records import Racer, Row, fold, public_id
from seedrank.db.queries import fits, races
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import fit_at
from seedrank.leagues.league import League
from seedrank.live import timelines
from seedrank.live.jobs import rooms
from seedrank.live.jobs.following import Followed, Follower
from seedrank.live.records import Attendance, Chance, Frame, RoomOdds, Roster, chances_of
from seedrank.live.timelines import LONGEST_DELAY, Timeline
from seedrank.public.addresses import namesake_tag
from seedrank.public.checksums import read_checksums
from seedrank.scrape.sites.racetime import Room

# The clock alone renews the odds of a watched room at every third turn.
_TICK_TURNS = 3

Shown = Mapping[str, str | None]


@dataclass
class _FrameBuffer:
    """A room's frames. The `forecast` is of `forecast_at`, and rests on `basis` besides the room.

    `checked` is what `shown` rests on.
    """

    shown: Shown = field(default_factory=dict)
    frames: dict[datetime, Frame] = field(default_factory=dict)
    forecast: Row | None = None
    forecast_at: datetime | None = None
    basis: object = None
    checked: object = None
    numbers: dict[object, int] = field(default_factory=dict)
    last_sighting_at: datetime = timelines.ALWAYS

    def drop_overtaken(self, timeline: Timeline) -> None:
        """Drop the frames that were worked out without a sighting of before their moment, which came in meanwhile."""
        if news := [each.at for each in timeline if each.at > self.last_sighting_at]:
            self.frames = {at: frame for at, frame in self.frames.items() if at < news[0]}
            if self.forecast_at and self.forecast_at not in self.frames:
                self.forecast_at = None
            self.last_sighting_at = news[-1]


class LiveOdds:
    """Followed rooms' odds and rosters. They hold no name that was withheld when the checksum was `withheld`."""

    def __init__(self, context: Context, follower: Follower) -> None:
        self._context, self._follower = context, follower
        self._tick = timedelta(seconds=_TICK_TURNS * context.settings.live_interval_seconds)
        self._buffers: dict[str, _FrameBuffer] = {}
        self._revisions = itertools.count()
        self.odds: dict[str, RoomOdds] = {}
        self.attendance: dict[str, Attendance] = {}
        self.withheld: str | None = None
        # For some rooms, this is the moment whose frame a delayed viewer is waiting for.
        self.awaited: dict[str, datetime] = {}

    def turn(self, leagues: Sequence[League]) -> bool:
        """Make at most one frame of each room, so that no room's past holds up another. Return whether any was made."""
        followed = {name: room for name, room in self._follower.rooms.copy().items() if room.timeline}
        self._buffers = {name: self._buffers.get(name) or _FrameBuffer() for name in followed}
        in_view = [name for name, room in followed.items() if room.needs_odds or self._follower.is_watched(name)]
        for name in followed.keys() & self.odds.keys() - in_view:
            self._buffers[name] = _FrameBuffer(self._buffers[name].shown)
        self.odds = {name: odds for name, odds in self.odds.items() if name in in_view}
        self.attendance = {name: each for name, each in self.attendance.items() if name in followed}
        with self._context.database.snapshot() as connection:
            checksums = read_checksums(connection)
            for name, room in followed.items():
                if self._buffers[name].checked != (state := (checksums, room.timeline[-1].at)):
                    self._check_names(connection, name, room.timeline)
                    self._buffers[name].checked = state
                    self.attendance[name] = _attendance(room, self._buffers[name].shown)
            self.withheld = checksums.withheld
            current = {league.name: fit for league in leagues if (fit := fits.current_fit(connection, league.name))}
        fitted = [league for league in leagues if league.name in current]
        made = False
        for name in sorted(in_view, key=lambda name: name not in self.awaited):
            room = followed[name]
            of_category = [league for league in (*fitted, *leagues) if league.category == name.partition("/")[0]]
            if of_category:
                informed = (
                    each
                    for each in of_category
                    if each in fitted and rooms.would_inform(room.summary, room.seed, each, current[each.name])
                )
                league = next((each for each in (*room.counted_by, *informed) if each in fitted), of_category[0])
                made |= self._advance(name, room, league, checksums.fits)
        return made

    def _check_names(self, connection: Connection, name: str, timeline: Timeline) -> None:
        buffer = self._buffers[name]
        accounts = {each.racer.id for sighting in timeline for each in sighting.room.starters if each.racer}
        present = {each.racer and each.racer.id for each in timeline[-1].room.starters}
        # An account that has left the database was erased, and one that left a nameless entrant behind was deleted.
        deleted = accounts - present if None in present else set()
        shown = (
            dict.fromkeys(buffer.shown)
            | races.shown_as(connection, {*accounts, *buffer.shown})
            | dict.fromkeys(deleted)
        )
        if any(
            shown.get(each, each) != buffer.shown.get(each, each) for each in buffer.numbers if isinstance(each, str)
        ):
            buffer = self._buffers[name] = _FrameBuffer()
            self.odds.pop(name, None)
        buffer.shown = shown

    def _advance(self, name: str, room: Followed, league: League, fits_checksum: str) -> bool:
        buffer, basis, present = self._buffers[name], (league, room.seed, fits_checksum), now()
        buffer.drop_overtaken(room.timeline)
        wanted, newest = timelines.moments(room.timeline, present), buffer.forecast_at
        is_ticking = room.summary.state == "in_progress" and self._follower.is_watched(name)
        missing, awaited = wanted - buffer.frames.keys(), self.awaited.pop(name, None)
        due = max((each for each in wanted if each <= awaited), default=None) if awaited else None
        at = max(missing, default=None)
        is_outdated = newest and (buffer.basis != basis or (is_ticking and present >= newest + self._tick))
        if due in missing:
            at = due
        elif not newest or (is_outdated and not (at and at > newest)):
            newest, at = timelines.ALWAYS, max(present, room.timeline[-1].at)
        if not at:
            return False
        frame, forecast = self._frame(buffer, room, league, at)
        if newest and at > newest:
            buffer.forecast, buffer.forecast_at, buffer.basis = forecast, at, basis
        buffer.frames = dict(_kept(buffer.frames | {at: frame}, wanted, present))
        missing = missing - {at} if buffer.forecast_at else missing - {at} | {present}
        frames = tuple(buffer.frames.values())
        self.odds[name] = RoomOdds(next(self._revisions), frames, buffer.forecast, frozenset(missing))
        return True

    def _frame(
        self, buffer: _FrameBuffer, followed: Followed, league: League, at: datetime
    ) -> tuple[Frame, Row | None]:
        room = timelines.room_at(followed.timeline, at)
        frame = Frame(at, room.state, room.started_at)
        if refusal := rooms.refusal(room) or (not rooms.field_of(room) and rooms.nobody_races(room)):
            return replace(frame, refusal=refusal), None
        try:
            with self._context.database.public_snapshot() as connection:
                shown = {account: racer and public_id(racer) for account, racer in buffer.shown.items()}
                fit = fit_at(connection, league, (room.started_at or now()) if at == timelines.ALWAYS else at)
                forecast = rooms.forecast_room(connection, league, fit, room, followed.seed, shown, at)
        except (InputError, FitError) as error:
            return replace(frame, refusal=str(error)), None
        chances, mode = _chances(room, forecast, buffer.numbers), forecast["mode"]
        return replace(frame, elapsed_seconds=forecast["elapsed_seconds"], chances=chances, mode=mode), forecast


def _attendance(followed: Followed, shown: Shown) -> Attendance:
    """Return a room's rosters. Nothing says when the first entrants joined, so they date from its start or reading."""
    first, known_at = followed.timeline[0].room, followed.first_checked_at or now()
    if first.started_at:
        known_at = min(known_at, max(first.started_at, first.opened_at or first.started_at))
    rosters = []
    for sighting in followed.timeline:
        field = rooms.field_of(sighting.room)
        named = {
            Racer(public_id(racer_id), each.racer.name, each.racer.discriminator): each.status
            for each in field
            if each.racer and (racer_id := shown.get(each.racer.id, each.racer.id))
        }
        # A room lists its entrants in finishing order, which a list of names must not give away.
        racers = tuple(sorted(named, key=lambda racer: (fold(racer.name), racer.id)))
        with_results = frozenset(racer.id for racer in racers if named[racer])
        at, room = max(sighting.at, known_at), sighting.room
        rosters.append(Roster(at, room.state, racers, len(field), with_results, room.started_at))
    return Attendance(first.opened_at or known_at, tuple(rosters))


def _kept(
    frames: Mapping[datetime, Frame], wanted: set[datetime], present: datetime
) -> Iterator[tuple[datetime, Frame]]:
    """Yield the frames oldest first, without the ticks that no delay can reach any more."""
    ordered = sorted(frames)
    for at, until in zip(ordered, [*ordered[1:], present], strict=True):
        if at in wanted or until > present - LONGEST_DELAY:
            yield at, frames[at]


def _chances(room: Room, forecast: Row, numbers: dict[object, int]) -> tuple[Chance, ...]:
    pairs = list(zip(rooms.field_of(room), forecast["racers"], strict=True))
    named = [racer | {"discriminator": e.racer.discriminator} for e, racer in pairs if e.racer and racer["racer_id"]]
    labels, deleted = text.labels(named, namesake_tag), itertools.count()
    accounts = [entrant.racer.id if entrant.racer else next(deleted) for entrant, _ in pairs]
    names = [labels.get(racer["racer_id"], racer["name"]) for _, racer in pairs]
    # A room lists its entrants in finishing order, which a delayed frame must not give away.
    for account, _ in sorted(zip(accounts, names, strict=True), key=lambda pair: (pair[1], str(pair[0]))):
        numbers.setdefault(account, len(numbers))
    return chances_of(forecast, names, [numbers[each] for each in accounts])
