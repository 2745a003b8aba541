"""Says how hard a residual pulls on what it measures, under the model's own skewed logistic.

A residual is only known to within its posterior's width, so each figure is a mean over a normal of that variance. That
suits a skewed posterior better than the curvature at its peak does.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import minimize_scalar
from scipy.special import expit

from seedrank.model.arrays import Floats
from seedrank.model.models.form.noise import SkewLogistic
from seedrank.model.models.form.priors import Prior

_NODES, _WEIGHTS = hermegauss(5)
_WEIGHTS /= _WEIGHTS.sum()


@dataclass(frozen=True)
class Residuals:
    """`z` and its posterior `variance` are in units of the noise."""

    z: Floats
    variance: Floats
    skew: float = 0

    @cached_property
    def _nodes(self) -> Floats:
        return np.asarray(self.z[:, None] + np.sqrt(self.variance)[:, None] * _NODES)

    @cached_property
    def _slopes(self) -> Floats:
        """Return the slope of minus the log density at each node."""
        a, mean, sd = SkewLogistic(np.array([self.skew])).shape
        return np.asarray(sd * (1 - (a + 1) * expit(-mean - sd * self._nodes)))

    @cached_property
    def score(self) -> Floats:
        return np.asarray(self._slopes @ _WEIGHTS)

    @property
    def curvature(self) -> Floats:
        """Return the mean slope of the score, by Stein's lemma, which cannot miss a peak between two nodes.

        An outlier has next to none, and a racer who may drift far would be thrown past it, into the steep short tail.
        So it keeps enough that Newton's step ends at most one sd beyond the middle.
        """
        slope = self._slopes @ (_WEIGHTS * _NODES) / np.sqrt(self.variance)
        return np.asarray(np.maximum(slope, np.abs(self.score) / (1 + np.abs(self.z))))

    def likeliest_skew(self, prior: Prior) -> float:
        def misfit(skew: float) -> float:
            log_density = SkewLogistic(np.array([skew])).logpdf(self._nodes).sum(axis=0) @ _WEIGHTS
            return float(((skew - prior.mean) / prior.sd) ** 2 / 2 - log_density)

        bounds = prior.mean - 10 * prior.sd, prior.mean + 10 * prior.sd
        return float(minimize_scalar(misfit, bounds=bounds, args=(), options={"xatol": 0.02}).x)
