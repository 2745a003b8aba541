"""Reads CmdStan's output a draw at a time, straight into the arrays that keep it."""

from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from seedrank.model.arrays import Floats


class ChainReader:
    """`variables` holds each variable as chains x draws x columns. Threads may read different chains at once."""

    def __init__(self, chains: int, draws: int, dtype: DTypeLike) -> None:
        self.chains, self._draws, self._dtype = chains, draws, dtype
        self.variables: dict[str, Floats] = {}

    def read(self, chain: int, file: Path) -> None:
        """Read one chain's file. This raises ValueError if it was cut short, as on a full disk."""
        with file.open() as stream:
            lines = (line for line in stream if not line.startswith("#"))
            widths = Counter(column.partition(".")[0] for column in next(lines, "").strip().split(","))
            arrays = [
                self.variables.setdefault(name, np.empty((self.chains, self._draws, width), self._dtype))
                for name, width in widths.items()
            ]
            ends = np.cumsum(list(widths.values())).tolist()
            for draw in range(self._draws):
                if not (line := next(lines, "")).endswith("\n"):
                    raise ValueError("its output was cut short")
                values = np.loadtxt([line], self._dtype, delimiter=",")
                for array, end in zip(arrays, ends, strict=True):
                    array[chain, draw] = values[end - array.shape[2] : end]
