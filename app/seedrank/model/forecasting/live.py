"""Works out the odds in a race that is under way. docs/reference/odds.md has the method.

The seed's difficulty is integrated on a grid, and at each node every racer's draws are weighed by that racer's own
progress alone. Weighing whole draws by a whole field would leave only a handful that count.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logsumexp, softmax

from seedrank.model.arrays import Flags, Floats, Ints, Rng
from seedrank.model.draws import Draws
from seedrank.model.forecasting.forecast import Forecast, forecast
from seedrank.model.forecasting.odds import QUANTILES, Odds, odds_of
from seedrank.model.interface import Lineup, Model, Outcomes
from seedrank.model.times import ALL, LogTimes

_NODES, _RESAMPLED = 33, 2000
# The grid closes in until it leaves out only nodes whose log density is this far under the best.
_NEGLIGIBLE, _MOST_GRIDS = 9, 5
# In sds of difficulty: the smoothing of its prior, and how near to a node a draw's own must be to count fully.
_SMOOTHING, _NEARBY = 0.08, 0.45
_LEAST_CHANCE = 1e-6


@dataclass(frozen=True)
class Progress:
    """This holds each starter's finish in seconds, or NaN, and whether they have forfeited."""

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
    if not progress.running.any():
        return _with_results(None, progress, under)
    if progress.running.all() and not progress.clock:
        return odds_of(forecast(model, draws, lineup), under)
    runners, effective_draws = runners_forecast(model, draws, lineup, progress)
    return replace(_with_results(odds_of(runners, under), progress, under), effective_draws=effective_draws)


def runners_forecast(model: Model, draws: Draws, lineup: Lineup, progress: Progress) -> tuple[Forecast, float]:
    """Return the forecast of those who are still running, and the fewest effective draws behind any of them."""
    race = _Race(model.outcomes(draws, lineup, np.random.default_rng(0)), progress)
    nodes, chances = race.difficulty_posterior()
    node = _resample(chances, _RESAMPLED, 0.5)
    rng, running, rows, p_forfeit, effective = np.random.default_rng(0), progress.running, [], [], []
    for number, count in zip(*np.unique(node, return_counts=True), strict=True):
        weights, will_forfeit = (each[:, running] for each in race.at(nodes[number]))
        weights = softmax(weights, axis=0)
        chosen = np.column_stack([rng.permutation(_resample(own, count, rng.random())) for own in weights.T])
        rows.append(chosen)
        p_forfeit.append(np.take_along_axis(will_forfeit, chosen, axis=0))
        effective.append(count / _RESAMPLED / (weights**2).sum(axis=0))

    outcomes, row = race.outcomes, np.vstack(rows)

    def kept(values: Floats | float) -> Floats:
        return np.take_along_axis(np.broadcast_to(values, outcomes.skill.shape)[:, running], row, axis=0)

    times, skill = outcomes.times, kept(outcomes.skill)
    later = _SlowerThan(nodes[node, None] - skill, kept(times.scale), times.noise.take(row[:, 0]), race.log_clock)
    p_quit = None if outcomes.p_quit is None else np.vstack(p_forfeit)
    # Once the winner is in, concessions are already among the forfeits to come.
    p_concede = 0 if progress.finished.any() else kept(outcomes.p_concede)
    return Forecast(Outcomes(p_quit, later.within_reach(), skill, p_concede)), float(np.sum(effective, axis=0).min())


