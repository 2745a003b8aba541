"""Forecasts one race by quadrature over a shared grid of log times, averaged over draws."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from seedrank.core.processes.cores import on_every_core
from seedrank.model.arrays import Floats
from seedrank.model.draws import Draws
from seedrank.model.forecasting.finishes import Finishes
from seedrank.model.forfeits import best_of_others
from seedrank.model.interface import Lineup, Model, Outcomes

KEPT_DRAWS = 1000
_NODE_SHARES = ndtr(np.linspace(-3.8, 3.8, 71))
_VALUES_PER_BLOCK = 150_000
# Fixed, so that the sums do not depend on the number of cores.
_SHARES = 8
_TINY = 1e-30
_SIMULATED_RIVALS = 24


def forecast(model: Model, draws: Draws, lineup: Lineup) -> "Forecast":
    """Forecast a lineup. The same draws and lineup always give the same forecast."""
    return Forecast(model.outcomes(draws, lineup, np.random.default_rng(0)))


@dataclass(frozen=True)
class Forecast:
    """Every array runs over the starters. Where forfeits are not modelled, chances are given that all finish."""

    outcomes: Outcomes

    @cached_property
    def finishes(self) -> Finishes:
        """Race each starter against simulated fields, of which a small race gets several in each draw."""
        rng, race = np.random.default_rng(1), np.zeros(self.outcomes.skill.shape[1], dtype=np.intp)
        fields = [self.outcomes.sample(rng) for _ in range(max(_SIMULATED_RIVALS // len(race), 1))]
        return Finishes(self.outcomes, np.array([best_of_others(log_times, race) for log_times in fields]))

    @cached_property
    def p_finish(self) -> Floats:
        stays, concedes = self.outcomes.p_stay.astype(float), self.outcomes.p_concede
        plays_out = (stays * (1 - concedes)).mean(axis=0)
        return np.asarray(
            np.minimum(plays_out + self._integrals[2], stays.mean(axis=0)) if self._concede else plays_out
        )

    @cached_property
    def p_forfeit(self) -> Floats | None:
        return None if self.outcomes.p_quit is None else 1 - self.p_finish

    @cached_property
    def p_both_forfeit(self) -> Floats:
        return np.asarray(np.maximum(1 - self.p_beats - self.p_beats.T, 0))

    @cached_property
    def p_no_finisher(self) -> float:
        return float((1 - self.outcomes.p_stay.astype(float)).prod(axis=1).mean())

    @cached_property
    def p_beats(self) -> Floats:
        """Return at [i, j] the chance that i finishes, and j forfeits or is slower."""
        beats = np.maximum(self.p_finish[:, None] - self._integrals[0].T, 0)
        np.fill_diagonal(beats, 0)
        return np.asarray(beats / np.maximum(beats + beats.T, 1))

    @cached_property
    def p_win(self) -> Floats:
        total = np.maximum(self._integrals[1], 0)
        return np.asarray(total * (1 - self.p_no_finisher) / max(total.sum(), 1e-300))

    def p_under(self, seconds: float) -> Floats:
        """Return each starter's chance of finishing within a time."""
        return self.p_finish * self.finishes.share_by(np.array([[np.log(seconds)]]))

    def seconds_at(self, share: float) -> Floats:
        return self.finishes.seconds_at(share)

    @cached_property
    def line_seconds(self) -> Floats:
        return self.finishes.line_seconds(self.p_finish)

    @cached_property
    def _concede(self) -> bool:
        return bool(np.any(self.outcomes.p_concede))

    @cached_property
    def _integrals(self) -> list[Floats]:
        """Return the chances that [i, j] finish in that order, that each wins, and that each wins but would concede."""
        (draws, starters), grid = self.outcomes.p_stay.shape, self.outcomes.times.grid(_NODE_SHARES)
        step = max(1, _VALUES_PER_BLOCK // (starters * len(_NODE_SHARES)))

        def integrate(blocks: range) -> list[Floats]:
            totals: list[Floats] = [np.zeros((starters, starters)), np.zeros(starters), np.zeros(starters)]
            for start in blocks:
                for total, part in zip(totals, self._integrate(grid, slice(start, start + step)), strict=True):
                    total += part
            return totals

        blocks = range(0, draws, step)
        shares = on_every_core(integrate, [blocks[n::_SHARES] for n in range(_SHARES)])
        return [np.sum(parts, axis=0) / draws for parts in zip(*shares, strict=True)]

    def _integrate(self, grid: Floats, rows: slice) -> tuple[Floats, Floats, Floats]:
        """Integrate over starters x draws x cells, sharing out the exact chance that a cell holds the winner."""
        stays, concedes = (
            np.broadcast_to(each, self.outcomes.skill.shape)[rows].T[:, :, None].astype(np.float32)
            for each in (self.outcomes.p_stay, self.outcomes.p_concede)
        )
        done = np.empty((*stays.shape[:2], grid.shape[1] + 2), dtype=np.float32)
        done[:, :, 0], done[:, :, -1] = 0, 1
        done[:, :, 1:-1] = self.outcomes.times.cdf_on_grid(grid, rows).transpose(1, 0, 2)
        done *= stays
        mass: Floats = np.diff(done)
        to_come: Floats = stays - (done[:, :, 1:] + done[:, :, :-1]) / 2
        not_in = np.maximum(to_come + (1 - stays), _TINY)
        wins = mass / not_in
        decided = -np.diff((1 - done).prod(axis=0, dtype=float))
        wins *= (decided / np.maximum(wins.sum(axis=0), _TINY)).astype(np.float32)
        # Whoever comes in ahead of a finisher either plays out or is the winner.
        mass *= 1 - concedes
        to_come *= 1 - concedes
        in_order = _summed(mass, to_come)
        if self._concede:
            in_order += _summed(concedes * wins, to_come / not_in)
        per_draw = wins.sum(axis=2)
        return in_order, per_draw.sum(axis=1), (concedes[:, :, 0] * per_draw).sum(axis=1)


def _summed(first: Floats, second: Floats) -> Floats:
    return first.reshape(len(first), -1) @ second.reshape(len(second), -1).T
