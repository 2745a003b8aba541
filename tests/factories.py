"""Small leagues, written out or simulated."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks.datasets import SHARED
from seedrank.core.processes.programs import executable
from seedrank.core.records import HEADLINE, Entry, ModelRace, Race, Seed
from seedrank.core.settings import load_settings
from seedrank.model.sampling.fitting import FitOptions, fit

START = datetime(2024, 1, 1, 20, tzinfo=UTC)
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="the reference material is not at ../shared")


def counted_race(day, results, version="1", **fields):
    """`results` maps racers to seconds, or to None for a forfeit."""
    entries = tuple(Entry(racer, "done" if seconds else "dnf", seconds) for racer, seconds in results.items())
    name = fields.pop("name", f"race-{day}")
    return ModelRace(name, START + timedelta(days=day), fields.pop("seed", name), entries, version, **fields)


def simulated_races(races=40, racers=12, field=5, rng_seed=0):
    """Racer `r0` is the slowest and each next one 5% faster. The second half is on version 2."""
    rng = np.random.default_rng(rng_seed)
    league = []
    for day in range(races):
        level = np.log(4500) + rng.normal(0, 0.15)
        results = {
            f"r{racer}": None if rng.random() < 0.12 else float(np.exp(level - 0.05 * racer + rng.normal(0, 0.1)))
            for racer in rng.choice(racers, field, replace=False)
        }
        league.append(counted_race(day, results, "1" if day < races / 2 else "2"))
    return league


def fitted(model, races, **options):
    return fit(model, races, FitOptions(executable(model.program, load_settings()), **options))


def room(results=None, day=0, **fields):
    """A race of the site that `main` counts, given `seed()`."""
    results = {"ann": 3600.0, "bob": 4000.0} if results is None else results
    entries = tuple(Entry(racer, "done" if seconds else "dnf", seconds) for racer, seconds in results.items())
    start = START + timedelta(days=day)
    usual = {"name": f"smr/race-{day}", "category": "smr", "goal": "Map Rando", "seeds": ("s",), "ended_at": start}
    return Race(started_at=start, entries=entries, **usual | fields)


def seed(version="113", **rows):
    headline = {"Version": version, "Skill assumption": "Hard", "Item progression": "Tricky"}
    headline |= {label.replace("_", " "): value for label, value in rows.items()}
    return Seed("s", version, {(HEADLINE, label): value for label, value in headline.items()})
