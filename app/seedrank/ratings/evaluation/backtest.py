"""Forecasts later races from earlier ones alone, and scores models and baselines alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import ModelRace, Row
from seedrank.model.dataset import Dataset
from seedrank.model.forecasting.forecast import KEPT_DRAWS
from seedrank.model.interface import Model
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.sampling.posterior import Posterior
from seedrank.ratings.evaluation import backtest_rows
from seedrank.ratings.evaluation.baselines import Baseline, baseline_scores, installed_baselines
from seedrank.ratings.evaluation.race_scores import RaceScore, score_race

DEFAULT_UPDATES = 6
_TRAINING_SHARE = 3 / 8


@dataclass(frozen=True)
class Backtest:
    """A backtest sums its scores up in rows of plain values. A forecaster is a model or a baseline, by name."""

    # forecaster, metric, value, count
    scores: list[Row]
    # forecaster, against, metric, difference, low, high (a 90% interval; None if only one race was scored)
    differences: list[Row]
    # forecaster, kind, low, high, count, forecast, observed
    calibration: list[Row]
    # Each forecaster's score in each race.
    races: backtest_rows.Scores
    # model, races_fitted, races_forecast, cpu_seconds, gate_failures (None if it passed)
    fits: list[Row]
    # Why each baseline that could not run was left out.
    left_out: Mapping[str, str]


def blocks(races: Sequence[ModelRace], updates: int | None = DEFAULT_UPDATES) -> list[Sequence[int]]:
    """Return the positions, in start order, of the races that each fit forecasts. With no `updates`, each has one.

    Races that only inform are never forecast. The first three eighths of the others are only fitted, and more if
    nobody has finished by then.
    """
    if updates is not None and updates < 1:
        raise InputError("A backtest needs at least one update.")
    ordered = Dataset.of(races).races
    own = [position for position, race in enumerate(ordered) if race.role != "informs"]
    finishes = (n for n, position in enumerate(own) if any(entry.seconds for entry in ordered[position].entries))
    later = own[max(int(len(own) * _TRAINING_SHARE), next(finishes, len(own)) + 1) :]
    if not later:
        raise TooLittleDataError("There is nothing to backtest yet: it takes a race with a finish, and a later race.")
    size = math.ceil(len(later) / updates) if updates else 1
    return [later[start : start + size] for start in range(0, len(later), size)]


def backtest(
    races: Sequence[ModelRace],
    models: Sequence[tuple[Model, FitOptions]],
    updates: int | None = DEFAULT_UPDATES,
    further_baselines: Sequence[Baseline] = (),
) -> Backtest:
    """Score models and baselines on later races.

    A fit that fails its gates is scored all the same, and says so in `fits`.
    """
    later, ordered = blocks(races, updates), Dataset.of(races).races
    scores: dict[str, list[RaceScore]] = {model.name: [] for model, _ in models}
    baselines, left_out = installed_baselines(further_baselines)
    scores |= {each.name: list(baseline_scores(each, ordered, later)) for each in (*baselines, *further_baselines)}
    fits = []
    for model, options in models:
        for block in later:
            posterior = fit(model, ordered[: block[0]], options)
            draws = posterior.draws.thinned(KEPT_DRAWS)
            scores[model.name] += [score_race(model, draws, ordered[number]) for number in block]
            fits.append(_fit_row(posterior, block))
    return Backtest(
        scores=backtest_rows.score_rows(scores),
        differences=backtest_rows.difference_rows(scores),
        calibration=backtest_rows.calibration_rows(scores, ordered),
        races=scores,
        fits=fits,
        left_out=left_out,
    )


def _fit_row(posterior: Posterior, block: Sequence[int]) -> Row:
    return {
        "model": posterior.model.name,
        "races_fitted": len(posterior.dataset.races),
        "races_forecast": len(block),
        "cpu_seconds": posterior.cpu_seconds,
        "gate_failures": "; ".join(posterior.diagnostics.failures) or None,
    }
