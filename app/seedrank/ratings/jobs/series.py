"""Forecasts one best-of-N series from any score, and stores nothing."""

from collections.abc import Sequence

from seedrank.core.errors import InputError
from seedrank.core.records import Row, fold, public_id
from seedrank.core.series import Score, wins_needed
from seedrank.db.queries import reads
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import require_fit
from seedrank.model.forecasting.series import final_scores
from seedrank.ratings.jobs.games import Games, game_modes
from seedrank.ratings.jobs.predicting import Question, conditions_of, starters_of


def predict_series(
    context: Context, question: Question, best_of: int, score: Score, modes: Sequence[str], league: str | None = None
) -> Row:
    """Return the JSON of `predict --best-of`, with racers in the order given."""
    needed = wins_needed(best_of)
    if len(question.names) != 2:
        raise InputError(f"A series is between two racers, not {len(question.names)}.")
    if max(score) > needed or min(score) == needed:
        raise InputError(f"A best of {best_of} cannot stand at {score[0]}-{score[1]}: it ends when one has {needed}.")
    with context.reading(league) as (connection, chosen):
        fit, starters = require_fit(connection, chosen), starters_of(connection, chosen, question)
        in_order, fitted = game_modes(connection, chosen, modes, best_of), reads.components(connection, chosen.name)
        # Worked out in a fixed order, so that the order of asking changes no number.
        pair = sorted(starters, key=lambda each: (public_id(each.racer_id or ""), fold(each.name)))
        games = Games(connection, fit, [each.racer_id for each in pair])
        chances = games.of_series(best_of, in_order, conditions_of(connection, chosen, question))
    racers = []
    for starter, own_score in zip(starters, (score, score[::-1]), strict=True):
        own = [game[:, (at := pair.index(starter)), 1 - at].astype(float) for game in chances]
        endings = final_scores(own, own_score).items()
        p_scores = {f"{wins}-{losses}": float(chance.mean()) for (wins, losses), chance in endings if wins > losses}
        racers.append(
            {
                "racer_id": starter.racer_id,
                "name": starter.name,
                "newcomer": starter.racer_id not in fitted,
                "p_win": float(sum(p_scores.values())),
                "p_next_game": None if needed in score else float(own[sum(score)].mean()),
                "p_scores": p_scores,
            }
        )
    about = {"league": chosen.name, "model": fit["model"], "fit_id": fit["id"], "models_modes": games.models_modes}
    return about | {"best_of": best_of, "score": list(score), "modes": list(in_order), "racers": racers}
