"""A league as `form` sees it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from seedrank.model.dataset import Dataset
from seedrank.model.draws import PERIOD, RACER, SCALAR, SEED, Axis, Draws
from seedrank.model.interface import dataset_keys
from seedrank.model.models.form.baselines import ERA, SETTING, Baselines
from seedrank.model.models.form.careers import Careers
from seedrank.model.models.form.priors import ERA_STEP_FREEDOM, SPREAD_STEP, Beliefs, means_and_sds
from seedrank.records import Priors


@dataclass(frozen=True)
class League:
    dataset: Dataset
    careers: Careers
    baselines: Baselines
    beliefs: Beliefs

    @staticmethod
    def of(dataset: Dataset, priors: Priors, without: Collection[str]) -> "League":
        return League(dataset, Careers.of(dataset), Baselines.of(dataset), Beliefs.of(dataset, priors, without))

    def constants(self) -> Draws:
        """What skills and outcomes need besides draws."""
        careers, baselines = self.careers, self.baselines
        by_axis: dict[Axis, dict[str, Any]] = {
            SCALAR: {
                "origin_day": careers.origin_day,
                "field_experience": careers.field_means[0],
                "field_cohort": careers.field_means[1],
                "new_cohort": careers.cohort[-1],
                "usual_field": np.median(baselines.seed_field[-50:]),
                "era_step": self.beliefs.era_step,
            },
            ERA: {
                "era_version": baselines.era_version,
                "era_start": careers.years(baselines.era_start),
            },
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

    def data(self) -> dict[str, Any]:
        """The data of stan/data/careers.stan, but for the drift's basis."""
        dataset, careers, baselines, beliefs = self.dataset, self.careers, self.baselines, self.beliefs
        finishes = np.flatnonzero(dataset.finished)
        finishes = finishes[np.argsort(dataset.seed[finishes], kind="stable")]
        return {
            "racer_count": len(dataset.racers),
            "period_count": len(careers.racer),
            "period_racer": careers.racer + 1,
            "first_period": careers.first_period + 1,
            "experience": careers.experience,
            "stage": careers.stage,
            "period_entries": np.bincount(careers.entry_period),
            "period_finishes": np.bincount(careers.entry_period, dataset.finished),
            "racer_entries": np.bincount(dataset.racer),
            "cohort": careers.cohort[:-1],
            "debut_field": careers.debut_field,
            "seed_count": len(dataset.seeds),
            "era_count": len(baselines.eras),
            "baseline_count": baselines.design.shape[1],
            "seed_era": baselines.seed_era + 1,
            "first_baseline": baselines.design.indptr + 1,
            "baseline_column": baselines.design.indices + 1,
            "baseline_ones": baselines.design.data,
            "seed_field": baselines.seed_field,
            "seed_finishes": dataset.seed_finishes,
            "seed_forfeits": np.bincount(dataset.seed) - dataset.seed_finishes,
            "entry_count": len(dataset.racer),
            "entry_period": careers.entry_period + 1,
            "entry_seed": dataset.seed + 1,
            "finish_count": len(finishes),
            "finish_period": careers.entry_period[finishes] + 1,
            "finish_seed": dataset.seed[finishes] + 1,
            "first_finish": np.append(0, dataset.seed_finishes.cumsum()) + 1,
            "log_seconds": np.log(dataset.seconds[finishes]),
            "scalar_prior": means_and_sds(beliefs.scalars),
            "trend_prior": means_and_sds(beliefs.trends),
            "first_era_prior": [beliefs.first_era.mean, beliefs.first_era.sd],
            "first_spread_prior": [beliefs.first_spread.mean, beliefs.first_spread.sd],
            "era_step": beliefs.era_step,
            "era_step_freedom": ERA_STEP_FREEDOM,
            "spread_step": SPREAD_STEP,
            "setting_sd": beliefs.setting_sd,
        }
