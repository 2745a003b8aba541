"""Finds open rooms, and reads those that a league would count, or that someone is watching or looking through.

One request is under way at a time, so a sync keeps at least every other turn of the site's rate limit.
"""

import math
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from seedrank.core.clock import now
from seedrank.core.errors import SiteError
from seedrank.core.http import NotFoundError, PausedError, SiteClient, UnreachableError
from seedrank.core.progress import log
from seedrank.core.records import Entry, Race, Seed
from seedrank.db.queries import races
from seedrank.leagues.context import Context
from seedrank.leagues.league import League
from seedrank.live import timelines
from seedrank.live.jobs.rooms import objection_to, only_seed
from seedrank.live.records import OpenRoom
from seedrank.live.timelines import LONGEST_DELAY, OVER, Timeline
from seedrank.scrape import queries as crawls
from seedrank.scrape.jobs.sync import remember_pause
from seedrank.scrape.sites import racetime, room_chat
from seedrank.scrape.sites.racetime import Room, RoomSummary

MOST_ROOMS = 100
WATCHED_FOR_SECONDS = 60.0
# A category is read at every sixth turn, as is a running room of which only the entrants are wanted. A room that is
# unwatched and has not begun is read at every third.
_LISTING_TURNS, _IDLE_TURNS = 6, 3
_SEED_RETRY_SECONDS = 300.0
_KEPT_AFTER_THE_END = LONGEST_DELAY + timedelta(minutes=10)


@dataclass(frozen=True)
class Followed:
    """A known room. `counted_by` are the leagues that would count it, or else `reason` is the nearest's objection."""

    summary: RoomSummary
    timeline: Timeline = ()
    seed: Seed | None = None
    counted_by: tuple[League, ...] = ()
    reason: str | None = None
    first_checked_at: datetime | None = None
    checked_at: datetime | None = None
    failed: bool = False
    # These say whether the category's data, and the stored races, had it at the last look.
    listed: bool = False
    stored: bool = False
    # These are times of the monotonic clock.
    asked_at: float = -math.inf
    seed_due: float = 0

    @property
    def is_over(self) -> bool:
        return self.summary.state in OVER

    @property
    def needs_odds(self) -> bool:
        """Say whether its odds are worked out even while nobody watches."""
        # Once a race is stored, its past can be rebuilt for whoever asks. One that is listed again was taken up again.
        return self.listed or not self.stored if self.is_over else bool(self.counted_by)

    def shown(self, *, has_odds: bool) -> OpenRoom:
        room, league = self.summary, self.counted_by[0].name if self.counted_by else None
        # A custom goal is anyone's free text, and can name a hidden racer.
        goal = "Custom goal" if room.custom_goal else room.goal
        facts = (room.name, room.state, goal, room.started_at, room.entrant_count)
        return OpenRoom(*facts, league, self.reason, has_odds, self.checked_at)


