import numpy as np
import pytest

from benchmarks.shapes import each_publishes
from seedrank.model.models.form import FORM
from tests.factories import counted_race, fitted

pytestmark = pytest.mark.slow


def test_leagues_of_any_shape_publish():
    each_publishes(leagues=8, most_races=25, most_entries=250)


def test_the_same_times_every_week_leave_the_noise_at_their_resolution():
    posterior = fitted(FORM, [counted_race(7 * week, {f"r{n}": 3600 + 60 * n for n in range(8)}) for week in range(12)])
    assert not posterior.diagnostics.failures
    assert posterior.draws["noise_floor"].item() == pytest.approx(60 / 12**0.5 / 3800, rel=0.15)
    gaps = -np.diff(posterior.published["skill"].mean(axis=0))
    assert gaps == pytest.approx(np.diff(np.log(3600 + 60 * np.arange(8))), abs=0.003)
