"""Holds what the case study's models share: anchors, priors, data, and outcomes from a seed's contrast with a racer.

Equations are from Michael Betancourt's case study "Randomized Time Trial" (2024); see docs/reference/models.md.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from seedrank.core.records import Priors
from seedrank.model.arrays import Floats, Ints, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import SCALAR, VERSION, Draws, Places
from seedrank.model.interface import Lineup
from seedrank.model.reparameterisation.approximation import LeastSquares
from seedrank.model.reparameterisation.forfeit_maps import forfeit_maps
from seedrank.model.times import LogGamma, LogTimes

# 98% of a normal lies within 2.32 sd, and 99% of a half-normal within 2.57.
_NORMAL_REACH, _HALF_NORMAL_REACH = 2.32, 2.57
PSI_SD = 1 / _HALF_NORMAL_REACH
KAPPA_SD = 5 / _NORMAL_REACH
BETA_SD = 5 / _HALF_NORMAL_REACH
FORFEIT_HABITS = ("kappas", "betas")
_LOOKALIKES = 8


@dataclass(frozen=True)
class Scales:
    """These are a league's priors as the programs take them."""

    eta_mean: float
    eta_sd: float
    difficulty_sd: float
    skill_sd: float
    tau_difficulty_sd: float
    tau_skill_sd: float

    @classmethod
    def of(cls, dataset: Dataset, priors: Priors) -> "Scales":
        if priors.typical_finish_seconds:
            low, high = priors.typical_finish_seconds
        else:
            median = float(np.nanmedian(dataset.seconds))
            low, high = median / math.sqrt(3), median * math.sqrt(3)
        # A difference from an anchor spreads sqrt(2) times as far as one value.
        difficulty, skill = (math.sqrt(2) * math.log(f) for f in (priors.difficulty_factor, priors.skill_factor))
        return cls(
            eta_mean=math.log(low * high) / 2,
            eta_sd=math.log(high / low) / 2 / _NORMAL_REACH,
            difficulty_sd=difficulty / _NORMAL_REACH,
            skill_sd=skill / _NORMAL_REACH,
            tau_difficulty_sd=difficulty / _HALF_NORMAL_REACH,
            tau_skill_sd=skill / _HALF_NORMAL_REACH,
        )


def anchors(dataset: Dataset) -> tuple[int, int]:
    """Return the seed with most finishers and the racer with most finishes. Ties go to the earliest."""
    return int(dataset.seed_finishes.argmax()), int(dataset.racer_finishes.argmax())


def entries_data(dataset: Dataset, scales: Scales, rough: LeastSquares) -> dict[str, Any]:
    """Return the data that stan/data/entries.stan declares."""
    anchor_seed, anchor_racer = anchors(dataset)
    finishes = np.flatnonzero(dataset.finished)
    finishes = finishes[np.argsort(dataset.seed[finishes], kind="stable")]
    log_seconds = np.log(dataset.seconds[finishes])
    eta = rough.level[anchor_seed] - rough.skill[anchor_racer]
    contrast = rough.level[dataset.seed] - rough.skill[dataset.racer] - eta
    return {
        **vars(scales),
        **forfeit_maps(dataset, contrast, KAPPA_SD, BETA_SD),
        "psi_sd": PSI_SD,
        "kappa_sd": KAPPA_SD,
        "beta_sd": BETA_SD,
        "racer_count": len(dataset.racers),
        "seed_count": len(dataset.seeds),
        "entry_count": len(dataset.racer),
        "entry_racer": dataset.racer + 1,
        "entry_seed": dataset.seed + 1,
        "forfeited": 1 - dataset.finished,
        "finish_count": len(finishes),
        "finish_racer": dataset.racer[finishes] + 1,
        "first_finish": np.concatenate([[0], dataset.seed_finishes.cumsum()]) + 1,
        "log_seconds": log_seconds,
        "seed_finishes": dataset.seed_finishes,
        "racer_finishes": dataset.racer_finishes,
        "anchor_seed": anchor_seed + 1,
        "anchor_racer": anchor_racer + 1,
        "log_psi_centre": math.log(rough.noise_variance),
        "log_psi_spread": math.sqrt(2 / rough.degrees_of_freedom),
        "eta_guess": eta + rough.noise_variance / 2,
        "seed_log_seconds": np.bincount(dataset.seed[finishes], log_seconds, len(dataset.seeds)),
        "skill_guess": rough.own_skill,
        "skill_evidence": rough.skill_evidence,
        "kappa_origin": rough.skill,
    }


def with_current_version(draws: Draws, dataset: Dataset) -> Draws:
    return draws.adding(SCALAR, current_version=np.array([[float(dataset.versions.index(dataset.current_version))]]))


def new_seed_versions(draws: Draws, lineup: Lineup, seeds: Places) -> Ints:
    """Return each new seed's version. These models do not link versions, so an unseen one is the current one."""
    versions = draws.locate(VERSION, [lineup.versions[start] for start in seeds.first_new])
    return np.where(versions.is_new, int(draws["current_version"][0, 0]), versions.columns)


def with_lookalikes(draws: Draws, names: tuple[str, ...], rng: Rng) -> Draws:
    """Add `lookalike_<name>`, which holds in each draw the values of a few racers picked at random."""
    picked = rng.integers(draws[names[0]].shape[1], size=(draws.count, _LOOKALIKES))
    return draws.adding(SCALAR, **{f"lookalike_{n}": np.take_along_axis(draws[n], picked, axis=1) for n in names})


def own_or_lookalike(draws: Draws, names: tuple[str, ...], places: Places, rng: Rng) -> list[Floats]:
    """Return each named value per start. A newcomer takes all of them from one lookalike."""
    picked = rng.integers(_LOOKALIKES, size=(draws.count, places.new_count))
    return [places.pick(draws[name], np.take_along_axis(draws[f"lookalike_{name}"], picked, axis=1)) for name in names]


def forfeit_chance(contrast: Floats, kappa: Floats, beta: Floats) -> Floats:
    return np.asarray(expit(beta * (contrast - kappa)))


def inverse_gamma_times(log_mean: Floats, psi: Floats) -> LogTimes:
    shape = 1 / psi + 2
    return LogTimes(log_mean + np.log1p(-1 / shape), shape**-0.5, LogGamma(shape, -1))


def gamma_times(log_mean: Floats, psi: Floats) -> LogTimes:
    return LogTimes(log_mean, np.sqrt(psi), LogGamma(1 / psi, 1))


def shared_prior(dataset: Dataset, scales: Scales, difficulties: Floats, skills: Floats, rng: Rng) -> dict[str, Floats]:
    """Put the anchors of the given draws at zero, and add draws of the parameters that all these models share."""
    anchor_seed, anchor_racer = anchors(dataset)
    difficulties[:, anchor_seed] = skills[:, anchor_racer] = 0
    return {
        "rel_difficulties": difficulties,
        "rel_skills": skills,
        "eta": rng.normal(scales.eta_mean, scales.eta_sd, (len(skills), 1)),
        "psi": np.abs(rng.normal(0, PSI_SD, (len(skills), 1))),
        "kappas": rng.normal(0, KAPPA_SD, skills.shape),
        "betas": np.abs(rng.normal(0, BETA_SD, skills.shape)),
    }
