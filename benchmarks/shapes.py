"""Leagues of shapes that nothing was tuned on. Each must publish under the default model and settings.

python -m benchmarks.shapes [--leagues 60]
"""

import argparse
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from benchmarks.measuring import report
from seedrank.jobs.fits.sampling import fit_and_summarise
from seedrank.leagues.league import DEFAULT_MODEL
from seedrank.model.sampling.fitting import FitOptions
from seedrank.records import CountedRace, Entry
from seedrank.runtime.programs import executable
from seedrank.settings import load_settings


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
            races.append(CountedRace(f"race-{len(races)}", started_at, f"race-{len(races)}", results))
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


def each_publishes(leagues, most_races, most_entries, note=lambda shape, races, findings: None):
    options = FitOptions(executable(DEFAULT_MODEL, load_settings()))

    @settings(
        max_examples=leagues,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(shapes(most_races))
    def publishes(shape):
        races = shape.league(most_entries)
        findings = fit_and_summarise(DEFAULT_MODEL, races, options)
        note(shape, races, findings)
        assert findings.tables, findings.rejection
        # A league's only established racer is its zero.
        unsure = [row for row in findings.tables["skills"] if row["skill_q05"] < row["skill"] < row["skill_q95"]]
        assert [row["skill"] for row in findings.tables["skills"] if row not in unsure] in ([], [0])
        assert all(0 < row["typical_seconds"] < np.inf for row in findings.tables["profiles"])

    publishes()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=60)

    def show(shape, races, findings):
        entries = sum(len(race.entries) for race in races)
        report(shape, entries=entries, cpu_seconds=findings.fit["sampler_cpu_seconds"], draws=findings.fit["draws"])

    each_publishes(parser.parse_args().leagues, 150, 1200, show)
