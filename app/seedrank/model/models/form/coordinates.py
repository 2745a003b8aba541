"""The data of stan/form/coordinates/, whose files have the equations, and a place for the scalars to start."""

from typing import Any

import numpy as np
from scipy.special import logit

from seedrank.model.arrays import Floats
from seedrank.model.interface import sparse_data
from seedrank.model.models.form.approximation import (
    TRENDS,
    Estimate,
    NormalPosterior,
    Regression,
    estimate,
    spread_precision,
)
from seedrank.model.models.form.design import Design

# A direction gets a shift if it is so many times as variable as the racers' own blocks expect.
_WIDE = 1.6
_MOST_SHIFTS, _SUBSPACE_ROUNDS = 24, 8


def coordinates(design: Design) -> tuple[dict[str, Any], dict[str, float]]:
    regression = Regression(design)
    mode = estimate(regression)
    sigma = mode.sigma[regression.racer]
    luck_weight = _curvature(mode.luck / np.exp(mode.log_spread)[design.baselines.seed_era])
    posterior = NormalPosterior(regression, mode, _curvature(mode.residual / sigma) / sigma**2, luck_weight)
    habits = _habits(regression, mode)
    data = {
        **_skills(posterior, mode),
        **habits,
        **_seeds(posterior, mode),
        "luck_weight": luck_weight,
    }
    log_odds = float(np.average(habits["forfeit_guess"], weights=habits["forfeit_information"]))
    return data, mode.scalars | {"forfeit_log_odds": log_odds}


def _curvature(z: Floats) -> Floats:
    """Of minus the standardised logistic's log density, smoothed over a posterior's width."""
    return np.asarray(0.05 + 1.05 / (1 + (z / 2.2) ** 4))


def _skills(posterior: NormalPosterior, mode: Estimate) -> dict[str, Any]:
    """effects = mode + response @ (trends - their mode) + shifts' directions @ z_shift + root @ z."""
    racers, trends = posterior.racers, len(TRENDS)
    steps, rates, talents = racers.blocks
    step_count, racer_count = len(steps.precision), len(talents.precision)
    root_precision = np.sqrt(np.concatenate([block.precision for block in racers.blocks]))[:, None]
    covariance = np.column_stack([posterior.solve(unit) for unit in np.eye(trends, len(mode.coefficients))])
    by_trends = racers.to_pull @ (covariance[trends:] @ np.linalg.inv(covariance[:trends]))
    pull = racers.to_pull @ mode.coefficients[trends:] - by_trends @ mode.coefficients[:trends]
    direction, extra = _wide_directions(posterior)
    # With y the effects' raw values along a direction, its shift is normal(y * extra / (1 + extra^2), 1 / stretch).
    stretch = np.hypot(1, extra)
    to_shift = (direction / root_precision * extra / stretch).T
    by_step, by_learning, by_talent = np.split(
        to_shift @ racers.to_pull, [step_count, step_count + racer_count], axis=1
    )
    along = np.eye(trends + len(extra))
    owner = posterior.regression.design.careers.step_racer
    return {
        "shift_count": len(extra),
        "along_learning": along[:, 0],
        "along_cohort": along[:, 1],
        "along_shift": along[:, trends:],
        "effect_pull": pull,
        "effect_response": np.hstack([by_trends, root_precision * direction * extra]),
        "shift_centre": -to_shift @ pull,
        "shift_by_shared": np.hstack([to_shift @ by_trends, np.diag(stretch)]),
        "shift_by_step": by_step,
        "shift_by_learning": by_learning,
        "shift_by_talent": by_talent,
        "step_information": steps.information,
        **sparse_data("rotation", steps.rotation),
        "learning_information": rates.information,
        "learning_by_step": rates.coupling.sum(axis=0),
        "talent_information": talents.information,
        "talent_by_step": talents.coupling.sum(axis=0)[:step_count],
        "talent_by_learning": talents.coupling.sum(axis=0)[step_count:],
        "racer_steps": np.searchsorted(owner, np.arange(racer_count + 1)) + 1,
        "steps": np.arange(step_count) + 1,
    }


