"""Loads results files into a league, all of them or nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.records import fold
from seedrank.imports.files.results.layouts import Hints
from seedrank.imports.files.results.races import read_results
from seedrank.imports.jobs.loading import Loader
from seedrank.imports.queries import stored as imports
from seedrank.imports.records import Imported, Permissions
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import source_of
from seedrank.leagues.jobs.selecting import checked_config, refresh_selections, save_config, save_leagues
from seedrank.leagues.league import League
from seedrank.ratings.jobs.scoring import score_arrivals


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
    """Import files into a league. A dry run does all the work, and rolls it back.

    In a scraped league, each name must be a known racer's or be listed in `new`.
    """
    with context.database.snapshot() as connection:
        known = stored_leagues(connection)
        config = checked_config(context, connection)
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
    return done


def _new_league(name: str) -> League:
    try:
        return League(name=name.strip())
    except ValidationError:
        raise InputError(
            f"{name!r} cannot name a league. Use up to 63 letters, digits, spaces, - _ and dots."
        ) from None
