"""Each model's log prior up to a constant, stated plainly from docs/reference/models.md and docs/reference/form.md."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import genlogistic, halfnorm, logistic, lognorm, norm

from seedrank.core.records import Priors
from seedrank.model.models.form.baselines import Baselines
from seedrank.model.models.form.careers import Careers

PRIORS = Priors(typical_finish_seconds=(1800, 5400))
RELATIVE_SD = np.sqrt(2) * np.log(2) / 2.32
SPREAD_SD = np.sqrt(2) * np.log(2) / 2.57


def baseline_and_noise(p):
    return norm.logpdf(p["eta"], np.log(1800 * 5400) / 2, np.log(3) / 4.64) + halfnorm.logpdf(p["psi"], 0, 1 / 2.57)


def forfeit_habits(p):
    return norm.logpdf(p["kappas"], 0, 5 / 2.32).sum() + halfnorm.logpdf(p["betas"], 0, 5 / 2.57).sum()


def unpooled(p, dataset):
    return baseline_and_noise(p) + norm.logpdf([*p["rel_skills"], *p["rel_difficulties"]], 0, RELATIVE_SD).sum()


def hierarchical(p, dataset):
    version = dataset.seed_version
    seeds = norm.logpdf(p["rel_difficulties"], p["mu_rel_difficulties"][version], p["tau_rel_difficulties"][version])
    racers = norm.logpdf(p["rel_skills"], p["mu_rel_skills"], p["tau_rel_skills"])
    return (
        baseline_and_noise(p)
        + forfeit_habits(p)
        + np.delete(seeds, dataset.seed_finishes.argmax()).sum()
        + np.delete(racers, dataset.racer_finishes.argmax()).sum()
        + norm.logpdf([*p["mu_rel_skills"], *p["mu_rel_difficulties"]], 0, RELATIVE_SD).sum()
        + halfnorm.logpdf([*p["tau_rel_skills"], *p["tau_rel_difficulties"]], 0, SPREAD_SD).sum()
    )


def documented_scalars():
    """The table of priors in docs/reference/form.md, with both of its units at 1."""
    page = (Path(__file__).parents[2] / "docs" / "reference" / "form.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| (Normal|Log-normal) \| (-?[\d.]+)[^|]* \| ([\d.]+)[^|]* \|", page, re.MULTILINE)
    return {
        name: norm(float(centre), float(sd)) if kind == "Normal" else lognorm(float(sd), scale=float(centre))
        for name, kind, centre, sd in rows
    }


def skew_logistic(values, sd, skew):
    standard = genlogistic(0.25 + 0.75 * np.exp(skew))
    return (standard.logpdf(standard.mean() + standard.std() * values / sd) + np.log(standard.std() / sd)).sum()


def form_racers(p, careers):
    racer = careers.racer
    start = p["talent"] + p["talent_by_cohort"] * careers.cohort[:-1]
    walk = p["period_skill"] - start[racer] - p["learning_rate"][racer] * careers.experience
    steps = (np.diff(racer) == 0) & (np.diff(careers.clock) > 0)
    own_drift = p["drift"] * np.exp(p["racer_drift"])[racer[1:]]
    assert steps.any() and np.diff(walk)[~steps & (np.diff(racer) == 0)] == pytest.approx(0, abs=1e-9)
    return (
        norm.logpdf(p["talent"], 0, p["talent_spread"]).sum()
        + norm.logpdf(p["learning_rate"], p["learning"], p["learning_spread"]).sum()
        + norm.logpdf(p["racer_drift"], 0, 1.2).sum()
        + norm.logpdf(np.diff(walk)[steps], 0, own_drift[steps] * np.sqrt(np.diff(careers.clock)[steps])).sum()
        + norm.logpdf(p["racer_noise"], 0, p["noise_spread"]).sum()
        + norm.logpdf(p["racer_forfeit"], 0, p["forfeit_spread"]).sum()
        + norm.logpdf(p["racer_concede"], 0, p["concede_spread"]).sum()
        + norm.logpdf(p["mode_offset"], 0, p["offset_spread"]).sum()
    )


def form_seeds(p, dataset):
    baselines, of_mode = Baselines.of(dataset), np.exp(p["mode_luck"])[dataset.seed_mode] if dataset.modes else 1
    informs = [all(race.role == "informs" for race in dataset.races if race.mode == mode) for mode in dataset.modes]
    eras, log_spread = p["era_difficulty"], np.log(p["seed_spread"])
    luck = p["seed_difficulty"] - baselines.design @ np.concatenate([eras, p["setting_effect"], p["mode_difficulty"]])
    return (
        norm.logpdf(eras[0], np.log(1800 * 5400) / 2, np.log(3) / 4.64)
        + logistic.logpdf(np.diff(eras), 0, 0.04).sum()
        + norm.logpdf(log_spread[0], np.log(0.17), 0.6)
        + norm.logpdf(np.diff(log_spread), 0, 0.2).sum()
        + norm.logpdf(p["setting_effect"], 0, 0.15).sum()
        + norm.logpdf(p["mode_difficulty"], 0, p["mode_spread"]).sum()
        + norm.logpdf(p["mode_luck"], 0, 0.3).sum()
        + norm.logpdf(p["mode_noise"], 0, 0.15).sum()
        + norm.logpdf(p["mode_forfeit"], p["forfeit_when_informing"].sum() * np.array(informs), 0.4).sum()
        + skew_logistic(luck, p["seed_spread"][baselines.seed_era] * of_mode, p["seed_skew"])
    )


def form(p, dataset):
    p = p | {"concede_log_odds": p["concede_log_odds"] - 1.5 * (dataset.field_size <= 2).mean()}
    return (
        sum(prior.logpdf(p[name]).sum() for name, prior in documented_scalars().items())
        + form_racers(p, Careers.of(dataset))
        + form_seeds(p, dataset)
    )


LOG_PRIORS = {
    "gamma": unpooled,
    "inverse-gamma": unpooled,
    "forfeits": lambda p, dataset: unpooled(p, dataset) + forfeit_habits(p),
    "hierarchical": hierarchical,
    "form": form,
}
