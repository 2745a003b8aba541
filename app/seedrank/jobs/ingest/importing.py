"""Loads results files into a league, all of them or nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from seedrank.clock import now
from seedrank.errors import InputError
from seedrank.jobs.context import Context, stored_leagues
from seedrank.jobs.fits.open_events import forecast_events
from seedrank.jobs.fits.scoring import score_arrivals
from seedrank.jobs.ingest.loading import Imported, Loader, Permissions
from seedrank.jobs.lookup import source_of
from seedrank.jobs.selecting import check_config, refresh_selections, save_config, save_leagues
from seedrank.leagues.league import League
from seedrank.records import fold
from seedrank.sources.files.results.layouts import Hints
from seedrank.sources.files.results.races import read_results
from seedrank.store import imports


def import_results(
    context: Context,
    files: Path | Sequence[Path],
    name: str,
    new: Sequence[str] = (),
    *,
    hints: Hints | None = None,
    stored: Literal["add", "replace"] | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> Imported:
    """In a scraped league, names must be known racers or be listed in `new`. A dry run does it all, and rolls back."""
    with context.database.snapshot() as connection:
        known = stored_leagues(connection)
        check_config(config := context.config(connection))
        known |= {league.name: league for league in config.leagues}
        league = next((each for each in known.values() if fold(each.name) == fold(name)), None) or _new_league(name)
        usual_seconds = imports.median_finish(connection, source_of(league))
    found = read_results([files] if isinstance(files, Path) else files, now(), hints, usual_seconds)
    with context.database.changing() as connection:
        save_leagues(connection, [league])
        done = Loader(connection, league, found, Permissions(new, stored, lambda race: force)).load(usual_seconds)
        if dry_run:
            connection.rollback()
            return done
        save_config(connection, config)
        refresh_selections(connection)
    score_arrivals(context)
    forecast_events(context)
    return done


def _new_league(name: str) -> League:
    try:
        return League(name=name.strip())
    except ValidationError:
        raise InputError(
            f"{name!r} cannot name a league. Use up to 63 letters, digits, spaces, - _ and dots."
        ) from None
