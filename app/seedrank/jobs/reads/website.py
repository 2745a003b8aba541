"""The reads that only the website makes."""

from dataclasses import dataclass

from seedrank import text
from seedrank.errors import UnknownError
from seedrank.jobs.context import Context
from seedrank.jobs.selecting import served_leagues
from seedrank.leagues.league import MAIN
from seedrank.sources.racetime import room_name
from seedrank.store import fits, modes, reads
from seedrank.store.leagues import load_leagues
from seedrank.store.marks import Marks, read_marks

__all__ = ["Marks", "RatedLeague", "marks", "rated_leagues", "require_league", "room_name"]


@dataclass(frozen=True)
class RatedLeague:
    """`racers` are full names, best first."""

    name: str
    racers: list[str]
    modes: list[str]


def marks(context: Context) -> Marks:
    with context.database.snapshot() as connection:
        return read_marks(connection)


def rated_leagues(context: Context) -> list[RatedLeague]:
    """Those that are served and have a fit."""
    with context.database.snapshot() as connection:
        names = [name for name in served_leagues(context, connection) if fits.current_fit(connection, name)]
        return [
            RatedLeague(
                name,
                list(map(text.full_name, reads.leaderboard(connection, name))),
                modes.raced_modes(connection, name),
            )
            for name in sorted(names, key=lambda name: name != MAIN)
        ]


def require_league(context: Context, name: str) -> None:
    """Raises UnknownError in words that suit an address rather than a command."""
    with context.database.snapshot() as connection:
        stored = tuple(load_leagues(connection))
    if name.casefold() not in map(str.casefold, stored):
        raise UnknownError(f"There is no league {name!r}.", stored)
