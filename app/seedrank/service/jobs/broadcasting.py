"""The service's threads that follow rooms, and its half of the exchange with the website."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from seedrank.core.clock import now
from seedrank.core.errors import SetupError
from seedrank.core.processes import stopping
from seedrank.leagues.context import Context
from seedrank.leagues.league import League
from seedrank.live.jobs.following import Follower
from seedrank.live.jobs.odds import LiveOdds
from seedrank.live.records import Health, Interest, ServiceState
from seedrank.public.checksums import Checksums, read_checksums
from seedrank.scrape.jobs.sync import sites
from seedrank.service.demo.live import serving_live_demo
from seedrank.service.jobs.health import alarms
from seedrank.site.jobs import keep_current

Guard = Callable[[str, Callable[[], Any]], None]
_DEMO_INTERVAL_SECONDS = 2.0
_SECONDS_AFTER_A_FAILURE = 10.0


@contextmanager
def go_live(context: Context, address: str) -> Iterator[None]:
    """Gives a service what its website needs: a folder for the report, and in the demo, races to watch."""
    settings = context.settings
    folder = settings.report_dir or settings.home / ("demo-website" if context.demo else "website")
    quicker = {"live_interval_seconds": _DEMO_INTERVAL_SECONDS} if context.demo else {}
    context.settings = settings.model_copy(update={"http_address": address, "report_dir": folder, **quicker})
    with serving_live_demo() if context.demo else nullcontext() as url:
        if url:
            context.demo_sites = lambda: nullcontext(url)
        yield


class Broadcast:
    """Its jobs have threads of their own, since the scheduler drops a wake-up that comes while a job runs."""

    def __init__(
        self,
        context: Context,
        leagues: Callable[[], Sequence[League]],
        on_end: Callable[[str, Sequence[League]], None],
    ) -> None:
        self._context, self._leagues = context, leagues
        self._wakes = {name: threading.Event() for name in ("rooms", "odds", "report")}
        self._threads: list[threading.Thread] = []
        self._follower = Follower(context, self._wakes["odds"].set, on_end)
        self._odds = LiveOdds(context, self._follower)
        self._reported: Checksums | None = None
        self._report_due = 0.0
        self._asked_withheld: str | None = None
        self._served: tuple[str, ...] | None = None
        self._health: Health | None = None

    def start(self, guarded: Guard) -> None:
        self._begin("rooms", self._follow_rooms, guarded)
        if self._context.settings.http_address:
            for name, job in {"odds": self._work_out_odds, "report": self._catch_up_report}.items():
                self._begin(name, self._repeat, guarded, name, job)

    def join(self, seconds: float) -> None:
        """Once stopping has been requested, wakes the threads and waits for them to end."""
        deadline = time.monotonic() + seconds
        for wake in self._wakes.values():
            wake.set()
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def catch_up(self) -> None:
        self._wakes["odds"].set()
        self._wakes["report"].set()

    def exchange(self, interest: Interest) -> ServiceState:
        """Leaves out the odds that the website has already."""
        if self._follower.watch(interest.watched):
            self._wakes["rooms"].set()
            self._wakes["odds"].set()
        if interest.withheld != self._asked_withheld:
            self._asked_withheld = interest.withheld
            self.catch_up()
        if interest.wants_health:
            self._health = self._check_health()
        # The checksum is read before the odds, so that they are at least as new.
        withheld, odds = self._odds.withheld, self._odds.odds.copy()
        return ServiceState(
            {name: room.shown() for name, room in self._follower.rooms.copy().items()},
            {name: None if each.revision == interest.revisions.get(name) else each for name, each in odds.items()},
            self._follower.reachable.copy(),
            withheld,
            self._served,
            self._health,
        )

    def _begin(self, name: str, target: Callable[..., None], *arguments: object) -> None:
        thread = threading.Thread(target=target, name=f"broadcast {name}", args=arguments, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _follow_rooms(self, guarded: Guard) -> None:
        with sites(self._context) as clients:
            self._repeat(guarded, "rooms", lambda: self._follower.turn(self._leagues(), *clients))

    def _work_out_odds(self) -> None:
        leagues = self._leagues()
        self._served = tuple(league.name for league in leagues)
        if self._odds.turn(leagues):
            self._wakes["odds"].set()

    def _catch_up_report(self) -> None:
        """At once for a new fit or a withheld name. Anything else waits, since a backfill changes all the time."""
        with self._context.database.snapshot() as connection:
            checksums = read_checksums(connection)
        was = self._reported
        if (
            not was
            or (checksums.withheld, checksums.fits) != (was.withheld, was.fits)
            or time.monotonic() > self._report_due
        ):
            interval = self._context.settings.refit_interval_seconds
            self._reported, self._report_due = checksums, time.monotonic() + min(interval, _SECONDS_AFTER_A_FAILURE)
            keep_current(self._context, self._leagues(), wait=True)
            self._report_due = time.monotonic() + interval

    def _check_health(self) -> Health:
        try:
            leagues = self._leagues()
            with self._context.database.snapshot() as connection:
                raised = alarms(self._context, connection, leagues, now())
        except SetupError:
            return Health(now(), None)
        return Health(now(), tuple((alarm.kind, alarm.subject) for alarm in raised))

    def _repeat(self, guarded: Guard, name: str, job: Callable[[], None]) -> None:
        while not stopping.requested.is_set():
            next_turn = time.monotonic() + self._context.settings.live_interval_seconds
            guarded(name, job)
            self._wakes[name].wait(next_turn - time.monotonic())
            self._wakes[name].clear()
