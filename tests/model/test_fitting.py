from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.stats import spearmanr

from seedrank.demo.community import simulate
from seedrank.errors import FitError, TooLittleDataError
from seedrank.jobs.fits.sampling import summarise
from seedrank.leagues.league import BUILT_IN
from seedrank.leagues.selection import Archive, select
from seedrank.model.interface import Tuning
from seedrank.model.models import MODELS
from seedrank.model.packing import pack, unpack
from seedrank.model.posterior import reference_racers
from seedrank.model.rows import quantiles
from seedrank.model.sampling import fitting, gates, tuning
from seedrank.model.sampling.fitting import FitOptions
from seedrank.records import Eligibility
from tests.conftest import COMMUNITY
from tests.factories import START, counted_race, fitted, simulated_races

pytestmark = pytest.mark.slow
HIERARCHICAL, FORM = MODELS["hierarchical"], MODELS["form"]
POOLED = [model for model in MODELS.values() if model.program != "ladder"]
DEMO = simulate(START)


def counted(community):
    return select(BUILT_IN, Archive(community.races, {seed.name: seed for seed in community.seeds})).counted


RACES = counted(COMMUNITY)


@cache
def shared_fit(name):
    return fitted(MODELS[name], RACES)


@pytest.mark.parametrize("name", MODELS)
def test_the_demos_true_skills_are_recovered_with_calibrated_intervals(name):
    covered, errors = [], []
    for community, posterior in ((COMMUNITY, shared_fit(name)), (DEMO, fitted(MODELS[name], counted(DEMO)))):
        truth = np.array([community.skills[racer] for racer in posterior.dataset.racers])
        truth -= truth[reference_racers(posterior.dataset, Eligibility())].mean()
        skill = posterior.published["skill"]
        low, high = quantiles(skill, [0.05, 0.95])
        covered += list((low < truth) & (truth < high))
        errors += list((skill.mean(axis=0) - truth) / skill.std(axis=0))
        assert not posterior.diagnostics.failures
        assert spearmanr(skill.mean(axis=0), truth).statistic > 0.85
    # With about 72 racers, calibrated intervals keep to both ranges 99 times in 100.
    assert 0.8 <= np.mean(covered) < 0.99
    assert 0.78 < np.sqrt(np.mean(np.square(errors))) < 1.22


@pytest.mark.parametrize("model", POOLED, ids=lambda model: model.name)
def test_a_warm_fit_agrees_with_a_cold_one_after_races_and_racers_have_come_and_gone(model):
    gone = RACES[0].entries[0].racer_id
    races = [replace(race, entries=tuple(e for e in race.entries if e.racer_id != gone)) for race in RACES[10:]]
    races.append(counted_race(1, {"newcomer": 4000, RACES[0].entries[1].racer_id: 4200}, "120"))
    warm = fitted(model, races, unpack(pack(shared_fit(model.name).warm, split_seeds=False)))
    cold = fitted(model, races, rng_seed=2)
    assert (warm.warm_started, cold.warm_started, warm.diagnostics.failures) == (True, False, [])
    assert_same_posterior(warm, cold)


def assert_same_posterior(one, other):
    for name in ("skill", "difficulty"):
        sd = other.published[name].std(axis=0)
        assert (abs(one.published[name].mean(axis=0) - other.published[name].mean(axis=0)) < 0.25 * sd).all()
        assert one.published[name].std(axis=0) == pytest.approx(sd, rel=0.25)


def test_a_useless_warm_state_falls_back_to_a_cold_fit():
    races = simulated_races(20)
    state = fitted(HIERARCHICAL, races).warm
    for ruined in (
        state.adding("scalar", step_size=np.array([[50.0]])),
        state.adding("racer", z_beta=state["z_beta"] + 1e9),
    ):
        posterior = fitted(HIERARCHICAL, races, ruined)
        assert (posterior.warm_started, posterior.diagnostics.failures) == (False, [])


def test_a_fit_that_falls_short_draws_more_or_takes_smaller_steps():
    short = fitted(replace(HIERARCHICAL, tuning=Tuning(60, 60, 0.8)), simulated_races(20))
    assert short.diagnostics.draws > 240 and not short.diagnostics.failures
    reckless = fitted(replace(HIERARCHICAL, tuning=Tuning(60, 500, 0.1)), simulated_races(20))
    assert not reckless.diagnostics.failures


