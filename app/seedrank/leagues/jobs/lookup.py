"""Finds the racer, race, mode or fit that a user means."""

import difflib
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, true

from seedrank.core.clock import now
from seedrank.core.errors import InputError, UnknownError
from seedrank.core.records import Row, fold
from seedrank.db.queries import fits, mode_boards, races, reads
from seedrank.leagues.league import League
from seedrank.leagues.names import Directory
from seedrank.leagues.queries import reveals
from seedrank.leagues.rules import names_of

_MOST_LISTED = 12


def source_of(league: League) -> ColumnElement[bool]:
    return races.of_source(league.category, [league.name, league.history_from])


def _in_view(league: League | None, unrevealed: bool) -> ColumnElement[bool]:
    """Select the races that can be named. Only an organiser's own commands reach one before it is revealed."""
    return (source_of(league) if league else true()) & (true() if unrevealed else reveals.revealed())


def directory(connection: Connection, league: League | None, *, unrevealed: bool = False) -> Directory:
    """Return the racers of a league's source, or of every source."""
    if league and not unrevealed:
        return Directory(*reads.accounts(connection, league.name))
    return Directory(*races.racers_of(connection, _in_view(league, unrevealed)))


def find_race(connection: Connection, league: League | None, text: str, *, unrevealed: bool = False) -> str:
    """Return the name of the race that is meant by its full name, its last part, or its room's address."""
    wanted = fold(text.partition("://")[2].partition("/")[2].partition("?")[0] or text).strip("/")
    if league and not unrevealed:
        names = reads.race_names(connection, league.name)
    else:
        names = races.names_of(connection, _in_view(league, unrevealed))
    short = {name: fold(names_of(name)[1]) for name in names}
    found = [name for name in names if fold(name) == wanted] or [name for name in names if short[name] == wanted]
    if len(found) > 1:
        raise InputError(f"{text!r} could be {' or '.join(found)}. Give the full name.")
    if not found:
        close = difflib.get_close_matches(wanted.rpartition("/")[2], short.values(), 3)
        where = f"the races of {league.name}" if league else "the stored races"
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        raise UnknownError(f"{text!r} is not among {where}.{advice}", tuple(close))
    return found[0]


def require_fit(connection: Connection, league: League) -> Row:
    if fit := fits.shown_fit(connection, league.name):
        return fit
    raise UnknownError(f"The league {league.name} has no fit yet. Run `seedrank refit --league {league.name}`.")


def fit_at(connection: Connection, league: League, at: datetime | None) -> Row:
    """Return the fit that was current at a recent moment, which knows no later result, or else the current fit."""
    fit = fits.shown_fit(connection, league.name, by=at) if at else None
    has_draws = fit and (fit["superseded_at"] or now()) > now() - fits.DRAWS_KEPT_FOR
    return fit if fit and has_draws else require_fit(connection, league)


def choose_fit(connection: Connection, league: League, as_of: datetime | None, fit_id: int | None) -> Row:
    if as_of and fit_id:
        raise InputError("Give --as-of or --fit, not both.")
    if not (as_of or fit_id):
        return require_fit(connection, league)
    if fit := fits.shown_fit(connection, league.name, by=as_of, fit_id=fit_id):
        return fit
    wanted = f"fit published by {as_of:%Y-%m-%d %H:%M} UTC" if as_of else f"published fit {fit_id}"
    raise InputError(f"The league {league.name} has no {wanted}. dashboard.fits lists them.")


def find_mode(connection: Connection, league: League, typed: str) -> str:
    """Return the mode as the league spells it. In a league with modes, "" stands for the races that have none."""
    named = () if isinstance(league.modes, str) else (name for name, _ in league.modes)
    known = list(dict.fromkeys((*mode_boards.raced_modes(connection, league.name), *named)))
    if not known:
        raise InputError(f"{league.name} has no mode {typed!r}. Its races have no modes.")
    if typed in known:
        return typed
    if found := [mode for mode in (*known, "") if fold(mode) == fold(typed)]:
        return found[0]
    by_fold = {fold(mode): mode for mode in known}
    close = [by_fold[each] for each in difflib.get_close_matches(fold(typed), by_fold)]
    listed = list(dict.fromkeys((*close, *known)))[:_MOST_LISTED]
    rest = f", and {len(known) - len(listed)} more in dashboard.modes" if len(known) > len(listed) else ""
    raise InputError(f"{league.name} has no mode {typed!r}. Its modes are {', '.join(listed)}{rest}.")
