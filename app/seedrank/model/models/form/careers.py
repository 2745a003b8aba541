"""Cuts each racer's entries into periods, over which `form` holds skill fixed.

Everything here follows from who entered which race, and nothing from results.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from seedrank.core.records import TREND_DAYS
from seedrank.model.arrays import Floats, Ints
from seedrank.model.dataset import Dataset
from seedrank.model.draws import owned_key

YEAR = 365.25 * 86400
# Entries of one racer that are closer than this share a period, so that single precision can tell periods apart.
SHORTEST_GAP_YEARS = 3600 / YEAR
# People practise between races. A month counts as a race, but no gap as more than this many.
_PRACTICE_PER_YEAR, _MOST_PRACTICE_PER_GAP = 12, 6
YEARS_PER_ENTRY = 0.01
# A period ends once experience, or the drift's clock, has moved on by about this much.
_EXPERIENCE_PER_PERIOD, _CLOCK_PER_PERIOD = 0.45, 0.7
_CLOCK_PER_STEP = 0.5
# Recent change matters most to a rating, so the walk also steps at these ages, in days before the latest race.
# One of them is where the window of a trend opens.
_RECENT_STEP_DAYS = (20, 45, TREND_DAYS, 180)


def experience(practice: Floats | float) -> Floats:
    """Return experience, which grows with the log of practice and is zero after some thirty races."""
    return np.asarray(np.log1p(practice / 3) - 2.5)


def practice_between(gap_years: Floats) -> Floats:
    """Return the practice, in races, that a racer who turns up again has done meanwhile."""
    return np.minimum(_PRACTICE_PER_YEAR * gap_years, _MOST_PRACTICE_PER_GAP)


def years_since(origin_day: float, at: Floats | float) -> Floats:
    """Convert seconds since 1970, which single precision cannot hold, to years since the origin."""
    return np.asarray((at - origin_day * 86400) / YEAR)


@dataclass(frozen=True)
class Careers:
    """Each racer's periods are adjacent and in order. Times are in years since `origin_day` (days since 1970)."""

    origin_day: float
    entry_period: Ints
    # One value per period:
    racer: Ints
    start: Floats
    end: Floats
    experience: Floats
    # Its mean over the periods between two steps of the walk.
    clock: Floats
    # Practice once the period is over, and how far the clock is by then ahead of `clock`.
    practice: Floats
    clock_ahead: Floats
    # One value per racer, and a last for a newcomer: the log of how established the league was at their debut.
    cohort: Floats

    @classmethod
    def of(cls, dataset: Dataset) -> "Careers":
        origin_day = float(dataset.race_at[0] // 86400)
        order = np.argsort(dataset.racer, kind="stable")
        racer, years = dataset.racer[order], years_since(origin_day, dataset.race_at[dataset.race[order]])
        debuts = np.flatnonzero(np.diff(racer, prepend=-1))
        debut = debuts[racer]
        earlier = np.arange(len(racer)) - debut
        gap = np.diff(years, prepend=0)
        between = practice_between(gap).cumsum()
        practice = earlier + between - between[debut]
        clock = years - years[debut] + YEARS_PER_ENTRY * (earlier + 1)

        progress = (experience(practice) - experience(0)) / _EXPERIENCE_PER_PERIOD + clock / _CLOCK_PER_PERIOD
        age = np.searchsorted(_RECENT_STEP_DAYS, (dataset.now - dataset.race_at[dataset.race[order]]) / 86400)
        moved_on = (earlier == 1) | (np.diff(np.floor(progress), prepend=0) > 0) | (np.diff(age, prepend=0) < 0)
        opens = (earlier == 0) | (moved_on & (gap > SHORTEST_GAP_YEARS))
        period, first = opens.cumsum() - 1, np.flatnonzero(opens)
        last = np.append(first[1:], len(racer)) - 1
        mean_experience, mean_clock = (
            np.bincount(period, x) / (last + 1 - first) for x in (experience(practice), clock)
        )

        stepped = (np.diff(mean_clock // _CLOCK_PER_STEP, prepend=0) > 0) | (np.diff(age[first], prepend=0) < 0)
        stretch = ((earlier[first] == 0) | stepped).cumsum() - 1
        mean_clock = (np.bincount(stretch[period], clock) / np.bincount(stretch[period]))[stretch]

        debut_race = dataset.race[order[debuts]]
        cohort = np.log1p(np.searchsorted(dataset.race, np.append(debut_race, len(dataset.races))) / 100)
        return cls(
            origin_day=origin_day,
            entry_period=period[np.argsort(order)],
            racer=racer[first],
            start=years[first],
            end=years[last],
            experience=mean_experience,
            clock=mean_clock,
            practice=practice[last] + 1,
            clock_ahead=clock[last] + YEARS_PER_ENTRY - mean_clock,
            cohort=cohort - cohort[:-1].mean(),
        )

    @cached_property
    def first_period(self) -> Ints:
        """Return each racer's first period, and then the number of periods."""
        return np.append(0, np.bincount(self.racer).cumsum())

    @cached_property
    def number(self) -> Ints:
        return np.arange(len(self.racer)) - self.first_period[self.racer]

    @cached_property
    def walk(self) -> "scipy.sparse.csr_array":
        """Return periods x steps, with the root of the clock's advance in each step that the period comes after."""
        steps = self._steps
        first, taken = np.searchsorted(steps, [self.first_period[self.racer], np.arange(len(self.racer)) + 0.5])
        start = np.append(0, (taken - first).cumsum())
        column = np.arange(start[-1]) + np.repeat(first - start[:-1], taken - first)
        advance = self.clock[steps] - self.clock[steps - 1]
        shape = len(self.racer), len(self.step_racer)
        return scipy.sparse.csr_array((np.sqrt(advance[column]), column, start), shape=shape)

    @cached_property
    def step_racer(self) -> Ints:
        # Stan has no empty sparse product, so a league without a step gets one that no period comes after.
        return self.racer[self._steps] if len(self._steps) else self.racer[:1]

    @cached_property
    def _steps(self) -> Ints:
        """Return the period that each step leads to."""
        return np.flatnonzero((self.number > 0) & (np.diff(self.clock, prepend=0) > 0))

    def years(self, at: Floats) -> Floats:
        return years_since(self.origin_day, at)

    def keys(self, dataset: Dataset) -> tuple[str, ...]:
        return tuple(owned_key(dataset.racers[racer], n) for racer, n in zip(self.racer, self.number, strict=True))
