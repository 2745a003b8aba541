"""Describes `form` as a `Model`, and draws from its prior."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from seedrank.core.records import Priors
from seedrank.model.arrays import Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import MODE, OFFSET, PERIOD, RACER, SCALAR, SEED, Axis, Draws
from seedrank.model.interface import Inputs, Model
from seedrank.model.models.form import outcomes, skills
from seedrank.model.models.form.baselines import ERA, SETTING
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import SPREAD_STEP, scalar_priors
from seedrank.model.models.form.timing import with_timing

_SCALARS = dict.fromkeys(scalar_priors(), SCALAR)
# Axes of raw values alone.
_SHIFT, _STEP, _BASELINE, _SPREAD = "shift", "step", "baseline", "spread"
_PARAMETERS: dict[str, Axis] = {
    **_SCALARS,
    "field_skill": SCALAR,
    **dict.fromkeys(["era_difficulty", "seed_spread"], ERA),
    "setting_effect": SETTING,
    **dict.fromkeys(["talent", "learning_rate", "racer_drift", "racer_noise", "racer_forfeit", "racer_concede"], RACER),
    **dict.fromkeys(["mode_difficulty", "mode_luck", "mode_noise", "mode_forfeit"], MODE),
    "mode_offset": OFFSET,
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
        _SPREAD: design.baselines.eras + dataset.modes,
    }
    return Inputs(
        design.data | data,
        replace(constants, keys={**constants.keys, **keys}),
        start | {name: value for name, value in estimates.items() if name not in without},
        np.setdiff1d(np.flatnonzero(dataset.finished), design.timed),
        design.vectors,
    )


def _complete(draws: Draws, dataset: Dataset, rng: Rng) -> Draws:
    return skills.with_mix_offset(skills.with_next_steps(with_timing(draws, dataset, rng), rng), rng)


def _prior(dataset: Dataset, priors: Priors, count: int, rng: Rng, without: Collection[str] = ()) -> Draws:
    design = Design.of(dataset, priors, without)
    scalars = {name: prior.draw(count, rng) for name, prior in design.priors.scalars.items()}
    return _with_seeds(_with_racers(design.constants().adding(SCALAR, **scalars), design, rng), design, rng)


def _with_racers(draws: Draws, design: Design, rng: Rng) -> Draws:
    careers, racers = design.careers, outcomes.draw_racers(draws, len(design.dataset.racers), rng)
    start = racers["talent"] + draws["talent_by_cohort"] * careers.cohort[:-1]
    skill = start[:, careers.racer] + racers["learning_rate"][:, careers.racer] * careers.experience
    skill += (
        (draws["drift"] * np.exp(racers["racer_drift"]))[:, careers.step_racer]
        * rng.normal(size=(draws.count, careers.walk.shape[1]))
        @ careers.walk.T
    )
    offsets = draws["offset_spread"] * rng.normal(size=(draws.count, len(design.offsets[0])))
    draws = draws.adding(OFFSET, mode_offset=offsets)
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
    modes = outcomes.draw_modes(draws, len(design.dataset.modes), rng)
    modes["mode_forfeit"] += draws["forfeit_when_informing"] * ~design.dataset.own_modes
    own_spread = np.exp(np.hstack([np.log(spread), modes["mode_luck"]]) @ baselines.spreads.T)
    luck = outcomes.seed_luck(draws, own_spread, rng.random(own_spread.shape))
    return (
        draws.adding(ERA, era_difficulty=eras, seed_spread=spread)
        .adding(SETTING, setting_effect=effects)
        .adding(MODE, **modes)
        .adding(SEED, seed_difficulty=np.hstack([eras, effects, modes["mode_difficulty"]]) @ baselines.design.T + luck)
    )


FORM = Model(
    name="form",
    summary="Skill that grows with experience and drifts with time, skewed times, concessions and modes",
    program="form",
    draws_version=5,
    build=_build,
    sampled={
        **_SCALARS,
        "z_shift": _SHIFT,
        "z_step": _STEP,
        **dict.fromkeys(["z_drift", "z_learning", "z_talent", "z_noise", "z_forfeit", "z_concede"], RACER),
        "z_offset": OFFSET,
        "z_baseline": _BASELINE,
        **dict.fromkeys(["z_mode", "z_mode_noise", "z_mode_forfeit"], MODE),
        "z_spread": _SPREAD,
        "z_seed": SEED,
    },
    positive=frozenset(name for name, prior in scalar_priors().items() if prior.positive),
    parameters=_PARAMETERS,
    skills=skills.skills,
    own_change=skills.own_change,
    learns_from_others=True,
    difficulties=outcomes.difficulties,
    outcomes=outcomes.outcomes,
    complete=_complete,
    prior=_prior,
)


def form_without(*parameters: str) -> Model:
    """Return `form` with some scalar parameters pinned where they have no effect, to measure their worth."""
    return replace(FORM, build=partial(_build, without=parameters), prior=partial(_prior, without=parameters))
