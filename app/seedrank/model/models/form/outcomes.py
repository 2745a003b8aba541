"""Turns draws of `form` into difficulties and outcomes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from seedrank.core.records import NO_VERSION, version_key
from seedrank.model.arrays import Flags, Floats, Ints, Rng
from seedrank.model.draws import MODE, OFFSET, RACER, SEED, VERSION, Draws, Places
from seedrank.model.interface import Lineup, Outcomes
from seedrank.model.models.form.baselines import ERA_YEARS, SETTING, setting_keys
from seedrank.model.models.form.careers import experience, practice_between
from seedrank.model.models.form.covariates import COVARIATES, Starts
from seedrank.model.models.form.noise import SkewLogistic
from seedrank.model.models.form.priors import MODE_FORFEIT_SD, MODE_LUCK_SD, MODE_NOISE_SD, RACER_DRIFT_SD, SPREAD_STEP
from seedrank.model.models.form.skills import TOLERANCE_YEARS, latest_periods, wander, years_of
from seedrank.model.times import LogTimes


def difficulties(draws: Draws) -> tuple[Floats, Floats]:
    """Return seeds' and versions' difficulties. A version's is that of its latest era's median usual seed."""
    versions = np.arange(len(draws.keys[VERSION]))
    latest = np.searchsorted(draws["era_version"][0], versions, side="right") - 1
    to_median = ((draws["noise_floor"] + draws["noise"]) * SkewLogistic(draws["noise_skew"]).median).astype(np.float32)
    of_modes = draws["mode_difficulty"] @ draws["recent_share"].T
    usual = draws["era_difficulty"][:, latest] + of_modes + seed_luck(draws, draws["seed_spread"][:, latest], 0.5)
    return draws["seed_difficulty"] + to_median, usual + to_median


def outcomes(draws: Draws, lineup: Lineup, rng: Rng) -> Outcomes:
    years = years_of(draws, lineup.at)
    fields = np.where(np.isnan(lineup.field_sizes), draws["usual_field"][0], np.log(lineup.field_sizes))
    seeds, places = draws.locate(SEED, lineup.seeds), draws.locate(RACER, lineup.racers)
    # A stream of their own, so that the same racers are drawn whatever the mode.
    modes = _modes(draws, lineup, seeds, places, rng.spawn(1)[0])
    difficulty, hardness, seed_field = _seeds(draws, lineup, seeds, modes, years, fields, rng)
    racers = _racers(draws, places, seeds.is_new, years, rng)
    edge = racers.skill - draws["field_skill"]
    sigma = draws["noise_floor"] + draws["noise"] * np.exp(racers.noise + draws["noise_by_skill"] * edge)
    starts = Starts(racers.experience, racers.cohort, seed_field)
    log_odds = (
        draws["forfeit_log_odds"]
        - np.logaddexp(0, draws["concede_log_odds"])
        + racers.forfeit
        - draws["forfeit_by_weakness"] * edge
        + modes.forfeit
        + draws["forfeit_by_seed"] * hardness
        + sum(draws[name] * (each.of(starts) - draws[f"{name}_centre"]) for name, each in COVARIATES.items())
    )
    duel = fields < np.log(2.5)
    log_ratio = (
        draws["concede_log_odds"]
        - np.log(draws["beaten_share"])
        + racers.concede
        + draws["concede_in_duel"] * (duel - draws["mean_duel"])
    )
    location = difficulty - racers.skill - modes.offset
    times = LogTimes(location, sigma * np.exp(modes.noise), SkewLogistic(draws["noise_skew"]))
    delay = np.where(duel, draws["duel_delay"], draws["field_delay"])
    return Outcomes(
        expit(log_odds), times, edge + modes.offset, expit(log_odds + log_ratio), draws["quit_power"], delay
    )


def draw_racers(draws: Draws, count: int, rng: Rng) -> dict[str, Floats]:
    """Draw every value on the racer axis for new members of the population."""
    size = (draws.count, count)
    return {
        "talent": draws["talent_spread"] * rng.normal(size=size),
        "learning_rate": draws["learning"] + draws["learning_spread"] * rng.normal(size=size),
        "racer_drift": RACER_DRIFT_SD * rng.normal(size=size),
        "racer_noise": draws["noise_spread"] * rng.normal(size=size),
        "racer_forfeit": draws["forfeit_spread"] * rng.normal(size=size),
        "racer_concede": draws["concede_spread"] * rng.normal(size=size),
    }


def draw_modes(draws: Draws, count: int, rng: Rng) -> dict[str, Floats]:
    """Draw every value on the mode axis for new modes."""
    spreads: dict[str, Floats | float] = {
        "mode_difficulty": draws["mode_spread"],
        "mode_luck": MODE_LUCK_SD,
        "mode_noise": MODE_NOISE_SD,
        "mode_forfeit": MODE_FORFEIT_SD,
    }
    return {name: spread * rng.normal(size=(draws.count, count)) for name, spread in spreads.items()}


def seed_luck(draws: Draws, spread: Floats, shares: Floats | float) -> Floats:
    """Return how much harder than its baseline a seed is, at the given quantiles."""
    return np.asarray(spread * SkewLogistic(draws["seed_skew"]).quantile(shares))


@dataclass(frozen=True)
class _Racers:
    skill: Floats
    noise: Floats
    forfeit: Floats
    concede: Floats
    cohort: Floats
    experience: Floats


def _racers(draws: Draws, places: Places, new_seed: Flags, years: Floats, rng: Rng) -> _Racers:
    """Return each start's racer. A race after their last is their next, with the experience that they would bring."""
    new, known = draw_racers(draws, places.new_count, rng), ~places.is_new
    debut_skill = new["talent"] + draws["talent_by_cohort"] * draws["new_cohort"] + new["learning_rate"] * experience(0)
    skill = np.empty((draws.count, len(years)))
    skill[:, ~known] = debut_skill[:, places.columns[~known] - places.known]
    seasoned, clock = np.full(len(years), experience(0)), np.zeros(len(years))
    if known.any():
        period, idle = latest_periods(draws, places.columns[known], years[known])
        # A forecast made as of a racer's latest race is still for the one after it.
        is_next = (idle > 0) | (new_seed[known] & (years[known] > draws["period_end"][0, period] - TOLERANCE_YEARS))
        returning = experience(draws["period_practice"][0, period] + practice_between(idle))
        gained = is_next * (returning - draws["period_experience"][0, period])
        skill[:, known] = draws["period_skill"][:, period] + draws["learning_rate"][:, places.columns[known]] * gained
        seasoned[known] = draws["period_experience"][0, period] + gained
        clock[known] = idle + is_next * np.maximum(draws["clock_ahead"][0, period], 0)
    moving = np.flatnonzero(clock)
    if len(moving):
        racers = places.columns[moving]
        skill[:, moving] += wander(draws, racers, clock[moving], draws["next_step"][:, racers])
    noise, forfeit, concede = (
        _pick(places, draws, name, new[name]) for name in ("racer_noise", "racer_forfeit", "racer_concede")
    )
    cohort = _pick(places, draws, "cohort", np.tile(draws["new_cohort"], places.new_count))
    return _Racers(skill, noise, forfeit, concede, cohort, seasoned)


