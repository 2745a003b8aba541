"""Carries a fit's state, metric and step size to the next fit, matched by name and key."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.draws import SCALAR, Axis, Draws
from seedrank.model.interface import Model
from seedrank.model.sampling import tuning
from seedrank.model.sampling.sampler import CHAINS, Chains, Run

_SETTLING_ITERATIONS = 20
_STEP_SIZE = "step_size"


def warm_state(model: Model, chains: Chains, keys: Mapping[Axis, tuple[str, ...]], step_size: float) -> Draws:
    """Per sampled value, a row for each chain's last state and then a row of posterior variances."""
    values = {name: np.vstack([chains[name][:, -1], tuning.variances(chains[name])]) for name in model.sampled}
    return Draws(values, dict(model.sampled), keys).adding(SCALAR, step_size=np.array([[step_size]]))


def fits_model(state: Draws, model: Model) -> bool:
    return dict(state.axes) == {**model.sampled, _STEP_SIZE: SCALAR}


def warm_run(model: Model, state: Draws, keys: Mapping[Axis, tuple[str, ...]], draws: int) -> Run:
    """New racers and seeds start at zero, with the median variance of their kind."""
    carried = {}
    for name, axis in model.sampled.items():
        carried[name] = state[name].astype(float)
        if axis != SCALAR:
            places = state.locate(axis, keys[axis])
            new = np.zeros((CHAINS + 1, places.new_count))
            new[-1] = np.median(state[name][-1]) if state[name].size else 1
            carried[name] = places.pick(carried[name], new)
    inv_metric = tuning.inverse_metric({name: value[-1] for name, value in carried.items()})
    inits = as_inits(model, {name: value[:CHAINS] for name, value in carried.items()})
    return Run(_SETTLING_ITERATIONS, draws, None, False, inits, inv_metric, float(state[_STEP_SIZE][0, 0]))


def as_inits(model: Model, states: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """Stan's starting values from chains x columns. A SCALAR parameter is a `real` in its program."""
    return [
        {
            name: float(value[chain, 0]) if model.sampled[name] == SCALAR else value[chain]
            for name, value in states.items()
        }
        for chain in range(CHAINS)
    ]
