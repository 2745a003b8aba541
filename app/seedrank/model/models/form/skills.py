"""Reads racers' skills, and how they have changed, from draws of `form`."""

import numpy as np

from seedrank.model.arrays import Floats, Ints, Rng, sums
from seedrank.model.draws import MODE, OFFSET, PERIOD, RACER, Draws
from seedrank.model.models.form.careers import SHORTEST_GAP_YEARS, years_since

TOLERANCE_YEARS = SHORTEST_GAP_YEARS / 4
_LONGER_THAN_ANY_CAREER = 1e4


def skills(draws: Draws, at: float, rng: Rng) -> Floats:
    """Return each racer's skill in the league's own mix of modes."""
    skill = _as_at(draws, draws["period_skill"], at, rng)
    return skill + draws["mix_offset"] if draws.keys[MODE] else skill


def _as_at(draws: Draws, by_period: Floats, at: float, rng: Rng) -> Floats:
    """Return each racer's value when they last raced before `at`, or at their debut, widened by the drift since."""
    racers = np.arange(len(draws.keys[RACER]))
    period, idle = latest_periods(draws, racers, np.full(len(racers), years_of(draws, at)))
    steps = rng.standard_normal((draws.count, len(racers)), dtype=np.float32)
    moved = wander(draws, racers, idle, steps)
    # The walk's tails are heavy, so chance alone would otherwise move the mean of a long idle racer.
    return np.asarray(by_period[:, period] + moved - moved.mean(axis=0))


def with_mix_offset(draws: Draws, rng: Rng) -> Draws:
    """Add each racer's offsets, averaged over the recent counted races. Those in modes they never raced are drawn."""
    if not draws.keys[MODE]:
        return draws
    (racer, mode), share, count = draws.owners[OFFSET], draws["recent_share"][0], len(draws.keys[RACER])
    unraced = np.sqrt(np.maximum(share @ share - sums(racer, share[mode] ** 2), 0))
    raced = np.add.reduceat(draws["mode_offset"] * share[mode], np.searchsorted(racer, np.arange(count)), axis=1)
    mix = raced + draws["offset_spread"] * unraced * rng.normal(size=raced.shape)
    return draws.adding(RACER, mix_offset=mix.astype(np.float32))


def own_change(draws: Draws, start: float, end: float, rng: Rng) -> Floats:
    """Return each racer's change of skill between two times, less what the usual racer gains by the same practice."""
    own = draws["period_skill"] - draws["learning"] * draws["period_experience"]
    return _as_at(draws, own, end, rng) - _as_at(draws, own, start, rng)


def wander(draws: Draws, racers: Ints, clock: Floats, steps: Floats) -> Floats:
    """Scale standard normal steps to how far each racer's walk goes while its clock advances by so much."""
    return draws["drift"] * np.exp(draws["racer_drift"][:, racers]) * np.sqrt(clock, dtype=np.float32) * steps


def with_next_steps(draws: Draws, rng: Rng) -> Draws:
    """Add each racer's next step. Drawn once, it gives them the same skill in every forecast, whoever else is in it."""
    return draws.adding(RACER, next_step=rng.standard_normal(draws["racer_drift"].shape, dtype=np.float32))


def latest_periods(draws: Draws, racers: Ints, years: Floats) -> tuple[Ints, Floats]:
    """Return each racer's latest period by then, or their first, and the years since its last race."""
    position = draws.owners[PERIOD][0] * _LONGER_THAN_ANY_CAREER + draws["period_start"][0].astype(float)
    order, origin = np.argsort(position), racers * _LONGER_THAN_ANY_CAREER
    latest = np.searchsorted(position[order], origin + years + TOLERANCE_YEARS) - 1
    period = order[np.maximum(latest, np.searchsorted(position[order], origin))]
    idle = years - draws["period_end"][0, period]
    return period, np.where(idle > TOLERANCE_YEARS, idle, 0)


def years_of(draws: Draws, at: Floats | float) -> Floats:
    """Convert seconds since 1970 to the fit's years. NaN stands for its latest race."""
    return np.where(np.isnan(at), draws["latest_year"][0, 0], years_since(float(draws["origin_day"][0, 0]), at))
