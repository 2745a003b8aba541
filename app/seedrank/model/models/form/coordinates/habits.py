"""Works out the data of stan/form/coordinates/habits.stan: each racer's noise, and how readily they forfeit."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from seedrank.model.arrays import Floats, sums
from seedrank.model.models.form.coordinates.approximation import SCALE_INFORMATION, Estimate, Regression
from seedrank.model.models.form.covariates import COVARIATES
from seedrank.model.models.form.design import Design

# The chance of a slower time is a logistic curve of slope 1.8 per sd of noise. Doubt about the skill flattens it.
_SLOPE = 1.4
# Habits are approximated under a spread near the median of their priors. Stan then adjusts for the one that it samples.
_SPREAD = 1


def habit_data(regression: Regression, mode: Estimate) -> tuple[dict[str, Any], dict[str, float]]:
    """Return the data of racers' habits, and starts for the scalars of quits and concessions."""
    design, noise = regression.design, mode.scalars["noise"]
    dataset, baselines = design.dataset, design.baselines
    skill = (regression.terms @ mode.coefficients)[regression.cell]
    edge, expected = skill - skill.mean(), (baselines.design @ mode.baseline + mode.luck)[dataset.seed] - skill
    covariates = {
        "forfeit_log_odds": np.ones(len(edge)),
        "forfeit_by_weakness": -edge,
        "forfeit_by_seed": mode.luck[dataset.seed],
        **dict(zip(COVARIATES, design.data["covariates"].T, strict=True)),
        "concede_log_odds": np.ones(len(edge)),
        "concede_in_duel": dataset.in_duel - design.centres["mean_duel"],
    }
    p_beaten = expit(_SLOPE * (expected - dataset.forfeits.to_beat) / mode.noise.sigma[dataset.racer])
    data, start = _forfeits(design, covariates, p_beaten)
    finish_share = regression.per_racer(np.ones(len(design.timed))) / len(design.timed)
    # How far a racer's sigma follows their own term, since the floor does not.
    free = noise / (design.noise_floor + noise)
    return data | {
        "reference_sigma": np.exp(finish_share @ np.log(mode.noise.sigma)),
        "finish_share": finish_share,
        "racer_edge": regression.racer_edge(mode.coefficients),
        "noise_guess": np.log(noise) + (mode.noise.own_log_sigma - np.log(design.noise_floor + noise)) / free,
        "noise_information": SCALE_INFORMATION * mode.noise.freedom * free**2,
    }, start


def _forfeits(
    design: Design, covariates: dict[str, Floats], p_beaten: Floats
) -> tuple[dict[str, Any], dict[str, float]]:
    """Approximate around the likeliest values. Two rows are the log odds of quitting, and what conceding adds."""
    forfeits, racer, count = design.dataset.forfeits, design.dataset.racer, len(covariates)
    priors, x = [design.priors.scalars[name] for name in covariates], np.array(list(covariates.values()))
    centre = np.array([prior.centre for prior in priors])
    sd = np.array([prior.sd * (prior.centre if prior.positive else 1) for prior in priors])
    part = np.array([[name.startswith(kind) for name in covariates] for kind in ("forfeit", "concede")], dtype=float)
    share = list(covariates).index("concede_log_odds")
    # Steps are of about one posterior sd, since an entry holds q (1 - q), or roughly a twentieth, of information.
    scale = np.concatenate([sd**-2 + (x**2).sum(axis=1) / 20, *[1 + np.bincount(racer) / 20] * 2]) ** -0.5

    def per_racer(values: Floats) -> Floats:
        return np.array([sums(racer, row) for row in values])

    def intercepts(coefficients: Floats) -> Floats:
        return np.array([[-np.logaddexp(0, coefficients[share])], [-np.log(design.centres["beaten_share"])]])

    def at(point: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the coefficients, the habits, and each entry's chances of quitting and of conceding."""
        coefficients, own = centre + (point * scale)[:count], (point * scale)[count:].reshape(2, -1)
        log_odds = (part * coefficients) @ x + own[:, racer] + intercepts(coefficients)
        q, c = expit(log_odds.cumsum(axis=0)).clip(1e-9, 1 - 1e-9)
        return coefficients, own, q, c

    def misfit(point: Floats) -> tuple[float, Floats]:
        coefficients, own, q, c = at(point)
        either = q + (1 - q) * c * p_beaten
        chance = np.where(forfeits.quit, q, (1 - q) * np.where(forfeits.conceded, c, 1 - forfeits.behind * c))
        conceded = forfeits.conceded + forfeits.unknown * (1 - q / either)
        of_concession = conceded - (forfeits.behind + conceded) * c
        score = np.array([~design.dataset.finished - conceded - q + of_concession, of_concession])
        z = np.append((coefficients - centre) / sd, own / _SPREAD)
        slope = np.append((part * (score @ x.T)).sum(axis=0) - z[:count] / sd, per_racer(score) - own / _SPREAD**2)
        slope[share] -= expit(coefficients[share]) * score[0].sum()
        return z @ z / 2 - np.log(np.where(forfeits.unknown, either, chance)).sum(), -slope * scale

    best = minimize(misfit, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
    coefficients, own, q, c = at(best)
    # Not knowing which a forfeit was loses information (Louis 1982).
    untimed = forfeits.unknown.sum() / max((forfeits.unknown | np.isfinite(forfeits.at)).sum(), 1)
    concedes = (1 - q) * c * p_beaten
    lost, known = untimed * q * concedes / (q + concedes), (1 - c) * concedes
    each = np.array([q * (1 - q) + known - c**2 * lost, known - (1 - c) ** 2 * lost, known + c * (1 - c) * lost])
    of_quits, of_concessions, both = totals = per_racer(each + 1e-12)
    means = per_racer(x * (part.T @ each[:2])) / (part.T @ totals[:2])
    quits, added = (part * coefficients) @ means + own + intercepts(coefficients)
    mean_of = dict(zip(covariates, means, strict=True))
    data = {
        "forfeit_pull": of_quits * quits + both * added + own[0] / _SPREAD**2,
        "concede_pull": of_concessions * added + both * quits + own[1] / _SPREAD**2,
        "forfeit_information": of_quits,
        "concede_information": of_concessions,
        "forfeit_by_concede": both,
        "weakness_means": mean_of["forfeit_by_weakness"],
        "hardness_means": mean_of["forfeit_by_seed"],
        "duel_means": mean_of["concede_in_duel"],
        "covariate_means": np.column_stack([mean_of[name] for name in COVARIATES]),
    }
    least = [prior.centre / 3 if prior.positive else -np.inf for prior in priors]
    return data, dict(zip(covariates, np.maximum(coefficients, least).tolist(), strict=True))
