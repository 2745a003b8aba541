from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from scipy import linalg

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.studies.careers.chains import Effort, fit, run_all, run_chain, stacked
from seedrank.studies.careers.clusters import summarise
from seedrank.studies.careers.gibbs import FIRST_LEVEL_VARIANCE, Sampler
from seedrank.studies.careers.histories import COMPLETE, IGNORABLE, histories, trials
from seedrank.studies.careers.paces import histories_of_races, seed_adjusted
from seedrank.studies.careers.predictive import compare, what_ifs
from tests.factories import counted_race, simulated_races

QUICK = Effort(components=8, warmup=300, max_sweeps=2000, held_out_draws=150)
PERIODS = 8
# A level in the first period and the last, and the chances of joining, leaving and taking part in two disciplines.
KINDS = [
    ((0.3, 0.4), (0.7, 0.03, 0.9, 0.2)),
    ((-0.05, 0.15), (0.7, 0.03, 0.2, 0.9)),
    ((-0.2, -0.4), (0.2, 0.5, 0.9, 0.2)),
]
NOISE = 0.05**2 * np.array([[1, 0.6], [0.6, 1]])


def simulated(informative, racers=150, rng_seed=0):
    """A racer's name starts with their kind. Gaps that are not informative follow a kind drawn afresh."""
    rng, paces = np.random.default_rng(rng_seed), {}
    for number in range(racers):
        kind = number % 3
        join, leave, *take_part = KINDS[kind if informative else rng.integers(3)][1]
        first, level = rng.geometric(join) - 1, np.linspace(*KINDS[kind][0], PERIODS)
        for period in range(first, min(first + rng.geometric(leave), PERIODS)):
            pace = rng.multivariate_normal([level[period]] * 2, NOISE)
            for discipline in np.flatnonzero(rng.random(2) < take_part):
                paces[f"{kind}-{number}", period, "ab"[discipline]] = pace[discipline]
    return histories(paces)


@cache
def informative_fit():
    careers = simulated(informative=True)
    return careers, fit(careers, COMPLETE, QUICK)


def test_simulated_clusters_are_recovered():
    careers, fitted = informative_fit()
    rows = summarise(careers, COMPLETE, fitted.draws)
    assert np.mean([row["cluster"] == int(row["racer"][0]) + 1 for row in rows["members"]]) > 0.97
    for row, (_, (_, leave, *take_part)) in zip(rows["clusters"], KINDS, strict=True):
        assert [row["p_leave"], *row["p_take_part"].values()] == pytest.approx([leave, *take_part], abs=0.15)
    for row in (row for row in rows["trajectories"] if row["racer_count"] >= 10):
        truth = np.linspace(*KINDS[row["cluster"] - 1][0], PERIODS)[int(row["period"])]
        assert row["pace"] == pytest.approx(truth, abs=0.04)
    assert fitted.diagnostics["max_rhat"] < 1.05


def test_noise_is_recovered_across_skipped_disciplines():
    careers, fitted = informative_fit()
    noise = fitted.draws.noise.mean(axis=0) * np.outer(careers.scale, careers.scale)
    assert noise.ravel() == pytest.approx(NOISE.ravel(), rel=0.25)


def test_summaries_survive_label_switching():
    careers, fitted = informative_fit()
    draws, rng = fitted.draws, np.random.default_rng(0)
    order = rng.permuted(np.tile(np.arange(QUICK.components), (len(draws.levels), 1)), axis=1)
    each = np.arange(len(order))[:, None]
    switched = replace(
        draws,
        component=order.argsort(axis=1)[each, draws.component],
        levels=draws.levels[each, order],
        chances=draws.chances[each, order],
    )
    assert summarise(careers, COMPLETE, switched) == summarise(careers, COMPLETE, draws)


def test_joining_late_or_leaving_early_predicts_a_slower_pace_only_if_gaps_are_heeded():
    careers, fitted = informative_fit()

    def gaps(variant):
        rows = what_ifs(careers, variant, fitted.draws, np.random.default_rng(0))
        pace = {(r["question"], r["turning_period"], r["period"]): r["pace"] for r in rows if r["discipline"] == "a"}
        return pace["join", "0", "7"] - pace["join", "7", "7"], pace["leave", "7", "0"] - pace["leave", "0", "0"]

    assert min(gaps(COMPLETE)) > 0.1
    assert gaps(IGNORABLE) == pytest.approx((0, 0), abs=0.03)


