"""Forecasts of one race: quadrature over a shared log-time grid, averaged over draws."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from seedrank.model.arrays import Floats
from seedrank.model.draws import Draws
from seedrank.model.interface import Lineup, Model, Outcomes
from seedrank.runtime.cores import on_every_core

KEPT_DRAWS = 1000
_NODE_SHARES = ndtr(np.linspace(-3.8, 3.8, 71))
_VALUES_PER_BLOCK = 150_000
_BISECTIONS = 10
# Fixed, so that the sums do not depend on the number of cores.
_SHARES = 8
_TINY = 1e-30


def forecast(model: Model, draws: Draws, lineup: Lineup) -> "Forecast":
    """The same draws and lineup always give the same forecast."""
    return Forecast(model.outcomes(draws, lineup, np.random.default_rng(0)))


@dataclass(frozen=True)
class Forecast:
    """Every array runs over the starters. Where forfeits are not modelled, chances are given that all finish."""

    outcomes: Outcomes

    @cached_property
    def p_forfeit(self) -> Floats | None:
        return None if self.outcomes.p_forfeit is None else self.outcomes.p_forfeit.mean(axis=0, dtype=float)

    @cached_property
    def p_both_forfeit(self) -> Floats:
        forfeits = 1 - self.outcomes.p_finish.astype(float)
        return np.asarray(forfeits.T @ forfeits / len(forfeits))

    @cached_property
    def p_no_finisher(self) -> float:
        return float((1 - self.outcomes.p_finish.astype(float)).prod(axis=1).mean())

    @cached_property
    def p_beats(self) -> Floats:
        """[i, j] is the chance that i finishes, and j forfeits or is slower."""
        # A pair's three outcomes must add up to 1, whatever single precision lost.
        total, decided = self._integrals[0], 1 - self.p_both_forfeit
        total = np.divide(total * decided, total + total.T, out=np.zeros_like(total), where=total > 0)
        np.fill_diagonal(total, 0)
        return total

    @cached_property
    def p_win(self) -> Floats:
        total = np.maximum(self._integrals[1], 0)
        return np.asarray(total * (1 - self.p_no_finisher) / max(total.sum(), 1e-300))

    def p_under(self, seconds: float) -> Floats:
        """The chance of finishing within a time."""
        return self._finished_by(np.array([[np.log(seconds)]]))

    def seconds_at(self, share: float) -> Floats:
        """A quantile of each starter's time, given a finish."""
        return self._time_reaching(share * self.outcomes.p_finish.mean(axis=0))

    @cached_property
    def line_seconds(self) -> Floats:
        """The even over/under, with a forfeit as over. NaN where a forfeit is the likelier outcome."""
        p_finish = self.outcomes.p_finish.mean(axis=0)
        return np.where(p_finish > 0.5, self._time_reaching(np.minimum(0.5, p_finish * (1 - 1e-6))), np.nan)

    def _finished_by(self, log_seconds: Floats) -> Floats:
        return np.asarray((self.outcomes.p_finish * self.outcomes.times.cdf(log_seconds)).mean(axis=0))

    def _time_reaching(self, chance: Floats) -> Floats:
        times = self.outcomes.times
        reach = 6 * times.scale.max(axis=0).astype(float)
        low, high = times.location.min(axis=0) - reach, times.location.max(axis=0) + reach
        at_low, at_high = self._finished_by(low), self._finished_by(high)
        while (short := (at_high < chance) & (high - low < 20)).any():
            high = np.where(short, 2 * high - low, high)
            at_high = self._finished_by(high)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            at_middle = self._finished_by(middle)
            early = at_middle < chance
            low, at_low = np.where(early, middle, low), np.where(early, at_middle, at_low)
            high, at_high = np.where(early, high, middle), np.where(early, at_high, at_middle)
        return np.asarray(
            np.exp(low + (high - low) * np.clip((chance - at_low) / np.maximum(at_high - at_low, 1e-12), 0, 1))
        )

    @cached_property
    def _grid(self) -> Floats:
        """Draws x nodes. Nodes follow the field's pooled quantiles, and move with each draw's seed."""
        times = self.outcomes.times
        centre = times.location.mean(axis=1, keepdims=True)
        return np.asarray(centre + np.quantile(times.sample(np.random.default_rng(0)) - centre, _NODE_SHARES))

    @cached_property
    def _integrals(self) -> tuple[Floats, Floats]:
        """The chances of beating each other starter, and of winning, summed over draws."""
        (draws, starters), grid = self.outcomes.p_finish.shape, self._grid
        step = max(1, _VALUES_PER_BLOCK // (starters * len(_NODE_SHARES)))

        def integrate(blocks: range) -> tuple[Floats, Floats]:
            beats, wins = np.zeros((starters, starters)), np.zeros(starters)
            for start in blocks:
                block_beats, block_wins = _integrate(self._still_out(grid, slice(start, start + step)))
                beats += block_beats
                wins += block_wins
            return beats, wins

        blocks = range(0, draws, step)
        beats, wins = zip(*on_every_core(integrate, [blocks[n::_SHARES] for n in range(_SHARES)]), strict=True)
        return np.sum(beats, axis=0), np.sum(wins, axis=0)

    def _still_out(self, grid: Floats, rows: slice) -> Floats:
        """Starters x draws x nodes: the chance of no finish yet, from the start to the end of time."""
        p_finish = self.outcomes.p_finish[rows].T[:, :, None].astype(np.float32)
        done = np.empty((*p_finish.shape[:2], grid.shape[1] + 2), dtype=np.float32)
        done[:, :, 0], done[:, :, -1] = 0, 1
        done[:, :, 1:-1] = self.outcomes.times.cdf_on_grid(grid, rows).transpose(1, 0, 2)
        return np.asarray(1 - p_finish * done)


def _integrate(still_out: Floats) -> tuple[Floats, Floats]:
    """Cell by cell. The exact chance that the winner comes in within a cell is shared out among the starters."""
    before, after = still_out[:, :, :-1], still_out[:, :, 1:]
    mass, behind = (each.reshape(len(still_out), -1) for each in (before - after, (before + after) / 2))
    decided = -np.diff(still_out.prod(axis=0, dtype=float)).ravel()
    hazard = mass / np.maximum(behind, _TINY)
    shares = decided / np.maximum(hazard.sum(axis=0), _TINY)
    return mass @ behind.T, np.einsum("sc,c->s", hazard, shares)
