"""In the model `hierarchical`, skills are fixed and from one population, and seeds are pooled by version."""

import numpy as np
from scipy.special import ndtri

from seedrank.core.records import Priors
from seedrank.model.arrays import Floats, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import RACER, SCALAR, SEED, VERSION, Draws
from seedrank.model.interface import Inputs, Lineup, Model, Outcomes, dataset_keys
from seedrank.model.models import anchored
from seedrank.model.reparameterisation.approximation import TAU_UNIT, least_squares, population_outline

_PARAMETERS = {
    "eta": SCALAR,
    "psi": SCALAR,
    "mu_rel_skills": SCALAR,
    "tau_rel_skills": SCALAR,
    "mu_rel_difficulties": VERSION,
    "tau_rel_difficulties": VERSION,
    "rel_skills": RACER,
    "rel_difficulties": SEED,
    "kappas": RACER,
    "betas": RACER,
}


def _build(dataset: Dataset, priors: Priors) -> Inputs:
    scales, rough = anchored.Scales.of(dataset, priors), least_squares(dataset)
    anchor_seed, anchor_racer = anchored.anchors(dataset)
    noise, level = rough.noise_variance, rough.own_level + rough.noise_variance / 2

    seen = (dataset.seed_finishes > 0) & (np.arange(len(dataset.seeds)) != anchor_seed)
    version, versions = dataset.seed_version[seen], len(dataset.versions)
    evidence = np.bincount(version, minlength=versions)
    inverse_field = 1 / dataset.seed_finishes[seen]
    tau_maps = [
        population_outline(
            level[seen][version == number],
            noise * inverse_field[version == number],
            level[anchor_seed],
            scales.difficulty_sd,
            scales.tau_difficulty_sd,
        )
        for number in range(versions)
    ]
    timed = (dataset.racer_finishes > 0) & (np.arange(len(dataset.racers)) != anchor_racer)
    tau_skill_map = population_outline(
        rough.own_skill[timed],
        noise / rough.skill_evidence[timed],
        rough.skill[anchor_racer],
        scales.skill_sd,
        scales.tau_skill_sd,
    )
    return Inputs(
        anchored.entries_data(dataset, scales, rough)
        | {
            "version_count": versions,
            "seed_version": dataset.seed_version + 1,
            "tau_unit": TAU_UNIT,
            "tau_difficulty_map": np.transpose(tau_maps),
            "tau_skill_map": tau_skill_map,
            "version_guess": np.bincount(version, level[seen], versions) / np.maximum(evidence, 1),
            "version_evidence": evidence,
            "version_inverse_field": (np.bincount(version, inverse_field, versions) + 0.1) / (evidence + 0.1),
            "anchor_guess": level[anchor_seed],
        }
    )


def _difficulties(draws: Draws) -> tuple[Floats, Floats]:
    anchor_median = anchored.inverse_gamma_times(draws["eta"], draws["psi"]).median.astype(np.float32)
    return anchor_median + draws["rel_difficulties"], anchor_median + draws["mu_rel_difficulties"]


def _outcomes(draws: Draws, lineup: Lineup, rng: Rng) -> Outcomes:
    seeds, racers = draws.locate(SEED, lineup.seeds), draws.locate(RACER, lineup.racers)
    luck = ndtri(lineup.seed_quantiles(draws.count, seeds.new_count, rng))
    mu, tau = draws["mu_rel_difficulties"], draws["tau_rel_difficulties"]
    column = anchored.new_seed_versions(draws, lineup, seeds)
    difficulty = seeds.pick(draws["rel_difficulties"], mu[:, column] + tau[:, column] * luck)
    newcomers = draws["mu_rel_skills"] + draws["tau_rel_skills"] * rng.normal(size=(draws.count, racers.new_count))
    skill = racers.pick(draws["rel_skills"], newcomers)
    contrast = difficulty - skill
    kappa, beta = anchored.own_or_lookalike(draws, anchored.FORFEIT_HABITS, racers, rng)
    times = anchored.inverse_gamma_times(draws["eta"] + contrast, draws["psi"])
    return Outcomes(anchored.forfeit_chance(contrast, kappa, beta), times, skill)


def _complete(draws: Draws, dataset: Dataset, rng: Rng) -> Draws:
    # The forfeit prior alone would have a newcomer give up twice as often as real ones do.
    return anchored.with_lookalikes(anchored.with_current_version(draws, dataset), anchored.FORFEIT_HABITS, rng)


def _prior(dataset: Dataset, priors: Priors, count: int, rng: Rng) -> Draws:
    scales, versions = anchored.Scales.of(dataset, priors), (count, len(dataset.versions))
    mu_skill = rng.normal(0, scales.skill_sd, (count, 1))
    tau_skill = np.abs(rng.normal(0, scales.tau_skill_sd, (count, 1)))
    mu, tau = rng.normal(0, scales.difficulty_sd, versions), np.abs(rng.normal(0, scales.tau_difficulty_sd, versions))
    difficulties = rng.normal(mu[:, dataset.seed_version], tau[:, dataset.seed_version])
    skills = rng.normal(mu_skill, tau_skill, (count, len(dataset.racers)))
    values = anchored.shared_prior(dataset, scales, difficulties, skills, rng) | {
        "mu_rel_skills": mu_skill,
        "tau_rel_skills": tau_skill,
        "mu_rel_difficulties": mu,
        "tau_rel_difficulties": tau,
    }
    return Draws(values, _PARAMETERS, dataset_keys(dataset))


HIERARCHICAL = Model(
    name="hierarchical",
    summary="Fixed skills and forfeit habits, with skills pooled and seeds pooled by version",
    program="hierarchical",
    build=_build,
    sampled={
        "z_psi": SCALAR,
        "z_mu_skill": SCALAR,
        "z_tau_skill": SCALAR,
        "z_mu_version": VERSION,
        "z_tau_version": VERSION,
        "z_skill": RACER,
        "z_seed": SEED,
        "z_beta": RACER,
        "z_kappa": RACER,
    },
    parameters=_PARAMETERS,
    skills=lambda draws, at, rng: draws["rel_skills"],
    difficulties=_difficulties,
    outcomes=_outcomes,
    complete=_complete,
    prior=_prior,
)
