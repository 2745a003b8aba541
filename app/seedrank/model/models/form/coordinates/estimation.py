"""Estimates `form`'s effects and spreads from its times, by reweighted least squares."""

import numpy as np
from scipy.special import softmax

from seedrank.model.arrays import Floats, sums
from seedrank.model.models.form.coordinates.approximation import (
    BLOCKS,
    SCALE_INFORMATION,
    TRENDS,
    Drifts,
    Estimate,
    NoiseEstimate,
    NormalPosterior,
    Regression,
    huber,
)
from seedrank.model.models.form.coordinates.residuals import Residuals
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import MODE_LUCK_SD, RACER_DRIFT_SD, SPREAD_STEP, Prior

# Reweighting stops once scalars move by less than their posterior sd does in any but the largest leagues.
_MOST_ROUNDS, _SETTLED = 30, 0.02
# This is about where the logistic's tail overtakes the normal's, in sds.
_TAIL = 2.5


def estimate(regression: Regression) -> Estimate:
    design = regression.design
    scalars = {name: design.priors.scalars[name].centre for name in (*BLOCKS, "mode_spread", "noise", "noise_spread")}
    scalars |= {"noise_by_skill": 0, "noise_skew": 0}
    luck, baseline, coefficients = map(np.zeros, [*design.baselines.design.shape, regression.terms.shape[1]])
    racers, finishes = np.zeros(len(design.dataset.racers)), np.zeros(len(design.timed))
    noise = NoiseEstimate(Residuals(finishes, finishes + 1), racers + scalars["noise"], racers, racers)
    last = Estimate(scalars, coefficients, baseline, luck, _prior_log_spread(design), noise, Drifts(*[racers] * 3))
    for done in range(_MOST_ROUNDS):
        before, last = last.scalars, _improved(regression, last)
        changes = [last.scalars[name] / before[name] - 1 for name in ("noise", "talent_spread")]
        if done > 1 and np.abs([*changes, last.scalars["noise_skew"] - before["noise_skew"]]).max() < _SETTLED:
            break
    return last


def _improved(regression: Regression, last: Estimate) -> Estimate:
    """Reweight once. Each variance is its members' squares over their degrees of freedom (MacKay 1992)."""
    design, priors = regression.design, regression.design.priors.scalars
    luck_weight = huber(last.luck / np.exp(design.baselines.spreads @ last.log_spread))
    posterior = NormalPosterior(regression, last, luck_weight)
    coefficients, baseline, difficulty = posterior.mode()
    luck = difficulty - design.baselines.design @ baseline

    scalars = last.scalars | dict(zip(TRENDS, coefficients.tolist(), strict=False))
    effects, variance = coefficients[len(TRENDS) :], posterior.racers.root.power(2).sum(axis=1)
    known = 1 - variance / posterior.prior_sd[len(TRENDS) :] ** 2
    ends = np.cumsum(list(regression.sizes.values()))
    for name, members in list(zip(regression.sizes, np.split(np.arange(len(known)), ends[:-1]), strict=True))[1:]:
        scalars[name] = _spread((effects[members] ** 2).sum(), known[members].sum(), priors[name])
    scalars["drift"], drifts = _drifts(posterior, effects, last.noise.sigma)
    modes = slice(design.baselines.before_modes, None)
    known = 1 - posterior.baseline_covariance.diagonal()[modes] / last.scalars["mode_spread"] ** 2
    scalars["mode_spread"] = _spread((baseline[modes] ** 2).sum(), known.sum(), priors["mode_spread"])
    luck_weight = huber(luck / np.exp(design.baselines.spreads @ last.log_spread))
    log_spread = _log_spreads(design, luck_weight * luck**2, posterior.luck_freedom)
    of_noise, noise = _noise(posterior, last, coefficients, difficulty)
    return Estimate(scalars | of_noise, coefficients, baseline, luck, log_spread, noise, drifts)