def _wide_directions(posterior: NormalPosterior) -> tuple[Floats, Floats]:
    """Unit vectors of raw effects, and each one's sd beyond the expected 1, by subspace iteration.

    Such as everyone improving while seeds get harder, or a group that seldom meets the others.
    """
    root, trends = posterior.racers.root, len(TRENDS)

    def precision_times(raw: Floats) -> Floats:
        return np.asarray(root.T @ posterior.precision_times(np.pad(root @ raw, ((trends, 0), (0, 0))))[trends:])

    basis = np.random.default_rng(0).normal(size=(root.shape[0], _MOST_SHIFTS))
    for _ in range(_SUBSPACE_ROUNDS):
        # Precisions lie between 0 and about 2, which is that of a duel. This keeps the smallest.
        for node in (1.8, 0.9):
            basis = node * basis - precision_times(basis)
        basis = np.linalg.qr(basis)[0]
    precision, vectors = np.linalg.eigh(basis.T @ precision_times(basis))
    count = max((precision < 1 / _WIDE).sum(), 1)
    return basis @ vectors[:, :count], np.sqrt(np.maximum(1 / precision[:count] - 1, 0))


def _habits(regression: Regression, mode: Estimate) -> dict[str, Any]:
    design, skill = regression.design, regression.terms @ mode.coefficients
    dataset, careers, noise = design.dataset, design.careers, mode.scalars["noise"]
    entries = np.bincount(dataset.racer)
    share = np.bincount(careers.entry_period) / entries[careers.racer]
    finish_share = regression.per_racer(np.ones(len(design.timed))) / len(design.timed)
    # How far a racer's sigma follows their own term, since the floor does not.
    free = noise / (design.noise_floor + noise)
    # A guess at the log odds and its precision: one Newton step from the racer's shrunken rate.
    forfeits = entries - dataset.racer_finishes
    overall = (forfeits.sum() + 0.5) / (entries.sum() + 3)
    rate = (forfeits + 1.5) / (entries + 1.5 / overall)
    information = entries * rate * (1 - rate)
    return {
        "reference_sigma": np.exp(finish_share @ np.log(mode.sigma)),
        "finish_share": finish_share,
        "edge_guess": np.bincount(careers.racer, share * skill) - design.data["entry_share"] @ skill,
        "noise_guess": np.log(noise) + (mode.own_log_sigma - np.log(design.noise_floor + noise)) / free,
        "noise_information": 1.4 * mode.freedom * free**2,
        "forfeit_guess": logit(rate) + (forfeits - entries * rate) / information,
        "forfeit_information": information,
        **{
            f"racer_{name}": np.bincount(careers.racer, share * design.data[name])
            for name in ("seasoning", "novelty", "cohort")
        },
    }


def _seeds(posterior: NormalPosterior, mode: Estimate) -> dict[str, Any]:
    finishers = posterior.finishers @ (posterior.regression.terms @ mode.coefficients)
    root = np.linalg.cholesky(posterior.baseline_covariance)
    expected, known = posterior.to_seeds @ mode.baseline, 1 - posterior.pooling
    return {
        **sparse_data("finishers", posterior.finishers),
        **sparse_data("by_baseline", posterior.by_baseline),
        "baseline_pull": posterior.baseline_precision @ mode.baseline - posterior.by_baseline @ finishers,
        "baseline_root": root,
        "baseline_root_transposed": root.T,
        "spread_guess": mode.log_spread,
        "spread_root": np.linalg.cholesky(np.linalg.inv(spread_precision(posterior.regression.design, 1.5 * known**2))),
        "luck_pull": posterior.luck_precision * mode.luck - finishers + posterior.seed_weight * expected,
        "luck_information": posterior.seed_weight,
    }
