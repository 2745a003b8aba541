"""`form` as a PyMC user would write it: non-centred populations, and seeds centred since each has several times.

It takes the Stan program's own data, so both sample the same posterior. Modes are left out.
"""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.sparse import csr_array

from seedrank.core.records import Priors
from seedrank.model.models.form.covariates import COVARIATES
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import RACER_DRIFT_SD, SPREAD_STEP


def _shape(skew):
    a = 0.25 + 0.75 * pt.exp(skew)
    # Numba has no polygamma. This series is right to 1e-6.
    x = a + 6
    recurrence = a + np.arange(6)
    digamma = pt.log(x) - 1 / (2 * x) - 1 / (12 * x**2) + 1 / (120 * x**4) - (1 / recurrence).sum()
    trigamma = 1 / x + 1 / (2 * x**2) + 1 / (6 * x**3) - 1 / (30 * x**5) + (recurrence**-2).sum()
    return a, digamma + np.euler_gamma, pt.sqrt(trigamma + np.pi**2 / 6)


def _log_density(z, skew):
    a, mean, sd = _shape(skew)
    return (pt.log(a * sd) - (mean + sd * z) - (a + 1) * pt.softplus(-(mean + sd * z))).sum()


def _survival(z, skew):
    a, mean, sd = _shape(skew)
    return -pt.expm1(-a * pt.softplus(-(mean + sd * z)))


def form_in_pymc(dataset):
    design = Design.of(dataset, Priors())
    d, priors, careers = design.data, design.priors, design.careers
    racers, eras, racer = d["racer_count"], d["era_count"], careers.racer
    period, seed = d["entry_period"] - 1, d["entry_seed"] - 1
    timed, behind, early, late, unknown = (d[name] - 1 for name in ("timed", "behind", "early", "late", "unknown"))
    with pm.Model() as model:
        p = {
            name: (pm.LogNormal if prior.positive else pm.Normal)(name, prior.mean, prior.sd)
            for name, prior in priors.scalars.items()
            if design.vectors.get(name) != ()
        }

        def population(name, spread, mean=0):
            return pm.Deterministic(name, mean + p[spread] * pm.Normal(f"z_{name}", shape=racers))

        talent, rate = (
            population("talent", "talent_spread"),
            population("learning_rate", "learning_spread", p["learning"]),
        )
        walk = csr_array(careers.walk).tocoo()
        own_drift = p["drift"] * pt.exp(pm.Normal("racer_drift", 0, RACER_DRIFT_SD, shape=racers))
        steps = own_drift[careers.step_racer] * pm.Normal("z_step", shape=d["step_count"])
        drifted = pt.zeros(len(racer))[walk.row].inc(walk.data * steps[walk.col])
        skill = talent[racer] + p["talent_by_cohort"] * d["cohort"] + rate[racer] * d["experience"] + drifted
        edge = pm.Deterministic("period_skill", skill) - (d["entry_share"] * skill).sum()

        first = pm.Normal("first_era", priors.first_era.mean, priors.first_era.sd, shape=1)
        era = pt.concatenate([first, pm.Logistic("era_steps", 0, priors.era_step, shape=eras - 1)]).cumsum()
        first = pm.Normal("first_spread", priors.first_spread.mean, priors.first_spread.sd, shape=1)
        log_spread = pt.concatenate([first, pm.Normal("spread_steps", 0, SPREAD_STEP, shape=eras - 1)]).cumsum()
        difficulty = pm.Flat(
            "seed_difficulty", shape=d["seed_count"], initval=np.full(d["seed_count"], priors.first_era.mean)
        )
        hardness, own_spread = (
            difficulty - pm.Deterministic("era_difficulty", era)[d["seed_era"] - 1],
            log_spread[d["seed_era"] - 1],
        )
        pm.Potential("luck", _log_density(hardness * pt.exp(-own_spread), p["seed_skew"]) - own_spread.sum())

        own_noise = population("racer_noise", "noise_spread")[racer]
        sigma = d["noise_floor"] + p["noise"] * pt.exp(own_noise + p["noise_by_skill"] * edge)
        z = (d["log_seconds"] - difficulty[seed] + skill[period]) / sigma[period]
        pm.Potential("times", _log_density(z[timed], p["noise_skew"]) - (d["period_finishes"] * pt.log(sigma)).sum())

        own = p["forfeit_log_odds"] - pt.softplus(p["concede_log_odds"]) - p["forfeit_by_weakness"] * edge
        own += population("racer_forfeit", "forfeit_spread")[racer]
        quit = own[period] + (p["forfeit_by_seed"] * hardness)[seed]
        quit += sum(p[name] * column for name, column in zip(COVARIATES, d["covariates"].T, strict=True))
        ratio = p["concede_log_odds"] - np.log(d["beaten_share"]) + p["concede_in_duel"] * d["kind_duel"]
        ratio += population("racer_concede", "concede_spread")[d["kind_racer"] - 1]
        concede = quit + ratio[d["entry_kind"] - 1]
        timed_forfeits, quits = np.append(early, late), np.append(early, d["other"] - 1)
        either = pt.exp(quit[unknown]) + pt.sigmoid(concede[unknown]) * _survival(z[unknown], p["noise_skew"])
        # Each row of the likelihood has the factor 1 - q once q is written as its odds times that.
        pm.Potential(
            "forfeits",
            -pt.softplus(quit).sum() - pt.softplus(concede[behind]).sum() - pt.softplus(-concede[late]).sum()
            + quit[quits].sum() + pt.log(_survival(z[timed_forfeits], p["noise_skew"])).sum() + pt.log(either).sum(),
        )  # fmt: skip
    return model
