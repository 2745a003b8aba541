"""A league as `form` sees it: who raced what and when, which times count, and the priors."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seedrank.model.arrays import Flags, Floats, Ints
from seedrank.model.dataset import Dataset
from seedrank.model.draws import PERIOD, RACER, SCALAR, SEED, Axis, Draws
from seedrank.model.interface import dataset_keys, sparse_data
from seedrank.model.models.form.baselines import ERA, SETTING, Baselines
from seedrank.model.models.form.careers import Careers, novelty
from seedrank.model.models.form.priors import FormPriors
from seedrank.records import Priors

_LEAST_NOISE = 0.003
_ALWAYS_OUTLYING = 8


@dataclass(frozen=True)
class Design:
    dataset: Dataset
    careers: Careers
    baselines: Baselines
    priors: FormPriors
    # The entries whose times count.
    timed: Ints

    @staticmethod
    def of(dataset: Dataset, priors: Priors, without: Collection[str] = ()) -> "Design":
        timed = np.flatnonzero(dataset.finished)[~_outlying(dataset, 2 * priors.skill_factor)]
        parts = Careers.of(dataset), Baselines.of(dataset), FormPriors.of(dataset, priors, without)
        return Design(dataset, *parts, timed)

    @cached_property
    def noise_floor(self) -> float:
        """At least the sd of rounding to the times' resolution, so that ties cannot drive the noise to zero."""
        log_seconds = np.log(self.dataset.seconds[self.timed])
        alike = np.unique(log_seconds, return_counts=True)[1]
        p_tie = alike @ (alike - 1) / len(log_seconds) ** 2
        # Two normal values, rounded to a step, tie with the chance step / (2 * sqrt(pi) * sd).
        resolution = 2 * np.pi**0.5 * log_seconds.std() * p_tie
        return float(max(resolution / 12**0.5, _LEAST_NOISE))

    @cached_property
    def centres(self) -> dict[str, float]:
        """Of the covariates of forfeits, over entries."""
        careers, period = self.careers, self.careers.entry_period
        return {
            "mean_experience": careers.experience[period].mean(),
            "mean_novelty": novelty(careers.experience)[period].mean(),
            "mean_field": self.baselines.seed_field[self.dataset.seed].mean(),
        }

    def constants(self) -> Draws:
        """What skills and outcomes need besides draws."""
        careers, baselines = self.careers, self.baselines
        by_axis: dict[Axis, dict[str, Any]] = {
            SCALAR: {
                **self.centres,
                "origin_day": careers.origin_day,
                "new_cohort": careers.cohort[-1],
                "usual_field": np.median(baselines.seed_field[-50:]),
                "era_step": self.priors.era_step,
                "noise_floor": self.noise_floor,
            },
            ERA: {"era_version": baselines.era_version, "era_start": careers.years(baselines.era_start)},
            RACER: {"cohort": careers.cohort[:-1]},
            SEED: {"seed_era": baselines.seed_era, "seed_field": baselines.seed_field},
            PERIOD: {
                "period_start": careers.start,
                "period_end": careers.end,
                "period_experience": careers.experience,
                "period_practice": careers.practice,
                "clock_ahead": careers.clock_ahead,
            },
        }
        keys = {PERIOD: careers.keys(self.dataset), ERA: baselines.eras, SETTING: baselines.settings}
        draws = Draws({}, {}, dataset_keys(self.dataset) | keys)
        for axis, values in by_axis.items():
            draws = draws.adding(axis, **{name: np.array(v, dtype=float, ndmin=2) for name, v in values.items()})
        return draws

    @cached_property
    def data(self) -> dict[str, Any]:
        """That of stan/form/data.stan."""
        dataset, careers, baselines, period = self.dataset, self.careers, self.baselines, self.careers.entry_period
        return {
            "racer_count": len(dataset.racers),
            "period_count": len(careers.racer),
            "period_racer": careers.racer + 1,
            "experience": careers.experience,
            "seasoning": careers.experience - self.centres["mean_experience"],
            "novelty": novelty(careers.experience) - self.centres["mean_novelty"],
            "cohort": careers.cohort[careers.racer],
            "entry_share": np.bincount(period) / len(period),
            "period_finishes": np.bincount(period[self.timed], minlength=len(careers.racer)),
            "period_forfeits": np.bincount(period, ~dataset.finished),
            "step_count": careers.walk.shape[1],
            **sparse_data("walk", careers.walk),
            "seed_count": len(dataset.seeds),
            "era_count": len(baselines.eras),
            "seed_era": baselines.seed_era + 1,
            "seed_field": baselines.seed_field - self.centres["mean_field"],
            "seed_forfeits": np.bincount(dataset.seed, ~dataset.finished),
            "era_seeds": np.bincount(baselines.seed_era),
            "baseline_count": baselines.design.shape[1],
            **sparse_data("baseline", baselines.design),
            "entry_count": len(period),
            "entry_period": period + 1,
            "entry_seed": dataset.seed + 1,
            "finish_count": len(self.timed),
            "finish_period": period[self.timed] + 1,
            "finish_seed": dataset.seed[self.timed] + 1,
            "log_seconds": np.log(dataset.seconds[self.timed]),
            "noise_floor": self.noise_floor,
        }


def _outlying(dataset: Dataset, factor: float) -> Flags:
    """Per finish: so many times slower than its seed's median, and than is usual for its racer.

    That is a timer left running. Logistic tails bound its pull, but not enough for a racer with few other times.
    """
    log_seconds = np.log(dataset.seconds[dataset.finished])
    behind = log_seconds - _group_medians(log_seconds, dataset.seed[dataset.finished], np.median(log_seconds))
    usual = _group_medians(behind, dataset.racer[dataset.finished], 0)
    # Where times spread widely, as over a puzzle, it takes more.
    limit = max(np.log(factor), min(4 * np.quantile(np.abs(behind), 0.9, method="lower"), np.log(_ALWAYS_OUTLYING)))
    return np.asarray(behind - np.maximum(usual, 0) > limit)


def _group_medians(values: Floats, group: Ints, alone: float) -> Floats:
    """The lower median of each value's group, or `alone` in a group of one."""
    sizes = np.bincount(group)
    middle = (sizes.cumsum() - sizes + (sizes - 1) // 2)[group]
    return np.where(sizes[group] > 1, values[np.lexsort((values, group))][middle], alone)
