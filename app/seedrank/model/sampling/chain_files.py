"""Reads CmdStan's output, at single precision. cmdstanpy's reader takes four times the memory, and one core."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from seedrank.core.processes.cores import on_every_core
from seedrank.model.arrays import Floats

_BYTES_PER_BLOCK = 2**22


def read_chains(files: Sequence[Path], spans: Mapping[str, slice], draws: int) -> dict[str, Floats]:
    """Read each variable as chains x draws x columns, from the columns that it spans."""
    variables: dict[str, Floats] = {
        name: np.empty((len(files), draws, span.stop - span.start), np.float32) for name, span in spans.items()
    }

    def read_chain(chain: int) -> None:
        start = 0
        for block in _blocks(files[chain]):
            for name, span in spans.items():
                variables[name][chain, start : start + len(block)] = block[:, span]
            start += len(block)

    on_every_core(read_chain, range(len(files)))
    return variables


def _blocks(file: Path) -> Iterator[Floats]:
    """Yield draws x columns. pandas parses outside the interpreter's lock, but slowly per column, so it gets one."""
    import pandas as pd

    with file.open("rb", buffering=_BYTES_PER_BLOCK) as stream:
        next(line for line in stream if not line.startswith(b"#"))
        while lines := stream.readlines(_BYTES_PER_BLOCK):
            if rows := [line.rstrip() for line in lines if not line.startswith(b"#")]:
                values = pd.read_csv(BytesIO(b",".join(rows)), header=None, dtype="f4", lineterminator=",", sep=";")
                yield values.to_numpy().reshape(len(rows), -1)
