"""Defines what a model is. Summaries, forecasts, checks and backtests know models through this file alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from seedrank.core.records import Priors
from seedrank.model.arrays import Floats, Ints, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Axis, Draws
from seedrank.model.forfeits import best_of_others
from seedrank.model.times import LogTimes

NEW_SEED = "new/"
SEED_QUANTILES = {"easy": 0.1, "typical": 0.5, "hard": 0.9}


@dataclass(frozen=True)
class Lineup:
    """A lineup holds the starts to forecast, in one race or many. A racer or seed unknown to the fit is new."""

    racers: Sequence[str]
    seeds: Sequence[str]
    versions: Sequence[str]
    # Each start in seconds since 1970; NaN stands for the latest race that the fit knows.
    at: Floats
    # Entrants in each start's race; NaN stands for the league's usual field.
    field_sizes: Floats
    # Each start's seed settings; an empty mapping stands for the league's usual ones.
    settings: Sequence[Mapping[str, str]]
    # Each start's mode; None stands for one drawn from the league's recent counted races.
    modes: Sequence[str | None]
    # Fixes every new seed at this quantile of difficulty, instead of drawing it.
    seed_quantile: float | None = None

    @classmethod
    def of_race(
        cls,
        racers: Sequence[str],
        version: str,
        at: float,
        *,
        seed: str = NEW_SEED,
        field_size: float = np.nan,
        settings: Mapping[str, str] | None = None,
        mode: str | None = None,
        seed_quantile: float | None = None,
    ) -> "Lineup":
        n = len(racers)
        starts, sizes = np.full(n, at), np.full(n, float(field_size))
        return cls(racers, [seed] * n, [version] * n, starts, sizes, [settings or {}] * n, [mode] * n, seed_quantile)

    @classmethod
    def of_entries(cls, dataset: Dataset, entries: slice = slice(None)) -> "Lineup":
        """Line up a dataset's own entries, as they were raced."""
        race, seed = dataset.race[entries], dataset.seed[entries]
        return cls(
            racers=[dataset.racers[racer] for racer in dataset.racer[entries]],
            seeds=[dataset.seeds[number] for number in seed],
            versions=[dataset.versions[version] for version in dataset.seed_version[seed]],
            at=dataset.race_at[race],
            field_sizes=dataset.field_size[entries].astype(float),
            settings=[dataset.races[number].settings for number in race],
            modes=[dataset.races[number].mode for number in race],
        )

    def seed_quantiles(self, draws: int, seeds: int, rng: Rng) -> Floats:
        """Draw uniform values, draws x new seeds. They are stratified, since a seed is most of a forecast's spread."""
        if self.seed_quantile is not None:
            return np.full((draws, seeds), self.seed_quantile)
        return rng.permuted(np.tile((np.arange(draws)[:, None] + 0.5) / draws, seeds), axis=0)


@dataclass(frozen=True)
class Outcomes:
    """These say, per draw and start, whether the racer quits, their time if not, and whether they would concede.

    The fastest who does not quit wins. Any other who would concede forfeits too.
    """

    # None if forfeits are not modelled.
    p_quit: Floats | None
    times: LogTimes
    # As of each start, from the model's own zero. `times.location + skill` is the same for all on a seed.
    skill: Floats
    p_concede: Floats | float = 0
    # A quit comes at a share of the racer's time that has the CDF `share ** quit_power`.
    quit_power: Floats | float = 1
    # The mean log of a concession's time over the winner's.
    concede_delay: Floats | float = 1

    @cached_property
    def p_stay(self) -> Floats:
        return np.ones_like(self.times.location) if self.p_quit is None else 1 - self.p_quit

    def sample(self, rng: Rng) -> Floats:
        """Draw the log times that decide who wins. A quit's is infinite."""
        times = self.times.sample(rng)
        return np.where(rng.random(times.shape) < self.p_stay, times, np.inf)

    def results(self, race: Ints, rng: Rng) -> Floats:
        """Draw the log times that a race's results would show, infinite for any forfeit. `race` is each start's."""
        times = self.sample(rng)
        conceded = (rng.random(times.shape) < self.p_concede) & (times > best_of_others(times, race))
        return np.where(conceded, np.inf, times)


@dataclass(frozen=True)
class Inputs:
    """These are a Stan program's data, and the further axes and constants that the model's functions need."""

    data: Mapping[str, Any]
    constants: Draws = field(default_factory=lambda: Draws({}, {}, {}))
    # Where to start each sampled scalar that is not a raw value. The sampler finds their scales.
    start: Mapping[str, float] = field(default_factory=dict)
    # Entries that finished, but whose times the model leaves out.
    untimed: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    # The program's vectors whose elements are scalars of the model, with their names. Such a vector may be empty.
    vectors: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    name: str
    summary: str
    program: str
    build: Callable[[Dataset, Priors], Inputs]
    # The program's parameters block, in order: raw values near standard normal, and scalars that have a `start`.
    sampled: Mapping[str, Axis]
    # Its transformed parameters that are published and that the functions below read.
    parameters: Mapping[str, Axis]
    # Draws x racers at a time, in log time; higher is faster and the zero is the model's own.
    skills: Callable[[Draws, float, Rng], Floats]
    # Draws x seeds, and draws x versions: the median log seconds of a racer whose skill is that zero.
    difficulties: Callable[[Draws], tuple[Floats, Floats]]
    # Draws whatever is unknown, new seeds first. It must work on draws that hold only the lineup's racers and seeds.
    outcomes: Callable[[Draws, Lineup, Rng], Outcomes]
    # Adds what `outcomes` needs from the whole fit, such as the racers that newcomers resemble.
    complete: Callable[[Draws, Dataset, Rng], Draws]
    # So many draws of `parameters` from the prior, with the constants, for checks and calibration.
    prior: Callable[[Dataset, Priors, int, Rng], Draws]
    # Draws x racers of the change in skill between two times that is the racer's own. None if skills are fixed.
    own_change: Callable[[Draws, float, float, Rng], Floats] | None = None
    # Whether it is also fitted to races that only inform, which takes modes.
    learns_from_others: bool = False
    # Sampled scalars with a lower bound of zero.
    positive: frozenset[str] = frozenset()
    # Raise it when `outcomes` can no longer use the draws that earlier fits stored.
    draws_version: int = 1


def sparse_data(name: str, matrix: Any) -> dict[str, Any]:
    """Lay a CSR matrix out as Stan's `csr_matrix_times_vector` takes it."""
    return {f"{name}_start": matrix.indptr + 1, f"{name}_column": matrix.indices + 1, f"{name}_value": matrix.data}


def dataset_keys(dataset: Dataset) -> dict[Axis, tuple[str, ...]]:
    return {"racer": dataset.racers, "seed": dataset.seeds, "version": dataset.versions}
