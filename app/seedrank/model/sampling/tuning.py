"""Chooses the metric, step size and trajectory length. They set what a fit costs, and never what it finds."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from seedrank.model.arrays import Floats
from seedrank.model.sampling.sampler import MAX_TREE_DEPTH, Chains, Run

PILOT_TREE_DEPTH = 4
# Integration times, in posterior sds. NUTS ends about half a trajectory from where it began.
_SHORTEST_TIME, _USUAL_TIME, _LONGEST_TIME = 2.5, 3.0, 3.7
_STANDARD_ERRORS, _DRAWS_PER_EFFECTIVE_DRAW = 2, 2.5
_MOST_INFLATION, _ENERGY_ERROR_SHARE = 1.6, 0.05


def pilot_step_size(dimensions: int) -> float:
    """Return a step well under that which a standard normal allows, which is 1.5 / dimensions^(1/4)."""
    return float(min(1.1 * dimensions**-0.25, _USUAL_TIME / 2**PILOT_TREE_DEPTH))


def with_short_trajectories(run: Run) -> Run:
    """Choose the fewest steps, none longer than the run's own, for a trajectory. A shorter one needs more draws.

    R-hat is gated on thousands of values, and the last to pass is the folded kind, which compares the chains' spreads.
    A quarter of an orbit forgets a value's size as well as its sign, for half the gradients that NUTS would spend.
    """
    depth = min(max(math.ceil(math.log2(_SHORTEST_TIME / run.step_size)), PILOT_TREE_DEPTH), MAX_TREE_DEPTH)
    time = min(run.step_size * 2**depth, _LONGEST_TIME)
    draws = 2 * round(run.draws / 2 * _USUAL_TIME / max(time, _SHORTEST_TIME))
    return replace(run, draws=draws, max_tree_depth=depth, step_size=time / 2**depth)


def inverse_metric(variances: Mapping[str, Floats]) -> Floats:
    """Build the inverse metric from each block's variances, in the program's order.

    Blocks of one or a few hold what everything else depends on, and mix worst. Their variances are inflated, as far
    as that adds little to the energy error, which is a sum of frequencies to the fourth power.
    """
    sizes = np.array([len(block) for block in variances.values()])
    as_small = [max(sizes[sizes <= size].sum(), 1) for size in sizes]
    inflation = np.clip((1 + _ENERGY_ERROR_SHARE * sizes.sum() / np.array(as_small)) ** 0.25, 1, _MOST_INFLATION)
    return np.concatenate([block * factor**2 for block, factor in zip(variances.values(), inflation, strict=True)])


def variances(draws: Floats, *, raw: bool) -> Floats:
    """Return the variances of chains x draws x columns. Those of raw values stay at 1 unless they clearly differ."""
    chains, length, _ = draws.shape
    log_variance = np.log(np.maximum(draws.var(axis=(0, 1), dtype=float), 1e-4 if raw else 1e-10))
    chance = raw * _STANDARD_ERRORS * np.sqrt(2 * _DRAWS_PER_EFFECTIVE_DRAW / (chains * length))
    return np.asarray(np.exp(log_variance * np.maximum(1 - chance**2 / np.maximum(log_variance**2, 1e-12), 0)))


def corrected_step_size(chains: Chains, target: float) -> float:
    """Return the step that would have met the target acceptance. It is no longer than one that diverged.

    In many dimensions, acceptance is about 2 * Phi(-c * step^2) (Beskos et al. 2013).
    """
    seen = np.clip(chains["accept_stat__"].mean(), 0.05, 0.995)
    factor = np.sqrt(ndtri(target / 2) / ndtri(seen / 2))
    return float(chains.step_size * np.clip(factor, 0.5, 1 if chains["divergent__"].any() else 1.6))
