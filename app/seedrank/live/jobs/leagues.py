"""Reads what overlays and live pages need of a league, through the public layer."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from seedrank.core.clock import now
from seedrank.leagues.context import PublicReader
from seedrank.leagues.jobs.lookup import directory
from seedrank.leagues.names import Directory
from seedrank.live import queries
from seedrank.live.timelines import LONGEST_DELAY
from seedrank.public.addresses import league_folder, race_page


@dataclass(frozen=True)
class StreamedLeague:
    """A league as far back as a delay reaches, so that one reading serves overlays of every delay."""

    name: str
    category: str | None
    racers: Directory
    fit_times: Sequence[datetime]

    def fit_time_at(self, at: datetime) -> datetime | None:
        """Return when the fit was published that forecasts of a moment come from: before the first, the latest."""
        return self.fit_times[bisect_right(self.fit_times, at) - 1] if self.fit_times else None


def streamed_league(reader: PublicReader, name: str) -> StreamedLeague:
    with reader.reading(name) as (connection, league):
        fit_times = queries.fit_times(connection, league.name, now() - 2 * LONGEST_DELAY)
        return StreamedLeague(league.name, league.category, directory(connection, league), fit_times)


def result_pages(reader: PublicReader, race: str, served: Sequence[str]) -> list[str]:
    """Return a stored race's pages in the report, those of the leagues that count it first."""
    with reader.database.public_snapshot() as connection:
        distances = queries.leagues_of_race(connection, race)
    leagues = sorted((league for league in served if league in distances), key=distances.__getitem__)
    return [league_folder(league) + race_page(race) for league in leagues]