@dataclass(frozen=True)
class _Modes:
    """This is what each start's mode adds to difficulty, to the logs of two spreads, to forfeits and to skill."""

    difficulty: Floats
    luck: Floats
    noise: Floats
    forfeit: Floats
    offset: Floats


def _modes(draws: Draws, lineup: Lineup, seeds: Places, racers: Places, rng: Rng) -> _Modes:
    if not draws.keys[MODE]:
        return _Modes(*[np.zeros((1, len(lineup.racers)), dtype=np.float32)] * 5)
    labels = [lineup.modes[start] for start in seeds.first_new]
    modes, share = draws.locate(MODE, [label or "" for label in labels]), draws["recent_share"][0].astype(float)
    drawn = rng.choice(len(share), (draws.count, len(labels)), p=share / share.sum())
    of_new_seeds = np.where([label is None for label in labels], drawn, modes.columns).astype(float)
    mode = _pick(seeds, draws, "seed_mode", of_new_seeds).astype(np.intp)
    difficulty, luck, noise, forfeit = (
        np.take_along_axis(np.hstack([draws[name], new]), mode, axis=1)
        for name, new in draw_modes(draws, modes.new_count, rng).items()
    )
    width, (owner, number) = modes.known + modes.new_count, draws.owners[OFFSET]
    column = np.full((racers.known + racers.new_count, width), -1)
    column[owner, number] = np.arange(len(owner))
    column = np.broadcast_to(column[racers.columns, mode], difficulty.shape)
    offset = draws["offset_spread"] * rng.standard_normal(column.shape, dtype=np.float32)
    if len(owner):
        offset = np.where(column < 0, offset, np.take_along_axis(draws["mode_offset"], column, axis=1))
    noise, forfeit = (
        noise - draws["mode_noise"] @ draws["mode_share"].T,
        forfeit - draws["mode_forfeit"] @ draws["mode_entry_share"].T,
    )
    return _Modes(difficulty, luck, noise, forfeit, offset)


