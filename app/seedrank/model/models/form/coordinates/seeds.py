"""Works out the data of stan/form/coordinates/seeds.stan."""

from typing import Any

import numpy as np

from seedrank.model.arrays import Floats, sums
from seedrank.model.interface import sparse_data
from seedrank.model.models.form.coordinates.approximation import (
    SCALE_INFORMATION,
    Estimate,
    NormalPosterior,
)
from seedrank.model.models.form.coordinates.estimation import spread_precision
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import MODE_FORFEIT_SD, MODE_NOISE_SD


def seed_data(posterior: NormalPosterior, mode: Estimate) -> dict[str, Any]:
    regression, design = posterior.regression, posterior.regression.design
    finishers = posterior.finishers @ (regression.terms @ mode.coefficients)
    expected = posterior.to_seeds @ mode.baseline
    first, precision = design.baselines.before_modes, posterior.baseline_precision
    share = design.data["mode_share"]
    noise_information = mode.noise.freedom.sum() * SCALE_INFORMATION * (np.diag(share) - np.outer(share, share))
    return {
        **sparse_data("finishers", posterior.finishers),
        "baseline_count": first,
        **sparse_data("by_baseline", posterior.by_baseline),
        "baseline_pull": precision @ mode.baseline - posterior.by_baseline @ finishers,
        "baseline_by_pull": posterior.baseline_covariance[:first],
        "baseline_root": np.linalg.cholesky(posterior.baseline_covariance[:first, :first]),
        "mode_by_baseline": precision[first:, :first],
        "mode_information": np.maximum(precision.diagonal()[first:] - mode.scalars["mode_spread"] ** -2, 0),
        "spread_guess": mode.log_spread,
        "spread_root": _root(spread_precision(design, SCALE_INFORMATION * posterior.luck_freedom**2)),
        "mode_noise_root": _root(noise_information + np.eye(len(share)) / MODE_NOISE_SD**2),
        **_mode_forfeits(design),
        "luck_pull": posterior.luck_precision * mode.luck - finishers + posterior.seed_weight * expected,
        "luck_information": posterior.seed_weight,
    }


def _mode_forfeits(design: Design) -> dict[str, Floats]:
    """Lay out mode_forfeit = root @ z + response * forfeit_when_informing."""
    dataset, share = design.dataset, design.data["mode_entry_share"]
    forfeits = sums(dataset.seed_mode[dataset.seed], ~dataset.finished) if dataset.modes else share
    # Each forfeit is worth 1 - q, less the part of any difference between modes that racers' own habits could explain.
    information, centred = 0.6 * forfeits, np.eye(len(share)) - share
    root = _root(centred.T * information @ centred + np.eye(len(share)) / MODE_FORFEIT_SD**2)
    response = root @ root.T @ design.data["mode_informs"] / MODE_FORFEIT_SD**2
    return {"mode_forfeit_root": root, "mode_forfeit_response": response}


def _root(precision: Floats) -> Floats:
    return np.linalg.cholesky(np.linalg.inv(precision))
