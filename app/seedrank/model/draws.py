"""Holds posterior draws, addressed by name and stable key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seedrank.model.arrays import Floats, Ints

# What a value's columns run over. A model may name further axes, which are stored as SCALAR values are.
Axis = str
SCALAR: Axis = "scalar"
RACER: Axis = "racer"
SEED: Axis = "seed"
VERSION: Axis = "version"
MODE: Axis = "mode"
# Each key of these two is a number and a racer: one of their periods, counted from 0, or a mode that they have raced.
PERIOD: Axis = "period"
OFFSET: Axis = "offset"


def owned_key(racer: str, number: int) -> str:
    return f"{number}:{racer}"


def key_parts(key: str) -> tuple[str, int]:
    number, _, racer = key.partition(":")
    return racer, int(number)


@dataclass(frozen=True)
class Places:
    """This says where some keys stand on an axis. Keys that the fit never saw are numbered on from `known`."""

    columns: Ints
    known: int

    @property
    def is_new(self) -> np.ndarray:
        return self.columns >= self.known

    @cached_property
    def first_new(self) -> Ints:
        """Return the first position of each distinct new key among those that were asked for."""
        distinct, first = np.unique(self.columns, return_index=True)
        return first[distinct >= self.known]

    @property
    def new_count(self) -> int:
        return len(self.first_new)

    def pick(self, known: Floats, new: Floats) -> Floats:
        """Return draws x keys, from the fit's columns and from `new`, which has a column per distinct new key."""
        if not self.new_count:
            return known[:, self.columns]
        picked = np.empty((max(len(known), len(new)), len(self.columns)))
        picked[:, ~self.is_new] = known[:, self.columns[~self.is_new]]
        picked[:, self.is_new] = new[:, self.columns[self.is_new] - self.known]
        return picked


@dataclass(frozen=True)
class Draws:
    """Each value is draws x keys of its axis. A constant has one row; a scalar has one column, or any unkeyed few."""

    values: Mapping[str, Floats]
    axes: Mapping[str, Axis]
    keys: Mapping[Axis, tuple[str, ...]]

    def __getitem__(self, name: str) -> Floats:
        return self.values[name]

    @cached_property
    def count(self) -> int:
        return max(len(value) for value in self.values.values())

    def adding(self, axis: Axis, **values: Floats) -> "Draws":
        return Draws({**self.values, **values}, {**self.axes, **dict.fromkeys(values, axis)}, self.keys)

    def only(self, names: Sequence[str]) -> "Draws":
        axes = {name: self.axes[name] for name in names}
        keys = {axis: keys for axis, keys in self.keys.items() if axis in axes.values()}
        return Draws({name: self[name] for name in names}, axes, keys)

    def take(self, rows: Ints | slice) -> "Draws":
        return replace(self, values={name: v if len(v) == 1 else v[rows] for name, v in self.values.items()})

    def thinned(self, count: int) -> "Draws":
        return self.take(evenly(self.count, count))

    def locate(self, axis: Axis, keys: Sequence[str]) -> Places:
        known, new = self._columns.get(axis, {}), dict[str, int]()
        columns = [known[key] if key in known else new.setdefault(key, len(known) + len(new)) for key in keys]
        return Places(np.array(columns, dtype=np.intp), len(known))

    @cached_property
    def _columns(self) -> dict[Axis, dict[str, int]]:
        return {axis: {key: column for column, key in enumerate(keys)} for axis, keys in self.keys.items()}

    @cached_property
    def owners(self) -> dict[Axis, tuple[Ints, Ints]]:
        """Return the racer's column and the number of each key of PERIOD and of OFFSET."""
        parts = {axis: [key_parts(key) for key in self.keys.get(axis, ())] for axis in (PERIOD, OFFSET)}
        return {
            axis: (self.locate(RACER, [racer for racer, _ in each]).columns, np.array([n for _, n in each], np.intp))
            for axis, each in parts.items()
        }


def evenly(total: int, count: int) -> Ints:
    """Choose at most `count` of `total` rows, evenly spaced."""
    count = min(count, total)
    return np.arange(count) * total // count
