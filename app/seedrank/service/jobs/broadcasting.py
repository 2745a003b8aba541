"""Follows rooms for the service, and answers the website's requests for them.

Rooms are read and forecast here and never in the website, so that one process keeps to the site's rate limit and a
visitor can cause no request of their choosing.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property

from seedrank.core.clock import now
from seedrank.core.errors import SetupError
from seedrank.core.http import SiteClient
from seedrank.leagues.context import Context
from seedrank.leagues.league import League
from seedrank.live.jobs.following import Follower
from seedrank.live.jobs.odds import LiveOdds
from seedrank.live.records import Health, Interest, ServiceState
from seedrank.public.checksums import Checksums, read_checksums
from seedrank.scrape.jobs.sync import sites
from seedrank.service.demo.live import LiveSites
from seedrank.service.demo.server import demo_community, serving
from seedrank.service.jobs.health import alarms
from seedrank.site.jobs import keep_current

_DEMO_INTERVAL_SECONDS = 2.0
_SECONDS_AFTER_A_FAILURE = 10.0
# A backfill changes the races all the time, so the report rests this many times as long as it took to write.
_REST = 10


@contextmanager
def go_live(context: Context, address: str) -> Iterator[None]:
    """Give a service what its website needs: a folder for the report, and in the demo, races to watch."""
    settings = context.settings
    folder = settings.report_dir or settings.home / ("demo-website" if context.demo else "website")
    quicker = {"live_interval_seconds": _DEMO_INTERVAL_SECONDS} if context.demo else {}
    context.settings = settings.model_copy(update={"http_address": address, "report_dir": folder, **quicker})
    with serving(LiveSites(demo_community()).reply) if context.demo else nullcontext() as url:
        if url:
            context.demo_sites = lambda: nullcontext(url)
        yield


class Broadcast:
    """The jobs that keep rooms, their odds and the served report current, and what the website is told of them."""

    def __init__(
        self,
        context: Context,
        leagues: Callable[[], Sequence[League]],
        wake: Callable[..., None],
        on_end: Callable[[str, Sequence[League]], None],
    ) -> None:
        self._context, self._leagues, self._wake, self._on_end = context, leagues, wake, on_end
        self._opened = ExitStack()
        self._follower = Follower(context, lambda: wake("odds"), on_end)
        self._odds = LiveOdds(context, self._follower)
        self._reported: Checksums | None = None
        self._report_due = self._rested_at = 0.0
        self._asked_withheld: str | None = None
        self._served: tuple[str, ...] | None = None
        self._health: Health | None = None
        self._caught_up: set[str] = set()

    def exchange(self, interest: Interest) -> ServiceState:
        """Note what the website wants, and return the service's state without the odds that it has already."""
        self._odds.awaited.update(interest.awaited)
        if self._follower.watch(interest.watched) | (interest.wants_rosters and self._follower.want_rosters()):
            self._wake("rooms", "odds")
        elif interest.awaited:
            self._wake("odds")
        if interest.wants_rosters:
            # A race that ended while the service was down is in no listing, and a delayed stream may yet show it.
            for category in self._follower.reachable.keys() - self._caught_up:
                self._caught_up.add(category)
                self._on_end(category, ())
        if interest.withheld != self._asked_withheld:
            self._asked_withheld = interest.withheld
            self._wake("odds", "report")
        if interest.wants_health:
            self._health = self._check_health()
        # The checksum is read before the odds, so that they are at least as new.
        withheld, odds = self._odds.withheld, self._odds.odds.copy()
        rooms, attendance = self._follower.rooms.copy(), self._odds.attendance.copy()
        return ServiceState(
            {name: room.shown(has_odds=name in odds) for name, room in rooms.items()},
            {name: None if each.revision == interest.revisions.get(name) else each for name, each in odds.items()},
            self._follower.reachable.copy(),
            withheld,
            self._served,
            self._health,
            attendance,
            all(name in attendance or room.failed for name, room in rooms.items()),
        )

    def follow_rooms(self) -> None:
        self._follower.turn(self._leagues(), *self._sites)

    def work_out_odds(self) -> None:
        """Work out one more frame of each room, and come back at once if there may be others."""
        leagues = self._leagues()
        self._served = tuple(league.name for league in leagues)
        if self._odds.turn(leagues):
            self._wake("odds")

    def catch_up_report(self) -> None:
        """Rewrite the report at once for a new fit or a withheld name, and after a rest for any other change."""
        with self._context.database.snapshot() as connection:
            checksums = read_checksums(connection)
        was, began = self._reported, time.monotonic()
        urgent = not was or (checksums.withheld, checksums.fits) != (was.withheld, was.fits)
        if urgent or began > self._report_due or (checksums != was and began > self._rested_at):
            interval = self._context.settings.refit_interval_seconds
            self._reported = checksums
            self._rested_at = self._report_due = began + min(interval, _SECONDS_AFTER_A_FAILURE)
            keep_current(self._context, self._leagues(), wait=True)
            ended = time.monotonic()
            self._rested_at, self._report_due = ended + _REST * (ended - began), ended + interval

    def close(self) -> None:
        self._opened.close()

    def _check_health(self) -> Health:
        try:
            leagues = self._leagues()
            with self._context.database.snapshot() as connection:
                raised = alarms(self._context, connection, leagues, now())
        except SetupError:
            return Health(now(), None)
        return Health(now(), tuple((alarm.kind, alarm.subject) for alarm in raised))

    @cached_property
    def _sites(self) -> tuple[SiteClient, SiteClient]:
        return self._opened.enter_context(sites(self._context))
