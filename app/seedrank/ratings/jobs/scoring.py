"""Keeps the standing scorecard: each arriving race is scored against the fit that was current when it started."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from sqlalchemy import Connection

from seedrank.core.records import Row, anonymised
from seedrank.db.queries import races
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import source_of
from seedrank.leagues.jobs.selecting import compute_selection, refresh_selections
from seedrank.ratings.jobs.draws import can_forecast, forecast_draws
from seedrank.ratings.queries import forecasts


def score_arrivals(context: Context) -> None:
    with context.database.changing() as connection:
        refresh_selections(connection)
        scorable = filter(can_forecast, forecasts.races_to_score(connection))
        for league, arrivals in groupby(scorable, lambda row: row["league"]):
            _score(connection, league, list(arrivals))


def _score(connection: Connection, league: str, arrivals: Sequence[Row]) -> None:
    from seedrank.model.models import model_named
    from seedrank.ratings.evaluation.scorecard import scorecard_rows, shown_ratings, site_slope

    known = stored_leagues(connection)
    fitted = {race.name: race for race in compute_selection(connection, known[league], known).fitted}
    rooms = races.load_races(connection, source_of(known[league]))
    stored = [replace(race, entries=tuple(map(anonymised, race.entries))) for race in rooms]
    ratings = {race.name: shown_ratings(fitted[race.name], race) for race in stored if race.name in fitted}
    first_start = fitted[arrivals[0]["race"]].started_at
    rated = [(fitted[name], shown) for name, shown in ratings.items() if shown is not None]
    # Only counted races arrive to be scored, but those that inform tell the site's slope too.
    slope = site_slope([each for each in rated if each[0].started_at < first_start])
    for arrival in arrivals:
        race = fitted[arrival["race"]]
        field = [entry.racer_id for entry in race.entries if entry.racer_id]
        draws = forecast_draws(connection, arrival, field)
        rows = scorecard_rows(model_named(arrival["model"]), draws, race, ratings[race.name], slope)
        scored_with = {"fit_id": arrival["id"], "digest": arrival["digest"]}
        forecasts.save_race_score(connection, league, race.name, [row | scored_with for row in rows])
