"""Brings stored races and seeds up to date with the two sites."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta

from seedrank.core.clock import now
from seedrank.core.errors import SeedrankError, SiteError, describe
from seedrank.core.http import NotFoundError, PassingError, PausedError, SiteClient, UnreachableError
from seedrank.core.processes import stopping
from seedrank.core.progress import log, task
from seedrank.core.records import MAP_RANDO_CATEGORY, Row
from seedrank.db.queries import seeds
from seedrank.db.runs import recorded
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.doubts import configured_doubts
from seedrank.leagues.jobs.selecting import apply_config, refresh_selections
from seedrank.leagues.queries import leagues
from seedrank.ratings.jobs.scoring import score_arrivals
from seedrank.scrape import queries
from seedrank.scrape.jobs.crawling import Crawler
from seedrank.scrape.jobs.room_modes import ModeRules
from seedrank.scrape.records import Tally
from seedrank.scrape.sites.maprando import fetch_seed

_FIRST_SEED_WAIT, _LONGEST_SEED_WAIT = timedelta(minutes=10), timedelta(weeks=1)
_FAILURES_THAT_MEAN_DOWN = 3
_SEEDS_PER_STAGE = 100

# This is told how many seconds a backfill has still to go, each time that more races are ready to be fitted.
OnBackfill = Callable[[float], None]


def sync(
    context: Context,
    league: str | None = None,
    *,
    full: bool = False,
    since: datetime | None = None,
    on_backfill: OnBackfill = lambda seconds: None,
) -> dict[str, Tally]:
    """Sync the category of one league, or of all that are configured."""
    chosen = apply_config(context, league, syncing=True).leagues
    if league:
        with context.reading(league) as (_, one):
            chosen = (one,)
    tallies = {}
    for category in dict.fromkeys(each.category for each in chosen if each.category):
        with context.database.lock(f"sync of {category}") as backend_pid:
            assert backend_pid
            tallies[category] = sync_holding_lock(
                context, category, backend_pid, full=full, since=since, on_backfill=on_backfill
            )
    for doubt in configured_doubts(context, league):
        log(doubt)
    return tallies


def sync_holding_lock(
    context: Context,
    category: str,
    backend_pid: int,
    *,
    full: bool = False,
    poll: bool = False,
    since: datetime | None = None,
    on_backfill: OnBackfill = lambda seconds: None,
) -> Tally:
    with context.database.transaction() as connection:
        state = queries.load_crawl(connection, category)
        if state.is_paused(now()):
            raise SiteError(state.last_error)
        queries.save_crawl(connection, category, last_attempt_at=now())
        modes = ModeRules.for_crawl(connection, category)
        if first := not state.newest_ended_at:
            modes.note_all_matched(connection)
    with recorded(context.database, "sync", category, backend_pid) as run, sites(context) as (racetime, maprando):
        # A recent attempt makes a service skip its poll, which it must not do after a restart.
        run.on_stop = lambda connection: queries.save_crawl(connection, category, last_attempt_at=state.last_attempt_at)
        try:
            has_seeds = category == MAP_RANDO_CATEGORY
            # Races that link seeds cannot be fitted until those are read.
            after_page = (lambda pages: None) if has_seeds else _in_seconds(racetime, on_backfill)
            crawler = Crawler(context, racetime, category, since, after_page, modes)
            crawler.crawl(full=full or bool(modes.edited and not first), poll=poll)
            if modes.edited and not since:
                with context.database.changing() as connection:
                    modes.note_all_matched(connection)
            if has_seeds:
                _read_seeds(context, maprando, crawler.tally, full, since, on_backfill)
        except Exception as error:
            if stopping.is_stop(error):
                raise
            with suppress(SeedrankError), context.database.changing() as connection:
                failure = failure_columns(error, describe(error))
                queries.save_crawl(connection, category, failures=state.failures + 1, **failure)
                refresh_selections(connection)
            raise
        with context.database.changing() as connection:
            backfilled = state.backfilled or (queries.load_crawl(connection, category).reached_end and not since)
            queries.save_crawl(
                connection, category, last_sync_at=now(), failures=0, last_error=None, backfilled=backfilled
            )
            refresh_selections(connection)
        score_arrivals(context)
        run.detail = crawler.tally.in_words()
        return crawler.tally


def failure_columns(error: Exception, message: str) -> Row:
    """Return what a `PollState` keeps of an error: its message, and any pause that the site asked for."""
    return {"last_error": message, "paused_until": error.until if isinstance(error, PausedError) else None}


def remember_pause(context: Context, category: str, error: SiteError) -> None:
    """Store the pause that an error asks for, if any, so that every job of the category keeps to it."""
    if isinstance(error, PausedError):
        with context.database.transaction() as connection:
            queries.save_crawl(connection, category, **failure_columns(error, str(error)))


@contextmanager
def sites(context: Context) -> Iterator[tuple[SiteClient, SiteClient]]:
    """Yield clients of racetime.gg and maprando.com, or in the demo of their simulation."""
    settings = context.settings
    with ExitStack() as stack:
        urls = [str(settings.racetime_url), str(settings.maprando_url)]
        if context.demo_sites:
            urls = [stack.enter_context(context.demo_sites())] * 2
        racetime, maprando = (stack.enter_context(SiteClient(url, settings.requests_per_second)) for url in urls)
        yield racetime, maprando


def seed_retry_wait(failures: int, *, not_found: bool) -> timedelta:
    """Return the wait after this many earlier failures. A passing fault is first retried at the very next sync."""
    steps = failures if not_found else failures - 2
    return min(_FIRST_SEED_WAIT * 4 ** min(steps, 10), _LONGEST_SEED_WAIT) if steps >= 0 else timedelta(0)


def _in_seconds(site: SiteClient, on_backfill: OnBackfill) -> Callable[[int], None]:
    """Return a callback that turns the requests left into seconds, and passes them to `on_backfill`."""
    started = time.monotonic()
    # With no rate limit, a site that has taken a minute so far is reckoned at a second a request.
    return lambda left: on_backfill(left * (site.seconds_per_request or time.monotonic() - started > 60))


def _read_seeds(
    context: Context, site: SiteClient, tally: Tally, full: bool, since: datetime | None, on_backfill: OnBackfill
) -> None:
    with context.database.transaction() as connection:
        unread = seeds.unread_seeds(connection, None if full else now(), since)
    if (minutes := len(unread) * site.seconds_per_request / 60) >= 1.5:
        log(f"Reading {len(unread)} seed pages, newest first, will take about {minutes:.0f} minutes")
    failures_in_a_row, after_stage = 0, _in_seconds(site, on_backfill)
    with task("Reading seed pages", len(unread) or 1) as advance:
        for done, (name, failures) in enumerate(unread.items(), 1):
            error = _read_seed(context, site, name, failures)
            tally.seeds_read, tally.seeds_failed = tally.seeds_read + (not error), tally.seeds_failed + bool(error)
            failures_in_a_row = failures_in_a_row + 1 if isinstance(error, PassingError) and not failures else 0
            if failures_in_a_row == _FAILURES_THAT_MEAN_DOWN:
                raise SiteError(f"Seed pages keep failing: {error} The races are stored; sync again later.")
            advance()
            if done % _SEEDS_PER_STAGE == 0:
                after_stage(len(unread) - done)


def _read_seed(context: Context, site: SiteClient, name: str, failures: int) -> SiteError | None:
    try:
        seed, page = fetch_seed(site, name)
    except (UnreachableError, PausedError):
        raise
    except SiteError as error:
        wait = seed_retry_wait(failures, not_found=isinstance(error, NotFoundError))
        # While a passing fault is retried at every sync, the seed's races stay as they were.
        retry_at = now() + wait if wait or not isinstance(error, PassingError) else None
        with context.database.changing() as connection:
            seeds.save_seed_failure(connection, name, str(error), retry_at)
            if retry_at:
                leagues.mark_stale(connection, category=MAP_RANDO_CATEGORY)
        return error
    with context.database.changing() as connection:
        seeds.save_seed(connection, seed, page)
        leagues.mark_stale(connection, category=MAP_RANDO_CATEGORY)
    return None
