"""Chooses the metric, step size and trajectory length. They set what a fit costs, and never what it finds."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from seedrank.model.arrays import Floats
from seedrank.model.sampling.sampler import MAX_TREE_DEPTH, Chains, Run

PILOT_TREE_DEPTH = 4
# Times are in posterior sds. A quarter of an orbit, 1.57, forgets a standard normal's size as well as its sign.
# A little more serves the values that are wider than their metric, and those mix worst.
_TIME = 1.9
# Writing, reading and gating a draw costs as much as several gradients, so only every other transition is kept.
_THIN = 2
# This is what a pilot's draws are worth to a variance.
_DRAWS_PER_EFFECTIVE_DRAW = 2.5
# The halves of a settled pilot differ by about a third of an sd.
_DRIFT_IN_SDS = 1.1
# Scalars move up to so many times as fast, which keeps them under half an orbit, and may add this share to the error.
_MOST_INFLATION, _ENERGY_ERROR_SHARE = 1.5, 0.05


def pilot_step_size(dimensions: int) -> float:
    """Return a step well under that which a standard normal allows, which is 1.5 / dimensions^(1/4)."""
    return float(min(1.1 * dimensions**-0.25, 2 * _TIME / 2**PILOT_TREE_DEPTH))


def with_short_trajectories(run: Run) -> Run:
    """Choose the fewest steps, none longer than the run's own, that take static HMC a good quarter of an orbit."""
    steps = min(math.ceil(_TIME / run.step_size), 2**MAX_TREE_DEPTH)
    return replace(run, steps=steps, step_size=min(_TIME / steps, run.step_size), thin=_THIN)


def inverse_metric(variances: Mapping[str, Floats], conditional: Mapping[str, float]) -> Floats:
    """Build the inverse metric from each block's variances, in the program's order.

    `conditional` holds each scalar's variance with all else held still. A scalar mixes worse the more its own variance
    exceeds that, so it is inflated by their ratio, as far as that adds little to the energy error, which is a sum of
    frequencies to the fourth power. Inflating a scalar that moves alone would carry it round to where it began.
    """
    per_scalar = sum(map(len, variances.values())) / max(len(conditional), 1)
    most = min((1 + _ENERGY_ERROR_SHARE * per_scalar) ** 0.25, _MOST_INFLATION) ** 2
    return np.concatenate(
        [block * np.clip(block / conditional.get(name, np.inf), 1, most) for name, block in variances.items()]
    )


def variances(draws: Floats, *, raw: bool) -> Floats:
    """Return the variances of chains x draws x columns. Those of raw values stay at 1 unless they clearly differ."""
    chains, length, columns = draws.shape
    log_variance = np.log(np.maximum(draws.var(axis=(0, 1), dtype=float), 1e-4 if raw else 1e-10))
    # The gates judge the worst value, so this many standard errors is the most that chance gives any of them.
    standard_errors = max(2, np.sqrt(2 * np.log(columns + 1)))
    chance = raw * standard_errors * np.sqrt(2 * _DRAWS_PER_EFFECTIVE_DRAW / (chains * length))
    return np.asarray(np.exp(log_variance * np.maximum(1 - chance**2 / np.maximum(log_variance**2, 1e-12), 0)))


def corrected_step_size(chains: Chains, target: float) -> float:
    """Return the step that would have met the target acceptance. It is no longer than one that diverged.

    In many dimensions, acceptance is about 2 * Phi(-c * step^2) (Beskos et al. 2013). The squared energy error grows
    as sin^2 of the time travelled, so a pilot's tree that ends early has seen only a share of it.
    """
    seen = np.clip(chains["accept_stat__"].mean(), 0.05, 0.995)
    # A tree's points lie on both sides of its start, so the near ones are the commoner. Over a whole orbit this is 1.
    times = chains.step_size * np.arange(1, chains["n_leapfrog__"].mean() + 1)
    share = min(2 * np.average(np.sin(times) ** 2, weights=times[::-1]), 1)
    factor = np.sqrt(ndtri(target / 2) / ndtri(seen / 2)) * share**0.25
    return float(chains.step_size * np.clip(factor, 0.5, 1 if chains["divergent__"].any() else 1.6))


def is_drifting(draws: Floats) -> bool:
    """Say whether a scalar's chains moved together, between the halves of a run, by more than chance would have it."""
    early, late = np.split(draws.astype(float), 2, axis=1)
    return bool(abs(late.mean() - early.mean()) > _DRIFT_IN_SDS * np.sqrt((early.var() + late.var()) / 2))
