"""Holds careers as one array with gaps, and counts what the gaps say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.model.arrays import Flags, Floats

MIN_RACERS = 12
MIN_PERIODS, MAX_PERIODS = 3, 60
MAX_DISCIPLINES = 4
MAX_CELLS = 200_000
# These are the columns of a racer's trials. One more follows for each discipline.
JOINING, LEAVING, TAKING_PART = 0, 1, 2


@dataclass(frozen=True)
class Variant:
    """A choice of which gaps depend on the cluster: `history` is joining and leaving, `attitude` is taking part."""

    name: str
    history: bool
    attitude: bool

    def heeds(self, disciplines: int) -> Flags:
        return np.array([self.history] * TAKING_PART + [self.attitude] * disciplines)


COMPLETE = Variant("complete", history=True, attitude=True)
IGNORABLE = Variant("ignorable", history=False, attitude=False)
VARIANTS = (
    COMPLETE,
    Variant("attitude", history=False, attitude=True),
    Variant("history", history=True, attitude=False),
    IGNORABLE,
)


@dataclass(frozen=True)
class Histories:
    """Everyone's paces, as `centre + scale * standard`. `standard` is racers x periods x disciplines, NaN in gaps."""

    racers: tuple[str, ...]
    periods: tuple[str, ...]
    disciplines: tuple[str, ...]
    standard: Floats
    centre: Floats
    scale: Floats

    @property
    def seen(self) -> Flags:
        return ~np.isnan(self.standard)

    def only(self, racers: Flags) -> "Histories":
        kept = tuple(racer for racer, keep in zip(self.racers, racers, strict=True) if keep)
        return replace(self, racers=kept, standard=self.standard[racers])


def histories(paces: Mapping[tuple[str, int, str], float], label: Callable[[int], str] = str) -> Histories:
    """Build the careers from paces by racer, period number and discipline."""
    racers, disciplines = (sorted({str(key[part]) for key in paces}) for part in (0, 2))
    numbers = {number for _, number, _ in paces}
    _check_size(len(racers), numbers, len(disciplines))
    periods = range(min(numbers), max(numbers) + 1)
    row = {racer: at for at, racer in enumerate(racers)}
    values = np.full((len(racers), len(periods), len(disciplines)), np.nan)
    for (racer, number, discipline), pace in paces.items():
        values[row[racer], number - periods.start, disciplines.index(discipline)] = pace
    values = _within_fences(values)
    centre, scale = np.nanmean(values, axis=(0, 1)), np.nanstd(values, axis=(0, 1))
    if (flat := scale < 1e-9).any():
        raise TooLittleDataError(f"Every pace in {disciplines[flat.argmax()]!r} is the same: nothing to cluster.")
    labels = tuple(map(label, periods))
    return Histories(tuple(racers), labels, tuple(disciplines), (values - centre) / scale, centre, scale)


def trials(seen: Flags) -> tuple[Floats, Floats]:
    """Return successes and failures, as racers x (joining, leaving, taking part in each discipline).

    A career runs from its first pace to its last. One that reaches the last period has not ended.
    """
    active, periods = np.asarray(seen.any(axis=2)), seen.shape[1]
    first, last = active.argmax(axis=1), periods - 1 - active[:, ::-1].argmax(axis=1)
    present = seen.sum(axis=1)
    successes = np.column_stack([np.ones(len(seen)), last < periods - 1, present])
    failures = np.column_stack([first, last - first, (last - first + 1)[:, None] - present])
    return successes, failures.astype(float)


def _within_fences(values: Floats) -> Floats:
    """Clip paces to Tukey's outer fences, since one 18-hour finish would set every cluster's drift."""
    low, high = np.nanquantile(values, [0.25, 0.75], axis=(0, 1))
    reach = np.where(high > low, 3 * (high - low), np.inf)
    return np.clip(values, low - reach, high + reach)


def _check_size(racers: int, periods: set[int], disciplines: int) -> None:
    if racers < MIN_RACERS:
        raise TooLittleDataError(f"Careers need {MIN_RACERS} racers with a pace, and there are {racers}.")
    if len(periods) < MIN_PERIODS:
        raise TooLittleDataError(
            f"Careers need paces in {MIN_PERIODS} periods, and there are {len(periods)}. Use shorter periods."
        )
    if (span := max(periods) - min(periods) + 1) > MAX_PERIODS:
        raise InputError(f"The paces span {span} periods, over the limit of {MAX_PERIODS}. Use longer periods.")
    if disciplines > MAX_DISCIPLINES:
        raise InputError(f"{disciplines} disciplines are over the limit of {MAX_DISCIPLINES}.")
    if (cells := racers * span * disciplines) > MAX_CELLS:
        raise InputError(
            f"Racers x periods x disciplines is {cells}, over the limit of {MAX_CELLS}. Use longer periods."
        )
