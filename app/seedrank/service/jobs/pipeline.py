"""Runs several subjects' jobs in turn, for `run`, `refit` and the demo."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import datetime

from seedrank.core.errors import FitError, SiteError
from seedrank.core.progress import log, task
from seedrank.db.queries import fits, reads
from seedrank.discord.jobs.posting import posting_afterwards
from seedrank.events.jobs.forecasting import forecast_events
from seedrank.imports.jobs.sheets import poll_sheets
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.selecting import apply_config
from seedrank.ratings.jobs.refit import Refit
from seedrank.ratings.jobs.refit import refit as refit_league
from seedrank.scrape.jobs.room_pages import PageReader
from seedrank.scrape.jobs.sync import sync

_WORTH_AN_EARLY_FIT_SECONDS = 5
_DEMO_BACKTEST_UPDATES = 2


def run(context: Context, league: str | None = None, *, since: datetime | None = None, full: bool = False) -> Refit:
    """Sync a league and refit it. During a long first sync, also publish once from the latest races."""
    apply_config(context, league, syncing=True)
    with posting_afterwards(context, league):
        return _sync_and_refit(context, league, since, full)


def refit(context: Context, league: str | None, *, model: str | None = None, force: bool = False) -> Refit:
    """Refit a league, and give its stored events their odds from the new fit."""
    done = refit_league(context, league, model=model, force=force)
    forecast_events(context)
    return done


def _sync_and_refit(context: Context, league: str | None, since: datetime | None, full: bool) -> Refit:
    with context.reading(league) as (connection, chosen):
        has_fit = bool(fits.current_fit(connection, chosen.name))

    def publish_early(seconds_left: float) -> None:
        nonlocal has_fit
        if not has_fit and seconds_left > _WORTH_AN_EARLY_FIT_SECONDS:
            with suppress(FitError):
                log(f"{refit(context, chosen.name).message} Older races are still being fetched.")
                has_fit = True

    for category, tally in sync(context, chosen.name, since=since, full=full, on_backfill=publish_early).items():
        log(f"Synced {category}: {tally.in_words()}")
    try:
        for sheet, tally in poll_sheets(context, chosen.name).items():
            log(f"Synced the {sheet}: {tally.in_words()}")
    except SiteError as error:
        # It has raised its alarm, and a slip in one row must not keep every other race from being rated.
        log(str(error))
    if not chosen.category:
        return refit(context, chosen.name)
    return _refit_while_reading(context, chosen.name, PageReader(context, chosen.category, since, full))


def _refit_while_reading(context: Context, league: str, reader: PageReader) -> Refit:
    """Refit while rooms' pages are read, and again if they held news. Wait for a few pages, to save a second fit."""
    if not (due := reader.due()):
        return refit(context, league)
    with ThreadPoolExecutor(1) as pool:
        try:
            reading = pool.submit(reader.read_for_command)
            if reader.seconds_needed(len(due)) < _WORTH_AN_EARLY_FIT_SECONDS:
                wait([reading], _WORTH_AN_EARLY_FIT_SECONDS)
            if reading.done():
                reading.result()
                return refit(context, league)
            first = refit(context, league)
            log(f"{first.message} Forfeit times are still being fetched.")
            with task("Reading room pages"):
                found = reading.result()
        finally:
            reader.stop.set()
    second = refit(context, league) if found else first
    return second if second.outcome == "published" else first


def backtest_unless_current(context: Context) -> None:
    """Backtest the demo's league, since no race follows its fit and nothing else can fill its page of forecasts."""
    with context.reading(None) as (connection, league):
        stored = reads.view_rows(connection, "analyses", "analysis", league.name)
    if not any(row["analysis"] == "backtest" and not row["out_of_date"] for row in stored):
        from seedrank.ratings.jobs.backtesting import backtest

        backtest(context, league.name, [], _DEMO_BACKTEST_UPDATES)
