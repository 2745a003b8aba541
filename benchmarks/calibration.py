"""Simulation-based calibration (Talts et al. 2018) of any model.

Leagues are drawn from the model's prior and its `outcomes`, then fitted by its Stan program. If all three agree and the
sampler works, each true value ranks uniformly among its posterior draws.

    python -m benchmarks.calibration form hierarchical [--leagues 200] [--races 16] [--wrong-likelihood]
"""

import argparse
import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
from scipy.stats import chisquare

from seedrank.core import progress
from seedrank.core.processes.programs import executable
from seedrank.core.records import Entry, ModelRace, Priors
from seedrank.core.settings import load_settings
from seedrank.model import forfeits
from seedrank.model.dataset import Dataset
from seedrank.model.interface import Lineup
from seedrank.model.models import model_named
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.summaries.entries import log_likelihoods

PRIORS = Priors(typical_finish_seconds=(1800, 5400))
# The chance that a right model fails, shared among the quantities.
FALSE_ALARM = 0.01
# Narrow at the ends, where an overconfident posterior puts the truth.
RANK_EDGES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
DRAWS = 199


@dataclass(frozen=True)
class Calibration:
    """`ranks` holds, per quantity, the share of draws below the truth in each league."""

    ranks: dict[str, np.ndarray]
    gate_failures: int
    cpu_seconds: float

    @property
    def p_values(self):
        return {
            name: chisquare(np.histogram(ranks, RANK_EDGES)[0], len(ranks) * np.diff(RANK_EDGES)).pvalue
            for name, ranks in self.ranks.items()
        }

    @property
    def passed(self):
        return min(self.p_values.values()) > FALSE_ALARM / len(self.ranks)

    @property
    def coverage(self):
        """Of central 90% intervals, over all quantities."""
        return float(np.mean(np.abs(np.array(list(self.ranks.values())) - 0.5) < 0.45))


