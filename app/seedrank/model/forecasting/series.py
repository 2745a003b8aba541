"""Forecasts a best-of-N series. A game that both forfeit, or that is tied, counts for neither and is played again."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from seedrank.core.series import Score, wins_needed
from seedrank.model.arrays import Floats
from seedrank.model.interface import Outcomes

_NODE_SHARES = ndtr(np.linspace(-3.5, 3.5, 41))
_VALUES_PER_BLOCK = 500_000


def game_chances(outcomes: Outcomes) -> Floats:
    """Return at [d, i, j] the chance in draw d that i wins a game against j, given that one of them does."""
    times, (draws, racers) = outcomes.times, outcomes.p_stay.shape
    grid = times.grid(_NODE_SHARES)
    p_stay, chances = outcomes.p_stay.astype(np.float32), np.empty((draws, racers, racers), np.float32)
    step = max(1, _VALUES_PER_BLOCK // (racers * max(racers, len(_NODE_SHARES))))
    for rows in (slice(start, start + step) for start in range(0, draws, step)):
        done = np.pad(times.cdf_on_grid(grid, rows), [(0, 0), (0, 0), (1, 1)], constant_values=(0, 1))
        out = 1 - p_stay[rows, :, None] * done.astype(np.float32)
        # Over the grid's cells: i finishes within one, while j is still out at its middle.
        beats = -np.diff(out) @ ((out[:, :, 1:] + out[:, :, :-1]) / 2).transpose(0, 2, 1) + np.float32(1e-20)
        chances[rows] = beats / (beats + beats.transpose(0, 2, 1))
    return np.clip(chances, 0, 1, out=chances)


def final_scores(games: Sequence[Floats], score: Score = (0, 0)) -> dict[Score, Floats]:
    """Return each draw's chance of each final score. `games` holds the first racer's chance in every game."""
    needed, ended = wins_needed(len(games)), {}
    reached: dict[Score, Floats] = {score: np.ones(np.shape(games[0]))}
    while reached:
        following: dict[Score, Floats] = defaultdict(lambda: np.zeros(1))
        for (wins, losses), chance in reached.items():
            if needed in (wins, losses):
                ended[wins, losses] = chance
            else:
                won = chance * games[wins + losses]
                following[wins + 1, losses] = following[wins + 1, losses] + won
                following[wins, losses + 1] = following[wins, losses + 1] + (chance - won)
        reached = following
    return ended


def series_chance(games: Sequence[Floats], score: Score = (0, 0)) -> Floats:
    ways = final_scores(games, score).items()
    return np.asarray(np.sum([chance * (wins > losses) for (wins, losses), chance in ways], axis=0))