class Follower:
    """A reader of open rooms. Only `turn` changes `rooms`, so other threads may copy it at any time."""

    def __init__(
        self, context: Context, on_change: Callable[[], None], on_end: Callable[[str, Sequence[League]], None]
    ) -> None:
        self._context, self._on_change, self._on_end = context, on_change, on_end
        self._interval = context.settings.live_interval_seconds
        self.rooms: dict[str, Followed] = {}
        self.reachable: dict[str, bool | None] = {}
        self._listing_due: dict[str, float] = {}
        self._watched_at: dict[str, float] = {}
        self._rosters_wanted_until = -math.inf

    def want_rosters(self) -> bool:
        """Note that someone wants to know who is in every room, and return whether nobody did."""
        is_news = time.monotonic() > self._rosters_wanted_until
        self._rosters_wanted_until = time.monotonic() + WATCHED_FOR_SECONDS
        return is_news

    def watch(self, names: Iterable[str]) -> bool:
        """Note that someone is watching these rooms, and return whether any of them was not being watched."""
        known = [name for name in names if name in self.rooms]
        is_news = not all(map(self.is_watched, known))
        self._watched_at.update(dict.fromkeys(known, time.monotonic()))
        return is_news

    def is_watched(self, name: str) -> bool:
        return name in self._watched_at and time.monotonic() < self._watched_at.get(name, 0) + WATCHED_FOR_SECONDS

    def turn(self, leagues: Sequence[League], racetime_site: SiteClient, maprando_site: SiteClient) -> None:
        """Read whichever listings and rooms are due. `leagues` are those served, the default first."""
        categories = dict.fromkeys(league.category for league in leagues if league.category)
        self.reachable = {category: self.reachable.get(category) for category in categories}
        self._forget(name for name in self.rooms if name.partition("/")[0] not in categories)
        for category in categories:
            try:
                self._follow([each for each in leagues if each.category == category], racetime_site, maprando_site)
            except SiteError as error:
                if self.reachable[category] is not False:
                    log("rooms", subject=category, status="failed", detail=str(error))
                self.reachable[category] = False
                remember_pause(self._context, category, error)

    def _follow(self, leagues: Sequence[League], site: SiteClient, maprando_site: SiteClient) -> None:
        category = str(leagues[0].category)
        with self._context.database.snapshot() as connection:
            crawl = crawls.load_crawl(connection, category)
            just_ended = races.listed_since(connection, category, now() - _KEPT_AFTER_THE_END)
        self._note_stored(category, just_ended)
        if crawl.is_paused(now()):
            self.reachable[category] = False
            return
        if time.monotonic() >= self._listing_due.get(category, 0):
            self._listing_due[category] = time.monotonic() + _LISTING_TURNS * self._interval
            self._note_listed(category, racetime.fetch_open_rooms(site, category)[:MOST_ROOMS])
            self.reachable[category] = True
        for name in self._names(category):
            self._judge(name, leagues, maprando_site)
            if self._is_due(name):
                self._read(name, leagues, site, maprando_site)

    def _names(self, category: str) -> list[str]:
        """Return the names of a category's rooms, with the watched ones first."""
        names = (name for name in self.rooms if name.startswith(f"{category}/"))
        return sorted(names, key=lambda name: not self.is_watched(name))

    def _note_stored(self, category: str, just_ended: Collection[str]) -> None:
        """Keep the races that have just ended, which a delayed stream may still be showing, and forget older ones."""
        for name in just_ended:
            unread = Followed(RoomSummary(name, "finished", "", False, None, (), None))
            self.rooms[name] = replace(self.rooms.get(name, unread), stored=True)
        for name in self._names(category):
            room = self.rooms[name]
            if name in just_ended:
                continue
            is_old = not room.timeline or room.stored or room.timeline[-1].at < now() - _KEPT_AFTER_THE_END
            if room.is_over and is_old and not room.listed:
                self._forget([name])
            elif not room.is_over:
                self.rooms[name] = replace(room, stored=False)

    def _note_listed(self, category: str, summaries: Sequence[RoomSummary]) -> None:
        listed = {summary.name: summary for summary in summaries}
        for name in {*listed, *self._names(category)}:
            room = self.rooms.get(name) or Followed(listed[name])
            # A room's own data is newer than the category's, which the site caches for longer.
            summary = room.summary if room.timeline else listed.get(name, room.summary)
            self.rooms[name] = replace(room, summary=summary, listed=name in listed)
            if not (name in listed or room.timeline or room.stored):
                self._forget([name])

    def _judge(self, name: str, leagues: Sequence[League], maprando_site: SiteClient) -> None:
        room = self.rooms[name]
        if room.seed and (room.seed.name,) != room.summary.seeds:
            room = replace(room, seed=None, seed_due=0)
        if not room.seed and len(room.summary.seeds) == 1 and time.monotonic() >= room.seed_due:
            seed = only_seed(self._context, maprando_site, room.summary.seeds)
            room = replace(room, seed=seed, seed_due=time.monotonic() + _SEED_RETRY_SECONDS)
        objections = [objection_to(room.summary, room.seed, league) for league in leagues]
        counted_by = tuple(league for league, reason in zip(leagues, objections, strict=True) if not reason)
        nearest = min(filter(None, objections), key=lambda reason: reason.code == "other_goal", default=None)
        reason = nearest.sentence if nearest and not counted_by else None
        self.rooms[name] = replace(room, counted_by=counted_by, reason=reason)

    def _is_due(self, name: str) -> bool:
        room, watched = self.rooms[name], self.is_watched(name)
        if not (room.needs_odds or watched or time.monotonic() < self._rosters_wanted_until):
            self.rooms[name] = replace(room, timeline=(), checked_at=None, failed=False, asked_at=-math.inf)
            return False
        if room.is_over and room.timeline and not room.listed:
            return False
        if room.is_over or room.failed or not (watched or room.summary.started_at):
            turns = _IDLE_TURNS
        else:
            turns = 1 if watched or room.counted_by else _LISTING_TURNS
        # It falls due a little early, so that the turn which it is meant for does not miss it.
        return time.monotonic() >= room.asked_at + (turns - 0.2) * self._interval

    def _read(self, name: str, leagues: Sequence[League], site: SiteClient, maprando_site: SiteClient) -> None:
        before = replace(self.rooms[name], asked_at=time.monotonic(), failed=False)
        try:
            room = racetime.fetch_room(site, name)
        except (UnreachableError, PausedError):
            raise
        except NotFoundError:
            return self._forget([name])
        except SiteError:
            # Its odds go stale, and say so, while the other rooms carry on.
            self.rooms[name] = replace(before, failed=True)
            return None
        if room.unlisted or room.name != name:
            return self._forget([name])
        seen_at, self.reachable[name.partition("/")[0]] = now(), True
        if before.timeline:
            timeline = timelines.extended(before.timeline, room, seen_at)
        else:
            timeline = timelines.rewound(room, seen_at, self._forfeit_times(site, room))
            before = replace(before, first_checked_at=seen_at)
        summary = replace(room, entrant_count=before.summary.entrant_count) if room.hides_entrants else room
        self.rooms[name] = replace(before, summary=summary, timeline=timeline, checked_at=seen_at)
        self._judge(name, leagues, maprando_site)
        if timeline is not before.timeline:
            self._on_change()
        if room.state == "finished" and not before.is_over:
            self._on_end(name.partition("/")[0], self.rooms[name].counted_by)
        return None

    def _forfeit_times(self, site: SiteClient, room: Room) -> dict[str, float]:
        """Read a room's page for when its racers forfeited, if there is a website to show the room's past."""
        if self._context.settings.http_address and room.started_at and any(e.status == "dnf" for e in room.starters):
            racers = {each.racer.id: each.racer for each in room.starters if each.racer}
            entries = tuple(Entry(e.racer.id if e.racer else None, e.status or "done") for e in room.starters)
            with suppress(SiteError):
                events = room_chat.fetch_events(site, room.name)
                return room_chat.forfeit_times(events, Race(room.name, room.started_at, entries), racers)
        return {}

    def _forget(self, names: Iterable[str]) -> None:
        for name in list(names):
            del self.rooms[name]
            self._watched_at.pop(name, None)
