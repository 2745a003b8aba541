"""Gathers everything that is said about one race, as plain arrays over its starters."""

from dataclasses import dataclass

import numpy as np

from seedrank.core.processes.cores import on_every_core
from seedrank.model.arrays import Floats, Ints, Rng
from seedrank.model.forecasting.forecast import Forecast

QUANTILES = {"seconds_q05": 0.05, "seconds_q50": 0.5, "seconds_q95": 0.95}
# 10,000 races of 150 starters: the chance of a place is then as exact as 1,000 draws allow.
_SIMULATED_TIMES = 1_500_000
_MOST_ROUNDS = 50
_RAKINGS, _RAKED = 300, 1e-7


@dataclass(frozen=True)
class Odds:
    p_no_finisher: float
    p_beats: Floats
    # [i, k] is the chance that i finishes in place k + 1.
    p_places: Floats
    # p_win, p_forfeit, p_under, line_seconds and QUANTILES. NaN where there is no answer.
    columns: dict[str, Floats]
    # In a race under way: the fewest behind any runner's odds.
    effective_draws: float | None = None


def odds_of(forecast: Forecast, under_seconds: float | None = None) -> Odds:
    unknown = np.full(len(forecast.p_win), np.nan)
    columns = {
        "p_win": forecast.p_win,
        "p_forfeit": unknown if forecast.p_forfeit is None else forecast.p_forfeit,
        "p_under": forecast.p_under(under_seconds) if under_seconds else unknown,
        "line_seconds": forecast.line_seconds,
        **dict(zip(QUANTILES, on_every_core(forecast.seconds_at, QUANTILES.values()), strict=True)),
    }
    return Odds(forecast.p_no_finisher, forecast.p_beats, places(forecast), columns)


def places(forecast: Forecast) -> Floats:
    """Return the chance of each place. Those after the first are simulated, since quadrature would cost too much.

    The counts are then scaled to the exact chances that each racer finishes.
    """
    outcomes = forecast.outcomes
    draws, starters = outcomes.skill.shape

    def places_taken(rng: Rng) -> Ints:
        times = outcomes.results(np.zeros(starters, dtype=np.intp), rng)
        filled = np.arange(starters) < np.isfinite(times).sum(axis=1, keepdims=True)
        return np.asarray((np.argsort(times, axis=1) * starters + np.arange(starters))[filled])

    rounds = np.random.default_rng(0).spawn(min(_MOST_ROUNDS, -(-_SIMULATED_TIMES // (draws * starters))))
    counts = np.bincount(np.concatenate(on_every_core(places_taken, rounds)), minlength=starters**2)
    later = counts.reshape(starters, starters)[:, 1:] + 1e-6
    by_racer, by_place = np.maximum(forecast.p_finish - forecast.p_win, 0), later.sum(axis=0) / (draws * len(rounds))
    # The simulation's error in the number of finishers belongs to the places that are in doubt.
    doubt = np.maximum(by_place * (1 - by_place), 1e-12)
    by_place = np.clip(by_place + (by_racer.sum() - by_place.sum()) * doubt / doubt.sum(), 0, 1)
    for _ in range(_RAKINGS):
        later *= by_place / np.maximum(later.sum(axis=0), 1e-300)
        later *= (by_racer / np.maximum(later.sum(axis=1), 1e-300))[:, None]
        if (abs(later.sum(axis=0) - by_place) < _RAKED).all():
            break
    return np.column_stack([forecast.p_win, later])
