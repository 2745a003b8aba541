"""What a league's results say about each racer, period and seed, judged from the sketch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from seedrank.model.arrays import Floats, Ints
from seedrank.model.models.form.league import League
from seedrank.model.models.form.sketch import FormSketch


@dataclass(frozen=True)
class Evidence(League):
    """Weights and information are precisions. `seed` and `period` are per finish."""

    rough: FormSketch

    @cached_property
    def seed(self) -> Ints:
        return self.dataset.seed[self.dataset.finished]

    @cached_property
    def period(self) -> Ints:
        return self.careers.entry_period[self.dataset.finished]

    @cached_property
    def seed_weight(self) -> Floats:
        return self.per_seed(self.rough.weight)

    @cached_property
    def luck_precision(self) -> Floats:
        return np.asarray(self.rough.luck_weight / self.rough.luck_spread[self.baselines.seed_era] ** 2)

    @cached_property
    def period_weight(self) -> Floats:
        """A finish says less about skill where it also has to tell how hard the seed was."""
        weight = self.rough.weight
        return self.per_period(weight * (1 - weight / (self.seed_weight + self.luck_precision)[self.seed]))

    @cached_property
    def skill_guess(self) -> Floats:
        """Each period's skill as its own finishes alone would put it."""
        surprise = self.per_period(self.rough.weight * self.rough.residual)
        return np.asarray(self.rough.skill - surprise / np.maximum(self.period_weight, 1e-9))

    @cached_property
    def seed_known(self) -> Floats:
        """The share of each seed's luck that its own finishes decide."""
        return np.asarray(self.seed_weight / (self.seed_weight + self.luck_precision))

    @cached_property
    def noise_information(self) -> Floats:
        return 1.2 * self.per_racer(self.period_weight) * self.rough.noise**2

    @cached_property
    def forfeit_rates(self) -> tuple[Floats, Floats]:
        """Per racer, a guess at the log odds and its precision: one Newton step from their shrunken rate."""
        entries = np.bincount(self.dataset.racer)
        forfeits = entries - self.dataset.racer_finishes
        overall = (forfeits.sum() + 0.5) / (entries.sum() + 3)
        rate = (forfeits + 1.5) / (entries + 1.5 / overall)
        information = entries * rate * (1 - rate)
        return logit(rate) + (forfeits - entries * rate) / information, information

    def per_seed(self, per_finish: Floats) -> Floats:
        return np.bincount(self.seed, per_finish, len(self.dataset.seeds)).astype(float)

    def per_period(self, per_finish: Floats) -> Floats:
        return np.bincount(self.period, per_finish, len(self.careers.racer)).astype(float)

    def per_racer(self, per_period: Floats) -> Floats:
        return np.bincount(self.careers.racer, per_period).astype(float)
