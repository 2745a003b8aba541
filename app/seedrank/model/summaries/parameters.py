"""What is published about each of a model's own parameters."""

from typing import Any

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.dataset import is_anonymous
from seedrank.model.draws import PERIOD, RACER, SCALAR, SEED, Axis, period_owner
from seedrank.model.posterior import Posterior
from seedrank.model.rows import as_rows
from seedrank.model.sampling.convergence import convergence
from seedrank.model.sampling.sampler import CHAINS
from seedrank.records import Row

HEAVY_TAIL_SHAPE = 0.25
_COLUMNS_PER_BLOCK = 1000


def parameter_rows(posterior: Posterior) -> list[Row]:
    rows: list[Row] = []
    for name, axis in posterior.model.parameters.items():
        draws = posterior.draws[name]
        columns = draws.shape[1]
        identities = as_rows(name=[name] * columns, axis=[axis] * columns, **_identities(posterior, axis))
        blocks = (draws[:, start : start + _COLUMNS_PER_BLOCK] for start in range(0, columns, _COLUMNS_PER_BLOCK))
        statistics = [row for block in blocks for row in _statistics(block)]
        rows += [identity | row for identity, row in zip(identities, statistics, strict=True)]
    return rows


def _statistics(draws: Floats) -> list[Row]:
    count, columns = draws.shape
    ordered = draws.T.copy(order="C")
    ordered.sort(axis=1)
    return as_rows(
        mean=ordered.mean(axis=1, dtype=float),
        sd=ordered.std(axis=1, dtype=float),
        **{f"q{percent:02}": ordered[:, count * percent // 100] for percent in (5, 50, 95)},
        **vars(convergence(draws.reshape(CHAINS, count // CHAINS, columns))),
        left_tail_shape=tail_shape(-ordered[:, ::-1]),
        right_tail_shape=tail_shape(ordered),
    )


def heavy_tail_count(rows: list[Row]) -> int:
    return sum(max(row["left_tail_shape"], row["right_tail_shape"]) > HEAVY_TAIL_SHAPE for row in rows)


def tail_shape(ordered: Floats) -> Floats:
    """The generalised Pareto shape of each ascending row's top fifth, by probability-weighted moments.

    Hosking and Wallis (1987). NaN for a constant row.
    """
    size = ordered.shape[1] // 5
    excess = (ordered[:, -size:] - ordered[:, -size - 1, None]).astype(float)
    mean, weighted = excess.mean(axis=1), excess @ (1 - (np.arange(size) + 0.65) / size) / size
    with np.errstate(invalid="ignore"):
        return np.asarray(2 - mean / (mean - 2 * weighted))


def _identities(posterior: Posterior, axis: Axis) -> dict[str, Any]:
    """A racer's id goes in `racer_id` alone, where erasing the racer reaches it."""
    keys = () if axis == SCALAR else posterior.draws.keys[axis]
    if axis in (RACER, PERIOD):
        owners = keys if axis == RACER else map(period_owner, keys)
        numbers = [key.partition(":")[0] for key in keys] if axis == PERIOD else None
        return {"racer_id": [None if is_anonymous(owner) else owner for owner in owners], "key": numbers, "label": None}
    if axis == SCALAR:
        return {"racer_id": None, "key": None, "label": None}
    first_race = {race.seed: race.name for race in reversed(posterior.dataset.races)} if axis == SEED else {}
    return {
        "racer_id": None,
        "key": [key or None for key in keys],
        "label": [first_race.get(k, k) or None for k in keys],
    }
