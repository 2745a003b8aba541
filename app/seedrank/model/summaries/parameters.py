"""Summarises each of a model's own parameters."""

from collections.abc import Sequence

import numpy as np

from seedrank.core.fit_rows import ParameterRow, Subject, SuspectRow
from seedrank.model.arrays import Floats
from seedrank.model.dataset import is_anonymous
from seedrank.model.draws import MODE, OFFSET, PERIOD, RACER, SCALAR, SEED, Axis, key_parts
from seedrank.model.sampling.convergence import convergence
from seedrank.model.sampling.posterior import Posterior
from seedrank.model.sampling.sampler import CHAINS

HEAVY_TAIL_SHAPE = 0.25
_COLUMNS_PER_BLOCK = 1000


def parameter_rows(posterior: Posterior) -> list[ParameterRow]:
    rows: list[ParameterRow] = []
    for name, axis in posterior.model.parameters.items():
        subjects = _subjects(posterior, axis)
        for start in range(0, posterior.draws[name].shape[1], _COLUMNS_PER_BLOCK):
            block = slice(start, start + _COLUMNS_PER_BLOCK)
            rows += _summarised(name, axis, subjects[block], posterior.draws[name][:, block])
    return rows


def suspect_rows(posterior: Posterior) -> list[SuspectRow]:
    return [
        SuspectRow(
            position=position,
            name=suspect.parameter,
            axis=suspect.axis,
            rhat=suspect.rhat,
            ess=suspect.ess,
            **_subjects(posterior, suspect.axis)[suspect.column],
        )
        for position, suspect in enumerate(posterior.suspects, 1)
    ]


def _summarised(name: str, axis: Axis, subjects: Sequence[Subject], draws: Floats) -> list[ParameterRow]:
    count, columns = draws.shape
    ordered = draws.T.copy(order="C")
    ordered.sort(axis=1)
    mean, sd = ordered.mean(axis=1, dtype=float), ordered.std(axis=1, dtype=float)
    q05, q50, q95 = (ordered[:, count * percent // 100] for percent in (5, 50, 95))
    mixing = convergence(draws.reshape(CHAINS, count // CHAINS, columns))
    left, right = tail_shape(-ordered[:, ::-1]), tail_shape(ordered)
    return [
        ParameterRow(
            name=name,
            axis=axis,
            mean=float(mean[n]),
            sd=float(sd[n]),
            q05=float(q05[n]),
            q50=float(q50[n]),
            q95=float(q95[n]),
            rhat=float(mixing.rhat[n]),
            ess_bulk=float(mixing.ess_bulk[n]),
            ess_tail=float(mixing.ess_tail[n]),
            left_tail_shape=float(left[n]),
            right_tail_shape=float(right[n]),
            **subject,
        )
        for n, subject in enumerate(subjects)
    ]


def heavy_tail_count(rows: Sequence[ParameterRow]) -> int:
    return sum(max(row["left_tail_shape"], row["right_tail_shape"]) > HEAVY_TAIL_SHAPE for row in rows)


def tail_shape(ordered: Floats) -> Floats:
    """Return the generalised Pareto shape of each ascending row's top fifth, by probability-weighted moments.

    The method is Hosking and Wallis's (1987). A constant row gives NaN.
    """
    size = ordered.shape[1] // 5
    excess = (ordered[:, -size:] - ordered[:, -size - 1, None]).astype(float)
    mean, weighted = excess.mean(axis=1), excess @ (1 - (np.arange(size) + 0.65) / size) / size
    with np.errstate(invalid="ignore"):
        return np.asarray(2 - mean / (mean - 2 * weighted))


def _subjects(posterior: Posterior, axis: Axis) -> list[Subject]:
    if axis == SCALAR:
        return [Subject(racer_id=None, key=None, label=None)]
    keys = posterior.draws.keys[axis]
    if axis == RACER:
        return [Subject(racer_id=None if is_anonymous(who) else who, key=None, label=None) for who in keys]
    if axis in (PERIOD, OFFSET):
        named = posterior.draws.keys[MODE].__getitem__ if axis == OFFSET else str
        owned = map(key_parts, keys)
        return [Subject(racer_id=None if is_anonymous(who) else who, key=named(n), label=None) for who, n in owned]
    first_race = {race.seed: race.name for race in reversed(posterior.dataset.races)} if axis == SEED else {}
    return [Subject(racer_id=None, key=key or None, label=first_race.get(key, key) or None) for key in keys]