@dataclass(frozen=True)
class _Race:
    outcomes: Outcomes
    progress: Progress

    @cached_property
    def log_clock(self) -> float:
        return float(np.log(max(self.progress.clock, 1e-3)))

    @cached_property
    def _difficulty(self) -> Floats:
        """Return the seed's difficulty as it was expected before the race, as draws x 1."""
        return np.asarray((self.outcomes.times.location + self.outcomes.skill).mean(axis=1, keepdims=True, dtype=float))

    @cached_property
    def _log_quit_share(self) -> Floats:
        return np.asarray(
            -np.random.default_rng(1).exponential(size=self.outcomes.skill.shape) / self.outcomes.quit_power
        )

    def difficulty_posterior(self) -> tuple[Floats, Floats]:
        """Return the nodes of a grid of difficulties, and their chances."""
        before, width = self._difficulty, _SMOOTHING * max(self._difficulty.std(), 1e-3)
        shown = np.log(self.progress.seconds[self.progress.finished])
        low, high = min([before.min(), *shown]) - 10 * width, max([before.max(), self.log_clock]) + 10 * width
        for _ in range(_MOST_GRIDS):
            nodes, step = np.linspace(low, high, _NODES, retstep=True)
            gap = np.abs(nodes - before) / width
            # Near, the kernel is logistic. Far from every draw it falls only as fast as a seed's own tail.
            log_density = logsumexp(-np.minimum(gap + 2 * np.log1p(np.exp(-gap)), 7 + 2 * _SMOOTHING * gap), axis=0)
            log_density += [logsumexp(self.at(node)[0], axis=0).sum() for node in nodes]
            likely = nodes[log_density > log_density.max() - _NEGLIGIBLE]
            low, high = likely[0] - step, likely[-1] + step
            if len(likely) > _NODES / 2:
                break
        return nodes, softmax(log_density)

    def at(self, difficulty: float) -> tuple[Floats, Floats]:
        """Return draws x starters of the log chance of each one's progress, and of the chance of a forfeit to come."""
        outcomes, progress, stay = self.outcomes, self.progress, self.outcomes.p_stay
        times = replace(outcomes.times, location=difficulty - outcomes.skill)

        def slower_than(log_seconds: Floats | float) -> Floats:
            return np.maximum(1 - times.cdf(np.atleast_2d(log_seconds)), 1e-12)

        still_out, not_quit_yet = stay * slower_than(self.log_clock), slower_than(self.log_clock - self._log_quit_share)
        will_forfeit, has_forfeited = (1 - stay) * not_quit_yet, (1 - stay) * (1 - not_quit_yet)
        if progress.finished.any():
            winner = np.log(np.nanmin(progress.seconds))
            patient = still_out * np.exp((winner - self.log_clock) / outcomes.concede_delay)
            will_forfeit += outcomes.p_concede * patient
            has_forfeited += outcomes.p_concede * (stay * slower_than(winner) - patient)
            still_out *= 1 - outcomes.p_concede
        # A forfeit at the start, or in a model without any, says nothing about the seed.
        telling = outcomes.p_quit is not None and progress.clock > 0
        chance = np.where(progress.forfeited, has_forfeited.clip(1e-12) if telling else 1, still_out + will_forfeit)
        density = times.logpdf(np.log(np.where(progress.finished, progress.seconds, 1)))
        # Draws made for a seed like this one carry what goes with it, such as its mode and its quits.
        near = (1 + ((self._difficulty - difficulty) / (_NEARBY * max(self._difficulty.std(), 1e-3))) ** 2) ** -1.5
        log_chance = np.where(progress.finished, density, np.log(chance + 1e-300))
        return log_chance + np.log(near / near.sum()), will_forfeit / (still_out + will_forfeit + 1e-300)


def _resample(chances: Floats, count: int, start: float) -> Ints:
    """Choose `count` rows by systematic resampling."""
    total = chances.cumsum()
    return np.asarray(np.searchsorted(total, (np.arange(count) + start) / count * total[-1]))


@dataclass(frozen=True)
class _SlowerThan(LogTimes):
    log_clock: float

    def within_reach(self) -> "_SlowerThan":
        """Someone still running long after they should have finished is taken to be about to."""
        latest = self.location + self.scale * self.noise.quantile(1 - _LEAST_CHANCE)
        return replace(self, location=self.location + np.maximum(self.log_clock - latest, 0))

    @cached_property
    def _already(self) -> Floats:
        return super().cdf(np.array([[self.log_clock]]))

    def cdf(self, log_seconds: Floats) -> Floats:
        already = self._already
        return np.maximum(super().cdf(log_seconds) - already, 0) / (1 - already)

    def cdf_on_grid(self, grid: Floats, rows: slice = ALL) -> Floats:
        already = super().cdf_on_grid(np.full((len(grid), 1), self.log_clock), rows)
        return np.maximum(super().cdf_on_grid(grid, rows) - already, 0) / (1 - already)

    def sample(self, rng: Rng) -> Floats:
        return self.quantile(rng.random(self.location.shape))

    def quantile(self, share: Floats) -> Floats:
        return super().quantile(self._already + share * (1 - self._already))


def _with_results(runners: Odds | None, progress: Progress, under: float | None) -> Odds:
    """Join the results so far to the odds of those who are still running, who come after every finisher."""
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