def test_the_short_paths_of_large_fits_give_the_same_posterior(monkeypatch):
    usual = shared_fit("hierarchical")
    monkeypatch.setattr(tuning, "_CHEAP_TREE_DEPTH", 0)
    monkeypatch.setattr(tuning, "_SHORTEST_PATH", 1.5)
    short = fitted(HIERARCHICAL, RACES)
    assert not (short.warm_started or short.diagnostics.failures)
    assert short.diagnostics.mean_leapfrogs < usual.diagnostics.mean_leapfrogs
    assert_same_posterior(short, usual)


def test_raw_values_far_wider_than_unit_scale_pass_the_gates_without_a_cautious_try(monkeypatch):
    """As in a very large league, whose data rule out what the coordinates expected."""

    def build(dataset, priors):
        inputs = FORM.build(dataset, priors)
        return replace(inputs, data={**inputs.data, "scalar_spread": inputs.data["scalar_spread"] / 5})

    monkeypatch.setattr(fitting, "_CAUTIOUS_ACCEPTANCES", ())
    monkeypatch.setattr(tuning, "_CHEAP_TREE_DEPTH", 0)
    monkeypatch.setattr(tuning, "_SHORTEST_PATH", 3)
    posterior = fitted(replace(FORM, build=build), RACES)
    assert not posterior.diagnostics.failures
    assert posterior.diagnostics.draws < 6000
    assert_same_posterior(posterior, shared_fit("form"))


def test_with_one_finish_the_shapes_of_form_keep_their_priors():
    """Scale and skew follow the tail in the sampler's coordinates, which a wrong Jacobian would show here."""
    posterior = fitted(replace(FORM, tuning=Tuning(100, 4000, 0.9)), [counted_race(0, {"a": 4000})])
    for kind in ("noise", "seed"):
        log_tail, skew = np.log(posterior.draws[f"{kind}_tail"]), posterior.draws[f"{kind}_skew"]
        assert (log_tail.mean(), log_tail.std()) == pytest.approx((np.log(5), 0.6), abs=0.035)
        assert (skew.mean(), skew.std()) == pytest.approx((0, 0.8), abs=0.035)


def test_gates_that_cannot_be_met_give_reasons_and_no_rows(monkeypatch):
    monkeypatch.setattr(gates, "MIN_EFMI", 99)
    findings = summarise(fitted(MODELS["gamma"], simulated_races(4, 3, 3)), FitOptions(None))
    assert "E-FMI" in findings.failures[0]
    assert findings.tables == {}


def test_the_deadline_holds():
    with pytest.raises(FitError, match="did not finish"):
        fitted(replace(HIERARCHICAL, tuning=Tuning(60, 10**6, 0.8)), simulated_races(20), deadline_seconds=0.2)


def test_without_a_finish_there_is_a_plain_reason():
    with pytest.raises(TooLittleDataError, match="nobody has finished"):
        fitted(HIERARCHICAL, [counted_race(0, {"a": None})])


AWKWARD = {
    "one racer once": [counted_race(0, {"a": 4000})],
    "three races": [counted_race(day, {"a": 4000 + 300 * day, "b": 4400 + 100 * day}) for day in range(3)],
    "strangers and quitters": [
        *(counted_race(day, {"a": 4000 + 90 * day, "b": 4900 - 70 * day, "quitter": None}) for day in range(6)),
        *(counted_race(day, {"c": 6000 + 90 * day, "d": 7100 - 50 * day, None: 7500}, "2") for day in range(6, 12)),
        counted_race(12, {"a": None, "c": None}, "3"),
    ],
}


@pytest.mark.parametrize("league", AWKWARD)
@pytest.mark.parametrize("model", [MODELS["forfeits"], *POOLED], ids=lambda model: model.name)
def test_awkward_leagues_get_an_honest_wide_answer(model, league):
    findings = summarise(fitted(model, AWKWARD[league]), FitOptions(None))
    assert not findings.failures
    assert all(0 < row["typical_seconds"] < 10**5 and 0 < row["p_forfeit"] < 1 for row in findings.tables["profiles"])
    width = {row["racer_id"]: row["skill_q95"] - row["skill_q05"] for row in findings.tables["skills"]}
    if league == "strangers and quitters":
        group = {row["racer_id"]: row["component"] for row in findings.tables["profiles"]}
        assert group["a"] == group["b"] and len({group["a"], group["c"], group["quitter"]}) == 3
        assert width["quitter"] > width["a"] > 0.1
