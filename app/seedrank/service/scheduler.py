"""Runs the service's jobs on APScheduler's timers and threads, so that no wake-up is lost and no failure spreads."""

import logging
import threading
from collections.abc import Callable, Mapping
from datetime import UTC

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from seedrank.core.clock import now
from seedrank.core.errors import describe
from seedrank.core.processes import stopping
from seedrank.core.progress import log
from seedrank.db.runs import was_logged

Job = Callable[[], object]
# Threads are made only as they are needed, and a job holds one at most.
_THREADS = 64


class Scheduler:
    """A scheduler of named jobs, each of which runs once at a time.

    APScheduler drops a run that falls due while its job is running. So timers and wake-ups alike go through `request`,
    which keeps the job pending until a run of it begins. Requests that come during a run cause one more run.
    """

    def __init__(self, before_each: Job, pool_sizes: Mapping[str, int]) -> None:
        self._before_each = before_each
        self._pending: dict[str, Job] = {}
        self._running: set[str] = set()
        self._changed = threading.Condition()
        self._last_errors: dict[str, str] = {}
        # A timer that fires again before its last request has returned is no news.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        pools = {name: ThreadPoolExecutor(size) for name, size in {"default": _THREADS, **pool_sizes}.items()}
        self._apscheduler = BackgroundScheduler(
            executors=pools, job_defaults={"misfire_grace_time": None}, timezone=UTC
        )

    def start(self) -> None:
        self._apscheduler.start()

    def stop(self, patience_seconds: float) -> bool:
        """Ask every job to stop, and return whether all have done so in time."""
        with self._changed:
            stopping.requested.set()
            self._changed.notify_all()
            # APScheduler's thread raises if it is shut down while it hands over a job that runs only once.
            self._apscheduler.remove_all_jobs()
            if self._apscheduler.running:
                self._apscheduler.shutdown(wait=False)
            return self._changed.wait_for(lambda: not self._running, patience_seconds)

    def every(self, seconds: float, name: str, job: Job) -> None:
        """Run a job as soon as the scheduler has started, then at an interval and whenever it is woken."""
        self._apscheduler.add_job(self.request, "interval", [name, job], id=name, seconds=seconds, next_run_time=now())

    def remove(self, name: str) -> None:
        self._apscheduler.remove_job(name)

    def wake(self, *names: str) -> None:
        """Request a run of these repeating jobs, passing over any that this service does not have."""
        if self._apscheduler.running:
            for timer in filter(None, map(self._apscheduler.get_job, names)):
                self.request(*timer.args)

    def request(self, name: str, job: Job, pool: str = "default") -> bool:
        """See that a run of the job begins after this moment, and return whether the job was idle.

        A scheduler that has not started has no threads, and runs the job in the caller's.
        """
        if not self._apscheduler.running:
            self.attempt(name, job)
            return True
        with self._changed:
            was_idle = self._is_idle(name)
            self._pending[name] = job
            if was_idle:
                self._submit(name, pool)
        return was_idle

    def wait_for(self, name: str, seconds: float) -> None:
        """Wait until a job is idle or the service stops, for at most this long."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_idle(name) or stopping.requested.is_set(), seconds)

    def attempt(self, name: str, job: Job) -> None:
        """Run a job in this thread. Whatever goes wrong costs this one turn, and a repeated failure is logged once."""
        try:
            stopping.check()
            self._before_each()
            job()
            self._last_errors.pop(name, None)
        except stopping.Stopped:
            pass
        except Exception as error:
            if not was_logged(error) and self._last_errors.get(name) != describe(error):
                log(name, status="failed", detail=describe(error))
            self._last_errors[name] = describe(error)

    def _is_idle(self, name: str) -> bool:
        return name not in self._pending and name not in self._running

    def _submit(self, name: str, pool: str) -> None:
        if not stopping.requested.is_set():
            self._apscheduler.add_job(self._run, args=[name, pool], executor=pool)

    def _run(self, name: str, pool: str) -> None:
        with self._changed:
            job = self._pending.pop(name)
            self._running.add(name)
        try:
            self.attempt(name, job)
        finally:
            with self._changed:
                self._running.remove(name)
                if name in self._pending:
                    self._submit(name, pool)
                self._changed.notify_all()
