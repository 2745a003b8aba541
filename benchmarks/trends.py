"""Whether a rating follows a racer who breaks through, and gives no trend to those who do not.

python -m benchmarks.trends [--leagues 10] [--noise 0.07]
"""

import argparse
from datetime import UTC, datetime, timedelta

import numpy as np

from benchmarks.measuring import report
from seedrank.core.processes.programs import executable
from seedrank.core.records import Eligibility, Entry, ModelRace
from seedrank.core.settings import load_settings
from seedrank.model.models.form import FORM
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.sampling.posterior import reference_racers
from seedrank.model.summaries.trends import trends

DAYS, GAIN = 360, 0.2
# The breakthrough runs from 90 to 30 days before the end.
GAINS = {
    "nobody improves": lambda racer, day, entered: 0,
    "all improve with time": lambda racer, day, entered: GAIN * day / DAYS,
    "all improve with practice": lambda racer, day, entered: 0.08 * np.log1p(entered / 3),
    "one breaks through": lambda racer, day, entered: GAIN * (racer == 0) * np.clip((day - DAYS + 90) / 60, 0, 1),
}


def league(rng, gain, noise=0.07, racers=30, races=180):
    """Return a year's races, and each racer's true skill at its end. Racer 0 enters three races in ten."""
    talent, keenness, entered = rng.normal(0, 0.18, racers), rng.dirichlet(np.full(racers - 1, 2)), np.zeros(racers)
    # A third of the racers join during the year.
    debut, simulated = np.maximum(rng.uniform(-2 * DAYS, 0.9 * DAYS, racers - 1), 0), []
    for number, day in enumerate(np.linspace(0, DAYS, races)):
        chances = keenness * (debut <= day)
        field = 1 + rng.choice(racers - 1, rng.integers(2, 9), replace=False, p=chances / chances.sum())
        field = np.append(field, [0] * (rng.random() < 0.3)).astype(int)
        skill = talent + gain(np.arange(racers), day, entered)
        seconds = 4000 * np.exp(0.17 * rng.normal() - skill[field] + noise * rng.normal(size=len(field)))
        entered[field] += 1
        entries = tuple(
            Entry(str(racer), "dnf") if rng.random() < 0.1 else Entry(str(racer), "done", round(time))
            for racer, time in zip(field, seconds, strict=True)
        )
        started_at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=day)
        simulated.append(ModelRace(f"race-{number}", started_at, f"race-{number}", entries))
    return simulated, skill


def judge(races, truth):
    """Return the share of established racers with a trend, whether racer 0 improves, and how much of GAIN shows."""
    posterior = fit(FORM, races, FitOptions(executable(FORM.program, load_settings())))
    dataset, rows = posterior.dataset, trends(posterior)
    rising, falling = (
        np.array([sign * (row[end] or 0) > 0 for row in rows]) for sign, end in ((1, "trend_q05"), (-1, "trend_q95"))
    )
    reference, truth = reference_racers(dataset, Eligibility()), truth[list(map(int, dataset.racers))]
    error = posterior.published["skill"].mean(axis=0) - truth + truth[reference].mean()
    racer, has_trend = dataset.racers.index("0"), [row["trend"] is not None for row in rows]
    return (
        (rising | falling)[has_trend].mean(),
        rising[racer],
        1 + error[racer] / GAIN,
        bool(posterior.diagnostics.failures),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=10)
    parser.add_argument("--kinds", nargs="+", choices=GAINS, default=GAINS)
    parser.add_argument("--noise", type=float, default=0.07, help="the sd of log times on one seed")
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        rngs = np.random.default_rng(0).spawn(arguments.leagues)
        with_trend, found, in_skill, rejected = np.transpose(
            [judge(*league(rng, GAINS[kind], arguments.noise)) for rng in rngs]
        )
        own = {"found": found.mean(), "share_in_skill": in_skill.mean(), "least": in_skill.min()}
        report(
            kind,
            with_a_trend=with_trend.mean(),
            in_the_worst_league=with_trend.max(),
            rejected=rejected.sum(),
            **own if kind == "one breaks through" else {},
        )
