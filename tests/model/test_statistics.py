from dataclasses import replace

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, stats

from seedrank.model.arrays import quantiles
from seedrank.model.dataset import Dataset
from seedrank.model.draws import OFFSET, PERIOD, RACER, SCALAR, SEED, Draws, owned_key
from seedrank.model.packing import Packed, pack, unpack
from seedrank.model.sampling.convergence import convergence
from seedrank.model.sampling.gates import Diagnostics, diagnose
from seedrank.model.sampling.sampler import Chains
from seedrank.model.summaries.parameters import tail_shape
from seedrank.model.summaries.standings import most_probably_best_order, standings
from tests.factories import counted_race

RNG = np.random.default_rng(0)
AXES = {"chain_axis": 0, "draw_axis": 1}


@pytest.mark.parametrize("correlation", [-0.5, 0, 0.5, 0.9, 0.98])
def test_convergence_agrees_with_arviz(correlation):
    draws = np.exp(0.2 * signal.lfilter([1], [1, -correlation], RNG.normal(size=(4, 600, 12)), axis=1))
    draws[0, :, :2] *= 1.1
    measured = convergence(draws)
    assert measured.rhat == pytest.approx(array_stats.rhat(draws, **AXES), abs=2e-4)
    assert measured.ess_bulk == pytest.approx(array_stats.ess(draws, method="bulk", **AXES), rel=1e-3)
    assert measured.ess_tail == pytest.approx(
        array_stats.ess(draws, method="tail", prob=(0.05, 0.95), **AXES), rel=1e-3
    )


@pytest.mark.parametrize(
    "fault",
    [
        {"max_rhat": 1.02},
        {"max_rhat": np.nan},
        {"min_ess_bulk": 399},
        {"min_ess_tail": 399},
        {"divergences": 10},
        {"min_efmi": 0.2},
    ],
)
def test_each_gate_can_fail(fault):
    passing = Diagnostics(4000, 1.019, 400, 400, 9, 0.21, 0, 15)
    assert (len(passing.failures), len(replace(passing, **fault).failures)) == (0, 1)


def test_a_constant_fails_the_gates_only_if_it_was_sampled():
    noise, constant = RNG.normal(size=(4, 500, 1)), np.zeros((4, 500, 1))
    chains = Chains({"energy__": noise} | dict.fromkeys(["divergent__", "treedepth__", "n_leapfrog__"], constant), 1)
    axes = {"x": SCALAR, "y": RACER}
    assert not diagnose(chains, {"x": noise}, {"y": constant}, axes)[0].failures
    stuck, suspects = diagnose(chains, {"x": noise, "y": constant}, {}, axes)
    assert stuck.failures and [(each.parameter, each.axis) for each in suspects] == [("y", RACER), ("x", SCALAR)]


@pytest.mark.parametrize("wild", [np.inf, -np.inf, np.nan])
def test_a_draw_that_is_not_finite_has_no_diagnostics(wild):
    draws = RNG.normal(size=(4, 500, 2))
    draws[1, 7, 0] = wild
    assert np.isnan(convergence(draws).rhat).tolist() == [True, False]


def test_quantiles_agree_with_numpy():
    draws = RNG.normal(size=(101, 3, 2))
    assert quantiles(draws, [0, 0.055, 1]) == pytest.approx(np.quantile(draws, [0, 0.055, 1], axis=0))


@pytest.mark.parametrize("shape", [-0.3, 0, 0.3])
def test_tail_shapes_are_recovered(shape):
    draws = np.sort(stats.genpareto.rvs(shape, size=(50, 3000), random_state=0))
    assert tail_shape(draws).mean() == pytest.approx(shape, abs=0.03)


def test_the_most_probably_best_order_is_the_plain_procedure():
    skill = RNG.normal(RNG.normal(size=12), RNG.uniform(0.1, 2, 12), (500, 12))
    left, plain = list(range(12)), []
    while left:
        plain.append(left.pop(np.bincount(skill[:, left].argmax(axis=1)).argmax()))
    assert most_probably_best_order(skill)[0].tolist() == plain


def test_standings_are_among_ranked_racers_and_mark_ties():
    means, ranks = [3, 1, 1 - 1e-4, 0], [None, 1, 2, 3]
    racers = [{"racer_id": f"r{n}", "skill": means[n], "rank": ranks[n]} for n in range(4)]
    rows = standings(racers, RNG.normal(means, 0.1, (1000, 4)), {"r0": 9, "r1": 1, "r3": 5}, 1000)
    assert [row["p_best"] for row in rows] == [None, pytest.approx(0.5, abs=0.05), pytest.approx(0.5, abs=0.05), 0]
    assert [(row["rank_q05"], row["rank_q95"]) for row in rows] == [(None, None), (1, 2), (1, 2), (3, 3)]
    assert [row["tied_with_next"] for row in rows] == [False, True, False, False]
    assert [row["site_rank"] for row in rows] == [None, 2, None, 1]


def test_one_racers_piece_and_the_shared_one_are_enough_and_the_shared_one_names_nobody():
    periods = (owned_key("first-id", 0), owned_key("second-id", 0), owned_key("second-id", 1))
    values = {
        "a": np.arange(6.0).reshape(3, 2),
        "b": np.array([[7.0, 8]]),
        "c": np.eye(3),
        "d": np.ones((3, 1)),
        "e": np.ones((3, 1)),
    }
    axes = {"a": RACER, "b": RACER, "c": PERIOD, "d": SCALAR, "e": SEED}
    packed = pack(
        Draws(values, axes, {RACER: ("first-id", "second-id"), PERIOD: periods, SEED: ("s",)}), split_seeds=True
    )
    part = unpack(Packed(packed.shared, {"second-id": packed.racers["second-id"]}, {}))
    assert part.keys == {RACER: ("second-id",), OFFSET: (), PERIOD: periods[1:], SEED: ()}
    assert (part["a"].tolist(), part["b"].tolist(), part["c"].tolist()) == (
        [[1], [3], [5]],
        [[8]],
        np.eye(3)[:, 1:].tolist(),
    )
    assert not any("second-id".encode(encoding) in packed.shared for encoding in ("utf-8", "utf-32-le"))


@pytest.mark.parametrize(("versions", "current"), [("1" * 20 + "2", "1"), ("1" * 20 + "2" * 5, "2"), ("22111", "1")])
def test_forecasts_are_for_the_commonest_recent_version(versions, current):
    assert Dataset.of([counted_race(day, {"a": 60}, v) for day, v in enumerate(versions)]).current_version == current
