"""The data of stan/data/form_coordinates.stan: normal approximations that make the posterior easy to sample.

Times cannot tell everyone improving from seeds getting easier, so that direction is far wider than any single skill.
It gets a few redundant coordinates of its own, the tide, which move together with the trends and the baselines.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

from seedrank.model.arrays import Floats, Ints
from seedrank.model.models.form.evidence import Evidence
from seedrank.model.models.form.priors import SPREAD_STEP, means_and_sds
from seedrank.model.models.form.scalars import scalar_coordinates

_SEEDS_PER_KNOT, _MOST_KNOTS = 25, 8


def coordinates(evidence: Evidence) -> dict[str, Any]:
    careers, (period_tide, seed_tide) = evidence.careers, _tides(evidence)
    by_talent = evidence.rough.talent[careers.racer] * careers.experience
    # Periods x (four trends, then knots): what each explains of the guessed skills.
    design = np.column_stack([careers.trend_design, by_talent, -period_tide])
    weighted_tide = period_tide.T * evidence.period_weight
    return {
        **scalar_coordinates(evidence),
        **_racers(evidence),
        **_seeds(evidence),
        **_seed_spreads(evidence),
        **_drift(evidence, design),
        **_trends_and_baselines(evidence, design, seed_tide),
        "tide": _after_trends(period_tide),
        "tide_pin": np.linalg.solve(np.linalg.cholesky(weighted_tide @ period_tide), weighted_tide),
    }


def _tides(evidence: Evidence) -> tuple[Floats, Floats]:
    """Periods x knots and seeds x knots: linear in time, between knots with equal shares of finishes."""
    careers = evidence.careers
    period_years, seed_years = (careers.start + careers.end) / 2, careers.years(evidence.baselines.seed_at)
    shares = np.linspace(0, 1, np.clip(len(seed_years) // _SEEDS_PER_KNOT, 1, _MOST_KNOTS))
    # Each knot stands on a period with a finish, so that none is left free.
    knots = np.unique(np.quantile(period_years[evidence.period], shares, method="nearest"))

    def hats(years: Floats) -> Floats:
        return np.column_stack([np.interp(years, knots, hat) for hat in np.eye(len(knots))])

    return hats(period_years), hats(seed_years)


def _after_trends(tide: Floats) -> Floats:
    return np.pad(tide, ((0, 0), (4, 0)))


def _precision(evidence: Evidence, periods: Ints, drift: float) -> Floats:
    """Of the guesses for racers x periods, with each racer's talent, learning rate and drift integrated out."""
    clock, root = evidence.careers.clock[periods], np.sqrt(evidence.period_weight[periods])
    slope = evidence.beliefs.scalars["learning_spread"].centre * evidence.careers.experience[periods]
    prior = evidence.rough.talent_spread**2 + slope[:, None] * slope[..., None]
    prior += drift**2 * np.minimum(clock[:, None], clock[..., None])
    scale = root[:, None] * root[..., None]
    return np.asarray(scale * np.linalg.inv(np.eye(periods.shape[1]) + scale * prior))


def _drift(evidence: Evidence, design: Floats) -> dict[str, Any]:
    """Each racer's steps, rotated so that the data inform them independently."""
    careers, count = evidence.careers, len(evidence.careers.racer)
    first = np.append(0, np.diff(careers.first_period)[careers.racer].cumsum())
    basis, column = np.empty(first[-1]), np.empty(first[-1], dtype=np.intp)
    seen = np.column_stack([evidence.skill_guess, design])
    information, response = np.empty(count), np.empty_like(seen)
    for periods in careers.alike():
        length = periods.shape[1]
        walk = np.tri(length) * np.sqrt(careers.clock_step[periods])[:, None]
        precision = _precision(evidence, periods, 0)
        values, vectors = np.linalg.eigh(walk.mT @ precision @ walk)
        # Strongest first and with a fixed sign, so that one fit's coordinates resemble the next one's.
        rotated = walk @ (vectors * np.where(vectors.sum(axis=1, keepdims=True) < 0, -1, 1))[..., ::-1]
        information[periods] = np.maximum(values[:, ::-1], 0)
        response[periods] = rotated.mT @ precision @ seen[periods]
        cells = first[periods][..., None] + np.arange(length)
        basis[cells], column[cells] = rotated, periods[:, None]
    return {
        "first_drift": first + 1,
        "drift_column": column + 1,
        "drift_basis": basis,
        "drift_information": information,
        "drift_pull": response[:, 0],
        "drift_response": response[:, 1:],
    }


