"""The priors of `form`, and the parts that can be switched off to measure their worth."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from seedrank.model.arrays import Floats, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.models.anchored import Scales
from seedrank.records import Priors

ERA_STEP_FREEDOM = 4.0
SPREAD_STEP = 0.2
_NOTHING = 1e-4


@dataclass(frozen=True)
class Belief:
    """A normal prior: on the value, or on its log if it is positive."""

    centre: float
    sd: float
    positive: bool = False

    @property
    def mean(self) -> float:
        return math.log(self.centre) if self.positive else self.centre

    def draw(self, count: int, rng: Rng) -> Floats:
        values = rng.normal(self.mean, self.sd, (count, 1))
        return np.exp(values) if self.positive else values


@dataclass(frozen=True)
class Beliefs:
    """`scalars` and `trends` are in the program's order."""

    scalars: Mapping[str, Belief]
    trends: Mapping[str, Belief]
    first_era: Belief
    first_spread: Belief
    era_step: float
    setting_sd: float

    @classmethod
    def of(cls, dataset: Dataset, priors: Priors, without: Collection[str] = ()) -> "Beliefs":
        """`without` names parameters to pin where they have no effect."""
        # Both units are 1 where the best racers, or the easiest seeds, take half the usual time.
        skill, difficulty = math.log2(priors.skill_factor), math.log2(priors.difficulty_factor)
        scalars = {
            "talent_spread": Belief(0.15 * skill, 0.5, positive=True),
            "talent_skew": Belief(0, 0.8),
            "learning_spread": Belief(0.025 * skill, 0.5, positive=True),
            "drift": Belief(0.035 * skill, 0.5, positive=True),
            "noise": Belief(0.12, 0.6, positive=True),
            "noise_spread": Belief(0.12, 0.5, positive=True),
            "noise_by_skill": Belief(0, 0.7 / skill),
            "noise_by_experience": Belief(0, 0.15),
            "noise_by_seed": Belief(0, 0.5 / difficulty),
            "noise_tail": Belief(5, 0.6, positive=True),
            "noise_skew": Belief(0, 0.8),
            "seed_tail": Belief(5, 0.6, positive=True),
            "seed_skew": Belief(0, 0.8),
            "seed_spread_by_field": Belief(0, 0.25),
            "separation_by_seed": Belief(0, 0.5 / difficulty),
            "forfeit_log_odds": Belief(-2, 1.2),
            "forfeit_spread": Belief(0.8, 0.5, positive=True),
            # Positive, so that a forfeit can never raise a rating.
            "forfeit_by_weakness": Belief(1.5 / skill, 0.8, positive=True),
            "forfeit_by_seed": Belief(0, 1.5 / difficulty),
            "forfeit_by_field": Belief(0, 0.3),
            "forfeit_by_experience": Belief(0, 0.3),
            "forfeit_by_cohort": Belief(0, 0.3),
            "forfeit_when_new": Belief(0, 0.7),
            "forfeit_when_new_by_cohort": Belief(0, 0.4),
        }
        trends = {
            "learning": Belief(0.03 * skill, 0.05 * skill),
            "talent_by_cohort": Belief(0, 0.03 * skill),
            "talent_by_debut_field": Belief(0, 0.03 * skill),
            "learning_by_talent": Belief(0, 0.15),
        }
        for name in without:
            group = scalars if name in scalars else trends
            group[name] = _pinned(name, group[name])
        scales = Scales.of(dataset, priors)
        return cls(
            scalars,
            trends,
            first_era=Belief(scales.eta_mean, scales.eta_sd),
            first_spread=Belief(0.15 * difficulty, 0.6, positive=True),
            era_step=0.05 * difficulty,
            setting_sd=0.15 * difficulty,
        )


def means_and_sds(beliefs: Mapping[str, Belief]) -> Floats:
    return np.array([(belief.mean, belief.sd) for belief in beliefs.values()]).T


def _pinned(name: str, belief: Belief) -> Belief:
    if not belief.positive:
        return Belief(0, _NOTHING)
    return Belief(200 if name.endswith("_tail") else _NOTHING, _NOTHING, positive=True)
