"""Packs draws as bytes: a piece per racer, a piece per seed if asked, and a shared piece that names no racer."""

import io
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.dataset import is_anonymous
from seedrank.model.draws import OFFSET, PERIOD, RACER, SEED, Axis, Draws, key_parts, owned_key

_STORED, _NUMBER = np.dtype("<f4"), np.dtype("<i4")


@dataclass(frozen=True)
class Packed:
    shared: bytes
    racers: Mapping[str, bytes]
    seeds: Mapping[str, bytes]


def pack(draws: Draws, *, split_seeds: bool) -> Packed:
    """Pack draws. A racer's piece has their own values, a count and numbers of offsets, those, and their periods."""
    split = {RACER, OFFSET, PERIOD, SEED} if split_seeds else {RACER, OFFSET, PERIOD}
    layout = {
        "values": [[name, draws.axes[name], len(value)] for name, value in draws.values.items()],
        "keys": {axis: keys for axis, keys in draws.keys.items() if axis not in split},
    }
    shared = io.BytesIO()
    whole = {name: value for name, value in draws.values.items() if draws.axes[name] not in split}
    np.savez(shared, allow_pickle=False, __layout=json.dumps(layout), **whole)

    offsets, periods = (_by_owner(draws, axis) for axis in (OFFSET, PERIOD))
    racers = {}
    for racer, piece in _pieces(draws, RACER).items():
        numbers = np.array([len(offsets[racer]), *offsets[racer]] if OFFSET in draws.axes.values() else [], _NUMBER)
        if not is_anonymous(racer):
            racers[racer] = b"".join([piece, numbers.tobytes(), *offsets[racer].values(), *periods[racer].values()])
    return Packed(shared.getvalue(), racers, _pieces(draws, SEED) if split_seeds else {})


def unpack(packed: Packed) -> Draws:
    """Unpack draws, which then know only the racers and seeds whose pieces are given."""
    with np.load(io.BytesIO(packed.shared)) as file:
        values = dict(file)
    layout = json.loads(str(values.pop("__layout")))
    keys = {axis: tuple(keys) for axis, keys in layout["keys"].items()}
    rows = {
        axis: {n: r for n, a, r in layout["values"] if a == axis and n not in values}
        for axis in (RACER, OFFSET, PERIOD, SEED)
    }
    own, offset, period = (_STORED.itemsize * sum(rows[axis].values()) for axis in (RACER, OFFSET, PERIOD))
    pieces: dict[Axis, dict[str, bytes]] = {RACER: {}, OFFSET: {}, PERIOD: {}}
    for racer, piece in packed.racers.items():
        stream = io.BytesIO(piece)
        pieces[RACER][racer] = stream.read(own)
        count = int.from_bytes(stream.read(_NUMBER.itemsize), "little") if offset else 0
        numbers = np.frombuffer(stream.read(_NUMBER.itemsize * count), _NUMBER).tolist()
        pieces[OFFSET] |= {owned_key(racer, number): stream.read(offset) for number in numbers}
        pieces[PERIOD] |= {owned_key(racer, n): each for n, each in enumerate(iter(partial(stream.read, period), b""))}
    if SEED not in keys:
        pieces[SEED] = dict(packed.seeds)
    for axis, by_key in pieces.items():
        keys[axis] = tuple(by_key)
        values |= _joined(by_key, rows[axis])
    return Draws(values, {name: axis for name, axis, _ in layout["values"]}, keys)


def _pieces(draws: Draws, axis: Axis) -> dict[str, bytes]:
    keys = draws.keys.get(axis, ())
    values = [value.T for name, value in draws.values.items() if draws.axes[name] == axis]
    table = np.hstack([np.empty((len(keys), 0)), *values], dtype=_STORED)
    return {key: row.tobytes() for key, row in zip(keys, table, strict=True)}


def _by_owner(draws: Draws, axis: Axis) -> dict[str, dict[int, bytes]]:
    owned: dict[str, dict[int, bytes]] = defaultdict(dict)
    for (racer, number), piece in sorted((key_parts(key), piece) for key, piece in _pieces(draws, axis).items()):
        owned[racer][number] = piece
    return owned


def _joined(pieces: Mapping[str, bytes], rows: Mapping[str, int]) -> dict[str, Floats]:
    table = np.frombuffer(b"".join(pieces.values()), _STORED).reshape(len(pieces), sum(rows.values())).T
    ends = np.cumsum(list(rows.values()), dtype=int)
    return {name: table[end - count : end] for (name, count), end in zip(rows.items(), ends, strict=True)}


def as_draws(rows: dict[str | None, bytes], seeds: dict[str, bytes] | None = None) -> Draws:
    """Unpack stored rows, which are by racer, with the shared piece under None."""
    return unpack(Packed(rows[None], {racer: content for racer, content in rows.items() if racer}, seeds or {}))
