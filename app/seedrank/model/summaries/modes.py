"""Summarises each mode, and each racer in the counted modes that they have raced."""

import math
from collections.abc import Sequence

import numpy as np

from seedrank.core.fit_rows import ModeRow, ModeSkillRow
from seedrank.core.records import Eligibility, Role
from seedrank.model.arrays import Flags, Ints, estimates
from seedrank.model.draws import MODE, OFFSET, Draws
from seedrank.model.sampling.posterior import Posterior
from seedrank.model.summaries.new_seeds import average_seconds
from seedrank.model.summaries.racers import skill_estimates


def mode_rows(posterior: Posterior, kept: Draws, eligibility: Eligibility) -> list[ModeRow]:
    if not (modes := kept.keys.get(MODE)):
        return []
    dataset = posterior.dataset

    def count(role: Role) -> list[int]:
        seeds = dataset.race_seed[[race.role == role for race in dataset.races]]
        return list(map(int, np.bincount(dataset.seed_mode[seeds], minlength=len(modes))))

    counted, informing = count("counts"), count("informs")
    low, typical, high = average_seconds(posterior, kept, eligibility, modes, [0.05, 0.5, 0.95]).tolist()
    return [
        ModeRow(
            mode=mode,
            race_count=counted[n],
            informing_race_count=informing[n],
            typical_seconds=typical[n],
            seconds_q05=low[n],
            seconds_q95=high[n],
        )
        for n, mode in enumerate(modes)
    ]


def mode_skill_rows(posterior: Posterior, modes: Sequence[ModeRow], eligibility: Eligibility) -> list[ModeSkillRow]:
    """Return each racer's skill in each mode. There are none if the league's own races are all of one mode."""
    dataset, draws = posterior.dataset, posterior.draws
    if not (draws.keys.get(OFFSET) and dataset.own_modes.sum() > 1):
        return []
    (racer, mode), pair_of_entry = draws.owners[OFFSET], dataset.racer * len(modes) + dataset.seed_mode[dataset.seed]

    def count(entries: Flags) -> Ints:
        by_pair = np.bincount(pair_of_entry[entries], minlength=len(dataset.racers) * len(modes))
        return np.asarray(by_pair.reshape(-1, len(modes))[racer, mode])

    races, finishes = count(dataset.counted), count(dataset.own & dataset.finished)
    forfeits, offset = count(dataset.counted & ~dataset.finished), draws["mode_offset"] - draws["mix_offset"][:, racer]
    skills = skill_estimates(posterior.published["skill"][:, racer] + offset)
    return [
        ModeSkillRow(
            mode=modes[mode[n]]["mode"],
            racer_id=dataset.racers[racer[n]],
            **skills[n],
            mode_offset=mean,
            mode_offset_q05=low,
            mode_offset_q95=high,
            typical_seconds=modes[mode[n]]["typical_seconds"] * math.exp(-skills[n]["skill"]),
            race_count=int(races[n]),
            forfeit_count=int(forfeits[n]),
            finishes_known=int(finishes[n]),
            provisional=bool(finishes[n] < eligibility.min_finishes),
        )
        for n, (mean, low, high) in enumerate(estimates(offset))
        if dataset.named[racer[n]] and races[n]
    ]
