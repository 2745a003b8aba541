"""`serve`: the scheduler. What is due is decided from the database, so restarts and second services repeat nothing."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, timedelta
from functools import partial
from typing import Any

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from seedrank.core.clock import now
from seedrank.core.errors import InputError, TooLittleDataError, describe
from seedrank.core.processes import stopping
from seedrank.core.progress import log
from seedrank.core.schedules import due_at
from seedrank.db import schema
from seedrank.db.queries import fits, reads
from seedrank.db.runs import was_logged
from seedrank.discord.jobs.posting import post_results
from seedrank.events.jobs.forecasting import forecast_events
from seedrank.imports.jobs.sheets import poll_sheet
from seedrank.leagues.config import Config
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.selecting import (
    apply_config,
    checked_config,
    refresh_selections,
    save_config,
    served_leagues,
)
from seedrank.leagues.league import League
from seedrank.leagues.queries import leagues
from seedrank.ratings.jobs.draws import can_forecast
from seedrank.ratings.jobs.refit import earlier_tries, fingerprint_of, may_try_again, refit_holding_lock
from seedrank.ratings.queries import publishing
from seedrank.scrape import queries as crawls
from seedrank.scrape.jobs.room_pages import PageReader
from seedrank.scrape.jobs.sync import sync_holding_lock
from seedrank.service.jobs.announcing import announce_alarms
from seedrank.service.jobs.broadcasting import Broadcast
from seedrank.service.jobs.readers import ensure_dashboard_role
from seedrank.site.jobs import keep_current

FITS_AT_ONCE = 4
# Most refits end within this, and so have the cores to themselves. A slower one shares them with the next league's.
HEAD_START_SECONDS = 15.0
# Threads are made only as they are needed. A backlog of room pages holds one for each category.
_THREADS = 64
# A race's forfeit times are worth this wait, which saves a second fit.
_PAGE_SECONDS = 3.0


class Service:
    """Two jobs a category read its listing and its rooms. Others refit, watch settings and alarms, and report."""

    def __init__(self, context: Context) -> None:
        self._context, self._settings = context, context.settings
        self._config = apply_config(context, syncing=True)
        self._last_errors: dict[str, str] = {}
        self._running = 0
        self._idle = threading.Condition()
        self._fit_slots = threading.Semaphore(FITS_AT_ONCE)
        self.broadcast = Broadcast(context, self._leagues, self._on_race_end)
        # A job that is still running when its turn comes again is no news.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        self._scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(_THREADS)}, job_defaults={"misfire_grace_time": None}, timezone=UTC
        )

    def start(self) -> None:
        # A turn lasts as long as its slowest fit, and must not hold up the next.
        self._every(self._settings.refit_interval_seconds, "refit", self.refit_due_leagues, FITS_AT_ONCE + 1)
        self._every(self._settings.refit_interval_seconds, "watch", self.watch)
        self._every(self._settings.refit_interval_seconds, "events", self.forecast_events)
        if not self._settings.http_address:
            # With a website, the broadcast keeps the report, and has to know how current it is.
            self._every(self._settings.refit_interval_seconds, "report", self.write_report)
        if self._settings.results_webhook_url:
            # A second turn queues behind the first, so that no wake is lost.
            self._every(self._settings.refit_interval_seconds, "results", self.post_results, 2)
        self._schedule_polls()
        if self._settings.dashboard_password:
            ensure_dashboard_role(self._context)
        log("serving", leagues=[league.name for league in self._config.leagues])
        self._scheduler.start()
        self.broadcast.start(self._guarded)

    def stop(self, patience_seconds: float = 5) -> None:
        """Ends the sampler's process group at once, and gives other jobs a moment to record that they were stopped."""
        stopping.requested.set()
        if self._scheduler.running:
            self._scheduler.shutdown(wait=False)
        deadline = time.monotonic() + patience_seconds
        self.broadcast.join(patience_seconds)
        with self._idle:
            self._idle.wait_for(lambda: not self._running, deadline - time.monotonic())
        log("stopped")

    def poll(self, category: str) -> None:
        with self._context.database.lock(f"sync of {category}", wait=False) as backend_pid:
            if not backend_pid:
                return
            with self._context.database.transaction() as connection:
                state = crawls.load_crawl(connection, category)
            recently = now() - timedelta(seconds=0.9 * self._settings.sync_interval_seconds)
            done_by_another = state.backfilled and state.last_attempt_at and state.last_attempt_at > recently
            if done_by_another or (state.paused_until and state.paused_until > now()):
                return
            tally = sync_holding_lock(self._context, category, backend_pid, poll=True, on_backfill=self._publish_early)
        if any(vars(tally).values()):
            self._wake("refit")
        self._wake(f"pages {category}")
        self._wake("results")

    def sync_at_once(self, category: str) -> None:
        """After a sync that is under way, which may have begun before the race ended. A backfill is left to itself."""
        with self._context.database.snapshot() as connection:
            if not crawls.load_crawl(connection, category).backfilled:
                return
        with self._context.database.lock(f"sync of {category}") as backend_pid:
            assert backend_pid
            sync_holding_lock(self._context, category, backend_pid, poll=True)
        try:
            PageReader(self._context, category).read(_PAGE_SECONDS)
        finally:
            self._wake("refit")
            self._wake("results")

    def read_pages(self, category: str) -> None:
        """Only between syncs, and never before the first has read every race and seed."""
        with self._context.database.snapshot() as connection:
            state = crawls.load_crawl(connection, category)
        synced = state.last_sync_at and state.last_attempt_at and state.last_sync_at >= state.last_attempt_at
        if state.backfilled and synced and PageReader(self._context, category).read():
            self._wake("refit")

    def poll_sheet(self, name: str) -> None:
        """Not before the league's first sync is done, since its rows name the site's racers."""
        with self._context.reading(name) as (connection, league):
            ready = not league.category or crawls.load_crawl(connection, league.category).last_sync_at
        within = 0.9 * self._settings.sync_interval_seconds
        if ready and any(vars(poll_sheet(self._context, name, unless_within_seconds=within)).values()):
            self._wake("refit")
            self._wake("results")

    def refit_due_leagues(self) -> None:
        with self._context.database.changing() as connection:
            refresh_selections(connection)
        self._wake("events")
        refits = []
        for league in self._leagues():
            if not self._fit_slots.acquire(blocking=False):
                break
            refits.append(threading.Thread(target=self._refit_in_slot, args=(league,), daemon=True))
            refits[-1].start()
            refits[-1].join(HEAD_START_SECONDS)
        for refit in refits:
            refit.join()

    def watch(self) -> None:
        self._guarded("configuration", self._reload_config)
        announce_alarms(self._context, self._leagues())

    def forecast_events(self) -> None:
        """Until none is left, since a result or a fit that arrives meanwhile cannot wake a running job."""
        while forecast_events(self._context):
            self._wake("report")

    def write_report(self) -> None:
        keep_current(self._context, self._leagues())

    def post_results(self) -> None:
        post_results(self._context, self._config.default_league, self._config)

    def _leagues(self) -> list[League]:
        with self._context.database.snapshot() as connection:
            return list(served_leagues(self._context, connection, self._config).values())

    def _on_race_end(self, category: str, counted_by: Sequence[League]) -> None:
        if not (counted_by and all(league.schedule for league in counted_by)):
            self._scheduler.add_job(self._guarded, args=[f"sync {category}", partial(self.sync_at_once, category)])

    def _reload_config(self) -> None:
        """Store the configuration again if its file has changed, or if a command has stored other leagues over it."""
        try:
            with self._context.database.snapshot() as connection:
                config = checked_config(self._context, connection)
        except (InputError, OSError):
            self._store_config(self._config)
            raise
        self._store_config(config)

    def _store_config(self, config: Config) -> None:
        with self._context.database.snapshot() as connection:
            stored = stored_leagues(connection)
        if config != self._config or any(stored.get(league.name) != league for league in config.leagues):
            with self._context.database.changing() as connection:
                save_config(connection, config, with_built_in=True)
            self._config = config
            log("configuration", status="ok", leagues=[league.name for league in config.leagues])
            self._schedule_polls()
            self._wake("refit")

    def _refit_in_slot(self, league: League) -> None:
        try:
            self._guarded(f"refit {league.name}", partial(self._refit_if_due, league))
        finally:
            self._fit_slots.release()

    def _refit_if_due(self, league: League) -> None:
        with self._context.database.lock(f"fit of {league.name}", wait=False) as backend_pid:
            if not (backend_pid and self._is_due(league)):
                return
            try:
                refit_holding_lock(self._context, league.name, backend_pid)
            except TooLittleDataError:
                return
            finally:
                self._wake("results")
        self._wake("events")
        self._wake("report")
        self.broadcast.catch_up()
        # A race that arrived during the fit found the lock taken.
        self._wake("refit")

    def _is_due(self, league: League) -> bool:
        with self._context.database.transaction() as connection:
            # It may have been dropped while it waited for its turn.
            if not (stored := leagues.load_leagues(connection).get(league.name)):
                return False
            current = fits.current_fit(connection, league.name)
            fingerprint = fingerprint_of(league, stored.counted_digest, league.model_name)
            if current and current["fingerprint"] == fingerprint:
                publishing.confirm_fit(connection, current["id"], stored.revision)
                return False
            since = reads.view_rows(connection, "freshness", "1", league.name)[0]["waiting_since"]
            can_wait = current and can_forecast(current) and not fits.is_spoilt(connection, league.name)
            on_schedule = not (current and can_wait) or now() >= due_at(league.schedule, since or current["ended_at"])
            return on_schedule and may_try_again(earlier_tries(connection, league.name, current, fingerprint))

    def _publish_early(self, seconds_left: float) -> None:
        with self._context.database.snapshot() as connection:
            unfitted = any(not fits.current_fit(connection, league.name) for league in self._config.leagues)
        if unfitted:
            self._wake("refit")

    def _schedule_polls(self) -> None:
        kinds = {"sync": self.poll, "pages": self.read_pages}
        categories = {each.category for each in self._config.leagues if each.category}
        wanted = {
            f"{kind} {category}": partial(job, category) for kind, job in kinds.items() for category in categories
        }
        with_sheets = [each.name for each in self._config.leagues if each.sheet]
        wanted |= {f"sheet {name}": partial(self.poll_sheet, name) for name in with_sheets}
        scheduled = {job.id for job in self._scheduler.get_jobs() if job.id.partition(" ")[0] in (*kinds, "sheet")}
        for name in scheduled - wanted.keys():
            self._scheduler.remove_job(name)
        for name in wanted.keys() - scheduled:
            self._every(self._settings.sync_interval_seconds, name, wanted[name])

    def _every(self, seconds: float, name: str, job: Callable[[], Any], at_once: int = 1) -> None:
        self._scheduler.add_job(
            self._guarded, "interval", [name, job], id=name, seconds=seconds, max_instances=at_once, next_run_time=now()
        )

    def _wake(self, name: str) -> None:
        if self._scheduler.running:
            # Its category may just have left the configuration, or its webhook may not be set.
            with suppress(JobLookupError):
                self._scheduler.modify_job(name, next_run_time=now())

    def _guarded(self, name: str, job: Callable[[], Any]) -> None:
        """Whatever goes wrong costs one turn. A failure that repeats is logged once."""
        with self._idle:
            self._running += 1
        try:
            stopping.check()
            schema.ensure_current(self._context.database)
            job()
            self._last_errors.pop(name, None)
        except stopping.Stopped:
            pass
        except Exception as error:
            if not was_logged(error) and self._last_errors.get(name) != describe(error):
                log(name, status="failed", detail=describe(error))
            self._last_errors[name] = describe(error)
        finally:
            with self._idle:
                self._running -= 1
                self._idle.notify_all()
