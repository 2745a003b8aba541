"""Backtests a service's leagues unasked, so that the page of forecasts is never empty."""

from datetime import timedelta

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.text import counted
from seedrank.db.runs import recorded
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.selecting import checked_config
from seedrank.ratings.jobs.refit import races_to_fit
from seedrank.ratings.queries import forecasts

WAIT_AFTER_A_FAILURE = timedelta(hours=6)
_LOWEST_PRIORITY = 19


def backtest_if_due(context: Context, league: str) -> bool:
    """Backtest a league if that is due and no service is backtesting any, and return whether it was done."""
    with context.database.lock("backtest", wait=False) as backend_pid:
        if not (backend_pid and _is_due(context, league)):
            return False
        from seedrank.ratings.evaluation.backtest import DEFAULT_UPDATES
        from seedrank.ratings.jobs.backtesting import backtest

        with recorded(context.database, "backtest", league, backend_pid) as run:
            done = backtest(context, league, [], DEFAULT_UPDATES, _LOWEST_PRIORITY)
            run.detail = f"Backtested {done['models'][0]} on {counted(done['races_forecast'], 'race')}."
    return True


def _is_due(context: Context, league: str) -> bool:
    interval_days = context.settings.backtest_interval_days
    with context.database.snapshot() as connection:
        if not forecasts.awaits_backtest(connection, league, interval_days, WAIT_AFTER_A_FAILURE):
            return False
        from seedrank.ratings.evaluation.backtest import blocks

        known = stored_leagues(connection)
        try:
            # A broken configuration has an alarm of its own, and would fail the backtest.
            checked_config(context, connection)
            blocks(races_to_fit(connection, known[league], known))
        except (InputError, TooLittleDataError):
            return False
    # The study under way may be a user's own backtest.
    with context.database.lock(f"study of {league}", wait=False) as is_free:
        return bool(is_free)
