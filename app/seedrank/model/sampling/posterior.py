"""Holds a fitted model, and puts its draws on the published scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from seedrank.core.records import Eligibility
from seedrank.model.arrays import Flags, Floats, Ints, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import RACER, SCALAR, SEED, VERSION, Draws
from seedrank.model.interface import Model
from seedrank.model.sampling.gates import Diagnostics, Suspect

_ROUNDING = 1e-5


@dataclass(frozen=True)
class Posterior:
    """`draws` and `published` hold the chains one after another."""

    model: Model
    dataset: Dataset
    draws: Draws
    published: Draws
    diagnostics: Diagnostics
    # The values that mixed worst, worst first.
    suspects: Sequence[Suspect] = ()
    untimed: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    # In Stan, retries included.
    cpu_seconds: float = 0
    wall_seconds: float = 0


def established(dataset: Dataset, eligibility: Eligibility) -> Flags:
    """Flag the racers who are not provisional."""
    return dataset.named & (dataset.own_finishes >= eligibility.min_finishes)


def reference_racers(dataset: Dataset, eligibility: Eligibility) -> Flags:
    """Flag the racers whose mean skill is zero: the established ones, or failing that everyone."""
    settled, present = established(dataset, eligibility), dataset.named & (dataset.racer_races > 0)
    groups = (
        settled & present,
        present,
        settled & dataset.own_racers,
        dataset.named & dataset.own_racers,
        dataset.own_racers,
    )
    return next(group for group in groups if group.any())


def published_scale(model: Model, draws: Draws, dataset: Dataset, eligibility: Eligibility, rng: Rng) -> Draws:
    """Return skills and difficulties as users see them, on one scale for every model.

    Zero skill is the mean of established racers, and zero difficulty the mean of the league's own seeds.
    `average` is the median log seconds of the one on the other.
    """
    skill = model.skills(draws, dataset.now, rng)
    zero = skill[:, reference_racers(dataset, eligibility)].mean(axis=1, keepdims=True)
    seeds, versions = model.difficulties(draws)
    average = seeds[:, dataset.own_seeds].mean(axis=1, keepdims=True)
    values = {
        "skill": _less(skill, zero),
        "difficulty": _less(seeds, average),
        "version_difficulty": _less(versions, average),
        "average": average - zero,
    }
    axes = {"skill": RACER, "difficulty": SEED, "version_difficulty": VERSION, "average": SCALAR}
    return Draws({name: value.astype(np.float32) for name, value in values.items()}, axes, draws.keys)


def _less(values: Floats, zero: Floats) -> Floats:
    """Subtract a zero. A column that is its own zero, such as a league's only version, is not left as noise."""
    difference = values - zero
    difference[:, np.abs(difference).max(axis=0) < _ROUNDING] = 0
    return difference
