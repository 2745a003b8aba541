"""The description of `form`, and its prior."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from seedrank.model.arrays import Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import PERIOD, RACER, SCALAR, SEED, Axis, Draws
from seedrank.model.interface import Inputs, Model
from seedrank.model.models.form import outcomes
from seedrank.model.models.form.baselines import ERA, SETTING
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import SPREAD_STEP, scalar_priors
from seedrank.records import Priors

_SCALARS = dict.fromkeys(scalar_priors(), SCALAR)
# Axes of raw values alone.
_SHIFT, _STEP, _BASELINE = "shift", "step", "baseline"
_PARAMETERS: dict[str, Axis] = {
    **_SCALARS,
    "field_skill": SCALAR,
    **dict.fromkeys(["era_difficulty", "seed_spread"], ERA),
    "setting_effect": SETTING,
    **dict.fromkeys(["talent", "learning_rate", "racer_noise", "racer_forfeit"], RACER),
    "period_skill": PERIOD,
    "seed_difficulty": SEED,
}


def _build(dataset: Dataset, priors: Priors, without: Collection[str] = ()) -> Inputs:
    # Imported here, so that a forecast does not load the solvers that only a fit needs.
    from seedrank.model.models.form.coordinates import coordinates

    design = Design.of(dataset, priors, without)
    (data, estimates), constants = coordinates(design), design.constants()
    start = {name: prior.centre for name, prior in design.priors.scalars.items()}
    keys = {
        _SHIFT: tuple(map(str, range(data["shift_count"]))),
        _STEP: tuple(map(str, range(design.data["step_count"]))),
        _BASELINE: design.baselines.eras + design.baselines.settings,
    }
    return Inputs(
        design.data | design.priors.data() | data,
        replace(constants, keys={**constants.keys, **keys}),
        start | {name: value for name, value in estimates.items() if name not in without},
        np.setdiff1d(np.flatnonzero(dataset.finished), design.timed),
    )


def _prior(dataset: Dataset, priors: Priors, count: int, rng: Rng, without: Collection[str] = ()) -> Draws:
    design = Design.of(dataset, priors, without)
    scalars = {name: prior.draw(count, rng) for name, prior in design.priors.scalars.items()}
    return _with_seeds(_with_racers(design.constants().adding(SCALAR, **scalars), design, rng), design, rng)


def _with_racers(draws: Draws, design: Design, rng: Rng) -> Draws:
    careers, racers = design.careers, outcomes.draw_racers(draws, len(design.dataset.racers), rng)
    start = racers["talent"] + draws["talent_by_cohort"] * careers.cohort[:-1]
    skill = start[:, careers.racer] + racers["learning_rate"][:, careers.racer] * careers.experience
    skill += draws["drift"] * rng.normal(size=(draws.count, careers.walk.shape[1])) @ careers.walk.T
    field_skill = skill @ design.data["entry_share"][:, None]
    return draws.adding(RACER, **racers).adding(PERIOD, period_skill=skill).adding(SCALAR, field_skill=field_skill)


def _with_seeds(draws: Draws, design: Design, rng: Rng) -> Draws:
    baselines, priors, count = design.baselines, design.priors, draws.count
    steps = rng.logistic(0, priors.era_step, (count, len(baselines.eras) - 1))
    eras = np.hstack([priors.first_era.draw(count, rng), steps]).cumsum(axis=1)
    effects = rng.normal(0, priors.setting_sd, (count, len(baselines.settings)))
    spread = np.hstack([priors.first_spread.draw(count, rng), rng.lognormal(0, SPREAD_STEP, steps.shape)]).cumprod(
        axis=1
    )
    luck = outcomes.seed_luck(draws, spread[:, baselines.seed_era], rng.random((count, len(baselines.seed_era))))
    return (
        draws.adding(ERA, era_difficulty=eras, seed_spread=spread)
        .adding(SETTING, setting_effect=effects)
        .adding(SEED, seed_difficulty=np.hstack([eras, effects]) @ baselines.design.T + luck)
    )


FORM = Model(
    name="form",
    summary="Skill that grows with experience and drifts with time, skewed times, and forfeits tied to skill",
    program="form",
    draws_version=2,
    build=_build,
    sampled={
        **_SCALARS,
        "z_shift": _SHIFT,
        "z_step": _STEP,
        **dict.fromkeys(["z_learning", "z_talent", "z_noise", "z_forfeit"], RACER),
        "z_baseline": _BASELINE,
        "z_spread": ERA,
        "z_seed": SEED,
    },
    positive=frozenset(name for name, prior in scalar_priors().items() if prior.positive),
    parameters=_PARAMETERS,
    skills=outcomes.skills,
    difficulties=outcomes.difficulties,
    outcomes=outcomes.outcomes,
    complete=lambda draws, dataset, rng: draws,
    prior=_prior,
)


def form_without(*parameters: str) -> Model:
    """`form` with some scalar parameters pinned where they have no effect, to measure what they are worth."""
    return replace(FORM, build=partial(_build, without=parameters), prior=partial(_prior, without=parameters))
