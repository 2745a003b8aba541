import subprocess
import time
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks.plain import fit_plain
from seedrank.core.errors import FitError, TooLittleDataError
from seedrank.core.processes import cores
from seedrank.core.processes.programs import executable
from seedrank.core.records import Eligibility, Priors
from seedrank.core.settings import load_settings
from seedrank.leagues.league import BUILT_IN
from seedrank.leagues.selection import Archive, select
from seedrank.model.arrays import quantiles
from seedrank.model.models import MODELS
from seedrank.model.models.form import form_without
from seedrank.model.models.form.covariates import COVARIATES
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import scalar_priors
from seedrank.model.sampling import fitting, gates, sampler, tuning
from seedrank.model.sampling.fitting import FitOptions, Kind
from seedrank.model.sampling.layout import Layout
from seedrank.model.sampling.posterior import reference_racers
from seedrank.ratings.jobs.sampling import summarise
from seedrank.service.demo.community import simulate
from tests.conftest import COMMUNITY
from tests.factories import START, counted_race, fitted, simulated_races

pytestmark = pytest.mark.slow
HIERARCHICAL, FORM = MODELS["hierarchical"], MODELS["form"]
POOLED = [model for model in MODELS.values() if model.program != "ladder"]
DEMO = simulate(START)


def counted(community):
    return select(BUILT_IN, Archive(community.races, {seed.name: seed for seed in community.seeds})).fitted


RACES = counted(COMMUNITY)
FEW_RACES = simulated_races(races=14, racers=7, field=4)


@cache
def shared_fit(name):
    return fitted(MODELS[name], RACES)


def recovery(posteriors):
    """The share of true skills that their intervals cover, and the root mean square of their standardised errors."""
    covered, errors = [], []
    for community, posterior in zip((COMMUNITY, DEMO), posteriors, strict=False):
        truth = np.array([community.skills[racer] for racer in posterior.dataset.racers])
        truth -= truth[reference_racers(posterior.dataset, Eligibility())].mean()
        skill = posterior.published["skill"]
        low, high = quantiles(skill, [0.05, 0.95])
        covered += list((low < truth) & (truth < high))
        # The sd is that of the published interval, since a few draws of a large drift would rule the draws' own.
        errors += list((skill.mean(axis=0) - truth) / ((high - low) / 3.29))
        assert not posterior.diagnostics.failures
        assert spearmanr(skill.mean(axis=0), truth).statistic > 0.85
    return np.mean(covered), np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize("name", MODELS)
def test_the_demos_true_skills_are_recovered_with_calibrated_intervals(name):
    covered, error = recovery([shared_fit(name), fitted(MODELS[name], counted(DEMO))])
    # With about 72 racers, calibrated intervals keep to both ranges 99 times in 100.
    assert 0.8 <= covered < 0.99 and error < 1.22
    if name == "form":
        # These skills never change, so intervals that allow for change are wider than they need be.
        fixed = form_without("learning", "learning_spread", "drift")
        _, error = recovery([fitted(fixed, RACES), fitted(fixed, counted(DEMO))])
    assert 0.78 < error < 1.22


def assert_same_posterior(one, other):
    for name in ("skill", "difficulty"):
        sd = other.published[name].std(axis=0)
        assert (abs(one.published[name].mean(axis=0) - other.published[name].mean(axis=0)) < 0.25 * sd).all()
        # An idle racer's skill has such heavy tails that one draw can move its sd by a quarter.
        width, expected = (np.ptp(quantiles(each.published[name], [0.05, 0.95]), axis=0) for each in (one, other))
        assert width == pytest.approx(expected, rel=0.25)


@pytest.mark.parametrize("kind", [Kind.SMALLER_STEPS, Kind.ADAPTED])
def test_every_kind_of_try_gives_the_same_posterior(monkeypatch, kind):
    usual = shared_fit("hierarchical")
    monkeypatch.setattr(fitting, "TRIES", [(kind, 0.9)])
    other = fitted(HIERARCHICAL, RACES)
    assert not other.diagnostics.failures
    assert_same_posterior(other, usual)


def test_a_near_miss_costs_a_little_more_sampling(monkeypatch):
    usual = shared_fit("form").diagnostics
    monkeypatch.setattr(gates, "MIN_ESS", 1.05 * min(usual.min_ess_bulk, usual.min_ess_tail))
    monkeypatch.setattr(fitting, "MIN_ESS", gates.MIN_ESS)
    longer = fitted(FORM, RACES).diagnostics
    assert not longer.failures
    assert usual.draws < longer.draws < 1.8 * usual.draws


def test_a_wide_miss_is_drawn_through_on_the_last_kind_of_try_alone(monkeypatch):
    monkeypatch.setattr(fitting, "FIRST_DRAWS", 20)
    failures = {}
    for kind in (Kind.SMALLER_STEPS, Kind.ADAPTED):
        monkeypatch.setattr(fitting, "TRIES", [(kind, 0.9)])
        failures[kind] = fitted(HIERARCHICAL, FEW_RACES).diagnostics.failures
    assert failures[Kind.SMALLER_STEPS] and not failures[Kind.ADAPTED]


