"""Outlines each racer's forfeit slope, and their threshold given that slope, for stan/functions/forfeits.stan."""

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.dataset import Dataset
from seedrank.model.reparameterisation.approximation import outline

_RAW_SLOPES = np.linspace(-8, 8, 33)
_OFFSETS = np.sinh(np.linspace(-4, 4, 41))


def forfeit_maps(dataset: Dataset, contrast: Floats, kappa_sd: float, beta_sd: float) -> dict[str, Floats]:
    """Outline over racers x slopes x thresholds. `contrast` is each entry's rough difficulty minus skill."""

    def total(values: Floats | None = None) -> Floats:
        return np.bincount(dataset.racer, values).astype(float)[:, None, None]

    entries, forfeits = total(), total(1.0 - dataset.finished)
    mean = total(contrast) / entries
    sd = np.sqrt(np.maximum(total(contrast**2) / entries - mean**2, 0))
    beta = np.logaddexp(0, _RAW_SLOPES)[None, :, None]

    rate = (forfeits + 0.5) / (entries + 1)
    information = entries * rate * (1 - rate)
    precision = kappa_sd**-2 + beta**2 * information
    kappa = beta * information * (beta * mean - np.log(rate / (1 - rate))) / precision + _OFFSETS / np.sqrt(precision)
    # Two points, one sd either side of the mean, stand in for a racer's many contrasts.
    normaliser = sum(np.logaddexp(0, beta * (mean + side * sd - kappa)) for side in (-1, 1)) * entries / 2
    log_mass = (
        beta * (total(contrast * ~dataset.finished) - forfeits * kappa) - normaliser - (kappa / kappa_sd) ** 2 / 2
    )
    log_mass += np.log(np.gradient(_OFFSETS) / np.sqrt(precision))

    peak = log_mass.max(axis=2)
    slope_log_mass = peak + np.log(np.exp(log_mass - peak[:, :, None]).sum(axis=2))
    slope_log_mass -= (beta[:, :, 0] / beta_sd) ** 2 / 2 + np.logaddexp(0, -_RAW_SLOPES)
    slope_centre, slope_spread, slope_skew = outline(_RAW_SLOPES, slope_log_mass)

    centre, spread, skew = outline(kappa, log_mass)
    width = precision[:, :, 0] ** -0.5
    terms = np.stack([np.ones_like(width), width, width**2, beta[:, :, 0] * width**2], axis=2)
    weight = np.exp(0.4 * (slope_log_mass - slope_log_mass.max(axis=1, keepdims=True)))
    typical_spread = np.average(spread, axis=1, weights=weight**2)
    return {
        "beta_centre": slope_centre,
        "beta_spread": slope_spread,
        "beta_skew": slope_skew,
        "forfeit_information": information[:, 0, 0],
        "kappa_centre": _least_squares(terms, centre, weight / spread**2),
        "kappa_log_spread": _least_squares(terms, np.log(spread / width), weight),
        "kappa_skew": _least_squares(terms, skew / np.sqrt(1 - skew**2), weight),
        # How far a threshold follows its racer's contrasts: fully if the data fix it, not at all if the prior does.
        "kappa_pull": np.clip(1 - (typical_spread / kappa_sd) ** 2, 0, 1),
    }


def _least_squares(terms: Floats, curve: Floats, weight: Floats) -> Floats:
    """Fit a curve and return terms x racers. The ridge keeps it tame at slopes where it was not fitted."""
    weighted = terms.transpose(0, 2, 1) * weight[:, None, :]
    return np.asarray(np.linalg.solve(weighted @ terms + 1e-3 * np.eye(4), weighted @ curve[:, :, None])[:, :, 0].T)
