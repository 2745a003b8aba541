"""Leagues of shapes that nothing was tuned on. Each must publish under the default model and settings.

python -m benchmarks.shapes [--leagues 60]
"""

import argparse
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from benchmarks.measuring import report
from seedrank.core.processes.programs import executable
from seedrank.core.records import Entry, ModelRace
from seedrank.core.settings import load_settings
from seedrank.leagues.league import DEFAULT_MODEL
from seedrank.model.sampling.fitting import FitOptions
from seedrank.ratings.jobs.sampling import fit_and_summarise


@dataclass(frozen=True)
class Shape:
    racers: int
    fields: tuple[int, ...]
    races: int
    typical_seconds: float
    noise: float
    seed_spread: float
    # Times are rounded up to this share of the typical one, and slower ones than `limit` times it are entered as that.
    resolution: float
    limit: float
    forfeit_share: float
    days_between: tuple[float, ...]
    unfinished_race: bool
    rng_seed: int

    def league(self, most_entries):
        rng, started_at, races, entries = np.random.default_rng(self.rng_seed), datetime(2005, 1, 1, tzinfo=UTC), [], 0
        skill = rng.normal(0, 0.2, max(self.racers, *self.fields))
        while len(races) < self.races and entries < most_entries:
            field = rng.choice(len(skill), self.fields[len(races) % len(self.fields)], replace=False)
            pace = np.exp(rng.normal(0, self.seed_spread) - skill[field] + self.noise * rng.standard_t(5, len(field)))
            seconds = self.typical_seconds * np.minimum(np.ceil(pace / self.resolution) * self.resolution, self.limit)
            quits = rng.random(len(field)) < (1 if self.unfinished_race and len(races) == 1 else self.forfeit_share)
            quits[0] &= bool(races)
            results = tuple(
                Entry(f"r{racer}", "dnf") if quit else Entry(f"r{racer}", "done", float(time))
                for racer, time, quit in zip(field, seconds, quits, strict=True)
            )
            races.append(ModelRace(f"race-{len(races)}", started_at, f"race-{len(races)}", results))
            started_at += timedelta(days=float(rng.choice(self.days_between)) / max(self.races / 12, 1))
            entries += len(field)
        return races


def shapes(most_races):
    def some(*values):
        return st.lists(st.sampled_from(values), min_size=1, max_size=3).map(tuple)

    return st.builds(
        Shape,
        racers=st.sampled_from([1, 2, 5, 30, 400]),
        fields=some(2, 1, 3, 8, 40, 300),
        races=st.sampled_from([most_races, 1, 3, 12]),
        typical_seconds=st.sampled_from([4000, 20, 100_000]),
        noise=st.sampled_from([0.1, 0.005, 0.4]),
        seed_spread=st.sampled_from([0.15, 0, 0.7]),
        resolution=st.sampled_from([1e-4, 0.02, 0.25]),
        limit=st.sampled_from([np.inf, 1]),
        forfeit_share=st.sampled_from([0.15, 0, 0.7]),
        days_between=some(7, 0, 1500),
        unfinished_race=st.booleans(),
        rng_seed=st.integers(0, 1000),
    )


def fits_of_shapes(leagues, most_races, most_entries, rng_seed=0):
    """Each shape that is drawn, with its findings."""
    drawn = []

    @seed(rng_seed)
    @settings(max_examples=leagues, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(shapes(most_races))
    def draw(shape):
        drawn.append(shape)

    draw()
    options = FitOptions(executable(DEFAULT_MODEL, load_settings()))
    for shape in drawn:
        yield shape, fit_and_summarise(DEFAULT_MODEL, shape.league(most_entries), options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=60)
    rejected = 0
    for shape, findings in fits_of_shapes(parser.parse_args().leagues, 150, 1200, rng_seed=1):
        report(shape, cpu_seconds=findings.fit["sampler_cpu_seconds"], outcome=findings.rejection or "published")
        rejected += bool(findings.rejection)
    sys.exit(f"{rejected} were rejected." if rejected else 0)
