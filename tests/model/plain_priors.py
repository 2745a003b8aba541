"""Each model's log prior up to a constant, stated plainly from docs/models.md."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import halfnorm, jf_skew_t, norm, t

from seedrank.model.models.form.baselines import Baselines
from seedrank.model.models.form.careers import Careers
from seedrank.records import Priors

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


# The median of each, and the sd of its log.
FORM_POSITIVE = {
    "talent_spread": (0.15, 0.5),
    "learning_spread": (0.025, 0.5),
    "drift": (0.035, 0.5),
    "noise": (0.12, 0.6),
    "noise_spread": (0.12, 0.5),
    "noise_tail": (5, 0.6),
    "seed_tail": (5, 0.6),
    "forfeit_spread": (0.8, 0.5),
    "forfeit_by_weakness": (1.5, 0.8),
}
FORM_NORMAL = {
    "talent_skew": (0, 0.8),
    "talent_by_cohort": (0, 0.03),
    "talent_by_debut_field": (0, 0.03),
    "learning": (0.03, 0.05),
    "learning_by_talent": (0, 0.15),
    "noise_by_skill": (0, 0.7),
    "noise_by_experience": (0, 0.15),
    "noise_by_seed": (0, 0.5),
    "noise_skew": (0, 0.8),
    "seed_skew": (0, 0.8),
    "seed_spread_by_field": (0, 0.25),
    "separation_by_seed": (0, 0.5),
    "forfeit_log_odds": (-2, 1.2),
    "forfeit_by_experience": (0, 0.3),
    "forfeit_by_seed": (0, 1.5),
    "forfeit_by_field": (0, 0.3),
    "forfeit_by_cohort": (0, 0.3),
    "forfeit_when_new": (0, 0.7),
    "forfeit_when_new_by_cohort": (0, 0.4),
}


def skew_t(values, scale, tail, skew):
    a, b = 1 + tail * expit(skew), 1 + tail * expit(-skew)
    median = np.sinh(np.log((a - 1 / 3) / (b - 1 / 3)) / 2)
    width = (1 + median**2) / np.sqrt(a + b + 1)
    return jf_skew_t.logpdf(values, a, b, -scale * median / width, scale / width / np.sqrt(a + b)).sum()


def bent_normal(values, spread, lean):
    def gap(u, value):
        return spread * (u + lean * (np.hypot(2, u) - 2)) - value

    u = np.array([brentq(gap, -1e3, 1e3, args=(value,)) for value in values])
    return (norm.logpdf(u) - np.log(spread * (1 + lean * u / np.hypot(2, u)))).sum()


def form_racers(p, careers):
    racer = careers.racer
    start = p["talent"] + p["talent_by_cohort"] * careers.cohort[:-1] + p["talent_by_debut_field"] * careers.debut_field
    drifted = p["period_skill"] - start[racer] - p["learning_rate"][racer] * careers.experience
    steps = [
        np.diff(drifted[racer == each], prepend=0) / np.sqrt(np.diff(careers.clock[racer == each], prepend=0))
        for each in np.unique(racer)
    ]
    return (
        bent_normal(p["talent"], p["talent_spread"][0], 0.9 * np.tanh(p["talent_skew"][0]))
        + norm.logpdf(
            p["learning_rate"], p["learning"] + p["learning_by_talent"] * p["talent"], p["learning_spread"]
        ).sum()
        + norm.logpdf(np.concatenate(steps) / p["drift"]).sum()
        + norm.logpdf(p["racer_noise"], 0, p["noise_spread"]).sum()
        + norm.logpdf(p["racer_forfeit"], 0, p["forfeit_spread"]).sum()
    )


def form_seeds(p, baselines):
    eras, log_spread = p["era_difficulty"], np.log(p["seed_spread"])
    luck = p["seed_difficulty"] - baselines.design @ np.append(eras, p["setting_effect"])
    width = p["seed_spread"][baselines.seed_era] * np.exp(p["seed_spread_by_field"] * baselines.seed_field)
    return (
        norm.logpdf(eras[0], np.log(1800 * 5400) / 2, np.log(3) / 4.64)
        + t.logpdf(np.diff(eras), 4, 0, 0.05).sum()
        + norm.logpdf(log_spread[0], np.log(0.15), 0.6)
        + norm.logpdf(np.diff(log_spread), 0, 0.2).sum()
        + norm.logpdf(p["setting_effect"], 0, 0.15).sum()
        + skew_t(luck, width, p["seed_tail"], p["seed_skew"])
    )


def form(p, dataset):
    return (
        sum(norm.logpdf(np.log(p[name] / median), 0, sd) for name, (median, sd) in FORM_POSITIVE.items())
        + sum(norm.logpdf(p[name], mean, sd) for name, (mean, sd) in FORM_NORMAL.items())
        + form_racers(p, Careers.of(dataset))
        + form_seeds(p, Baselines.of(dataset))
    )


LOG_PRIORS = {
    "gamma": unpooled,
    "inverse-gamma": unpooled,
    "forfeits": lambda p, dataset: unpooled(p, dataset) + forfeit_habits(p),
    "hierarchical": hierarchical,
    "form": form,
}
