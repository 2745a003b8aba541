"""Finds the mode that a user typed."""

import difflib

from sqlalchemy import Connection

from seedrank.errors import InputError
from seedrank.leagues.league import League
from seedrank.records import fold
from seedrank.store import modes

_MOST_LISTED = 12


def find_mode(connection: Connection, league: League, typed: str) -> str:
    """As the league spells it. In a league with modes, "" stands for the races that have none."""
    named = () if isinstance(league.modes, str) else (name for name, _ in league.modes)
    known = list(dict.fromkeys((*modes.raced_modes(connection, league.name), *named)))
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
