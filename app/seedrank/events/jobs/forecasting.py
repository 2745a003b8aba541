"""Keeps the odds of stored events current. They take too long for the transaction that moves their matches."""

from seedrank.db.queries import fits
from seedrank.events.jobs.progress import digest_of, progress_of
from seedrank.events.queries import events
from seedrank.leagues.context import Context


def forecast_events(context: Context, only: int | None = None) -> bool:
    """Give odds to the named events whose results or fit have changed, and return whether any were stored."""
    with context.database.snapshot() as connection:
        waiting = events.awaiting_odds(connection, only)
    return sum(_forecast(context, event_id) for event_id in waiting) > 0


def _forecast(context: Context, event_id: int) -> bool:
    from seedrank.events.jobs.odds import POD_SIMULATIONS, odds_from_fit
    from seedrank.ratings.jobs.draws import can_forecast

    with context.database.snapshot() as connection:
        if not events.awaiting_odds(connection, event_id):
            return False
        progress = progress_of(connection, event := events.load_event(connection, event_id))
        fit = fits.current_fit(connection, event.league or "")
        if not (fit and can_forecast(fit)):
            return False
        odds = odds_from_fit(connection, fit, progress, 1 if progress.champion else POD_SIMULATIONS)
    with context.database.changing() as connection:
        if unchanged := digest_of(progress) == events.stored_digest(connection, event_id):
            events.save_odds(connection, event_id, odds)
        return unchanged
