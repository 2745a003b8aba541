import numpy as np
import pytest

from seedrank.model.sampling import tuning
from seedrank.model.sampling.sampler import Chains, Run

RNG = np.random.default_rng(0)


def with_step(step_size):
    return Run(0, 500, None, step_size=step_size)


@pytest.mark.parametrize("step_size", np.geomspace(0.004, 0.6, 25))
def test_a_short_path_never_lengthens_the_step_and_keeps_the_distance_travelled(step_size):
    run = tuning.with_short_trajectories(with_step(step_size))
    path = run.step_size * 2**run.max_tree_depth
    assert run.step_size <= step_size and 2.5 <= path <= 3.7
    assert run.draws % 2 == 0 and run.draws * path == pytest.approx(500 * 3, rel=0.01)


def test_tiny_steps_are_bounded():
    tiny = tuning.with_short_trajectories(with_step(1e-9))
    assert (tiny.max_tree_depth, tiny.draws) == (10, 600)


def test_only_variances_that_chance_cannot_explain_leave_one():
    sds = np.append([0.3, 4], np.ones(2000))
    found = tuning.variances(RNG.normal(0, sds, (4, 50, len(sds))), raw=True)
    assert found[:2] == pytest.approx([0.09, 16], rel=0.35)
    assert (found[2:] == 1).mean() > 0.99


def test_a_stuck_value_still_gets_a_usable_variance():
    assert 0 < tuning.variances(np.zeros((4, 50, 1)), raw=True)[0] < 0.01


def test_small_blocks_move_faster_the_larger_the_fit():
    large = {"few": np.full(3, 2.0), "none": np.ones(0), "many": np.ones(50_000)}
    assert tuning.inverse_metric(large)[[0, -1]] == pytest.approx([2 * 1.6**2, 1.05**0.5])
    small = tuning.inverse_metric({"few": np.ones(3), "more": np.ones(40)})
    assert small == pytest.approx(np.repeat([(1 + 0.05 * 43 / 3) ** 0.5, 1.05**0.5], [3, 40]))


@pytest.mark.parametrize(
    ("seen", "diverged", "expected"), [(0.8, 0, 0.1), (0.7, 0, 0.081), (0.99, 0, 0.16), (0.99, 1, 0.1), (0, 1, 0.05)]
)
def test_the_step_size_moves_towards_the_target_acceptance(seen, diverged, expected):
    chains = Chains({"accept_stat__": np.array([seen]), "divergent__": np.array([0, diverged])}, 0.1)
    assert tuning.corrected_step_size(chains, 0.8) == pytest.approx(expected, abs=0.001)
