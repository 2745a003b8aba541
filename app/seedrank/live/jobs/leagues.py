"""Reads what overlays and live pages need of a league, through the public layer."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from seedrank.core.clock import now
from seedrank.core.errors import UnknownError
from seedrank.core.records import fold
from seedrank.core.series import Score
from seedrank.db.queries import reads
from seedrank.leagues.context import PublicReader
from seedrank.leagues.jobs.lookup import directory, fit_at
from seedrank.leagues.names import Directory
from seedrank.live import queries
from seedrank.live.matches import Match, Standing, history_of, scores_of, standing_at
from seedrank.live.timelines import LONGEST_DELAY
from seedrank.model.forecasting.series import series_chance
from seedrank.public.addresses import league_folder, race_page
from seedrank.public.events import event_record
from seedrank.ratings.jobs.games import Games

# A reading reaches this much further back than any delay, for requests that were made before it.
_SPARE = timedelta(minutes=2)


@dataclass(frozen=True)
class StreamedLeague:
    """A league as far back as a delay reaches, so that one reading serves overlays of every delay."""

    name: str
    category: str | None
    racers: Directory
    fit_times: Sequence[datetime]
    # Each event's history is here by its name, the newest event first.
    events: Mapping[str, Sequence[Standing]]

    def events_at(self, at: datetime, name: str = "") -> list[Standing]:
        """Return every event as it stood at a moment, or only the one of a name."""
        found = [standing_at(history, at) for event, history in self.events.items() if fold(name) in ("", fold(event))]
        if name and not found:
            known = f"Its events are {', '.join(self.events)}." if self.events else "It has none."
            raise UnknownError(f"{self.name} has no event {name!r}. {known}", tuple(self.events))
        return found

    def fit_time_at(self, at: datetime) -> datetime | None:
        """Return when the fit was published that forecasts of a moment come from: before the first, the latest."""
        return self.fit_times[bisect_right(self.fit_times, at) - 1] if self.fit_times else None


def streamed_league(reader: PublicReader, name: str) -> StreamedLeague:
    with reader.reading(name) as (connection, league):
        since = now() - LONGEST_DELAY - _SPARE
        stored = reads.view_rows(connection, "events", "created_at DESC", league.name)
        events = {row["event"]: history_of(event_record(connection, row), since) for row in stored}
        fit_times = queries.fit_times(connection, league.name, since)
        return StreamedLeague(league.name, league.category, directory(connection, league), fit_times, events)


def series_odds(reader: PublicReader, match: Match, at: datetime) -> dict[Score, float]:
    """Return the first racer's chance of a match from each score, by the fit that was current at a moment."""
    with reader.reading(match.league) as (connection, league):
        games = Games(connection, fit_at(connection, league, at), [side.racer_id for side in match.sides])
    chances = [game[:, 0, 1].astype(float) for game in games.of_series(match.best_of, match.modes)]
    return {score: float(series_chance(chances, score).mean()) for score in scores_of(match.best_of)}


def result_pages(reader: PublicReader, race: str, served: Sequence[str]) -> list[str]:
    """Return a stored race's pages in the report, those of the leagues that count it first."""
    with reader.database.public_snapshot() as connection:
        distances = queries.leagues_of_race(connection, race)
    leagues = sorted((league for league in served if league in distances), key=distances.__getitem__)
    return [league_folder(league) + race_page(race) for league in leagues]
