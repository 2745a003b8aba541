"""What the demo runs beyond `run`."""

from seedrank.jobs.context import Context
from seedrank.store import reads

_UPDATES = 2


def backtest_unless_current(context: Context) -> None:
    """No race follows the demo's fit, so only a backtest can fill its page of forecasts."""
    with context.reading(None) as (connection, league):
        stored = reads.view_rows(connection, "analyses", "analysis", league.name)
    if not any(row["analysis"] == "backtest" and not row["out_of_date"] for row in stored):
        from seedrank.jobs.fits.backtesting import backtest

        backtest(context, league.name, [], _UPDATES)
