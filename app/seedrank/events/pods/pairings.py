"""Picks the games that would teach the most about who is stronger."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from seedrank.core.records import Row
from seedrank.events.pods.strengths import ELO_PER_LOGIT, by_size, count_wins, maximise
from seedrank.events.records import Result
from seedrank.model.arrays import Floats
from seedrank.model.interface import Outcomes

UNKNOWN_ELO_SD = 350
# expit(1.7 z) is within 0.01 of the normal distribution function.
_LOGITS_PER_PROBIT = 1.7


@dataclass(frozen=True)
class StrengthPrior:
    """The normal priors on the entrants' log strengths."""

    mean: Floats
    sd: Floats

    @classmethod
    def of_ratings(cls, elo: Sequence[float]) -> "StrengthPrior":
        return cls(np.array(elo) / ELO_PER_LOGIT, np.full(len(elo), UNKNOWN_ELO_SD / ELO_PER_LOGIT))

    @classmethod
    def of_fit(cls, outcomes: Outcomes) -> "StrengthPrior":
        """Take priors from a fit, weighing a lead in log time against the race-day noise of two racers."""
        typical = outcomes.times.median.astype(float)
        # Half the middle 68%, since a few very slow runs would swell a standard deviation.
        noise = np.ptp(np.quantile(outcomes.times.sample(np.random.default_rng(0)) - typical, [0.16, 0.84])) / 2
        strength = (typical.mean(axis=1, keepdims=True) - typical) * _LOGITS_PER_PROBIT / (np.sqrt(2) * noise)
        return cls(strength.mean(axis=0), strength.std(axis=0))


def pairings(racers: Sequence[int], prior: StrengthPrior, results: Sequence[Result]) -> list[Row]:
    """Give each racer one game, the most informative first. Each pick allows for what earlier ones will teach."""
    strength, precision = maximise(count_wins(len(racers), by_size(racers, results)), prior.mean, prior.sd)
    covariance, free, rows = np.linalg.inv(precision), np.arange(len(racers)), []
    while len(free) > 1:
        variance = np.maximum(covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance, 0)
        p_win = expit((strength[free, None] - strength[free]) / np.sqrt(1 + np.pi * variance / 8))
        # A game adds p(1 - p) to the precision of one difference; this is the fall in the posterior's entropy.
        gained = p_win * (1 - p_win)
        bits = np.log2(1 + gained * variance) / 2 - np.eye(len(free))
        pair = one, other = divmod(int(np.triu(bits.round(9) + 1).argmax()), len(free))
        names = {"racer": racers[free[one]], "opponent": racers[free[other]]}
        rows.append(names | {"p_win": float(p_win[pair]), "bits": float(bits[pair])})
        change = covariance[one] - covariance[other]
        covariance = covariance - np.outer(change, change) * gained[pair] / (1 + gained[pair] * variance[pair])
        free, covariance = np.delete(free, pair), np.delete(np.delete(covariance, pair, 0), pair, 1)
    return rows