def _seeds(
    draws: Draws, lineup: Lineup, places: Places, modes: _Modes, years: Floats, fields: Floats, rng: Rng
) -> tuple[Floats, Floats, Floats]:
    """Return each start's difficulty, its excess over its era's and mode's, and the field that it was made for."""
    first = places.first_new
    shares = lineup.seed_quantiles(draws.count, places.new_count, rng)
    era, steps = _eras(draws, [lineup.versions[start] for start in first], years[first])
    level, spread = draws["era_difficulty"][:, era], draws["seed_spread"][:, era]
    if steps.any():
        level = level + draws["era_step"] * np.sqrt(steps) * rng.logistic(size=shares.shape)
        spread = spread * np.exp(SPREAD_STEP * np.sqrt(steps) * rng.normal(size=shares.shape))
    settings = draws.keys.get(SETTING, ())
    chosen = np.array([np.isin(settings, setting_keys(lineup.settings[start])) for start in first], dtype=float)
    hardness = seed_luck(draws, spread * np.exp(modes.luck[:, first]), shares)
    if chosen.size:
        hardness += draws["setting_effect"] @ chosen.T
    difficulty = _pick(places, draws, "seed_difficulty", level + modes.difficulty[:, first] + hardness)
    own_era = _pick(places, draws, "seed_era", era[None].astype(float))[0].astype(np.intp)
    era_level = draws["era_difficulty"][:, own_era].astype(float)
    era_level[:, places.is_new] = level[:, places.columns[places.is_new] - places.known]
    return (
        difficulty,
        difficulty - era_level - modes.difficulty,
        _pick(places, draws, "seed_field", fields[None, first]),
    )


def _eras(draws: Draws, versions: list[str], years: Floats) -> tuple[Ints, Floats]:
    """Return the era that each new seed starts from, and how many unseen steps lie between.

    An unknown version is one step on from the version before it, and a race without a version from the newest.
    """
    known, era_version, era_start = draws.keys[VERSION], draws["era_version"][0], draws["era_start"][0]
    eras, steps = [], []
    for version, at in zip(versions, years, strict=True):
        undated = version == NO_VERSION and version not in known
        before = max(sum(undated or version_key(other) <= version_key(version) for other in known) - 1, 0)
        own = np.flatnonzero(era_version == before)
        eras.append(own[max(np.searchsorted(era_start[own], at + TOLERANCE_YEARS) - 1, 0)])
        steps.append(max((at - era_start[eras[-1]]) // ERA_YEARS, version not in known))
    return np.array(eras, dtype=np.intp), np.array(steps, dtype=float)


def _pick(places: Places, draws: Draws, name: str, new: Floats) -> Floats:
    """Pick a value for each place. Draws that hold no racer, or no seed, may lack such values altogether."""
    return places.pick(draws[name] if places.known else new[:, :0], new)
