from functools import partial

import numpy as np
import pytest
from scipy import stats

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import NO_FINISH
from seedrank.studies.gauntlet.chain import survival, transitions
from seedrank.studies.gauntlet.estimate import Gauntlet, Stakes, Steps, estimate, steps_of_log, steps_of_record
from seedrank.studies.gauntlet.files import LoggedRound
from seedrank.studies.gauntlet.intervals import acceleration, bootstrap, intervals

CHANGES, CHANCES = np.array([-6, -1, 0, 1, 3]), np.array([0.1, 0.2, 0.25, 0.25, 0.2])


@pytest.mark.parametrize("cap", [12, 300])
def test_survival_agrees_with_simulation(cap):
    rng, lives, alive = np.random.default_rng(0), np.full(40_000, 8), []
    for _ in range(60):
        lives = np.where(lives > 0, np.minimum(lives + rng.choice(CHANGES, len(lives), p=CHANCES), cap), 0)
        alive.append((lives > 0).mean())
    assert survival(CHANGES, CHANCES, 8, cap, 60) == pytest.approx(alive, abs=0.01)


@pytest.mark.parametrize("cap", [99, 400])
def test_long_survival_is_the_gamblers_ruin_formula(cap):
    curve = survival(np.array([-1, 1]), np.array([0.4, 0.6]), 5, cap, 3000)
    assert curve[-1] == pytest.approx(1 - (0.4 / 0.6) ** 5, abs=1e-9)


@pytest.mark.parametrize(("cap", "rounds"), [(1, 1), (5, 2), (20, 17), (99, 1000), (260, 90)])
def test_every_round_equals_a_matrix_power(cap, rounds):
    start, matrix = (cap + 1) // 2, transitions(CHANGES, CHANCES, cap)
    state, expected = np.eye(cap + 1)[start], []
    for _ in range(rounds):
        state = state @ matrix
        expected.append(state[1:].sum())
    assert survival(CHANGES, CHANCES, start, cap, rounds) == pytest.approx(expected, rel=1e-9)


def test_rounds_near_the_cap_and_impossible_steps_are_left_out():
    rounds = [(96, 99), (97, 99), (99, 90), (10, 14), (0, 3), (100, 99), (4, -1), (4, 0)]
    steps = steps_of_log([LoggedRound(row, *lives) for row, lives in enumerate(rounds)], cap=99, max_gain=3)
    assert (steps.changes, steps.censored) == ([3, -4], 2)
    assert [each["row"] for each in steps.impossible] == [3, 4, 5, 6]


def test_a_record_is_scored_by_its_stakes():
    races = [{"a": 1, "b": 2}, {"a": 2, "b": 1}, {"a": NO_FINISH, "b": NO_FINISH}, {"b": 1, "c": 2}, {"a": 5, "b": 5}]
    assert steps_of_record(races, "a", Stakes(win=2, finish=0, forfeit=-3)).changes == [2, 0, -3, 2]


@pytest.mark.parametrize("method", ["basic", "percentile", "BCa"])
def test_intervals_equal_scipys_on_the_same_resamples(method):
    counts = np.array([12, 21, 22, 27, 18])

    def chance(sample):
        return survival(CHANGES, np.bincount(sample, minlength=5) / len(sample), 15, 30, 10)[-1:]

    sample = np.repeat(np.arange(5), counts)
    theirs = stats.bootstrap((sample,), lambda each: chance(each)[0], n_resamples=300, method=method, rng=1)
    left_out = np.array([chance(np.delete(sample, at)) for at in counts.cumsum() - 1])
    ours = intervals(chance(sample), theirs.bootstrap_distribution[:, None], acceleration(left_out, counts), 0.95)
    assert ours[method.lower()][:, 0] == pytest.approx(np.clip(theirs.confidence_interval, 0, 1), abs=1e-9)


def test_bc_moves_the_percentiles_by_twice_the_bias():
    resampled = np.linspace(0, 1, 10_001)[:, None]
    expected = stats.norm.cdf(2 * stats.norm.ppf(0.6) + stats.norm.ppf([0.05, 0.95]))
    assert intervals(np.array([0.6]), resampled, np.zeros(1), 0.9)["bc"][:, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("changes", [[1, 1, 1], [-1, -1], [0, 0], [-14] + [1] * 30, [-20] + [2] * 200, [-1, 1]])
def test_degenerate_samples_get_ordered_intervals_for_every_round(changes):
    answer = estimate(Steps(changes), Gauntlet(rounds=40, resamples=200))
    for row in answer["curve"]:
        for method in answer["intervals"]:
            assert 0 <= row[method]["low"] <= row[method]["high"] <= 1
    if min(changes) > -15:
        assert answer["curve"][0]["bca"] == {"low": 1, "high": 1}


def test_bca_covers_the_truth_about_as_often_as_it_claims():
    rng, curve_of = np.random.default_rng(0), partial(survival, CHANGES, start=8, cap=12, rounds=9)
    truth = curve_of(CHANCES)[-1]
    bounds = [bootstrap(curve_of, row, 100, 0.8, rng)[1]["bca"][:, -1] for row in rng.multinomial(200, CHANCES, 150)]
    assert np.mean([low <= truth <= high for low, high in bounds]) == pytest.approx(0.8, abs=0.1)


def test_a_log_with_nothing_usable_says_why():
    with pytest.raises(TooLittleDataError, match="5 start too near the cap"):
        estimate(Steps([], censored=5), Gauntlet())


@pytest.mark.parametrize("wrong", [{"start": 100}, {"start": 0}, {"rounds": 0}, {"cap": 10**6}, {"resamples": 90_000}])
def test_a_setting_past_its_limit_is_named(wrong):
    with pytest.raises(InputError, match=f"--{next(iter(wrong))} must be"):
        Gauntlet(**wrong)
