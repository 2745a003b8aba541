"""States the priors of `form`, which its program takes as data."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from seedrank.core.records import Priors
from seedrank.model.arrays import Floats, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.models.anchored import Scales
from seedrank.model.models.form.covariates import COVARIATES

# The sd of the step in log spread from one era to the next.
SPREAD_STEP = 0.2
# The sds of the logs of a mode's factors on the spread of seeds, and on noise.
MODE_LUCK_SD, MODE_NOISE_SD = 0.3, 0.15
# The sd of what a mode adds to the log odds of a forfeit.
MODE_FORFEIT_SD = 0.4
# The sd of the log of a racer's factor on the drift. One in ten moves nearly five times as much as the median one.
RACER_DRIFT_SD = 1.2
_NOTHING = 1e-4


@dataclass(frozen=True)
class Prior:
    """A prior is normal, or log-normal with `centre` as its median and `sd` as that of the log."""

    centre: float
    sd: float
    positive: bool = False

    @property
    def mean(self) -> float:
        return math.log(self.centre) if self.positive else self.centre

    def draw(self, count: int, rng: Rng) -> Floats:
        values = rng.normal(self.mean, self.sd, (count, 1))
        return np.exp(values) if self.positive else values


def scalar_priors(
    skill: float = 1, difficulty: float = 1, duel_share: float = 0, shrinkage: float = 1
) -> dict[str, Prior]:
    """Return the priors. `skill` and `difficulty` are 1 where the best racers or easiest seeds halve the time."""
    return {
        "talent_spread": Prior(0.15 * skill, 0.5, positive=True),
        "talent_by_cohort": Prior(0, 0.03 * skill),
        "learning": Prior(0.03 * skill, 0.05 * skill),
        "learning_spread": Prior(0.025 * skill, 0.5, positive=True),
        "drift": Prior(0.035 * skill, 0.3, positive=True),
        "seed_skew": Prior(0, 0.6),
        "noise": Prior(0.13, 0.5, positive=True),
        "noise_spread": Prior(0.12, 0.4, positive=True),
        "noise_by_skill": Prior(0, 0.7 / skill),
        "noise_skew": Prior(0.4, 0.5),
        "mode_spread": Prior(0.2 * difficulty, 0.7, positive=True),
        "offset_spread": Prior(0.035 * skill, 0.7, positive=True),
        "forfeit_when_informing": Prior(0, 1.5),
        "forfeit_log_odds": Prior(-2, 1.2),
        "forfeit_spread": Prior(0.8, 0.5, positive=True),
        "forfeit_by_weakness": Prior(1.5 / skill, 0.8, positive=True),
        "forfeit_by_seed": Prior(1 / difficulty, 0.9, positive=True),
        **{name: Prior(0, covariate.prior_sd) for name, covariate in COVARIATES.items()},
        "concede_log_odds": Prior(0.7 + 1.5 * duel_share, 0.8 * shrinkage),
        "concede_spread": Prior(0.8, 0.5 * shrinkage, positive=True),
        "concede_in_duel": Prior(1.5, 0.7),
    }


@dataclass(frozen=True)
class FormPriors:
    scalars: Mapping[str, Prior]
    first_era: Prior
    first_spread: Prior
    # The scale of the logistic step from one era to the next.
    era_step: float
    setting_sd: float

    @classmethod
    def of(cls, dataset: Dataset, priors: Priors, without: Collection[str] = ()) -> "FormPriors":
        """Scale the priors to a league. `without` names scalars to pin where they have no effect."""
        difficulty, scales = math.log2(priors.difficulty_factor), Scales.of(dataset, priors)
        scalars = scalar_priors(
            math.log2(priors.skill_factor), difficulty, dataset.in_duel.mean(), _concession_shrinkage(dataset)
        )
        for name in without:
            scalars[name] = Prior(_NOTHING * scalars[name].positive, _NOTHING, scalars[name].positive)
        first_era, first_spread = Prior(scales.eta_mean, scales.eta_sd), Prior(0.17 * difficulty, 0.6, positive=True)
        return cls(scalars, first_era, first_spread, 0.04 * difficulty, 0.15 * difficulty)

    def data(self) -> dict[str, object]:
        named = {**self.scalars, "first_era": self.first_era, "first_spread": self.first_spread}
        pairs = {f"{name}_prior": [prior.mean, prior.sd] for name, prior in named.items()}
        pairs["forfeit_by_prior"] = np.transpose([pairs.pop(f"{name}_prior") for name in COVARIATES]).tolist()
        fixed = {"spread_step": SPREAD_STEP, "mode_luck_sd": MODE_LUCK_SD, "mode_noise_sd": MODE_NOISE_SD}
        fixed |= {"mode_forfeit_sd": MODE_FORFEIT_SD, "racer_drift_sd": RACER_DRIFT_SD}
        return {**pairs, **fixed, "era_step": self.era_step, "setting_sd": self.setting_sd}


def _concession_shrinkage(dataset: Dataset) -> float:
    """Return a factor that narrows the priors of concessions in a league with many untimed forfeits.

    Those hardly tell quits from concessions, and forecasts hardly depend on the split. Yet the more there are, the
    slower the sampler moves between the two.
    """
    forfeits = dataset.forfeits
    untimed = forfeits.unknown @ np.where(dataset.in_duel, 0.2, 1)
    return float((1 + max(untimed - 10 * np.isfinite(forfeits.at).sum() - 30, 0) / 50) ** -0.5)
