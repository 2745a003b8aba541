"""TrueSkill Through Time as a baseline. Its package is a peer: install seedrank[peers]."""

import math

import trueskillthroughtime as library
from scipy.special import log_ndtr

from seedrank.model.dataset import entrants
from seedrank.ratings.evaluation.baselines import Baseline, places

# The library's defaults, but for a chance of ties, which forfeits need.
DRAW_CHANCE = 0.1
SWEEPS = 6


def _corrections(mu, sigma, margin, tie):
    """The library's `v_w`, with the normal's tails taken in logs: in a large field its own underflow."""
    near, far = ((margin - abs(mu)) / sigma, (-margin - abs(mu)) / sigma) if tie else ((mu - margin) / sigma, -1e9)
    log_mass = float(log_ndtr(near))
    at_near, at_far = (math.exp(-x * x / 2 - log_mass) / math.sqrt(2 * math.pi) for x in (near, far))
    share = -math.expm1(float(log_ndtr(far)) - log_mass)
    shift = (at_near - at_far) / share
    return -shift if tie and mu > 0 else shift, shift**2 + (near * at_near - far * at_far) / share


library.v_w = _corrections


class _Smoother:
    """Smooths the whole history again whenever it reaches one of `refits` races."""

    def __init__(self, refits):
        self._refits, self._races, self._latest = refits, [], {}

    def learn(self, race):
        self._races.append(race)
        if len(self._races) in self._refits:
            contests = [race for race in self._races if len(race.entries) > 1]
            history = library.History(
                [[[racer] for racer in entrants(race)] for race in contests],
                [[-place for place in places(race)] for race in contests],
                [race.started_at.timestamp() / 86400 for race in contests],
                p_draw=DRAW_CHANCE,
            )
            history.convergence(iterations=SWEEPS, verbose=False)
            self._latest = {racer: curve[-1][1] for racer, curve in history.learning_curves().items()}

    def rate(self, racer):
        rating = self._latest.get(racer)
        return (rating.mu, rating.sigma) if rating else (library.MU, library.SIGMA)


def through_time(blocks):
    """It is also refitted within the first races, so that its weights are fitted to real forecasts."""
    first = blocks[0][0]
    refits = {block[0] for block in blocks} | {first * n // 6 for n in range(1, 6)}
    return Baseline("trueskill-through-time", lambda: _Smoother(refits))
