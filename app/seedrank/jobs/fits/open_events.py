"""Keeps the odds of stored events current. They take too long for the transaction that moves their matches."""

from seedrank.jobs.context import Context
from seedrank.jobs.event_progress import progress_of
from seedrank.store import events, fits


def forecast_events(context: Context, only: int | None = None) -> bool:
    """Gives odds to the stored events whose results or fit have changed, and says whether it stored any."""
    with context.database.snapshot() as connection:
        waiting = events.awaiting_odds(connection, only)
    return sum(_forecast(context, event_id) for event_id in waiting) > 0


def _forecast(context: Context, event_id: int) -> bool:
    from seedrank.jobs.fits.draws import can_forecast
    from seedrank.jobs.fits.event_odds import POD_SIMULATIONS, odds_from_fit

    with context.database.snapshot() as connection:
        if not events.awaiting_odds(connection, event_id):
            return False
        progress = progress_of(connection, event := events.load_event(connection, event_id))
        fit = fits.current_fit(connection, event.league or "")
        if not (fit and can_forecast(fit)):
            return False
        odds = odds_from_fit(connection, fit, progress, 1 if progress.champion else POD_SIMULATIONS)
    with context.database.changing() as connection:
        return events.save_odds(connection, event_id, odds, progress.digest)
