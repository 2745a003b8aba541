import pytest

from benchmarks.calibration import calibrate, with_wrong_likelihood
from seedrank.model.models.form import FORM

pytestmark = pytest.mark.slow


def test_calibration_tells_the_right_likelihood_from_a_wrong_one():
    right = calibrate(FORM, leagues=5)
    assert right.passed and right.coverage > 0.8 and not right.gate_failures
    assert not calibrate(with_wrong_likelihood(FORM, factor=5), leagues=5).passed
