"""Translates between a model's parameters and the way that its Stan program declares them."""

from collections.abc import Mapping

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.dataset import Dataset
from seedrank.model.draws import SCALAR
from seedrank.model.interface import Inputs, Model, dataset_keys


class Layout:
    """In the model every value has a last axis of columns, and a scalar that a league lacks has no column."""

    def __init__(self, model: Model, dataset: Dataset, inputs: Inputs) -> None:
        self.model, self._vectors = model, inputs.vectors
        self.keys = {**dataset_keys(dataset), **inputs.constants.keys}
        self.sizes = {
            name: int(inputs.vectors.get(name) != ()) if axis == SCALAR else len(self.keys[axis])
            for name, axis in model.sampled.items()
        }
        self.scalars = [name for name, axis in model.sampled.items() if axis == SCALAR and self.sizes[name]]

    def declared(self, values: Mapping[str, Floats]) -> dict[str, Floats]:
        """Shape rows x columns of each sampled parameter as the program declares it, in the program's order."""
        vector_of = {scalar: vector for vector, scalars in self._vectors.items() for scalar in scalars or [vector]}
        declared: dict[str, Floats] = {}
        for name, axis in self.model.sampled.items():
            if vector := vector_of.get(name):
                declared[vector] = np.hstack([values[each] for each in self._vectors[vector] or [name]])
            else:
                declared[name] = values[name][:, 0] if axis == SCALAR else values[name]
        return declared

    def named(self, variables: Mapping[str, Floats]) -> dict[str, Floats]:
        """Give the program's output the model's names. Stan writes no columns for an empty vector."""
        named = dict.fromkeys([*self.model.sampled, *self.model.parameters], variables["lp__"][..., :0].copy())
        named |= {name: value for name, value in variables.items() if name in named or name.endswith("__")}
        for vector, scalars in self._vectors.items():
            named |= {name: variables[vector][..., [column]] for column, name in enumerate(scalars)}
        return named
