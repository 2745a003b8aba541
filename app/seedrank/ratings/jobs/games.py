"""Forecasts one-on-one games on new seeds, and series of them from any score. It stores nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from seedrank.core.errors import InputError
from seedrank.core.records import Row, fold, public_id
from seedrank.core.series import Score, wins_needed
from seedrank.db.queries import reads
from seedrank.leagues.context import Reader
from seedrank.leagues.jobs.lookup import find_mode, require_fit
from seedrank.leagues.league import League
from seedrank.model.arrays import Floats
from seedrank.model.draws import Draws
from seedrank.model.forecasting.series import final_scores, game_chances
from seedrank.model.interface import Outcomes
from seedrank.model.models import model_named
from seedrank.ratings.jobs.draws import Conditions, forecast_draws, lineup_of, modes_at_stake
from seedrank.ratings.jobs.predicting import Question, conditions_of, starters_of

# 256 MB. Fields of over 250 reach it, and then use fewer draws.
_MOST_CHANCES = 64_000_000


def game_modes(connection: Connection, league: League, typed: Sequence[str], best_of: int) -> tuple[str, ...]:
    """Return each game's mode as the league spells it. A single one holds for every game."""
    if not typed:
        return ()
    if len(typed) not in (1, best_of):
        raise InputError(f"Give one --mode, or one for each game: best of {best_of} cannot take {len(typed)}.")
    return tuple(find_mode(connection, league, mode) for mode in typed) * (best_of // len(typed))


class Games:
    """These are games among some racers, of whom None is a newcomer. Arrays run over them in the order given."""

    def __init__(self, connection: Connection, fit: Row, racer_ids: Sequence[str | None]) -> None:
        self._fit, self._keys = fit, [racer or f"newcomer/{at}" for at, racer in enumerate(racer_ids)]
        self._draws = forecast_draws(connection, fit, [racer for racer in racer_ids if racer])

    def models_modes(self, connection: Connection, modes: Sequence[str]) -> bool:
        return any(modes_at_stake(connection, self._fit, self._draws, mode) for mode in {*modes} or [None])

    def outcomes(self) -> Outcomes:
        return self._outcomes(self._keys, self._draws, Conditions())

    def _outcomes(self, keys: Sequence[str], draws: Draws, conditions: Conditions) -> Outcomes:
        """Draw outcomes from the same random stream each time, so that a draw keeps its skills under any conditions."""
        lineup = lineup_of(self._fit, keys, conditions, field_size=2)
        return model_named(self._fit["model"]).outcomes(draws, lineup, np.random.default_rng(0))

    def of_series(self, best_of: int, modes: Sequence[str] = (), conditions: Conditions | None = None) -> list[Floats]:
        """Return draws x racers x racers of chances for each game. `modes` has one for each game, or is empty."""
        in_order = list[str | None](modes) or [None] * best_of
        draws = self._draws.thinned(_MOST_CHANCES // (len(self._keys) ** 2 * len(set(in_order))))
        # They are worked out in a fixed order, so that a series has the same odds in a bracket as in `predict`.
        keys = sorted(self._keys, key=public_id)
        back = np.array([keys.index(key) for key in self._keys])
        chances = {
            mode: game_chances(self._outcomes(keys, draws, replace(conditions or Conditions(), mode=mode)))[
                :, back[:, None], back
            ]
            for mode in set(in_order)
        }
        return [chances[mode] for mode in in_order]


def predict_series(
    context: Reader, question: Question, best_of: int, score: Score, modes: Sequence[str], league: str | None = None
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
        models_modes = games.models_modes(connection, in_order)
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
    about = {"league": chosen.name, "model": fit["model"], "fit_id": fit["id"], "models_modes": models_modes}
    return about | {"best_of": best_of, "score": list(score), "modes": list(in_order), "racers": racers}
