import numpy as np
import pytest

from seedrank.core.records import Priors
from seedrank.model.dataset import Dataset
from seedrank.model.models.form import FORM
from tests.factories import counted_race


def of_returning_racer(name, slow_races, rng_seed):
    """Return a value of the coordinates of a steady racer who comes back after a break, and is slow."""
    rng, races = np.random.default_rng(rng_seed), []
    for number in range(50 + slow_races):
        back, level = number >= 50, np.log(4000) + rng.normal(0, 0.1)
        log_times = {f"r{n}": level + rng.normal(0, 0.1) + (n == 0 and back) for n in range(8)}
        races.append(counted_race(3 * number + 60 * back, {racer: float(np.exp(t)) for racer, t in log_times.items()}))
    dataset = Dataset.of(races)
    return FORM.build(dataset, Priors()).data[name][list(dataset.racers).index("r0")]


@pytest.mark.parametrize("rng_seed", range(6))
def test_one_slow_time_leaves_a_racers_drift_open_and_many_settle_it(rng_seed):
    assert of_returning_racer("drift_information", 1, rng_seed) < 1
    assert of_returning_racer("drift_information", 12, rng_seed) > 5


@pytest.mark.parametrize("rng_seed", range(3))
def test_a_racers_drift_is_bent_away_from_the_side_that_their_times_rule_out(rng_seed):
    assert of_returning_racer("drift_bend", 0, rng_seed) < -0.1
    assert of_returning_racer("drift_bend", 12, rng_seed) > 0.1
