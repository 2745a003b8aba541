"""Summarises each mode, and each racer in the modes that they have raced."""

from dataclasses import replace

import numpy as np

from seedrank.core.fit_rows import ModeRow, ModeSkillRow
from seedrank.core.records import Eligibility
from seedrank.model.arrays import Flags, Ints, estimates, quantiles
from seedrank.model.draws import MODE, OFFSET, Draws, evenly
from seedrank.model.forecasting.finishes import Finishes
from seedrank.model.interface import NEW_SEED, Lineup, Outcomes
from seedrank.model.sampling.posterior import Posterior, reference_racers
from seedrank.model.summaries.racers import skill_estimates

# Racers whose race-day noise stands for the average racer's.
_STAND_INS = 12


def mode_rows(posterior: Posterior, kept: Draws, eligibility: Eligibility) -> list[ModeRow]:
    if not (modes := kept.keys.get(MODE)):
        return []
    dataset, reference = posterior.dataset, np.flatnonzero(reference_racers(posterior.dataset, eligibility))
    average = _on_new_seeds(posterior, kept, reference, None).skill.mean(axis=1, keepdims=True)
    few = reference[evenly(len(reference), _STAND_INS)]
    outcomes = _on_new_seeds(posterior, kept, np.tile(few, len(modes)), np.repeat(np.arange(len(modes)), len(few)))
    log_times = outcomes.times.sample(np.random.default_rng(1)) + outcomes.skill - average
    by_mode = np.moveaxis(log_times.reshape(kept.count, len(modes), -1), 1, -1).reshape(-1, len(modes))
    low, typical, high = np.exp(quantiles(by_mode, [0.05, 0.5, 0.95])).tolist()
    in_season = np.array([race.in_season for race in dataset.races])
    races = np.bincount(dataset.seed_mode[dataset.race_seed[in_season]], minlength=len(modes))
    return [
        ModeRow(
            mode=mode, race_count=int(races[n]), typical_seconds=typical[n], seconds_q05=low[n], seconds_q95=high[n]
        )
        for n, mode in enumerate(modes)
    ]


def mode_skill_rows(posterior: Posterior, kept: Draws, eligibility: Eligibility) -> list[ModeSkillRow]:
    if not kept.keys.get(OFFSET):
        return []
    dataset, modes, (racer, mode) = posterior.dataset, kept.keys[MODE], kept.owners[OFFSET]
    pair_of_entry = dataset.racer * len(modes) + dataset.seed_mode[dataset.seed]

    def count(entries: Flags) -> Ints:
        by_pair = np.bincount(pair_of_entry[entries], minlength=len(dataset.racers) * len(modes))
        return np.asarray(by_pair.reshape(-1, len(modes))[racer, mode])

    races, finishes = count(dataset.in_season), count(dataset.finished)
    forfeits, offset = count(dataset.in_season & ~dataset.finished), posterior.draws["mode_offset"]
    skills = skill_estimates(posterior.published["skill"][:, racer] + offset)
    typical = Finishes(_on_new_seeds(posterior, kept, racer, mode)).seconds_at(0.5)
    return [
        ModeSkillRow(
            mode=modes[mode[n]],
            racer_id=dataset.racers[racer[n]],
            **skills[n],
            mode_offset=mean,
            mode_offset_q05=low,
            mode_offset_q95=high,
            typical_seconds=float(typical[n]),
            race_count=int(races[n]),
            forfeit_count=int(forfeits[n]),
            finishes_known=int(finishes[n]),
            provisional=bool(finishes[n] < eligibility.min_finishes),
        )
        for n, (mean, low, high) in enumerate(estimates(offset))
        if dataset.named[racer[n]] and races[n]
    ]


def _on_new_seeds(posterior: Posterior, kept: Draws, racers: Ints, modes: Ints | None) -> Outcomes:
    """Race each racer in the mode beside them, on one new seed for each mode, or else all in the recent mix."""
    dataset = posterior.dataset
    lineup = Lineup.of_race([dataset.racers[racer] for racer in racers], dataset.current_version, dataset.as_of)
    if modes is not None:
        names = [kept.keys[MODE][mode] for mode in modes]
        lineup = replace(lineup, seeds=[NEW_SEED + name for name in names], modes=names)
    return posterior.model.outcomes(kept, lineup, np.random.default_rng(0))
