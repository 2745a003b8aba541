"""Finds coordinates in which the posterior of `form` is near standard normal, as docs/reference/coordinates.md derives.

Everything in this package exists only for speed. A poor choice in it costs time, and never accuracy.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from seedrank.model.arrays import Floats, sums
from seedrank.model.models.form.coordinates.approximation import Estimate, NormalPosterior, Regression
from seedrank.model.models.form.coordinates.estimation import estimate
from seedrank.model.models.form.coordinates.habits import habit_data
from seedrank.model.models.form.coordinates.residuals import Residuals
from seedrank.model.models.form.coordinates.seeds import seed_data
from seedrank.model.models.form.coordinates.skills import skill_data
from seedrank.model.models.form.design import Design


def coordinates(design: Design) -> tuple[dict[str, Any], dict[str, float]]:
    """Return the data that stan/form/coordinates/data.stan declares, and where the scalars start."""
    regression = Regression(design)
    mode = estimate(regression)
    luck_weight = _luck_weight(regression, mode)
    posterior = NormalPosterior(regression, mode, luck_weight)
    of_habits, start = habit_data(regression, mode)
    # Under these very weights, so that as the noise falls each skill moves to what its times say.
    coefficients, baseline, difficulty = posterior.mode()
    luck = difficulty - design.baselines.design @ baseline
    mode = replace(mode, coefficients=coefficients, baseline=baseline, luck=luck)
    data = {**skill_data(posterior, mode), **of_habits, **seed_data(posterior, mode), "luck_weight": luck_weight}
    return data, mode.scalars | start


def _luck_weight(regression: Regression, mode: Estimate) -> Floats:
    """Return the curvature of each seed's prior at its luck."""
    spread = np.exp(regression.design.baselines.spreads @ mode.log_spread)
    weight = mode.noise.residuals.curvature / mode.noise.sigma[regression.racer] ** 2
    return Residuals(mode.luck / spread, 1 / (1 + sums(regression.seed, weight, len(spread)) * spread**2)).curvature
