"""Reads from the database and the service, off the event loop, and caches each answer until its source changes."""

import asyncio
import math
import random
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from cachetools import TLRUCache
from fastapi import Request

from seedrank.core.errors import SetupError
from seedrank.live.records import Interest, ServiceState
from seedrank.public import jobs as website
from seedrank.public.checksums import Checksums
from seedrank.site.web.refusals import COMPUTATIONS, DATABASE_DOWN, LONGEST_QUEUE, Limiter, RefusedError
from seedrank.site.web.replies import Page, Reply

T = TypeVar("T")

# No reply rests on an older look at the database than this.
TRUSTED_SECONDS = 0.1
_DATABASE_WAIT_SECONDS = 5.0
_JOB_WAIT_SECONDS, _QUEUE_WAIT_SECONDS = 60.0, 10.0
_CACHE_BYTES, _USUAL_BYTES = 64 * 2**20, 2**16
# Answers expire, since some change with the clock or the configuration alone. Each does so at a random time in this
# range, so that those which were asked for together are not all worked out again together.
_CACHE_SECONDS = (30, 60)
_SECONDS_BETWEEN_EXCHANGES = 0.2


class Link:
    """The website's end of the pipe to the service. `state` is the latest news, or None before the first."""

    def __init__(self) -> None:
        self.state: ServiceState | None = None
        self.withheld: str | None = None
        self.wants_health = self.wants_rosters = False
        self._watched: set[str] = set()
        self._awaited: dict[str, datetime] = {}
        self._lock = threading.Lock()

    def watch(self, room: str, awaited: datetime | None = None) -> None:
        """Ask for a room's odds, and before any others for those of an `awaited` moment."""
        with self._lock:
            self._watched.add(room)
            if awaited:
                self._awaited[room] = awaited

    def keep_asking(self, service: Connection) -> None:
        """Exchange news with the service until it ends, which raises an error here."""
        while True:
            with self._lock:
                watched, self._watched = frozenset(self._watched), set()
                awaited, self._awaited = self._awaited, {}
            known = self.state.odds if self.state else {}
            revisions = {name: each.revision for name, each in known.items() if each}
            wants_health, self.wants_health = self.wants_health, False
            wants_rosters, self.wants_rosters = self.wants_rosters, False
            service.send(Interest(watched, revisions, self.withheld, wants_health, wants_rosters, awaited))
            news: ServiceState = service.recv()
            self.state = replace(news, odds={name: each or known[name] for name, each in news.odds.items()})
            if service.poll(_SECONDS_BETWEEN_EXCHANGES):
                return


class WorkerPool:
    """A few threads with a short queue. Forecasts have their own, so that large fields hold up nothing else."""

    def __init__(self, threads: int) -> None:
        self.pool = ThreadPoolExecutor(threads)
        self.pending: dict[Hashable, asyncio.Future[Any]] = {}


class Reads:
    def __init__(self, settings: website.SiteSettings, link: Link) -> None:
        self.settings, self.reader, self.link, self.limiter = settings, settings.reader(), link, Limiter()
        self.quick, self.forecasts, self.files = WorkerPool(2), WorkerPool(1), WorkerPool(1)
        self._looker = ThreadPoolExecutor(1)
        self._look: asyncio.Future[None] | None = None
        self._checksums: Checksums | None = None
        self._looked_at = -math.inf
        self._cache: TLRUCache[Hashable, Any] = TLRUCache(
            _CACHE_BYTES,
            lambda key, answer, now: now + random.uniform(*_CACHE_SECONDS),
            getsizeof=lambda each: each.size if isinstance(each, Reply | Page) else _USUAL_BYTES,
        )

    async def checksums(self) -> Checksums:
        """Return the database's current checksums. Under load the next look begins early, so nobody waits for it."""
        age = time.monotonic() - self._looked_at
        if age > TRUSTED_SECONDS / 2 and not (self._look and not self._look.done()):
            self._look = asyncio.get_running_loop().run_in_executor(self._looker, self._look_at_database)
        if age > TRUSTED_SECONDS and self._look:
            done, _ = await asyncio.wait([self._look], timeout=_DATABASE_WAIT_SECONDS)
            if not done:
                raise RefusedError(503, DATABASE_DOWN)
            done.pop().result()
        if not (checksums := self._checksums):
            raise RefusedError(503, DATABASE_DOWN)
        return checksums

    async def current(
        self, request: Request, key: Hashable, job: Callable[[], T], workers: WorkerPool | None = None, cost: int = 1
    ) -> T:
        """Return the answer of a job that reads the database, cached until a checksum changes."""
        return await self.cached(request, (await self.checksums(), key), job, workers or self.quick, cost)

    async def cached(
        self, request: Request, key: Hashable, job: Callable[[], T], workers: WorkerPool, cost: int = 0
    ) -> T:
        """Return a job's cached answer, or run it. Visitors who ask for the same thing at once share one run."""
        if (found := self._cache.get(key)) is not None:
            return cast(T, found)
        if not (running := workers.pending.get(key)):
            if cost:
                self.limiter.charge(request.scope, COMPUTATIONS, cost)
            if len(workers.pending) >= LONGEST_QUEUE:
                raise RefusedError(429, "Too many answers are being worked out. Wait, and ask again.")
            running = workers.pending[key] = asyncio.get_running_loop().run_in_executor(workers.pool, job)
            running.add_done_callback(lambda _: self._keep(key, workers.pending.pop(key)))
        await asyncio.wait([running], timeout=_JOB_WAIT_SECONDS)
        if not running.done():
            raise RefusedError(503, "The answer is taking too long. Ask again in a minute.")
        if isinstance(running.exception(), SetupError):
            raise RefusedError(503, DATABASE_DOWN)
        return cast(T, running.result())

    async def cached_in_turn(self, request: Request, key: Hashable, job: Callable[[], T], cost: int) -> T:
        """Return a forecast as `cached` does, but wait a while for room in the queue, as overlays all ask at once."""
        deadline, queue = time.monotonic() + _QUEUE_WAIT_SECONDS, self.forecasts.pending
        # Half of the queue is left to other visitors.
        while len(queue) >= LONGEST_QUEUE / 2 and not (
            key in self._cache or key in queue or time.monotonic() > deadline
        ):
            await asyncio.sleep(0.1)
        return await self.cached(request, key, job, self.forecasts, cost)

    async def service_state(
        self, is_ready: Callable[[ServiceState], object], seconds: float, otherwise: str
    ) -> ServiceState:
        """Wait until the service's state is ready, or refuse with the message `otherwise`."""
        deadline = time.monotonic() + seconds
        while not ((service := self.link.state) and is_ready(service)):
            if time.monotonic() > deadline:
                raise RefusedError(503, otherwise)
            await asyncio.sleep(0.05)
        return service

    def _look_at_database(self) -> None:
        started = time.monotonic()
        try:
            self._checksums = website.checksums(self.reader)
            self.link.withheld = self._checksums.withheld
        except SetupError:
            self._checksums = None
        self._looked_at = started

    def _keep(self, key: Hashable, run: "asyncio.Future[Any]") -> None:
        if not run.exception() and self._cache.getsizeof(run.result()) < _CACHE_BYTES / 2:
            self._cache[key] = run.result()


def reads_of(request: Request) -> Reads:
    return cast(Reads, request.app.state.reads)
