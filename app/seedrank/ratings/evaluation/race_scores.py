"""Scores one forecast against what then happened. Lower is better for all but `time_coverage`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scoringrules

from seedrank.core.records import ModelRace
from seedrank.model.arrays import Flags, Floats
from seedrank.model.dataset import entrants
from seedrank.model.draws import Draws
from seedrank.model.forecasting.forecast import Forecast, forecast
from seedrank.model.interface import Lineup, Model

METRICS = {
    "pair_log_loss": "Log loss of who beats whom, over pairs that have a winner",
    "duel_log_loss": "That over races of two alone",
    "pair_wrong_order": "Share of those pairs in which the favourite lost; even odds count as half",
    "winner_log_loss": "Log loss of who wins, over races of two or more in which someone finished",
    "forfeit_log_loss": "Log loss of forfeiting or finishing, over entries",
    "time_crps": "Continuous ranked probability score of finish times, in seconds",
    "log_time_crps": "That of log times, in which short and long races count alike",
    "time_interval_score": "Interval score of the central 90% interval of finish times, in seconds",
    "time_coverage": "Share of finish times within that interval",
}
_OUTSIDE_INTERVAL = 0.1
_CRPS_SHARES = (np.arange(100) + 0.5) / 100
_SMALLEST_CHANCE = 1e-6


@dataclass(frozen=True)
class RaceScore:
    """`values` holds, for each metric that the forecast supports, one value per pair, race, entry or finish."""

    race: str
    values: Mapping[str, Floats]
    # The chance that each pair's winner was given, and each entry's forfeit chance if forfeits are forecast.
    p_pair_winner: Floats
    p_forfeit: Floats | None = None

    @property
    def totals(self) -> dict[str, tuple[float, int]]:
        """Return each metric's sum and count. Both add up over races, and their ratio is the score."""
        return {metric: (float(values.sum()), len(values)) for metric, values in self.values.items()}


def score_race(model: Model, draws: Draws, race: ModelRace) -> RaceScore:
    """Forecast a race from what was known at its start, and score that. `draws` need hold only its racers."""
    lineup = Lineup.of_race(
        entrants(race),
        race.version,
        race.started_at.timestamp(),
        seed=race.seed,
        field_size=len(race.entries),
        settings=race.settings,
        mode=race.mode,
    )
    predicted, seconds = forecast(model, draws, lineup), finish_seconds(race)
    order = score_order(race, predicted.p_beats, predicted.p_win)
    values = {**order.values, **_time_scores(predicted, seconds)}
    if predicted.p_forfeit is not None:
        values["forfeit_log_loss"] = _log_loss(
            np.where(np.isinf(seconds), predicted.p_forfeit, 1 - predicted.p_forfeit)
        )
    return RaceScore(race.name, values, order.p_pair_winner, predicted.p_forfeit)


def score_order(race: ModelRace, p_beats: Floats, p_win: Floats) -> RaceScore:
    """Score chances of order alone, each taken as given that the pair, or the race, has a winner."""
    seconds = finish_seconds(race)
    ahead = beats(race)
    won, lost = p_beats[ahead], p_beats.T[ahead]
    p_winner = np.divide(won, won + lost, out=np.full(len(won), 0.5), where=won + lost > 0)
    contested = len(seconds) > 1 and np.isfinite(seconds).any()
    p_first = [p_win[seconds == seconds.min()].sum() / p_win.sum()] if contested else []
    values = {
        "pair_log_loss": _log_loss(p_winner),
        "duel_log_loss": _log_loss(p_winner[: len(seconds) == 2]),
        "pair_wrong_order": (1 - np.sign(p_winner - 0.5)) / 2,
        "winner_log_loss": _log_loss(np.array(p_first)),
    }
    return RaceScore(race.name, values, p_winner)


def finish_seconds(race: ModelRace) -> Floats:
    """Return each entry's time, which is infinite for a forfeit."""
    return np.array([entry.seconds or np.inf for entry in race.entries], dtype=float)


def beats(race: ModelRace) -> Flags:
    """Return at [i, j] whether i finished, and j forfeited or was slower."""
    seconds = finish_seconds(race)
    return seconds[:, None] < seconds


def _time_scores(predicted: Forecast, seconds: Floats) -> dict[str, Floats]:
    finished = np.isfinite(seconds)
    observed = seconds[finished]
    low, high = (predicted.seconds_at(share)[finished] for share in (_OUTSIDE_INTERVAL / 2, 1 - _OUTSIDE_INTERVAL / 2))
    quantiles = _quantiles(predicted)[finished]
    scores = {
        "time_crps": scoringrules.crps_quantile(observed, quantiles, _CRPS_SHARES),
        "log_time_crps": scoringrules.crps_quantile(np.log(observed), np.log(quantiles), _CRPS_SHARES),
        "time_interval_score": scoringrules.interval_score(observed, low, high, _OUTSIDE_INTERVAL),
        "time_coverage": ((low <= observed) & (observed <= high)).astype(float),
    }
    return {metric: np.atleast_1d(values) for metric, values in scores.items()}


def _quantiles(predicted: Forecast) -> Floats:
    """Return starters x shares of times, given a finish. The CRPS needs them, since heavy tails have no mean."""
    times = predicted.finishes.sample(np.random.default_rng(0))
    weights = np.maximum(predicted.finishes.p_finish, _SMALLEST_CHANCE).astype(float)
    return np.asarray(np.exp(np.quantile(times, _CRPS_SHARES, axis=0, weights=weights, method="inverted_cdf").T))


def _log_loss(chance: Floats) -> Floats:
    return np.asarray(-np.log(np.clip(chance, _SMALLEST_CHANCE, 1)))
