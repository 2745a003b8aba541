"""Odds in a race that is under way.

Draws of the fit and the seed are weighed by what has happened so far. No model knows when people forfeit, so it is
assumed that someone who will forfeit is equally likely to do so at any moment before they would have finished.
"""

from dataclasses import dataclass, replace

import numpy as np

from seedrank.model.arrays import Flags, Floats, Ints, Rng
from seedrank.model.draws import Draws
from seedrank.model.forecasting.forecast import Forecast, forecast
from seedrank.model.forecasting.odds import QUANTILES, Odds, odds_of
from seedrank.model.interface import Lineup, Model, Outcomes
from seedrank.model.times import ALL, LogTimes

_SEEDS_PER_DRAW = 16
_RESAMPLED = 2000
_QUITTING_POINTS = (np.arange(16) + 0.5) / 16
_LEAST_CHANCE = 1e-6


@dataclass(frozen=True)
class Progress:
    """Per starter: their finish in seconds or NaN, and whether they have forfeited."""

    seconds: Floats
    forfeited: Flags
    elapsed_seconds: float

    @property
    def finished(self) -> Flags:
        return ~np.isnan(self.seconds)

    @property
    def running(self) -> Flags:
        return ~self.finished & ~self.forfeited

    @property
    def clock(self) -> float:
        """The race has run at least as long as its slowest finish."""
        return float(np.nanmax([self.elapsed_seconds, *self.seconds]))


def live_odds(model: Model, draws: Draws, lineup: Lineup, progress: Progress, under: float | None = None) -> Odds:
    running = progress.running
    if running.all() and not progress.clock:
        return odds_of(forecast(model, draws, lineup), under)
    runners = odds_of(runners_forecast(model, draws, lineup, progress), under) if running.any() else None
    return _with_results(runners, progress, under)


def runners_forecast(model: Model, draws: Draws, lineup: Lineup, progress: Progress) -> Forecast:
    """The forecast of those still running."""
    rng, log_clock = np.random.default_rng(0), np.log(max(progress.clock, 1e-3))
    many = model.outcomes(draws.take(np.repeat(np.arange(draws.count), _SEEDS_PER_DRAW)), lineup, rng)
    times, p_finish = many.times, many.p_finish.astype(float)

    def slower_than(log_seconds: float) -> Floats:
        return 1 - times.cdf(np.array([[log_seconds]]))

    not_quit_yet = np.mean([slower_than(log_clock - np.log(share)) for share in _QUITTING_POINTS], axis=0)
    will_finish = p_finish * np.maximum(slower_than(log_clock), 1e-12)
    will_forfeit = (1 - p_finish) * np.maximum(not_quit_yet, 1e-13)
    has_forfeited = np.ones_like(p_finish) if many.p_forfeit is None else (1 - p_finish) * (1 - not_quit_yet)
    log_chances = np.where(
        progress.finished,
        np.log(p_finish + 1e-300) + times.logpdf(np.log(np.where(progress.finished, progress.seconds, 1))),
        np.log(np.where(progress.forfeited, has_forfeited, will_finish + will_forfeit) + 1e-300),
    )
    if not progress.clock:
        # A forfeit at the start says nothing about the seed.
        log_chances[:] = 0
    rows = _resample(log_chances.sum(axis=1), rng)

    def kept(values: Floats) -> Floats:
        return np.broadcast_to(values, p_finish.shape)[rows][:, progress.running]

    p_forfeit = None if many.p_forfeit is None else kept(will_forfeit / (will_finish + will_forfeit))
    later = _SlowerThan(kept(times.location), kept(times.scale), times.noise.take(rows), log_clock)
    return Forecast(Outcomes(p_forfeit, later.within_reach(), kept(many.skill)))


def _resample(log_weights: Floats, rng: Rng) -> Ints:
    """Systematic resampling."""
    total = np.exp(log_weights - log_weights.max()).cumsum()
    return np.asarray(np.searchsorted(total, (np.arange(_RESAMPLED) + rng.random()) / _RESAMPLED * total[-1]))


@dataclass(frozen=True)
class _SlowerThan(LogTimes):
    log_clock: float

    def within_reach(self) -> "_SlowerThan":
        """Someone still running long after they should have finished is taken to be about to."""
        latest = self.location + self.scale * self.noise.quantile(1 - _LEAST_CHANCE)
        return replace(self, location=self.location + np.maximum(self.log_clock - latest, 0))

    @property
    def _already(self) -> Floats:
        return super().cdf(np.array([[self.log_clock]]))

    def cdf(self, log_seconds: Floats) -> Floats:
        already = self._already
        return np.maximum(super().cdf(log_seconds) - already, 0) / (1 - already)

    def cdf_on_grid(self, grid: Floats, rows: slice = ALL) -> Floats:
        already = super().cdf_on_grid(np.full((len(grid), 1), self.log_clock), rows)
        return np.maximum(super().cdf_on_grid(grid, rows) - already, 0) / (1 - already)

    def sample(self, rng: Rng) -> Floats:
        return self.location + self.scale * self.noise.quantile(rng.uniform(self._already, 1))


def _with_results(runners: Odds | None, progress: Progress, under: float | None) -> Odds:
    """Joins what is known to the odds of those still running, who come after every finisher."""
    finished, running, seconds = progress.finished, progress.running, np.nan_to_num(progress.seconds, nan=np.inf)
    starters, done = len(seconds), int(finished.sum())
    p_beats = (seconds[:, None] < seconds).astype(float)
    ahead, level = p_beats.sum(axis=0)[:, None], (seconds[:, None] == seconds).sum(axis=0)[:, None]
    p_places = finished[:, None] * ((np.arange(starters) >= ahead) & (np.arange(starters) < ahead + level)) / level
    columns = {
        "p_forfeit": progress.forfeited.astype(float),
        "p_under": (seconds <= under).astype(float) if under else np.full(starters, np.nan),
        **{name: progress.seconds.copy() for name in ("line_seconds", *QUANTILES)},
    }
    if runners:
        p_beats[np.ix_(running, running)] = runners.p_beats
        p_beats[np.ix_(running, progress.forfeited)] = 1 - np.nan_to_num(runners.columns["p_forfeit"])[:, None]
        p_places[running, done : done + running.sum()] = runners.p_places
        for name, column in columns.items():
            column[running] = runners.columns[name]
    p_no_finisher = 0.0 if done else runners.p_no_finisher if runners else 1.0
    return Odds(p_no_finisher, p_beats, p_places, {"p_win": p_places[:, 0], **columns})
