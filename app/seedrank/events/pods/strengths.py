"""Fits Bradley-Terry log strengths: the chance that i beats j is `expit(strength[i] - strength[j])`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import expit, log_expit

from seedrank.core.errors import FitError
from seedrank.model.arrays import Floats, Ints

# A racer goes by a name or an id in standings, and by a seed in pods.
Key = TypeVar("Key", str, int)
ELO_PER_LOGIT = 400 / np.log(10)
_MAX_NEWTON_STEPS = 200
_UNSETTLED = "The strengths did not settle. Check the results for repeated rows."


@dataclass(frozen=True)
class Fields:
    """The contests of one size, as arrays of contests x entrants."""

    racers: Ints
    places: Floats


def by_size(racers: Sequence[Key], contests: Sequence[Mapping[Key, float]]) -> list[Fields]:
    number = {racer: at for at, racer in enumerate(racers)}
    sized = defaultdict(list)
    for contest in contests:
        if len(contest) > 1:
            sized[len(contest)].append(contest)
    return [
        Fields(
            np.array([[number[racer] for racer in contest] for contest in group]),
            np.array([list(contest.values()) for contest in group], dtype=float),
        )
        for group in sized.values()
    ]


def count_wins(racers: int, fields: Sequence[Fields]) -> Floats:
    """Return a table whose [i, j] is how often i beat j. A tie is half a win each, and two forfeits count nothing."""
    wins = np.zeros((racers, racers))
    for each in fields:
        for seat in range(each.racers.shape[1]):
            own = each.places[:, seat, None]
            won = (own < each.places) + 0.5 * ((own == each.places) & np.isfinite(own))
            np.add.at(wins, (each.racers[:, seat, None], each.racers), won)
    np.fill_diagonal(wins, 0)
    return wins


def maximise(wins: Floats, prior_mean: Floats | None = None, prior_sd: Floats | None = None) -> tuple[Floats, Floats]:
    """Return the most likely strengths and the precision about them, by Newton's method.

    Without a prior, the wins must connect everyone both ways, and a penalty on the sum holds the mean at zero.
    """
    size = len(wins)
    centre = np.zeros(size) if prior_mean is None else prior_mean
    penalty = np.full((size, size), 1 / size) if prior_sd is None else np.diag(prior_sd**-2.0)
    winner, loser = np.nonzero(wins)
    count = wins[winner, loser]

    def objective(at: Floats) -> float:
        return float(count @ log_expit(at[winner] - at[loser]) - (at - centre) @ penalty @ (at - centre) / 2)

    strength = centre
    for _ in range(_MAX_NEWTON_STEPS):
        upset = expit(strength[loser] - strength[winner])
        slope = np.bincount(winner, count * upset, size) - np.bincount(loser, count * upset, size)
        weights = np.zeros((size, size))
        weights[winner, loser] = count * upset * (1 - upset)
        weights = weights + weights.T
        precision = np.diag(weights.sum(axis=1)) - weights + penalty
        step = np.linalg.solve(precision, slope - penalty @ (strength - centre))
        while np.abs(step).max() > 0.5 and objective(strength + step) < objective(strength):
            step /= 2
        strength = strength + step
        if np.abs(step).max() < 1e-7:
            return strength, precision
    raise FitError(_UNSETTLED)


def maximise_each(wins: Floats) -> Floats:
    """Return the strengths that `maximise` would with no prior, for a stack of tables of wins.

    A step is shortened by `log(1 + spread) / spread`, which always gains on a logistic likelihood: no search.
    """
    size, won, games = wins.shape[1], wins.sum(axis=2), wins + wins.mT
    strength, moving, diagonal = np.zeros(won.shape), np.arange(len(wins)), np.arange(size)
    for _ in range(_MAX_NEWTON_STEPS):
        worth = np.exp(strength[moving])
        chance = worth[:, :, None] / (worth[:, :, None] + worth[:, None, :])
        expected = games[moving] * chance
        weights = expected * chance.mT
        precision = 1 / size - weights
        precision[:, diagonal, diagonal] += weights.sum(axis=2)
        step = np.linalg.solve(precision, (won[moving] - expected.sum(axis=2))[:, :, None])[:, :, 0]
        spread = np.ptp(step, axis=1, keepdims=True) + 1e-12
        strength[moving] += step * np.log1p(spread) / spread
        if not len(moving := moving[spread[:, 0] > 1e-5]):
            return strength
    raise FitError(_UNSETTLED)


def overlap(strength: Floats, component: Ints, fields: Sequence[Fields]) -> Floats:
    """Return what races add to the variance of the likelihood's slope, over the same pairs as separate games.

    One good run beats many opponents at once. If races are ordered as in Plackett-Luce, whose pairs follow
    Bradley-Terry, i beats both j and k with chance `w[i] / (w[i] + w[j] + w[k])`; pairs with nobody in common are
    independent.
    """
    total = np.zeros((len(strength), len(strength)))
    for each in (each for each in fields if each.racers.shape[1] > 2):
        size, finished = each.racers.shape[1], np.isfinite(each.places)
        own, group = strength[each.racers], component[each.racers]
        added = np.zeros((len(own), size, size))
        for seat in range(size):
            counted = (group == group[:, seat, None]) & (finished | finished[:, seat, None])
            counted[:, seat] = False
            odds = np.exp(np.minimum(own - own[:, seat, None], 100)) * counted
            one, other = odds[:, :, None], odds[:, None, :]
            shared = (1 / (1 + one + other) - 1 / ((1 + one) * (1 + other))) * (1 - np.eye(size))
            added += shared
            added[:, seat, :] -= shared.sum(axis=1)
            added[:, :, seat] -= shared.sum(axis=2)
            added[:, seat, seat] += shared.sum(axis=(1, 2))
        np.add.at(total, (each.racers[:, :, None], each.racers[:, None, :]), added)
    return total


def elo_chances(ratings: Sequence[float]) -> Floats:
    """Return each racer's chance against each other from Elo ratings, as one draw x racers x racers."""
    return np.asarray(expit(np.subtract.outer(ratings, ratings) / ELO_PER_LOGIT)[None])