def schedule(count, informing):
    """A year with two versions and settings, three modes, duels, a regular, late debuts and a large first field."""
    rng, start, races = np.random.default_rng(0), datetime(2024, 1, 1, tzinfo=UTC), []
    for number in range(count):
        rivals = rng.choice(np.arange(1, 7 + number // 4), 6 if number == 0 else rng.integers(1, 5), replace=False)
        entries = tuple(Entry(f"racer-{racer}", "done", 3600.0) for racer in (0, *rivals))
        settings = {"Doors": "Beam" if number % 4 == 3 else "Ammo"}
        mode = "abc"[number % 5 // 2]
        version, role = str(1 + 16 * number // count // 9), "informs" if informing and mode == "c" else "counts"
        name, started_at = f"race-{number}", start + timedelta(days=384 / count * number)
        races.append(ModelRace(name, started_at, name, entries, version, settings, role, mode))
    return Dataset.of(races)


def simulate(model, design, rng):
    """A draw from the prior, and races that follow from it."""
    while True:
        rng_seed = rng.integers(2**63)
        truth = model.prior(design, PRIORS, 1, np.random.default_rng(rng_seed))
        outcomes = _outcomes(model, truth, design)
        played_out = outcomes.sample(rng)
        winner = forfeits.best_of_others(played_out, design.race)
        concedes = (played_out > winner) & (rng.random(winner.shape) < outcomes.p_concede)
        finished = (np.isfinite(played_out) & ~concedes)[0]
        # Every other race has the times of its forfeits: quits at once, and concessions as the winner finishes.
        stopped = np.where(concedes & np.isfinite(played_out), winner + 1e-9, 0)[0]
        seconds = np.where(finished, np.exp(played_out[0]), np.exp(stopped) * (design.race % 2))
        results = iter(zip(finished, seconds.tolist(), strict=True))
        races = [
            replace(race, entries=tuple(_entry(entry.racer_id, *next(results)) for entry in race.entries))
            for race in design.races
        ]
        # A prior may depend on results, as anchors do. Keeping leagues by their results alone leaves ranks uniform.
        refitted = model.prior(Dataset.of(races), PRIORS, 1, np.random.default_rng(rng_seed))
        if finished.any() and all(np.array_equal(truth[name], refitted[name]) for name in model.parameters):
            return truth, races


def calibrate(model, leagues, races=16, rng_seed=0):
    rng, program = np.random.default_rng(rng_seed), executable(model.program, load_settings())
    design = schedule(races, model.learns_from_others)
    rows, gate_failures, cpu_seconds = [], 0, 0.0
    with progress.task(f"Calibrating {model.name}", leagues) as advance:
        for league in range(leagues):
            truth, simulated = simulate(model, design, rng)
            posterior = fit(model, simulated, FitOptions(program, PRIORS, rng_seed=league))
            true, drawn = (_quantities(model, d, posterior.dataset) for d in (truth, posterior.draws.thinned(DRAWS)))
            rows.append({name: _rank(true[name], drawn[name], rng) for name in true if np.ptp(drawn[name])})
            gate_failures += bool(posterior.diagnostics.failures)
            cpu_seconds += posterior.cpu_seconds
            advance()
    return Calibration({name: np.array([row[name] for row in rows]) for name in rows[0]}, gate_failures, cpu_seconds)


def with_wrong_likelihood(model, factor=1.5):
    """The model, with times noisier than its program believes."""

    def outcomes(draws, lineup, rng):
        right = model.outcomes(draws, lineup, rng)
        return replace(right, times=replace(right.times, scale=factor * right.times.scale))

    return replace(model, outcomes=outcomes)


def _entry(racer, finished, seconds):
    return Entry(racer, "done", seconds) if finished else Entry(racer, "dnf", forfeit_seconds=seconds or None)


def _outcomes(model, draws, dataset):
    rng = np.random.default_rng(0)
    return model.outcomes(model.complete(draws, dataset, rng), Lineup.of_entries(dataset), rng)


def _quantities(model, draws, dataset):
    """The first and last of each parameter, and the log likelihood, which sees errors that no one parameter shows."""
    parts = log_likelihoods(_outcomes(model, draws, dataset), dataset, slice(None))
    quantities = {"log likelihood": sum(parts).sum(axis=1)}
    for name in model.parameters:
        columns = draws[name].shape[1]
        for column in sorted({0, columns - 1}) if columns else ():
            quantities[f"{name}[{column}]" if columns > 1 else name] = draws[name][:, column]
    return quantities


def _rank(true, drawn, rng):
    return ((drawn < true).sum() + rng.random()) / (len(drawn) + 1)


def main():
    parser = argparse.ArgumentParser(description="Simulation-based calibration. Exits with 1 if a model fails.")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--leagues", type=int, default=200)
    parser.add_argument("--races", type=int, default=16, help="in each league")
    parser.add_argument("--wrong-likelihood", action="store_true", help="simulate noisier times than the program's")
    arguments = parser.parse_args()
    passed = True
    for model in map(model_named, arguments.models):
        result = calibrate(
            with_wrong_likelihood(model) if arguments.wrong_likelihood else model, arguments.leagues, arguments.races
        )
        worst = sorted(result.p_values.items(), key=lambda item: item[1])[:3]
        print(
            f"{model.name}: {'passes' if result.passed else 'FAILS'} on {arguments.leagues} leagues and "
            f"{len(result.ranks)} quantities. Smallest p: {', '.join(f'{name} {p:.2g}' for name, p in worst)} "
            f"(limit {FALSE_ALARM / len(result.ranks):.2g}). 90% intervals cover {result.coverage:.1%}. "
            f"{result.gate_failures} fits failed their gates. Sampling took {result.cpu_seconds:.0f} CPU s."
        )
        passed &= result.passed
    sys.exit(not passed)


if __name__ == "__main__":
    main()
