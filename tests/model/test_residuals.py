import numpy as np
import pytest
from scipy.stats import norm

from seedrank.model.models.form.coordinates.residuals import Residuals
from seedrank.model.models.form.noise import SkewLogistic
from seedrank.model.models.form.priors import Prior

SKEWS = [-1, 0, 2.5]


@pytest.mark.parametrize("skew", SKEWS)
def test_score_and_curvature_are_the_slopes_of_the_smoothed_log_density(skew):
    z, sd, step = np.linspace(-1.5, 0.5, 9), 0.4, 1e-2
    doubts = norm.ppf(np.linspace(0, 1, 2001)[1::2], scale=sd)
    low, middle, high = (
        -SkewLogistic(np.array([skew])).logpdf(z[:, None] + doubts + change).mean(axis=1) for change in (-step, 0, step)
    )
    residuals = Residuals(z, np.full(len(z), sd**2), skew)
    assert residuals.score == pytest.approx((high - low) / (2 * step), abs=0.01)
    slope = (high - 2 * middle + low) / step**2
    assert residuals.curvature[slope > 0.7] == pytest.approx(slope[slope > 0.7], rel=0.03)


@pytest.mark.parametrize("skew", SKEWS)
def test_no_outlier_is_thrown_far_past_the_middle(skew):
    z = np.linspace(-40, 40, 161)
    residuals = Residuals(z, np.full(len(z), 0.01), skew)
    assert ((z - residuals.score / residuals.curvature) * np.sign(z) > -1.001).all()


@pytest.mark.parametrize("skew", SKEWS[:2])
def test_the_skew_of_well_known_residuals_is_recovered(skew):
    z = SkewLogistic(np.array([skew])).sample(np.random.default_rng(0), (1, 20_000))[0]
    assert Residuals(z, np.full(len(z), 1e-4)).likeliest_skew(Prior(0.4, 0.5)) == pytest.approx(skew, abs=0.15)