def _noise(
    posterior: NormalPosterior, last: Estimate, coefficients: Floats, difficulty: Floats
) -> tuple[dict[str, float], NoiseEstimate]:
    """Improve the scalars of the noise and each racer's own, from the residuals of a new fit."""
    regression, design = posterior.regression, posterior.regression.design
    priors, floor, sigma = design.priors.scalars, design.noise_floor, last.noise.sigma[regression.racer]
    spread, by_skill, skew = (last.scalars[name] for name in ("noise_spread", "noise_by_skill", "noise_skew"))
    skill = (regression.terms @ coefficients)[regression.finish_cell]
    residual = regression.log_seconds - difficulty[regression.seed] + skill
    skill_variance = (regression.effects @ posterior.racers.root).power(2).sum(axis=1)[regression.finish_cell]
    left = np.maximum(posterior.unspent * (1 - posterior.weight * posterior.unspent * skill_variance), 0)
    variance, freedom = (1 - left) / posterior.weight, regression.per_racer(left)
    score = Residuals(residual / sigma, variance / sigma**2, skew).score
    squares = np.maximum(regression.per_racer(score * residual * sigma), 0)

    # Veterans hold most finishes, so each racer counts by how well their own noise is known.
    share, edge = 1 / (1 + 2 * freedom * spread**2), regression.racer_edge(coefficients)
    factor = np.exp(by_skill * edge)
    noise = _spread(float(share @ (squares / factor**2)), float(share @ freedom), priors["noise"], floor)
    usual = floor + noise * factor
    ratio = np.maximum(squares / np.maximum(freedom * usual**2, 1e-12), (floor / usual) ** 2)
    pooled = np.log(share + (1 - share) * ratio) / 2
    known = 1 - 1 / (1 + SCALE_INFORMATION * freedom * spread**2)
    # One step of Newton's moves to the slope on skill whatever the racers' own terms still show of it.
    pooling = (spread / priors["noise_by_skill"].sd) ** 2
    by_skill += (edge @ pooled - pooling * by_skill) / (known @ edge**2 + pooling)

    of_racers = usual * np.exp(pooled)
    z, variance = residual / of_racers[regression.racer], variance / of_racers[regression.racer] ** 2
    skew = Residuals(z, variance).likeliest_skew(priors["noise_skew"])
    spread = _spread(pooled @ pooled, known.sum(), priors["noise_spread"])
    own = np.log(usual) + pooled / np.maximum(known, 1e-6)
    scalars = {"noise": noise, "noise_spread": spread, "noise_by_skill": float(by_skill), "noise_skew": skew}
    return scalars, NoiseEstimate(Residuals(z, variance, skew), of_racers, own, freedom)


def _drifts(posterior: NormalPosterior, effects: Floats, sigma: Floats) -> tuple[float, Drifts]:
    """Return the likeliest drift, and each racer's factor on it, by integrating over a grid."""
    design, information = posterior.regression.design, posterior.racers.blocks[0].information[:, None]
    prior, pull = design.priors.scalars["drift"], (posterior.racers.to_pull @ effects)[: len(information), None]
    grid = prior.mean + np.linspace(-5, 5, 61)
    widening = 1 + information * np.exp(2 * grid)
    z = np.abs(pull) / np.sqrt(np.maximum(information, 1e-9) * widening)
    # A step that few finishes tell may be an outlier instead, which under normal tails would prove a huge drift.
    # So this is Huber's loss, which pulls no harder than those finishes can together.
    finishes = np.maximum(information * sigma[design.careers.step_racer, None] ** 2, 1)
    slope = np.minimum(z, _TAIL * np.sqrt(finishes))
    of_steps = -slope * (z - slope / 2) - np.log(widening) / 2
    of_racers = np.column_stack(
        [sums(design.careers.step_racer, each, len(design.dataset.racers)) for each in of_steps.T]
    )
    likelihood, kernel = softmax(of_racers, axis=1), np.exp(-(((grid[:, None] - grid) / RACER_DRIFT_SD) ** 2) / 2)
    best = (np.log(likelihood @ kernel).sum(axis=0) - ((grid - prior.mean) / prior.sd) ** 2 / 2).argmax()
    weights, factor = likelihood * kernel[best], grid - grid[best]
    weights /= weights.sum(axis=1, keepdims=True)
    mean = weights @ factor
    variance, third = ((weights * (factor - mean[:, None]) ** power).sum(axis=1) for power in (2, 3))
    # The grid cannot show an sd much under its spacing, so a tenth is the least.
    variance += 0.01
    information = np.maximum(1 / variance - RACER_DRIFT_SD**-2, 0)
    return float(np.exp(grid[best])), Drifts(mean, information, third / variance**1.5)


def spread_precision(design: Design, information: Floats) -> Floats:
    """Return the precision of the eras' and modes' log spreads, given what each seed says about its own."""
    baselines, eras = design.baselines, len(design.baselines.eras)
    root = np.eye(baselines.spreads.shape[1]) / MODE_LUCK_SD
    root[:eras, :eras] = baselines.differences[:eras, :eras] / SPREAD_STEP
    root[0, 0] = 1 / design.priors.first_spread.sd
    return np.asarray(root.T @ root + ((baselines.spreads.T * information) @ baselines.spreads).toarray())


def _prior_log_spread(design: Design) -> Floats:
    return np.repeat([design.priors.first_spread.mean, 0], [len(design.baselines.eras), len(design.dataset.modes)])


def _log_spreads(design: Design, squares: Floats, freedom: Floats) -> Floats:
    """Find the likeliest log spreads, by damped Newton steps."""
    spreads, start, prior = design.baselines.spreads, _prior_log_spread(design), spread_precision(design, 0 * freedom)
    change = np.zeros(len(prior))
    for _ in range(8):
        scaled = squares * np.exp(-2 * spreads @ (start + change))
        slope = spreads.T @ (scaled - freedom) - prior @ change
        change += np.linalg.solve(spread_precision(design, scaled + freedom), slope)
    return start + change


def _spread(squares: float, freedom: float, prior: Prior, floor: float = 0) -> float:
    """Return the likeliest spread under its log-normal prior, where `floor` is added to it."""
    log_spread = prior.mean + prior.sd * np.linspace(-12, 12, 2001)
    total = floor + np.exp(log_spread)
    misfit = 2 * freedom * np.log(total) + squares / total**2 + ((log_spread - prior.mean) / prior.sd) ** 2
    return float(np.exp(log_spread[misfit.argmin()]))