def _trends_and_baselines(evidence: Evidence, design: Floats, seed_tide: Floats) -> dict[str, Any]:
    """One joint normal, with everything that belongs to a racer or a seed integrated out."""
    baselines, beliefs, rough, count = evidence.baselines, evidence.beliefs, evidence.rough, design.shape[1]
    by_racers = np.diag(np.append(means_and_sds(beliefs.trends)[1] ** -2, np.zeros(seed_tide.shape[1])))
    for periods in evidence.careers.alike():
        weighted = design[periods].mT @ _precision(evidence, periods, beliefs.scalars["drift"].centre)
        by_racers += (weighted @ design[periods]).sum(axis=0)
    steps = baselines.differences / rough.baseline_sd[:, None]
    seeds = sparse.hstack([sparse.csr_array(_after_trends(-seed_tide)), baselines.design], format="csr")
    by_seeds = (seeds.T @ (seeds * (evidence.seed_known * evidence.luck_precision)[:, None])).toarray()
    precision = block_diag(by_racers, steps.T @ steps) + by_seeds
    root = np.linalg.cholesky(np.linalg.inv(precision))
    # A baseline is as uncertain as its seeds are spread, to the extent that they and not its prior place it.
    from_seeds = np.diag(np.linalg.solve(precision[count:, count:], by_seeds[count:, count:]))
    return {
        "trend_count": count,
        "trend_centre": np.append(rough.trends, np.zeros(count - len(rough.trends))),
        "trend_root": root[:count, :count],
        "baseline_centre": rough.baseline,
        "baseline_response": root[count:, :count],
        "baseline_root": root[count:, count:],
        "baseline_stretch": np.clip(from_seeds, 0, 1)[:, None] * _era_shares(evidence),
    }


def _era_shares(evidence: Evidence) -> Floats:
    """Baselines x eras: how far each baseline's uncertainty follows each era's spread."""
    baselines, known = evidence.baselines, evidence.seed_known
    in_era = np.eye(len(baselines.eras))[baselines.seed_era] * known[:, None] ** 2
    return np.asarray(baselines.design.T @ in_era / np.maximum(baselines.design.T @ known, 1e-9)[:, None])


def _seed_spreads(evidence: Evidence) -> dict[str, Any]:
    baselines, eras = evidence.baselines, len(evidence.baselines.eras)
    steps = baselines.differences[:eras, :eras] / SPREAD_STEP
    steps[0, 0] = 1 / evidence.beliefs.first_spread.sd
    precision = steps.T @ steps + np.diag(np.bincount(baselines.seed_era, evidence.seed_known**2))
    return {
        "spread_centre": np.log(evidence.rough.luck_spread),
        "spread_root": np.linalg.cholesky(np.linalg.inv(precision)),
    }


def _racers(evidence: Evidence) -> dict[str, Any]:
    rough, racer = evidence.rough, evidence.careers.racer[evidence.period]
    squares = np.bincount(racer, rough.weight * rough.residual**2, len(evidence.dataset.racers))
    edge = rough.skill[evidence.careers.entry_period] - rough.skill[evidence.careers.entry_period].mean()
    moments = [evidence.per_racer(evidence.period_weight * evidence.careers.experience**n) for n in range(3)]
    expected = moments[0] * rough.noise**2
    return {
        "noise_guess": rough.noise,
        "skill_guess": evidence.skill_guess,
        "period_weight": evidence.period_weight,
        "racer_moments": moments,
        "talent_side": rough.talent / np.hypot(2 * rough.talent_spread, rough.talent),
        "talent_prior_share": (1 + moments[0] * rough.talent_spread**2) ** -1.5,
        "edge_guess": np.bincount(evidence.dataset.racer, edge) / np.bincount(evidence.dataset.racer),
        "log_noise_guess": np.log(rough.noise) + np.clip(0.6 * (squares / np.maximum(expected, 0.1) - 1), -1, 1),
        "noise_information": evidence.noise_information,
        "forfeit_guess": evidence.forfeit_rates[0],
        "forfeit_information": evidence.forfeit_rates[1],
    }


def _seeds(evidence: Evidence) -> dict[str, Any]:
    rough, share = evidence.rough, evidence.rough.weight / evidence.seed_weight[evidence.seed]
    era_difficulty = rough.baseline[evidence.baselines.seed_era]
    return {
        "finish_share": share[np.argsort(evidence.seed, kind="stable")],
        "seed_log_seconds": evidence.per_seed(share * np.log(evidence.dataset.seconds[evidence.dataset.finished])),
        # Finishes that disagree leave a seed's posterior flatter than their weights say.
        "seed_weight": evidence.per_seed(rough.weight**3) * rough.noise**4,
        "luck_weight": rough.luck_weight,
        "hardness_guess": evidence.baselines.design @ rough.baseline + rough.luck - era_difficulty,
    }
