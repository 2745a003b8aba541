"""Deletes a league, or one race that was imported into it."""

from dataclasses import dataclass

from sqlalchemy import Connection

from seedrank.core.errors import InputError
from seedrank.db.queries import fits, races
from seedrank.imports.queries import dropping, sheets
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs import ranking
from seedrank.leagues.jobs.lookup import find_race
from seedrank.leagues.league import League
from seedrank.people.jobs.enforcing import enforce


@dataclass(frozen=True)
class Plan:
    """A deletion that awaits consent. `comes_back` says that the configuration still names the league.

    `missing` are the other races that the league's sheet is broken for lacking.
    """

    league: League
    race: str | None
    losses: dropping.Losses
    comes_back: bool
    missing: list[str]


def plan_drop(context: Context, league: str, race: str | None = None) -> Plan:
    with context.database.snapshot() as connection:
        return _plan(context, connection, league, race)


def drop(context: Context, plan: Plan) -> None:
    """Delete what was planned, or nothing if that has changed since."""
    with context.database.changing() as connection:
        if _plan(context, connection, plan.league.name, plan.race).losses != plan.losses:
            raise InputError(f"{plan.league.name} changed in the meantime, so nothing was deleted. Run this again.")
        if plan.race:
            dropping.drop_race(connection, plan.race)
        else:
            dropping.drop_league(connection, plan.league.name)
        with_gaps = fits.fits_with(connection, plan.losses.racers)
        dropping.drop_racers(connection, plan.losses.racers)
        enforce(connection)
        ranking.restate(connection, with_gaps)


def _plan(context: Context, connection: Connection, name: str, race: str | None) -> Plan:
    # An empty name would otherwise mean the default league.
    if not name.strip() or (race is not None and not race.strip()):
        raise InputError("The name of what to drop is empty.")
    league, stored = context.league(connection, name), stored_leagues(connection)
    if race:
        race = _imported_race(connection, league, race)
    elif seasons := [each.name for each in stored.values() if each.history_from == league.name]:
        raise InputError(f"{league.name} is the history of {' and '.join(seasons)}. Drop or change that first.")
    config = context.last_good_config(connection)
    # With no file, a league that is dropped leaves the stored configuration too.
    configured = config.leagues if context.has_config_file or not config.named else ()
    comes_back = not race and any(each.name == league.name for each in configured)
    missing = [each for each in sheets.load_missing(connection, league.name) if race and each != race]
    return Plan(league, race, dropping.losses(connection, league.name, race), comes_back, missing)


def _imported_race(connection: Connection, league: League, text: str) -> str:
    race = find_race(connection, league, text, unrevealed=True)
    of_sheet = races.names_of(connection, sheets.from_sheet(league.name, league.sheet.key)) if league.sheet else []
    if race in of_sheet and race not in sheets.load_missing(connection, league.name):
        raise InputError(f"{race} is the sheet's, so a sync would bring it back. Delete its rows there, and sync.")
    if race in races.names_of(connection, races.of_source(None, [league.name])):
        return race
    if race.startswith("import/"):
        raise InputError(f"{race} was imported into {league.history_from}. Drop it from that league.")
    raise InputError(f"{race} is the site's, so a sync would bring it back. Use `seedrank correct exclude --race`.")
