"""Holds sequences as numbered symbols, and counts what followed what within each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.model.arrays import Floats, Ints
from seedrank.studies.audit.files import Context

ORDERS = (0, 1, 2)
MAX_SYMBOLS = 64
MIN_DRAWS = 8


@dataclass(frozen=True)
class Draws:
    """The draws of all sequences, end to end. `position` restarts with each, so no context spans two."""

    symbols: tuple[str, ...]
    drawn: Ints
    sequence: Ints
    position: Ints

    @classmethod
    def of(cls, sequences: Sequence[Sequence[str]], also: Iterable[str] = ()) -> "Draws":
        """Number the symbols of some sequences. `also` names symbols that could be drawn, even if none was."""
        symbols = tuple(sorted(set(also).union(*sequences)))
        _check_size(symbols, sum(max(len(each) - ORDERS[-1], 0) for each in sequences))
        number = {symbol: at for at, symbol in enumerate(symbols)}
        lengths = np.array([len(each) for each in sequences])
        sequence = np.repeat(np.arange(len(lengths)), lengths)
        drawn = np.array([number[symbol] for each in sequences for symbol in each])
        return cls(symbols, drawn, sequence, np.arange(len(drawn)) - (lengths.cumsum() - lengths)[sequence])

    def contexts(self, order: int) -> list[Context]:
        return list(product(self.symbols, repeat=order))

    def context_numbers(self, order: int, at: Ints) -> Ints:
        """Return the index in `contexts` of what precedes each draw in `at`, which must follow `order` others."""
        numbers = np.zeros_like(at)
        for lag in range(order, 0, -1):
            numbers = numbers * len(self.symbols) + self.drawn[at - lag]
        return numbers

    def counts(self, order: int, skip: int = 0) -> Floats:
        """Count the draws as contexts x symbols, without the first `skip` of each sequence."""
        at, width = np.flatnonzero(self.position >= max(order, skip)), len(self.symbols)
        cells = self.context_numbers(order, at) * width + self.drawn[at]
        return np.bincount(cells, minlength=width ** (order + 1)).reshape(-1, width).astype(float)

    @property
    def shares(self) -> Floats:
        """Return each symbol's posterior mean frequency under a flat prior."""
        counts = self.counts(0)[0] + 1
        return np.asarray(counts / counts.sum())


def _check_size(symbols: Sequence[str], usable: int) -> None:
    if len(symbols) > MAX_SYMBOLS:
        raise InputError(f"{len(symbols)} different symbols are over the limit of {MAX_SYMBOLS} for an audit.")
    if usable < MIN_DRAWS:
        raise TooLittleDataError(
            f"An audit needs {MIN_DRAWS} draws that follow two others in their sequence, and there are {usable}."
        )
    if len(symbols) < 2:
        raise TooLittleDataError(f"Every draw is {symbols[0]!r}, and an audit needs two different symbols.")
