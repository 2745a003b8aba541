"""Works out an event's odds from a fit of its league."""

from dataclasses import replace

from sqlalchemy import Connection

from seedrank.core.records import Row
from seedrank.events.brackets.odds import bracket_odds
from seedrank.events.brackets.progress import replay
from seedrank.events.pods.odds import title_odds
from seedrank.events.records import EventOdds, Progress
from seedrank.ratings.jobs.games import Games

POD_SIMULATIONS = 4000


def odds_from_fit(
    connection: Connection, fit: Row, progress: Progress, simulations: int = POD_SIMULATIONS
) -> EventOdds:
    event, rules = progress.event, progress.event.rules
    games = Games(connection, fit, [each.racer_id for each in event.entrants])
    chances = games.of_series(rules.longest, rules.modes)
    if not rules.pod_rounds:
        return replace(bracket_odds(*replay(event, progress.games), chances), fit_id=fit["id"])
    # A file's results for later rounds are used when those come.
    played = event.source.results if event.source.kind == "file" else progress.used
    odds = title_odds(event.seeds, games.outcomes(), rules.pod_rounds, played, simulations, progress.qualified)
    p_win = {
        game.match: float(chances[0][:, game.seed - 1, game.opponent_seed - 1].mean(dtype=float))
        for game in progress.matches
        if game.state == "due" and game.seed and game.opponent_seed
    }
    return replace(odds, p_win=p_win, fit_id=fit["id"])
