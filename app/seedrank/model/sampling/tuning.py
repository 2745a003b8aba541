"""How fast and how far chains move. These choices set what a fit costs, and never what it finds.

R-hat is gated on thousands of values, and the last to pass is the folded kind, which compares the chains' spreads. A
path of a quarter orbit forgets a value's size as well as its sign, for half the gradients that NUTS would spend.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from seedrank.model.arrays import Floats
from seedrank.model.sampling.sampler import MAX_TREE_DEPTH, Chains, Run

# In posterior sds. NUTS ends about half a path from where it began.
_SHORTEST_PATH, _USUAL_PATH, _LONGEST_PATH = 2.5, 3.0, 3.7
_CHEAP_TREE_DEPTH = 4
_STANDARD_ERRORS, _DRAWS_PER_EFFECTIVE_DRAW = 2, 2.5
_MOST_HASTE, _ENERGY_ERROR_SHARE = 1.6, 0.02


def is_worth_pacing(step_size: float) -> bool:
    """Long steps mean a small fit. Its gradients are cheap, and its posterior is too far from normal to plan for."""
    return bool(step_size * 2**_CHEAP_TREE_DEPTH <= _LONGEST_PATH)


def with_short_paths(run: Run) -> Run:
    """The fewest steps, none longer than the run's own, that make up a path. A shorter path needs more draws."""
    depth = min(math.ceil(math.log2(_SHORTEST_PATH / run.step_size)), MAX_TREE_DEPTH)
    path = min(run.step_size * 2**depth, _LONGEST_PATH)
    draws = 2 * round(run.draws / 2 * _USUAL_PATH / max(path, _SHORTEST_PATH))
    return replace(run, draws=draws, max_tree_depth=depth, step_size=path / 2**depth)


def inverse_metric(variances: Mapping[str, Floats]) -> Floats:
    """From each block's variances, in the program's order.

    A small block holds what everything else depends on, and mixes worst. It is made to move faster, as far as that adds
    little to the energy error, which is a sum of speeds to the fourth power.
    """
    total = sum(map(len, variances.values()))

    def haste(block: Floats) -> float:
        affordable = (_ENERGY_ERROR_SHARE * total / max(len(block), 1)) ** 0.25
        return float(np.clip(affordable, 1, _MOST_HASTE))

    return np.concatenate([block * haste(block) ** 2 for block in variances.values()])


def variances(draws: Floats) -> Floats:
    """Of raw values, from chains x draws x columns. They are meant to be 1, and are left there unless clearly not."""
    chains, length, _ = draws.shape
    log_variance = np.log(np.maximum(draws.var(axis=(0, 1)).astype(float), 1e-4))
    chance = _STANDARD_ERRORS * np.sqrt(2 * _DRAWS_PER_EFFECTIVE_DRAW / (chains * length))
    return np.asarray(np.exp(log_variance * np.maximum(1 - chance**2 / np.maximum(log_variance**2, 1e-12), 0)))


def corrected_step_size(chains: Chains, planned: float, target: float, most_growth: float = 1.25) -> float:
    """The step that would have met the target acceptance, near the planned one and no longer if that diverged.

    In many dimensions, acceptance is about 2 * Phi(-c * step^2) (Beskos et al. 2013).
    """
    seen = np.clip(chains["accept_stat__"].mean(), 0.05, 0.995)
    ideal = chains.step_size * np.sqrt(ndtri(target / 2) / ndtri(seen / 2))
    most = 1 if chains["divergent__"].any() else most_growth
    return float(np.clip(ideal, 0.5 * planned, most * planned))
