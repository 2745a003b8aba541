"""Works out the data of stan/form/coordinates/skills.stan."""

from typing import Any

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.interface import sparse_data
from seedrank.model.models.form.coordinates.approximation import (
    TRENDS,
    Estimate,
    NormalPosterior,
)
from seedrank.model.models.form.coordinates.elimination import Block, Sparse
from seedrank.model.models.form.priors import RACER_DRIFT_SD

# A direction gets a shift if it is so many times as variable as the racers' own blocks expect. One that is narrower
# still turns far enough in a trajectory.
_WIDE = 1.6
# Each shift adds two passes over all effects to a gradient. The search need not converge, so a few rounds do.
_MOST_SHIFTS, _SUBSPACE_ROUNDS = 24, 8
# The slope of a rate's information is taken between the estimated noise and a third of it.
_GAIN = 9
# A slight bend k gives a standard normal z the skewness 3 k E[(1 + z^2)^-1.5]. A bend of 1 would flatten one side.
_SKEWNESS_PER_BEND, _MOST_BEND = 1.7, 0.6


def skill_data(posterior: NormalPosterior, mode: Estimate) -> dict[str, Any]:
    """Lay out effects = mode + response @ (trends - their mode) + shifts' directions @ z_shift + root @ z."""
    racers, trends, drifts = posterior.racers, len(TRENDS), mode.drifts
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
        "drift_information": drifts.information,
        "drift_pull": (drifts.information + RACER_DRIFT_SD**-2) * drifts.log_factor
        + drifts.information * np.log(mode.scalars["drift"]),
        "drift_bend": np.clip(drifts.skewness / _SKEWNESS_PER_BEND, -_MOST_BEND, _MOST_BEND),
        "step_information": steps.information,
        **sparse_data("rotation", steps.rotation),
        "learning_information": rates.information,
        "learning_within": (
            (posterior.racers_with(_GAIN).blocks[-2].information / (rates.information + 1e-9) - 1) / (_GAIN - 1)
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
        # Precisions lie between 0 and about 2, which is that of a duel. A polynomial with roots spread over the
        # upper part of that range keeps the smallest.
        for node in (1.8, 0.9):
            basis = node * basis - precision_times(basis)
        basis = np.linalg.qr(basis)[0]
    precision, vectors = np.linalg.eigh(basis.T @ precision_times(basis))
    count = max((precision < 1 / _WIDE).sum(), 1)
    return basis @ vectors[:, :count], np.sqrt(np.maximum(1 / precision[:count] - 1, 0))
