"""`run`: sync, then refit."""

from contextlib import suppress
from datetime import datetime

from seedrank.errors import FitError
from seedrank.jobs.context import Context
from seedrank.jobs.fits.refit import Refit, refit
from seedrank.jobs.ingest.sync import in_words, sync
from seedrank.jobs.selecting import apply_config
from seedrank.progress import log
from seedrank.store import fits

_WORTH_AN_EARLY_FIT_SECONDS = 5


def run(context: Context, league: str | None = None, *, since: datetime | None = None, full: bool = False) -> Refit:
    """During a long first sync, it publishes once from the latest races."""
    apply_config(context, league, syncing=True)
    with context.reading(league) as (connection, chosen):
        has_fit = bool(fits.current_fit(connection, chosen.name))

    def publish_early(seconds_left: float) -> None:
        nonlocal has_fit
        if not has_fit and seconds_left > _WORTH_AN_EARLY_FIT_SECONDS:
            with suppress(FitError):
                log(f"{refit(context, chosen.name).message} Older races are still being fetched.")
                has_fit = True

    for category, tally in sync(context, chosen.name, since=since, full=full, on_backfill=publish_early).items():
        log(f"Synced {category}: {in_words(tally)}")
    return refit(context, chosen.name)
