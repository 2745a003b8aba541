"""Forecasts every match between a lineup's racers at once, as matrices in which [i, j] is i's figure against j."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from seedrank.model.arrays import Floats
from seedrank.model.forecasting.forecast import Forecast
from seedrank.model.interface import Outcomes

_BINS = 50
# Small leagues can afford several simulations a draw.
_MOST_ROUNDS, _COMPARISONS = 16, 200_000_000


@dataclass(frozen=True)
class Matches:
    outcomes: Outcomes

    @cached_property
    def played_out(self) -> Forecast:
        """Conceding changes neither who wins a match, nor the chance that nobody does."""
        return Forecast(replace(self.outcomes, p_concede=0))

    @cached_property
    def p_forfeit(self) -> Floats:
        stays, concedes, times = self.outcomes.p_stay.astype(float), self._p_concede, self.outcomes.times
        both_stay = stays.T @ stays / len(stays)
        outrun = ((self.played_out.p_beats.T - (1 - stays).T @ stays / len(stays)) / both_stay).clip(1e-9, 1 - 1e-9)
        # Draws in which a racer concedes more readily are also those in which they are slower (Stein's lemma).
        slow = times.location - times.location.mean(axis=1, keepdims=True)
        together = (concedes - concedes.mean(axis=0)).T @ slow / len(slow)
        variance = slow.var(axis=0) + np.median(times.scale, axis=0) ** 2
        density = np.exp(-(ndtri(outrun) ** 2) / 2) / np.sqrt(2 * np.pi * (variance[:, None] + variance))
        conceded = (concedes * stays).T @ stays / len(stays) * outrun
        conceded += both_stay * density * (together.diagonal()[:, None] - together)
        return np.asarray(1 - stays.mean(axis=0)[:, None] + conceded.clip(0))

    def seconds(self, shares: Sequence[float]) -> list[Floats]:
        """Return quantiles of the time given a finish, and lastly the line.

        Each is the exact one of a match played out, moved as far as conceding moves it in simulated matches.
        """
        rng, (draws, racers) = np.random.default_rng(0), self.outcomes.skill.shape
        rounds = int(np.clip(_COMPARISONS // (draws * racers**2), 1, _MOST_ROUNDS))
        log_times = np.vstack([self.outcomes.times.sample(rng) for _ in range(rounds)], dtype=np.float32)
        stays, concedes = (
            np.vstack([each] * rounds, dtype=np.float32) for each in (self.outcomes.p_stay, self._p_concede)
        )
        edges = np.unique(np.arange(_BINS) * len(stays) // _BINS)
        moves = np.empty((len(shares) + 1, racers, racers))
        for racer, order in enumerate(np.argsort(log_times, axis=0).T):
            own, stay = log_times[order, racer], stays[order, racer]
            conceded = (log_times[order] < own[:, None]) * stays[order]
            conceded *= (stay * concedes[order, racer])[:, None]
            # The last column is the match played out.
            finishes = np.add.reduceat(stay, edges)[:, None] - np.pad(
                np.add.reduceat(conceded, edges), ((0, 0), (0, 1))
            )
            p_finish = np.append(1 - self.p_forfeit[racer], stay.mean())
            for n, share in enumerate([*shares, 0.5 / np.maximum(p_finish, 0.5)]):
                quantiles = _quantiles(own[np.append(edges, -1)], finishes, share)
                moves[n, racer] = quantiles[:-1] - quantiles[-1]
        moves[-1][self.p_forfeit >= 0.5] = np.nan
        exact = [*map(self.played_out.seconds_at, shares), self.played_out.line_seconds]
        return [seconds[:, None] * np.exp(move) for seconds, move in zip(exact, moves, strict=True)]

    @cached_property
    def _p_concede(self) -> Floats:
        return np.broadcast_to(self.outcomes.p_concede, self.outcomes.p_stay.shape)


def _quantiles(edges: Floats, histograms: Floats, share: Floats | float) -> Floats:
    """Return a quantile of each histogram, from bins x histograms."""
    total = histograms.cumsum(axis=0)
    filled = np.clip((share * total[-1] - total) / np.maximum(histograms, 1e-9) + 1, 0, 1)
    return np.asarray(edges[0] + np.diff(edges) @ filled)
