"""Fits log times quickly as Gaussian, and outlines one-dimensional posteriors as skewed normals.

Both only choose the coordinates that Stan samples in. A poor one costs time, never accuracy.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from seedrank.model.arrays import Floats
from seedrank.model.dataset import Dataset

_SWEEPS = 60
TAU_UNIT = 0.1


@dataclass(frozen=True)
class LeastSquares:
    """Log time = level of the seed - skill + noise. Evidence counts finishes, discounted for small fields."""

    level: Floats
    skill: Floats
    # Each level and skill as its own finishes alone would put it.
    own_level: Floats
    own_skill: Floats
    skill_evidence: Floats
    noise_variance: float
    degrees_of_freedom: float


def least_squares(dataset: Dataset) -> LeastSquares:
    """Fit by backfitting, with the three variances updated as in expectation maximisation."""
    seed, racer, y = (
        dataset.seed[dataset.finished],
        dataset.racer[dataset.finished],
        np.log(dataset.seconds[dataset.finished]),
    )
    seed_n, racer_n, version = dataset.seed_finishes, dataset.racer_finishes, dataset.seed_version
    skill, version_level = np.zeros(len(racer_n)), np.full(len(dataset.versions), y.mean())
    noise = seed_variance = skill_variance = 0.04
    for _ in range(_SWEEPS):
        seed_total, seed_weight = np.bincount(seed, y + skill[racer], len(seed_n)), seed_n + noise / seed_variance
        level = (seed_total + version_level[version] * noise / seed_variance) / seed_weight
        racer_total, racer_weight = np.bincount(racer, level[seed] - y, len(racer_n)), racer_n + noise / skill_variance
        skill = racer_total / racer_weight
        level, skill = level - skill.mean(), skill - skill.mean()
        version_level = np.bincount(version, level) / np.bincount(version)
        freedom = max(len(y) - (seed_n / seed_weight).sum() - (racer_n / racer_weight).sum(), 0) + 2
        # One made-up observation each keeps the variances of tiny leagues off zero.
        seed_variance = (((level - version_level[version]) ** 2 + noise / seed_weight).sum() + 0.04) / (len(level) + 1)
        skill_variance = ((skill**2 + noise / racer_weight).sum() + 0.04) / (len(skill) + 1)
        noise = (((y - level[seed] + skill[racer]) ** 2).sum() + 0.02) / freedom
    evidence = np.bincount(racer, 1 - 1 / seed_weight[seed], len(racer_n)).astype(float)
    own_skill = np.where(racer_n > 0, skill * (1 + noise / skill_variance / np.maximum(evidence, 0.05)), 0)
    own_level = np.where(seed_n > 0, np.bincount(seed, y + skill[racer], len(seed_n)) / np.maximum(seed_n, 1), level)
    return LeastSquares(level, skill, own_level, own_skill, evidence, float(noise), float(freedom))


def outline(grid: Floats, log_mass: Floats) -> Floats:
    """Return the centre, spread and skew of Stan's `bend` that match a distribution at its median and 2 sd out.

    The last axis of `log_mass` runs over `grid`, and the three results are stacked on a new first axis.
    """
    mass = np.exp(log_mass - log_mass.max(axis=-1, keepdims=True))
    cdf = (np.cumsum(mass, axis=-1) - mass / 2) / mass.sum(axis=-1, keepdims=True)
    grid = np.broadcast_to(grid, cdf.shape)

    def quantile(share: float) -> Floats:
        cell = np.clip((cdf < share).sum(axis=-1, keepdims=True), 1, cdf.shape[-1] - 1)
        (p0, x0), (p1, x1) = (
            [np.take_along_axis(a, at, axis=-1)[..., 0] for a in (cdf, grid)] for at in (cell - 1, cell)
        )
        return np.asarray(x0 + (x1 - x0) * np.clip((share - p0) / np.maximum(p1 - p0, 1e-12), 0, 1))

    low, centre, high = (quantile(share) for share in ndtr([-2, 0, 2]))
    spread = np.maximum(high - low, 1e-6) / 4
    return np.stack([centre, spread, np.clip((high + low - 2 * centre) / (2 * spread * (5**0.5 - 1)), -0.8, 0.8)])


def outline_scale(log_density: Callable[[Floats], Floats]) -> Floats:
    """Return the outline of x, where `TAU_UNIT * softplus(x)` is a scale with the given log density."""
    grid = np.linspace(-12, 20, 96)
    for _ in range(2):  # the second pass zooms in on a narrow posterior
        result = outline(grid, log_density(TAU_UNIT * np.logaddexp(0, grid)) - np.logaddexp(0, -grid))
        grid = result[0] + result[1] * np.linspace(-8, 8, 96)
    return result


def population_outline(estimates: Floats, variances: Floats, centre: float, centre_sd: float, tau_sd: float) -> Floats:
    """Return the outline of the spread of a normal population, seen through noisy estimates of its members."""

    def log_density(tau: Floats) -> Floats:
        weight = 1 / (tau[:, None] ** 2 + variances)
        gap = estimates - centre
        precision = weight.sum(axis=1) + centre_sd**-2
        misfit = weight @ gap**2 - (weight @ gap) ** 2 / precision
        return np.asarray(0.5 * (np.log(weight).sum(axis=1) - np.log(precision) - misfit - (tau / tau_sd) ** 2))

    return outline_scale(log_density)
