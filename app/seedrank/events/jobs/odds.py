"""An event's odds from its league's current fit."""

from collections.abc import Sequence

from sqlalchemy import Connection

from seedrank.core.records import Row
from seedrank.events.brackets import rules as brackets
from seedrank.events.brackets.odds import bracket_odds
from seedrank.events.jobs.progress import Progress, as_contest, as_seeding, drawn
from seedrank.events.pods.odds import title_odds
from seedrank.events.queries.events import EventOdds
from seedrank.model.arrays import Floats
from seedrank.ratings.jobs.games import Games

TOP_FOUR = "top four"
POD_SIMULATIONS = 4000


def odds_from_fit(
    connection: Connection, fit: Row, progress: Progress, simulations: int = POD_SIMULATIONS
) -> EventOdds:
    rules, games = progress.event.rules, Games(connection, fit, [each.racer_id for each in progress.event.entrants])
    chances = games.of_series(rules.best_of, rules.modes)
    if not rules.pod_rounds:
        return odds_of_bracket(progress, chances, fit["id"])
    # A file's results for later rounds are used when those come.
    played = progress.event.source.results if progress.event.source.kind == "file" else progress.used
    seeding, contests = as_seeding(progress.event), list(map(as_contest, played))
    top_four = list(map(str, progress.qualified))
    rows = title_odds(seeding, games.outcomes(), rules.pod_rounds, contests, simulations, top_four)
    rows.sort(key=lambda row: row["seeding"])
    p_win = {
        game.match: float(chances[0][:, game.seed - 1, game.opponent_seed - 1].mean(dtype=float))
        for game in progress.matches
        if game.state == "due" and game.seed and game.opponent_seed
    }
    return EventOdds([row["p_title"] for row in rows], {TOP_FOUR: [row["p_bracket"] for row in rows]}, p_win, fit["id"])


def odds_of_bracket(progress: Progress, games: Sequence[Floats], fit_id: int | None = None) -> EventOdds:
    rounds = drawn(progress.event)
    odds = bracket_odds(rounds, brackets.play(rounds, len(games), progress.used), games)
    p_reach = {name: chances.tolist() for name, chances in odds.p_reach.items()}
    return EventOdds(odds.p_title.tolist(), p_reach, odds.p_win, fit_id)
