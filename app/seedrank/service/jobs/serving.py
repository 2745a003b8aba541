"""Gives `serve` its jobs, and says which of them wakes which.

What is due is read from what is stored and never kept here, so restarts and second services repeat nothing.
"""

from collections.abc import Sequence
from functools import partial

from seedrank.core.clock import now
from seedrank.core.errors import TooLittleDataError
from seedrank.core.progress import log
from seedrank.core.schedules import due_at
from seedrank.db import schema
from seedrank.db.queries import fits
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
from seedrank.service.jobs.backing_up import keep_backups
from seedrank.service.jobs.broadcasting import Broadcast
from seedrank.service.jobs.proving import backtest_if_due
from seedrank.service.jobs.readers import ensure_dashboard_role
from seedrank.service.scheduler import Job, Scheduler
from seedrank.site.jobs import keep_current

FITS_AT_ONCE = 4
# Most refits end within this, and so have the cores to themselves. A slower one shares them with the next league's.
HEAD_START_SECONDS = 15.0
# A race's forfeit times are worth this wait, which saves a second fit.
_PAGE_SECONDS = 3.0


class Service:
    """The jobs that keep the configured leagues synced, fitted, reported and backed up."""

    def __init__(self, context: Context) -> None:
        self._context, self._settings = context, context.settings
        self._config = apply_config(context, syncing=True)
        # A poll that is more recent than this was another service's, and need not be repeated.
        self._recent_seconds = 0.9 * self._settings.sync_interval_seconds
        self._polls: set[str] = set()
        self._scheduler = Scheduler(lambda: schema.ensure_current(context.database), {"fits": FITS_AT_ONCE})
        self._wake = self._scheduler.wake
        self.broadcast = Broadcast(context, self._leagues, self._wake, self._on_race_end)

    def start(self) -> None:
        settings, every = self._settings, self._scheduler.every
        every(settings.refit_interval_seconds, "refit", self.refit_due_leagues)
        every(settings.refit_interval_seconds, "watch", self.watch)
        every(settings.refit_interval_seconds, "events", self._forecast_events)
        every(min(settings.refit_interval_seconds, 60), "backup", lambda: keep_backups(self._context, now()))
        every(settings.live_interval_seconds, "rooms", self.broadcast.follow_rooms)
        if settings.http_address:
            every(settings.live_interval_seconds, "odds", self.broadcast.work_out_odds)
            every(settings.live_interval_seconds, "report", self.broadcast.catch_up_report)
        else:
            every(settings.refit_interval_seconds, "report", lambda: keep_current(self._context, self._leagues()))
        if settings.results_webhook_url:
            every(settings.refit_interval_seconds, "results", self._post_to_discord)
        if settings.backtest_interval_days:
            every(settings.refit_interval_seconds, "backtest", self.backtest_due_leagues)
        self._schedule_polls()
        if settings.dashboard_password:
            ensure_dashboard_role(self._context)
        log("serving", leagues=[league.name for league in self._config.leagues])
        self._scheduler.start()

    def stop(self, patience_seconds: float = 5) -> None:
        """End the sampler's process group at once, and give other jobs a moment to record that they were stopped."""
        if self._scheduler.stop(patience_seconds):
            self.broadcast.close()
        log("stopped")

    def poll(self, category: str) -> None:
        """Sync a category, unless the site asked for a pause or another service has just synced it."""
        with self._context.database.lock(f"sync of {category}", wait=False) as backend_pid:
            if not backend_pid:
                return
            state = self._crawl(category)
            if state.is_paused(now()) or (state.backfilled and state.was_tried_within(self._recent_seconds, now())):
                return
            tally = sync_holding_lock(self._context, category, backend_pid, poll=True, on_backfill=self._publish_early)
        if tally:
            self._wake("refit", "events")
        self._wake(f"pages {category}", "results")

    def sync_at_once(self, category: str) -> None:
        """Sync a category after any sync under way, which may predate the race's end. Leave a backfill alone."""
        if not self._crawl(category).backfilled:
            return
        with self._context.database.lock(f"sync of {category}") as backend_pid:
            assert backend_pid
            sync_holding_lock(self._context, category, backend_pid, poll=True)
        try:
            PageReader(self._context, category).read(_PAGE_SECONDS)
        finally:
            self._wake("refit", "events", "results")

    def read_pages(self, category: str) -> None:
        """Read rooms' pages for forfeit times, but only between syncs and once the backfill is done."""
        state = self._crawl(category)
        synced = state.last_sync_at and state.last_attempt_at and state.last_sync_at >= state.last_attempt_at
        if state.backfilled and synced and PageReader(self._context, category).read():
            self._wake("refit")

    def poll_sheet(self, name: str) -> None:
        """Poll a league's sheet once the league's first sync is done, since its rows name the site's racers."""
        with self._context.reading(name) as (connection, league):
            ready = not league.category or crawls.load_crawl(connection, league.category).last_sync_at
        if ready and poll_sheet(self._context, name, unless_within_seconds=self._recent_seconds):
            self._wake("refit", "events", "results")

    def refit_due_leagues(self) -> None:
        """Request each league's refit in turn, and give each one that starts a head start over the next."""
        with self._context.database.changing() as connection:
            refresh_selections(connection)
        self._wake("events")
        for league in self._leagues():
            name = f"refit {league.name}"
            if self._scheduler.request(name, partial(self._refit_if_due, league), pool="fits"):
                self._scheduler.wait_for(name, HEAD_START_SECONDS)

    def backtest_due_leagues(self) -> None:
        for league in self._leagues():
            if backtest_if_due(self._context, league.name):
                self._wake("report")

    def watch(self) -> None:
        """Take in any edit to the configuration, and announce alarms."""
        self._scheduler.attempt("configuration", self._reload_config)
        announce_alarms(self._context, self._leagues())

    def _forecast_events(self) -> None:
        if forecast_events(self._context):
            self._wake("report")

    def _post_to_discord(self) -> None:
        post_results(self._context, self._config.default_league, self._config)

    def _leagues(self) -> list[League]:
        with self._context.database.snapshot() as connection:
            return list(served_leagues(self._context, connection, self._config).values())

    def _crawl(self, category: str) -> crawls.Crawl:
        with self._context.database.snapshot() as connection:
            return crawls.load_crawl(connection, category)

    def _on_race_end(self, category: str, counted_by: Sequence[League]) -> None:
        if not (counted_by and all(league.schedule for league in counted_by)):
            self._scheduler.request(f"sync {category} at once", partial(self.sync_at_once, category))

    def _reload_config(self) -> None:
        """Store the configuration again if its file has changed, or if a command has stored other leagues over it."""
        config = self._config
        try:
            with self._context.database.snapshot() as connection:
                config = checked_config(self._context, connection)
        finally:
            # While the file is broken, the last good configuration is the one to keep stored.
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
        self._wake("events", "report", "odds", "backtest")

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
            can_wait = current and can_forecast(current) and not fits.is_spoilt(connection, league.name)
            on_schedule = not (current and can_wait) or now() >= due_at(
                league.schedule, fits.outdated_since(connection, current)
            )
            return on_schedule and may_try_again(earlier_tries(connection, league.name, current, fingerprint))

    def _publish_early(self, seconds_left: float) -> None:
        with self._context.database.snapshot() as connection:
            unfitted = any(not fits.current_fit(connection, league.name) for league in self._config.leagues)
        if unfitted:
            self._wake("refit")

    def _schedule_polls(self) -> None:
        wanted: dict[str, Job] = {}
        for league in self._config.leagues:
            if league.category:
                wanted[f"sync {league.category}"] = partial(self.poll, league.category)
                wanted[f"pages {league.category}"] = partial(self.read_pages, league.category)
            if league.sheet:
                wanted[f"sheet {league.name}"] = partial(self.poll_sheet, league.name)
        for name in self._polls - wanted.keys():
            self._scheduler.remove(name)
        for name in wanted.keys() - self._polls:
            self._scheduler.every(self._settings.sync_interval_seconds, name, wanted[name])
        self._polls = set(wanted)
