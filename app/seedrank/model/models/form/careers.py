"""Each racer's entries, cut into periods over which `form` holds skill fixed.

Everything here follows from who entered which race, and nothing from results.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seedrank.model.arrays import Floats, Ints
from seedrank.model.dataset import Dataset
from seedrank.model.draws import period_key

YEAR = 365.25 * 86400
# Entries of one racer that are closer than this share a period, so that single precision can tell periods apart.
SHORTEST_GAP_YEARS = 3600 / YEAR
# People practise between races. A month counts as a race, but no gap as more than this many.
_PRACTICE_PER_YEAR, _MOST_PRACTICE_PER_GAP = 12, 6
YEARS_PER_ENTRY = 0.01
# A period ends once experience, or the drift's clock, has moved on by about this much.
_EXPERIENCE_PER_PERIOD, _CLOCK_PER_PERIOD = 0.45, 0.7


def experience(practice: Floats | float) -> Floats:
    """Grows with the log of practice, in races. It is zero at about ten, where a racer's skill is their talent."""
    return np.asarray(np.log1p(practice / 3) - 1.5)


def practice_between(gap_years: Floats) -> Floats:
    """What a racer who turns up again has done meanwhile, in races."""
    return np.minimum(_PRACTICE_PER_YEAR * gap_years, _MOST_PRACTICE_PER_GAP)


def stage(seasoned: Floats, cohort: Floats, field_experience: float, field_cohort: float) -> Floats:
    """Entries x what the four forfeit effects of a career's stage multiply. Novelty is 1 at a debut and soon fades."""
    novelty = np.exp(3 * (experience(0) - seasoned))
    return np.column_stack([seasoned - field_experience, cohort - field_cohort, novelty, novelty * cohort])


def years_since(origin_day: float, at: Floats | float) -> Floats:
    """From seconds since 1970, which single precision cannot hold."""
    return np.asarray((at - origin_day * 86400) / YEAR)


def field(size: Floats | Ints) -> Floats:
    """Zero for a field of about seven."""
    return np.asarray(np.log(size) - 2)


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
    clock: Floats
    # Practice once the period is over, and how far the clock is by then ahead of the period's mean.
    practice: Floats
    clock_ahead: Floats
    # One value per racer, and a last for a newcomer: the log of how established the league was at their debut.
    cohort: Floats
    debut_field: Floats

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
        moved_on = (earlier == 1) | (np.diff(np.floor(progress), prepend=0) > 0)
        opens = (earlier == 0) | (moved_on & (gap > SHORTEST_GAP_YEARS))
        period, first = opens.cumsum() - 1, np.flatnonzero(opens)
        last = np.append(first[1:], len(racer)) - 1
        mean_experience, mean_clock = (
            np.bincount(period, x) / (last + 1 - first) for x in (experience(practice), clock)
        )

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
            debut_field=field(np.bincount(dataset.race)[debut_race]),
        )

    @cached_property
    def first_period(self) -> Ints:
        """Per racer, and then the number of periods."""
        return np.append(0, np.bincount(self.racer).cumsum())

    @cached_property
    def number(self) -> Ints:
        return np.arange(len(self.racer)) - self.first_period[self.racer]

    @cached_property
    def clock_step(self) -> Floats:
        return np.where(self.number > 0, np.diff(self.clock, prepend=0), self.clock)

    @cached_property
    def field_means(self) -> tuple[float, float]:
        """Of experience and of cohort, over all entries."""
        period = self.entry_period
        return float(self.experience[period].mean()), float(self.cohort[self.racer[period]].mean())

    @cached_property
    def stage(self) -> Floats:
        return stage(self.experience, self.cohort[self.racer], *self.field_means)

    @cached_property
    def trend_design(self) -> Floats:
        """Periods x what `learning`, `talent_by_cohort` and `talent_by_debut_field` multiply."""
        return np.column_stack([self.experience, self.cohort[self.racer], self.debut_field[self.racer]])

    def years(self, at: Floats) -> Floats:
        return years_since(self.origin_day, at)

    def keys(self, dataset: Dataset) -> tuple[str, ...]:
        return tuple(period_key(dataset.racers[racer], n) for racer, n in zip(self.racer, self.number, strict=True))

    def walk(self, steps: Floats) -> Floats:
        """Each racer's running total of draws x periods."""
        total = steps.cumsum(axis=-1)
        return np.asarray(total - (total - steps)[..., self.first_period[self.racer]])

    def alike(self) -> Iterator[Ints]:
        """Racers x periods, for each group of racers with the same number of periods."""
        lengths = np.diff(self.first_period)
        for length in np.unique(lengths):
            yield self.first_period[:-1][lengths == length, None] + np.arange(length)
