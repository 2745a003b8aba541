"""The description of `form`, and its prior."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from seedrank.model.arrays import Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import PERIOD, RACER, SCALAR, SEED, Axis, Draws
from seedrank.model.interface import Inputs, Model, Tuning
from seedrank.model.models.form import outcomes
from seedrank.model.models.form.baselines import ERA, SETTING
from seedrank.model.models.form.league import League
from seedrank.model.models.form.priors import ERA_STEP_FREEDOM, SPREAD_STEP
from seedrank.records import Priors

# Axes of raw values alone.
_NAMED, _TREND, _BASELINE = "named", "trend", "baseline"
_SCALARS = """
    talent_spread talent_skew talent_by_cohort talent_by_debut_field learning learning_spread learning_by_talent drift
    noise noise_spread noise_by_skill noise_by_experience noise_by_seed noise_tail noise_skew
    seed_tail seed_skew seed_spread_by_field separation_by_seed field_skill
    forfeit_log_odds forfeit_spread forfeit_by_weakness forfeit_by_experience forfeit_by_seed forfeit_by_field
    forfeit_by_cohort forfeit_when_new forfeit_when_new_by_cohort
"""
_PARAMETERS: dict[str, Axis] = {
    **dict.fromkeys(_SCALARS.split(), SCALAR),
    **dict.fromkeys(["era_difficulty", "seed_spread"], ERA),
    "setting_effect": SETTING,
    **dict.fromkeys(["talent", "learning_rate", "racer_noise", "racer_forfeit"], RACER),
    "period_skill": PERIOD,
    "seed_difficulty": SEED,
}


def _build(dataset: Dataset, priors: Priors, without: Collection[str] = ()) -> Inputs:
    # Imported here, so that a forecast does not load the solvers that only a fit needs.
    from seedrank.model.models.form.coordinates import coordinates
    from seedrank.model.models.form.evidence import Evidence
    from seedrank.model.models.form.sketch import form_sketch

    league = League.of(dataset, priors, without)
    baselines, beliefs = league.baselines, league.beliefs
    data = league.data() | coordinates(Evidence(dataset, league.careers, baselines, beliefs, form_sketch(league)))
    constants = league.constants()
    keys = {
        _NAMED: tuple(beliefs.scalars),
        _TREND: tuple(str(number) for number in range(data["trend_count"])),
        _BASELINE: baselines.eras + baselines.settings,
    }
    return Inputs(data, replace(constants, keys={**constants.keys, **keys}))


def _prior(dataset: Dataset, priors: Priors, count: int, rng: Rng, without: Collection[str] = ()) -> Draws:
    league = League.of(dataset, priors, without)
    named = {**league.beliefs.scalars, **league.beliefs.trends}
    draws = league.constants().adding(SCALAR, **{name: belief.draw(count, rng) for name, belief in named.items()})
    return _with_seeds(_with_racers(draws, league, rng), league, rng)


def _with_racers(draws: Draws, league: League, rng: Rng) -> Draws:
    careers, racers = league.careers, outcomes.draw_racers(draws, len(league.dataset.racers), rng)
    start = draws["talent_by_cohort"] * careers.cohort[:-1] + draws["talent_by_debut_field"] * careers.debut_field
    skill = (start + racers["talent"])[:, careers.racer] + racers["learning_rate"][
        :, careers.racer
    ] * careers.experience
    skill += draws["drift"] * careers.walk(rng.normal(0, np.sqrt(careers.clock_step), skill.shape))
    field_skill = skill[:, careers.entry_period].mean(axis=1, keepdims=True)
    return draws.adding(RACER, **racers).adding(PERIOD, period_skill=skill).adding(SCALAR, field_skill=field_skill)


def _with_seeds(draws: Draws, league: League, rng: Rng) -> Draws:
    baselines, beliefs, count = league.baselines, league.beliefs, draws.count
    steps = (count, len(baselines.eras) - 1)
    era_steps = beliefs.era_step * rng.standard_t(ERA_STEP_FREEDOM, steps)
    eras = np.hstack([beliefs.first_era.draw(count, rng), era_steps]).cumsum(axis=1)
    spread = np.hstack([beliefs.first_spread.draw(count, rng), rng.lognormal(0, SPREAD_STEP, steps)]).cumprod(axis=1)
    effects = rng.normal(0, beliefs.setting_sd, (count, len(baselines.settings)))
    shares = rng.random((count, len(baselines.seed_era)))
    luck = outcomes.seed_luck(draws, spread[:, baselines.seed_era], baselines.seed_field, shares)
    return (
        draws.adding(ERA, era_difficulty=eras, seed_spread=spread)
        .adding(SETTING, setting_effect=effects)
        .adding(SEED, seed_difficulty=np.hstack([eras, effects]) @ baselines.design.T + luck)
    )


FORM = Model(
    name="form",
    summary="Skill that grows with experience and drifts with time, heavy-tailed times, and forfeits tied to skill",
    program="form",
    build=_build,
    sampled={
        "z_scalar": _NAMED,
        "z_trend": _TREND,
        "z_baseline": _BASELINE,
        "z_seed_spread": ERA,
        "z_drift": PERIOD,
        "z_learning": RACER,
        "z_talent": RACER,
        "z_noise": RACER,
        "z_forfeit": RACER,
        "z_seed": SEED,
    },
    parameters=_PARAMETERS,
    tuning=Tuning(warmup=40, draws=600, target_acceptance=0.82),
    skills=outcomes.skills,
    difficulties=outcomes.difficulties,
    outcomes=outcomes.outcomes,
    complete=lambda draws, dataset, rng: draws,
    prior=_prior,
)


def form_without(*parameters: str) -> Model:
    """`form` with some scalar parameters pinned where they have no effect, to measure what they are worth."""
    return replace(FORM, build=partial(_build, without=parameters), prior=partial(_prior, without=parameters))
