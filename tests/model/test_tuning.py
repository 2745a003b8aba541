import numpy as np
import pytest
from scipy.signal import lfilter

from seedrank.model.sampling import tuning
from seedrank.model.sampling.sampler import MAX_TREE_DEPTH, STEP_JITTER, Chains, Run

RNG = np.random.default_rng(0)


def with_step(step_size):
    return Run(0, 500, None, step_size=step_size)


@pytest.mark.parametrize("step_size", np.geomspace(0.004, 0.6, 25))
def test_a_short_path_never_lengthens_the_step_and_forgets_where_it_began(step_size):
    run = tuning.with_short_trajectories(with_step(step_size))
    assert run.step_size <= step_size and run.draws % 2 == 0
    # In a standard normal, a value correlates with its start as the cosine of the time, and its square as that squared.
    times = run.steps * run.step_size * np.linspace(1 - STEP_JITTER, 1 + STEP_JITTER)
    assert abs(np.cos(times).mean()) ** run.thin < 0.1 and (np.cos(times) ** 2).mean() ** run.thin < 0.1


def test_tiny_steps_are_bounded():
    tiny = tuning.with_short_trajectories(with_step(1e-9))
    assert tiny.steps == 2**MAX_TREE_DEPTH and tiny.step_size == 1e-9


def test_only_variances_that_chance_cannot_explain_leave_one():
    sds = np.append([0.3, 4], np.ones(2000))
    found = tuning.variances(RNG.normal(0, sds, (4, 50, len(sds))), raw=True)
    assert found[:2] == pytest.approx([0.09, 16], rel=0.35)
    assert (found[2:] == 1).mean() > 0.99


def test_a_stuck_value_still_gets_a_usable_variance():
    assert 0 < tuning.variances(np.zeros((4, 50, 1)), raw=True)[0] < 0.01


def speeds(many, conditional=0.1):
    variances = {"one": np.full(1, 2.0), "none": np.ones(0), "many": np.ones(many)}
    return np.sqrt(tuning.inverse_metric(variances, {"one": conditional}) / np.concatenate(list(variances.values())))


def test_a_scalar_that_moves_alone_is_not_hurried_round_to_where_it_began():
    assert speeds(50_000, conditional=2)[0] == speeds(50_000, conditional=3)[0] == 1


def test_scalars_move_faster_the_larger_the_fit_and_add_little_to_the_energy_error():
    small, large = speeds(40), speeds(50_000)
    assert large[0] > small[0] > small[-1] >= 1
    # The error is a sum of frequencies to the fourth power, which would all be 1 without the inflation.
    assert (small**4).mean() < 1.15 and (large**4).mean() < 1.15


def acceptance(step_size, steps=None):
    """Runs leapfrog steps in a large standard normal."""
    start = np.random.default_rng(0).normal(size=(2, 400, 500))
    position, momentum = start
    for _ in range(round(1.5 / step_size) if steps is None else steps):
        momentum = momentum - step_size / 2 * position
        position = position + step_size * momentum
        momentum = momentum - step_size / 2 * position
    return np.minimum(np.exp(((start**2).sum(axis=0) - position**2 - momentum**2).sum(axis=1) / 2), 1)


def corrected(step_size, accepted, diverged=0, steps=None):
    seen = {"accept_stat__": accepted, "divergent__": [0, diverged], "n_leapfrog__": steps or 1000}
    return tuning.corrected_step_size(Chains({name: np.array(each) for name, each in seen.items()}, step_size), 0.8)


def test_a_pilot_whose_trees_end_early_calls_for_the_same_step_as_one_with_whole_trees():
    def called_for(steps):
        distances = np.arange(1, steps + 1)
        seen = np.average([acceptance(0.25, each).mean() for each in distances], weights=distances[::-1])
        return corrected(0.25, [seen], steps=steps)

    assert called_for(3) == pytest.approx(called_for(13), rel=0.1)


@pytest.mark.parametrize("step_size", [0.22, 0.3, 0.45])
def test_the_corrected_step_meets_the_target_acceptance(step_size):
    assert acceptance(corrected(step_size, acceptance(step_size))).mean() == pytest.approx(0.8, abs=0.03)


def test_a_step_is_corrected_with_caution():
    assert corrected(0.1, [0.8]) == pytest.approx(0.1)
    assert corrected(0.1, [0.99], diverged=1) == 0.1 < corrected(0.1, [1.0]) < 0.2
    assert 0.03 < corrected(0.1, [0.0], diverged=1) < corrected(0.1, [0.7]) < 0.1


def test_a_scalar_that_is_still_on_its_way_is_told_from_one_that_has_arrived():
    settled = lfilter([1], [1, -0.4], RNG.normal(size=(500, 4, 24, 1)), axis=2)
    assert np.mean([tuning.is_drifting(each) for each in settled]) < 0.01
    assert np.mean([tuning.is_drifting(each + np.linspace(-5, 0, 24)[:, None]) for each in settled]) > 0.99
