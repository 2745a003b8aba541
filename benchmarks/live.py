"""How much the first finisher's time sharpens the forecast of the others', on the case study's later races."""

import numpy as np
import scoringrules

from benchmarks.datasets import timed_races
from benchmarks.measuring import report
from seedrank.core.processes.programs import executable
from seedrank.core.settings import load_settings
from seedrank.model.dataset import entrants
from seedrank.model.forecasting.forecast import KEPT_DRAWS, forecast
from seedrank.model.forecasting.live import Progress, runners_forecast
from seedrank.model.interface import Lineup
from seedrank.model.models import MODELS
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.ratings.evaluation.backtest import blocks

SHARES = (np.arange(40) + 0.5) / 40


def crps(predicted, seconds):
    finished = ~np.isnan(seconds)
    quantiles = np.column_stack([predicted.seconds_at(share) for share in SHARES])
    return np.atleast_1d(scoringrules.crps_quantile(seconds[finished], quantiles[finished], SHARES))


def measure(model):
    """Nobody's forfeit time is known, so all others are taken to be still running as the first one finishes."""
    races, before, after = timed_races("case_study"), [], []
    for block in blocks(races):
        posterior = fit(model, races[: block[0]], FitOptions(executable(model.program, load_settings())))
        draws = posterior.draws.thinned(KEPT_DRAWS)
        for race in (races[position] for position in block):
            seconds = np.array([entry.seconds for entry in race.entries], dtype=float)
            if np.isfinite(seconds).sum() > 1:
                first = np.arange(len(seconds)) == np.nanargmin(seconds)
                lineup = Lineup.of_race(
                    entrants(race), race.version, race.started_at.timestamp(), field_size=len(seconds)
                )
                progress = Progress(np.where(first, seconds, np.nan), np.zeros_like(first), 0)
                before += list(crps(forecast(model, draws, lineup), np.where(first, np.nan, seconds)))
                after += list(crps(runners_forecast(model, draws, lineup, progress)[0], seconds[~first]))
    report(
        model.name,
        finishes=len(after),
        crps_before=np.mean(before),
        crps_after=np.mean(after),
        cut=1 - np.mean(after) / np.mean(before),
    )


if __name__ == "__main__":
    measure(MODELS["form"])