def test_steps_that_are_too_long_give_way_to_smaller_ones(monkeypatch):
    monkeypatch.setattr(tuning, "with_short_trajectories", lambda run: replace(run, step_size=1.2, steps=2))
    assert not fitted(HIERARCHICAL, simulated_races(20)).diagnostics.failures


def test_raw_values_far_wider_than_unit_scale_pass_the_gates_at_the_first_try(monkeypatch):
    """As in a very large league, whose data rule out what the coordinates expected."""

    def build(dataset, priors):
        inputs = FORM.build(dataset, priors)
        return replace(inputs, data={**inputs.data, "spread_root": inputs.data["spread_root"] / 5})

    monkeypatch.setattr(fitting, "TRIES", fitting.TRIES[:1])
    posterior = fitted(replace(FORM, build=build), RACES)
    assert not posterior.diagnostics.failures
    assert posterior.diagnostics.draws < 6000
    assert_same_posterior(posterior, shared_fit("form"))


def test_with_one_finish_the_scalars_of_form_keep_their_priors(monkeypatch):
    monkeypatch.setattr(fitting, "FIRST_DRAWS", 3000)
    posterior = fitted(FORM, [counted_race(0, {"a": 4000})])
    for name in ("noise_skew", "seed_skew", "drift", "noise_spread"):
        prior = scalar_priors()[name]
        values = np.log(posterior.draws[name]) if prior.positive else posterior.draws[name]
        assert (values.mean(), values.std()) == pytest.approx((prior.mean, prior.sd), abs=0.035)


def test_gates_that_cannot_be_met_give_reasons_suspects_and_no_rows(monkeypatch):
    monkeypatch.setattr(gates, "MIN_EFMI", 99)
    races = [counted_race(day, {"a": 3600, "b": 3600, "c": 3000 + 100 * day}) for day in range(4)]
    findings = summarise(fitted(MODELS["gamma"], races), FitOptions(None))
    assert "E-FMI" in findings.rejection and findings.suspects[0]["name"] in findings.rejection
    assert "67% of finishes are tied at 1:00:00" in findings.rejection
    assert any(row["racer_id"] or row["label"] for row in findings.suspects)
    assert findings.tables is None


def test_the_deadline_holds_for_all_batches_of_chains_together(monkeypatch):
    ends, run = [], subprocess.run

    def watched(*arguments, **options):
        ends.append(time.monotonic() + options["timeout"])
        return run(*arguments, **options)

    options = FitOptions(executable(HIERARCHICAL.program, load_settings()), deadline_seconds=2)
    monkeypatch.setattr(subprocess, "run", watched)
    monkeypatch.setattr(cores, "usable_cores", lambda: 1)
    monkeypatch.setattr(fitting, "FIRST_DRAWS", 10**6)
    with pytest.raises(FitError, match="did not finish"):
        fitting.fit(HIERARCHICAL, simulated_races(20), options)
    assert len(ends) > sampler.CHAINS and np.ptp(ends) < 0.5


def test_the_plain_program_has_the_same_posterior():
    races = [replace(race, mode="ab"[n % 2], role="informs" if n % 2 else "counts") for n, race in enumerate(FEW_RACES)]
    fast = fitted(FORM, races)
    design = Design.of(fast.dataset, Priors())
    written = fit_plain(design, warmup=300, draws=500)
    plain = written | Layout(FORM, fast.dataset, FORM.build(fast.dataset, Priors())).named(written)
    plain["seed_spread"] = np.exp(written["log_spread"])
    for name in FORM.parameters:
        ours, theirs = (quantiles(each, [0.16, 0.5, 0.84]) for each in (fast.draws[name], np.concatenate(plain[name])))
        width = ours[2] - ours[0]
        # A median is good to about 0.03 of this width, and there are some hundreds of them.
        assert (abs(ours[1] - theirs[1]) < 0.15 * width).all(), name
        assert theirs[2] - theirs[0] == pytest.approx(width, rel=0.3), name


def test_a_league_without_modes_samples_no_parameter_of_modes():
    posterior = fitted(FORM, FEW_RACES)
    names = {row["name"] for row in summarise(posterior, FitOptions(None)).tables["parameters"]}
    assert {"noise", *COVARIATES} <= names
    assert not [name for name in names if "mode" in name or name in ("offset_spread", "forfeit_when_informing")]


def test_without_a_finish_there_is_a_plain_reason():
    with pytest.raises(TooLittleDataError, match="Nobody has finished"):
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
    assert not findings.rejection
    assert all(0 < row["typical_seconds"] < 10**5 and 0 < row["p_forfeit"] < 1 for row in findings.tables["profiles"])
    width = {row["racer_id"]: row["skill_q95"] - row["skill_q05"] for row in findings.tables["skills"]}
    if league == "strangers and quitters":
        group = {row["racer_id"]: row["component"] for row in findings.tables["profiles"]}
        assert group["a"] == group["b"] and len({group["a"], group["c"], group["quitter"]}) == 3
        assert width["quitter"] > width["a"] > 0.1
