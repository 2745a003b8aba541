"""Races a fit's racers on new seeds of the usual version, for the summaries that are forecasts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seedrank.core.records import Eligibility
from seedrank.model.arrays import Floats, Ints
from seedrank.model.draws import Draws, evenly
from seedrank.model.forecasting.finishes import Finishes
from seedrank.model.interface import NEW_SEED, Lineup, Outcomes
from seedrank.model.sampling.posterior import Posterior, reference_racers

# So many racers lend the average racer their race-day noise.
_STAND_INS = 12


def on_a_new_seed(
    posterior: Posterior, kept: Draws, racers: Ints, field_size: float = np.nan, seed_quantile: float | None = None
) -> Outcomes:
    """Race some racers on one seed, whose mode is drawn from the league's recent counted races."""
    lineup = replace(_lineup(posterior, racers, field_size), seed_quantile=seed_quantile)
    return posterior.model.outcomes(kept, lineup, np.random.default_rng(0))


def average_seconds(
    posterior: Posterior, kept: Draws, eligibility: Eligibility, modes: Sequence[str | None], shares: Sequence[float]
) -> Floats:
    """Return shares x modes of quantiles of the time of a racer of zero skill, played out. None is the usual mix."""
    reference = np.flatnonzero(reference_racers(posterior.dataset, eligibility))
    zero = on_a_new_seed(posterior, kept, reference).skill.mean(axis=1, keepdims=True)
    few = reference[evenly(len(reference), _STAND_INS)]
    starts = [mode for mode in modes for _ in few]
    lineup = _lineup(posterior, np.tile(few, len(modes)), np.nan)
    lineup = replace(lineup, seeds=[f"{NEW_SEED}{mode}" for mode in starts], modes=starts)
    outcomes = posterior.model.outcomes(kept, lineup, np.random.default_rng(0))
    times = replace(outcomes.times, location=outcomes.times.location + outcomes.skill - zero)
    finishes = Finishes(replace(outcomes, times=times))
    return np.array([finishes.seconds_at(share).reshape(len(modes), -1).mean(axis=1) for share in shares])


def _lineup(posterior: Posterior, racers: Ints, field_size: float) -> Lineup:
    dataset = posterior.dataset
    names = [dataset.racers[racer] for racer in racers]
    return Lineup.of_race(names, dataset.current_version, dataset.now, field_size=field_size)
