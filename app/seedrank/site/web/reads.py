"""Runs jobs off the event loop, each once for as long as what it read is unchanged."""

import asyncio
import math
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

from cachetools import TTLCache
from fastapi import Request

from seedrank.core.errors import SetupError
from seedrank.live.records import ServiceState
from seedrank.public import jobs as website
from seedrank.site.web.faults import DATABASE_DOWN, RefusedError
from seedrank.site.web.limiting import COMPUTATIONS, LONGEST_QUEUE, Limiter
from seedrank.site.web.link import Link
from seedrank.site.web.replies import Reply

T = TypeVar("T")

# No reply rests on an older look at the database than this.
TRUSTED_SECONDS = 0.1
_DATABASE_WAIT_SECONDS = 5.0
_JOB_WAIT_SECONDS = 60.0
_CACHE_BYTES, _USUAL_BYTES = 64 * 2**20, 2**16
# For what changes with the clock or the configuration alone.
_CACHE_SECONDS = 60


class WorkerPool:
    """Threads with a short queue. Forecasts have a pool of their own, so that large fields hold up nothing else."""

    def __init__(self, threads: int) -> None:
        self.pool = ThreadPoolExecutor(threads)
        self.pending: dict[Hashable, asyncio.Future[Any]] = {}


class Reads:
    def __init__(self, settings: website.SiteSettings, link: Link) -> None:
        self.settings, self.reader, self.link, self.limiter = settings, settings.reader(), link, Limiter()
        self.quick, self.forecasts, self.files = WorkerPool(2), WorkerPool(1), WorkerPool(1)
        self._looker = ThreadPoolExecutor(1)
        self._look: asyncio.Future[None] | None = None
        self._checksums: website.Checksums | None = None
        self._looked_at = -math.inf
        self._cache: TTLCache[Hashable, Any] = TTLCache(
            _CACHE_BYTES, _CACHE_SECONDS, getsizeof=lambda each: each.size if isinstance(each, Reply) else _USUAL_BYTES
        )

    async def checksums(self) -> website.Checksums:
        """Under load the next look begins early, so that nobody waits for it."""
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
        """Of a job that reads the database."""
        return await self.cached(request, (await self.checksums(), key), job, workers or self.quick, cost)

    async def cached(
        self, request: Request, key: Hashable, job: Callable[[], T], workers: WorkerPool, cost: int = 0
    ) -> T:
        """Those who ask for the same thing at once share one run."""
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

    async def service_state(
        self, is_ready: Callable[[ServiceState], object], seconds: float, otherwise: str
    ) -> ServiceState:
        """Waits for the service to catch up."""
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
