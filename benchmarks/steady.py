"""How often racers whose skill never changes read as improving or declining: `python -m benchmarks.steady`."""

from datetime import UTC, datetime, timedelta

import numpy as np

from benchmarks.measuring import report
from seedrank.core.processes.programs import executable
from seedrank.core.records import CountedRace, Eligibility, Entry
from seedrank.core.settings import load_settings
from seedrank.model.forecasting.forecast import KEPT_DRAWS
from seedrank.model.models.form import FORM
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.summaries.racers import profile_rows

LEAGUES, RACERS, RACES = 20, 30, 120


def league(rng):
    skill, keenness, races = rng.normal(0, 0.18, RACERS), rng.dirichlet(np.ones(RACERS)), []
    for number in range(RACES):
        field = rng.choice(RACERS, rng.integers(2, 9), replace=False, p=keenness)
        seconds = 4000 * np.exp(0.17 * rng.normal() - skill[field] + 0.12 * rng.normal(size=len(field)))
        entries = tuple(
            Entry(f"r{racer}", "dnf") if rng.random() < 0.1 else Entry(f"r{racer}", "done", round(time))
            for racer, time in zip(field, seconds, strict=True)
        )
        started_at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=3 * number)
        races.append(CountedRace(f"race-{number}", started_at, f"race-{number}", entries))
    return races


if __name__ == "__main__":
    options, moving = FitOptions(executable(FORM.program, load_settings())), []
    for rng in np.random.default_rng(0).spawn(LEAGUES):
        posterior = fit(FORM, league(rng), options)
        rows = profile_rows(posterior, posterior.draws.thinned(KEPT_DRAWS), Eligibility())
        moving.append(np.mean([row["trend_q05"] > 0 or row["trend_q95"] < 0 for row in rows]))
    report(f"{LEAGUES} leagues", share_of_racers=np.mean(moving), in_the_worst_league=max(moving))
