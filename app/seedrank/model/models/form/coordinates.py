"""Works out the data of stan/form/coordinates/, whose files have the equations, and where the scalars start."""

from dataclasses import replace
from typing import Any

import numpy as np

from seedrank.model.arrays import Floats, sums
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
from seedrank.model.models.form.habits import habits
from seedrank.model.models.form.priors import MODE_FORFEIT_SD, MODE_NOISE_SD, RACER_DRIFT_SD
from seedrank.model.reparameterisation.elimination import Block, Sparse

# A direction gets a shift if it is so many times as variable as the racers' own blocks expect.
_WIDE = 1.6
_MOST_SHIFTS, _SUBSPACE_ROUNDS = 24, 8


def coordinates(design: Design) -> tuple[dict[str, Any], dict[str, float]]:
    regression = Regression(design)
    mode = estimate(regression)
    sigma = mode.sigma[regression.racer]
    luck_weight = _curvature(mode.luck / np.exp(design.baselines.spreads @ mode.log_spread))
    posterior = NormalPosterior(regression, mode, _curvature(mode.residual / sigma) / sigma**2, luck_weight)
    of_habits, start = habits(regression, mode)
    # Under these very weights, so that as the noise falls each skill moves to what its times say.
    coefficients, baseline, difficulty = posterior.mode(mode.coefficients)
    luck = difficulty - design.baselines.design @ baseline
    mode = replace(mode, coefficients=coefficients, baseline=baseline, luck=luck)
    data = {**_skills(posterior, mode), **of_habits, **_seeds(posterior, mode), "luck_weight": luck_weight}
    return data, mode.scalars | start


def _curvature(z: Floats) -> Floats:
    """Return the curvature of minus the standardised logistic's log density, smoothed over a posterior's width."""
    return np.asarray(0.05 + 1.05 / (1 + (z / 2.2) ** 4))


def _skills(posterior: NormalPosterior, mode: Estimate) -> dict[str, Any]:
    """Lay out effects = mode + response @ (trends - their mode) + shifts' directions @ z_shift + root @ z."""
    racers, trends = posterior.racers, len(TRENDS)
    steps, *with_modes, rates, talents = racers.blocks
    nothing: Any = Sparse((0, 0))
    offsets = with_modes[0] if with_modes else Block(nothing, nothing, np.empty(0), np.empty(0))
    step_count, racer_count = len(steps.precision), len(talents.precision)
    root_precision = np.sqrt(np.concatenate([block.precision for block in racers.blocks]))[:, None]
    covariance = np.column_stack([posterior.solve(unit) for unit in np.eye(trends, len(mode.coefficients))])
    by_trends = racers.to_pull @ (covariance[trends:] @ np.linalg.inv(covariance[:trends]))
    pull = racers.to_pull @ mode.coefficients[trends:] - by_trends @ mode.coefficients[:trends]
    direction, extra = _wide_directions(posterior)
    # With y the effects' raw values along a direction, its shift is normal(y * extra / (1 + extra^2), 1 / stretch).
    stretch = np.hypot(1, extra)
    to_shift = (direction / root_precision * extra / stretch).T
    ends = np.cumsum([step_count, len(offsets.precision), racer_count])
    by_step, by_offset, by_learning, by_talent = np.split(to_shift @ racers.to_pull, ends, axis=1)
    # Each earlier effect bears on one racer alone, so a coupling is one value per column.
    learning_by = dict(zip(("step", "offset"), np.split(rates.coupling.sum(axis=0), ends[:1]), strict=True))
    talent_by = dict(zip(("step", "offset", "learning"), np.split(talents.coupling.sum(axis=0), ends[:2]), strict=True))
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
        "shift_by_offset": by_offset,
        "drift_information": mode.drift_information,
        "drift_pull": (mode.drift_information + RACER_DRIFT_SD**-2) * mode.racer_drift
        + mode.drift_information * np.log(mode.scalars["drift"]),
        "step_information": steps.information,
        **sparse_data("rotation", steps.rotation),
        "learning_information": rates.information,
        "learning_within": (
            (posterior.racers_with(9).blocks[-2].information / (rates.information + 1e-9) - 1) / 8
        ).clip(0, 1),
        **{f"learning_by_{name}": values for name, values in learning_by.items()},
        "talent_information": talents.information,
        **{f"talent_by_{name}": values for name, values in talent_by.items()},
        "racer_steps": np.searchsorted(owner, np.arange(racer_count + 1)) + 1,
        "steps": np.arange(step_count) + 1,
        "offset_information": offsets.information,
        **sparse_data("offset_rotation", offsets.rotation),
        **sparse_data("offset_by_step", offsets.coupling),
        "racer_offsets": np.searchsorted(posterior.regression.design.offsets[0], np.arange(racer_count + 1)) + 1,
        "offsets": np.arange(len(offsets.precision)) + 1,
    }


def _wide_directions(posterior: NormalPosterior) -> tuple[Floats, Floats]:
    """Find unit vectors of raw effects that vary more than expected, and by how much, by subspace iteration.

    Examples are everyone improving while seeds get harder, and a group that seldom meets the others.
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


def _seeds(posterior: NormalPosterior, mode: Estimate) -> dict[str, Any]:
    regression, design = posterior.regression, posterior.regression.design
    finishers = posterior.finishers @ (regression.terms @ mode.coefficients)
    expected = posterior.to_seeds @ mode.baseline
    first, precision = design.baselines.before_modes, posterior.baseline_precision
    share = design.data["mode_share"]
    noise_information = mode.freedom.sum() * 1.4 * (np.diag(share) - np.outer(share, share))
    return {
        **sparse_data("finishers", Sparse(posterior.finishers @ regression.to_period)),
        **sparse_data("specialists", Sparse(posterior.finishers @ regression.to_offset)),
        **sparse_data("by_baseline", posterior.by_baseline),
        "baseline_pull": precision @ mode.baseline - posterior.by_baseline @ finishers,
        "baseline_by_pull": posterior.baseline_covariance[:first],
        "baseline_root": np.linalg.cholesky(posterior.baseline_covariance[:first, :first]),
        "mode_by_baseline": precision[first:, :first],
        "mode_information": np.maximum(precision.diagonal()[first:] - mode.scalars["mode_spread"] ** -2, 0),
        "spread_guess": mode.log_spread,
        "spread_root": _root(spread_precision(design, 1.5 * posterior.luck_freedom**2)),
        "mode_noise_root": _root(noise_information + np.eye(len(share)) / MODE_NOISE_SD**2),
        **_mode_forfeits(design),
        "luck_pull": posterior.luck_precision * mode.luck - finishers + posterior.seed_weight * expected,
        "luck_information": posterior.seed_weight,
    }


def _mode_forfeits(design: Design) -> dict[str, Floats]:
    """Lay out mode_forfeit = root @ z + response * forfeit_when_informing."""
    dataset, share = design.dataset, design.data["mode_entry_share"]
    forfeits = sums(dataset.seed_mode, design.data["seed_forfeits"]) if dataset.modes else share
    # Racers' own habits could explain part of any difference between modes.
    information, centred = 0.6 * forfeits, np.eye(len(share)) - share
    root = _root(centred.T * information @ centred + np.eye(len(share)) / MODE_FORFEIT_SD**2)
    return {"mode_forfeit_root": root, "mode_forfeit_response": root @ root.T @ ~dataset.own_modes / MODE_FORFEIT_SD**2}


def _root(precision: Floats) -> Floats:
    return np.linalg.cholesky(np.linalg.inv(precision))
