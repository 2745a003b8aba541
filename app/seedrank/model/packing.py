"""Draws as bytes: a piece per racer, a piece per seed if asked, and a shared piece that names no racer."""

import io
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.dataset import is_anonymous
from seedrank.model.draws import PERIOD, RACER, SEED, Axis, Draws, period_key, period_owner

_STORED = np.dtype("<f4")


@dataclass(frozen=True)
class Packed:
    shared: bytes
    racers: Mapping[str, bytes]
    seeds: Mapping[str, bytes]


def pack(draws: Draws, *, split_seeds: bool) -> Packed:
    split = {RACER, PERIOD, SEED} if split_seeds else {RACER, PERIOD}
    layout = {
        "values": [[name, draws.axes[name], len(value)] for name, value in draws.values.items()],
        "keys": {axis: keys for axis, keys in draws.keys.items() if axis not in split},
    }
    shared = io.BytesIO()
    whole = {name: value for name, value in draws.values.items() if draws.axes[name] not in split}
    np.savez(shared, allow_pickle=False, __layout=json.dumps(layout), **whole)

    periods = defaultdict(list)
    for key, piece in _pieces(draws, PERIOD).items():
        periods[period_owner(key)].append((int(key.partition(":")[0]), piece))
    racers = {
        racer: b"".join([piece, *(period for _, period in sorted(periods[racer]))])
        for racer, piece in _pieces(draws, RACER).items()
        if not is_anonymous(racer)
    }
    return Packed(shared.getvalue(), racers, _pieces(draws, SEED) if split_seeds else {})


def unpack(packed: Packed) -> Draws:
    """The result knows only the racers and seeds whose pieces are given."""
    with np.load(io.BytesIO(packed.shared)) as file:
        values = dict(file)
    layout = json.loads(str(values.pop("__layout")))
    keys = {axis: tuple(keys) for axis, keys in layout["keys"].items()}
    rows = {
        axis: {n: r for n, a, r in layout["values"] if a == axis and n not in values} for axis in (RACER, PERIOD, SEED)
    }

    own, period = (_STORED.itemsize * sum(rows[axis].values()) for axis in (RACER, PERIOD))
    pieces: dict[Axis, Mapping[str, bytes]] = {
        RACER: {racer: piece[:own] for racer, piece in packed.racers.items()},
        PERIOD: {
            period_key(racer, number): piece[start : start + period]
            for racer, piece in packed.racers.items()
            for number, start in enumerate(range(own, len(piece), period or 1))
        },
    }
    if SEED not in keys:
        pieces[SEED] = packed.seeds
    for axis, by_key in pieces.items():
        keys[axis] = tuple(by_key)
        values |= _joined(by_key, rows[axis])
    return Draws(values, {name: axis for name, axis, _ in layout["values"]}, keys)


def _pieces(draws: Draws, axis: Axis) -> dict[str, bytes]:
    keys = draws.keys.get(axis, ())
    values = [value.T for name, value in draws.values.items() if draws.axes[name] == axis]
    table = np.hstack([np.empty((len(keys), 0)), *values], dtype=_STORED)
    return {key: row.tobytes() for key, row in zip(keys, table, strict=True)}


def _joined(pieces: Mapping[str, bytes], rows: Mapping[str, int]) -> dict[str, Floats]:
    table = np.frombuffer(b"".join(pieces.values()), _STORED).reshape(len(pieces), sum(rows.values())).T
    ends = np.cumsum(list(rows.values()), dtype=int)
    return {name: table[end - count : end] for (name, count), end in zip(rows.items(), ends, strict=True)}
