"""States the type I generalised logistic, as stan/functions/skew_logistic.stan does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma, zeta

from seedrank.model.arrays import Floats, Rng
from seedrank.model.times import ALL, Noise

# Beyond it, single precision would overflow. The CDF is zero there either way.
_REACH = 80


@dataclass(frozen=True)
class SkewLogistic(Noise):
    """x has the CDF `expit(x) ** a`, and is moved to mean 0 and sd 1. A positive `skew` lengthens its right tail."""

    skew: Floats

    def logpdf(self, z: Floats) -> Floats:
        a, mean, sd = self.shape
        x = mean + sd * z
        return np.asarray(np.log(a * sd) + np.minimum(a * x, -x) - (a + 1) * np.log1p(np.exp(-np.abs(x))))

    def cdf(self, z: Floats, rows: slice = ALL) -> Floats:
        a, mean, sd = (each[rows].astype(z.dtype) for each in self.shape)
        return np.asarray(np.exp(-a * np.log1p(np.exp(np.minimum(-sd * z - mean, _REACH)))))

    def quantile(self, share: Floats | float) -> Floats:
        a, mean, sd = self.shape
        return np.asarray((-np.log(np.expm1(-np.log(np.clip(share, 1e-12, 1 - 1e-12)) / a)) - mean) / sd)

    def sample(self, rng: Rng, size: tuple[int, int]) -> Floats:
        return self.quantile(rng.random(size))

    @cached_property
    def shape(self) -> tuple[Floats, Floats, Floats]:
        """Return a, and the mean and sd of x."""
        skews, row = np.unique(self.skew.astype(float), return_inverse=True)
        a = 0.25 + 0.75 * np.exp(skews)
        return a[row], (digamma(a) - digamma(1))[row], np.sqrt(zeta(2, a) + zeta(2, 1))[row]