@pytest.mark.parametrize(("informative", "preferred"), [(True, "complete"), (False, "ignorable")])
def test_the_complete_variant_is_preferred_only_when_gaps_are_informative(informative, preferred):
    rows = compare(simulated(informative), QUICK)
    (chosen,) = (row for row in rows if row["preferred"])
    assert chosen["variant"] == preferred
    assert chosen["coverage"] > 0.92


def test_levels_are_drawn_from_their_exact_conditional():
    careers, drift = simulated(informative=True, racers=15), np.array([[0.3, 0.1], [0.1, 0.2]])
    noise, size = NOISE * 200, 2 * len(careers.periods)
    steps = np.kron(np.tri(size // 2), np.eye(2))
    prior = steps @ linalg.block_diag(FIRST_LEVEL_VARIANCE * np.eye(2), *[drift] * (size // 2 - 1)) @ steps.T
    precision, weighted = np.linalg.inv(prior), np.zeros(size)
    for racer, period in zip(*np.nonzero(careers.seen.any(axis=2)), strict=True):
        seen = np.flatnonzero(careers.seen[racer, period])
        own = np.linalg.inv(noise[np.ix_(seen, seen)])
        precision[np.ix_(2 * period + seen, 2 * period + seen)] += own
        weighted[2 * period + seen] += own @ careers.standard[racer, period, seen]
    sampler = Sampler(careers, COMPLETE, 20_000, np.random.default_rng(0))
    sampler._weigh(noise)
    draws = sampler._levels(np.tile(sampler.evidence.sum(axis=0), (20_000, 1, 1)), drift).reshape(-1, size)
    assert draws.mean(axis=0) == pytest.approx(np.linalg.solve(precision, weighted), abs=0.015)
    assert np.cov(draws.T).ravel() == pytest.approx(np.linalg.inv(precision).ravel(), abs=0.01)


def test_a_chain_is_the_same_in_a_child_process():
    jobs = [partial(run_chain, simulated(True, 30), COMPLETE, replace(QUICK, warmup=5), (n,), 1, 3) for n in range(3)]
    for here, there in zip(run_all(jobs, 1), run_all(jobs, 2), strict=True):
        assert stacked(here).levels == pytest.approx(stacked(there).levels)


def test_a_career_runs_from_its_first_pace_to_its_last():
    seen = np.array([[0, 0, 1, 0, 1, 0], [1, 1, 1, 1, 1, 1]], dtype=bool)[:, :, None]
    successes, failures = trials(seen)
    assert successes.tolist() == [[1, 1, 2], [1, 0, 6]]
    assert failures.tolist() == [[2, 2, 1], [0, 5, 0]]


def test_pace_allows_for_the_seed_and_for_the_field():
    fields = [{"fast": 900, "middle": 1000}, {"middle": 3000, "slow": 3300}] * 20 + [{"alone": 500, "out": None}]
    paces = {racer: pace for racer, _, pace in seed_adjusted([counted_race(*each) for each in enumerate(fields)])}
    assert set(paces) == {"fast", "middle", "slow"}
    assert paces["fast"] - paces["slow"] == pytest.approx(np.log(1100 / 900), abs=0.01)


def test_races_become_careers_by_period_and_discipline():
    careers = histories_of_races({"x": simulated_races(100), "y": simulated_races(40, rng_seed=1)}, "month")
    assert (careers.periods, careers.disciplines) == (("2024-01", "2024-02", "2024-03", "2024-04"), ("x", "y"))
    assert not careers.seen[:, 2:, 1].any()


@pytest.mark.parametrize(
    ("racers", "periods", "error", "cause"),
    [
        (5, [1, 2, 3], TooLittleDataError, "12 racers"),
        (20, [1, 2], TooLittleDataError, "3 periods"),
        (20, [1, 2, 10**9], InputError, "limit of 60"),
    ],
)
def test_too_little_or_too_much_names_its_cause(racers, periods, error, cause):
    with pytest.raises(error, match=cause):
        histories({(str(racer), period, "a"): racer for racer in range(racers) for period in periods})
