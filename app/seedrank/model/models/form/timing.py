"""Learns when forfeits come, for live odds. The priors are conjugate and stand apart, so Stan is not needed."""

import numpy as np

from seedrank.model.arrays import Floats, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import SCALAR, Draws

# Each prior is worth so many timed forfeits.
_PRIOR_WEIGHT = 3
_DUEL_DELAY, _FIELD_DELAY = 0.05, 0.25
# A forfeit at the very start says no more about the rest than one a few minutes in.
_EARLIEST = -3


def with_timing(draws: Draws, dataset: Dataset, rng: Rng) -> Draws:
    """Add draws of when quits and concessions come. The log of such a time over the winner's is exponential."""
    forfeits, duel = dataset.forfeits, dataset.in_duel
    lag = forfeits.at - forfeits.to_beat

    def mean_of(lags: Floats, usual: float) -> Floats:
        return float(_PRIOR_WEIGHT * usual + lags.sum()) / rng.gamma(_PRIOR_WEIGHT + len(lags), size=(draws.count, 1))

    return draws.adding(
        SCALAR,
        quit_power=1 / mean_of(-np.maximum(lag[forfeits.quit & np.isfinite(lag)], _EARLIEST), 1),
        duel_delay=mean_of(lag[forfeits.conceded & duel], _DUEL_DELAY),
        field_delay=mean_of(lag[forfeits.conceded & ~duel], _FIELD_DELAY),
    )
