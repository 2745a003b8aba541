"""Finds coordinates in which the posterior of `form` is near standard normal, as docs/reference/coordinates.md derives.

Everything in this package exists only for speed. A poor choice in it costs time, and never accuracy.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.models.form.coordinates.approximation import NormalPosterior, Regression, estimate
from seedrank.model.models.form.coordinates.habits import habit_data
from seedrank.model.models.form.coordinates.seeds import seed_data
from seedrank.model.models.form.coordinates.skills import skill_data
from seedrank.model.models.form.design import Design

# The logistic's log density is a parabola near its middle, where its curvature averages pi^2 / 9, and a straight line
# in its tails. Those start at about this many sds, which leave out 4% of values.
_MIDDLE_CURVATURE, _TAILS_START = np.pi**2 / 9, 2.2
# An outlier keeps a little curvature, so that it cannot leave a value with no scale at all.
_TAIL_CURVATURE = 0.05


def coordinates(design: Design) -> tuple[dict[str, Any], dict[str, float]]:
    """Return the data that stan/form/coordinates/data.stan declares, and where the scalars start."""
    regression = Regression(design)
    mode = estimate(regression)
    sigma = mode.sigma[regression.racer]
    luck_weight = _curvature(mode.luck / np.exp(design.baselines.spreads @ mode.log_spread))
    posterior = NormalPosterior(regression, mode, _curvature(mode.residual / sigma) / sigma**2, luck_weight)
    of_habits, start = habit_data(regression, mode)
    # Under these very weights, so that as the noise falls each skill moves to what its times say.
    coefficients, baseline, difficulty = posterior.mode(mode.coefficients)
    luck = difficulty - design.baselines.design @ baseline
    mode = replace(mode, coefficients=coefficients, baseline=baseline, luck=luck)
    data = {**skill_data(posterior, mode), **of_habits, **seed_data(posterior, mode), "luck_weight": luck_weight}
    return data, mode.scalars | start


def _curvature(z: Floats) -> Floats:
    """Return the curvature of minus the standardised logistic's log density, smoothed over a posterior's width."""
    return np.asarray(_TAIL_CURVATURE + (_MIDDLE_CURVATURE - _TAIL_CURVATURE) / (1 + (z / _TAILS_START) ** 4))
