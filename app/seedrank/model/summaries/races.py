"""Summarises each race and each version."""

import math

import numpy as np

from seedrank.core.fit_rows import Difficulty, RaceRow, VersionRow
from seedrank.model.arrays import estimates
from seedrank.model.sampling.posterior import Posterior
from seedrank.model.summaries.racers import components


def race_rows(posterior: Posterior) -> list[RaceRow]:
    dataset = posterior.dataset
    difficulties, component = _difficulties(posterior, "difficulty"), components(dataset)[1]
    return [
        RaceRow(
            race=race.name,
            seed=race.seed,
            version=dataset.versions[dataset.seed_version[seed]],
            component=int(component[seed]),
            informs=race.role == "informs",
            **difficulties[seed],
        )
        for race, seed in zip(dataset.races, map(int, dataset.race_seed), strict=True)
    ]


def version_rows(posterior: Posterior) -> list[VersionRow]:
    dataset = posterior.dataset
    race_count = np.bincount(
        dataset.seed_version[dataset.race_seed[np.unique(dataset.race[dataset.own])]], minlength=len(dataset.versions)
    )
    return [
        VersionRow(version=dataset.versions[number], race_count=int(race_count[number]), **difficulty)
        for number, difficulty in enumerate(_difficulties(posterior, "version_difficulty"))
        if race_count[number]
    ]


def _difficulties(posterior: Posterior, name: str) -> list[Difficulty]:
    average = float(posterior.published["average"].mean(dtype=float))
    return [
        Difficulty(difficulty=mean, difficulty_q05=low, difficulty_q95=high, typical_seconds=math.exp(mean + average))
        for mean, low, high in estimates(posterior.published[name])
    ]
