"""A model for tests alone, made of synthetic draws: skill that drifts, and Student-t noise."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import expit, ndtri

from seedrank.core.records import Eligibility
from seedrank.model.draws import RACER, SCALAR, SEED, VERSION, Draws
from seedrank.model.interface import Model, Outcomes, dataset_keys
from seedrank.model.sampling.gates import Diagnostics
from seedrank.model.sampling.posterior import Posterior, published_scale
from seedrank.model.times import LogTimes, Noise
from tests.factories import START

YEAR = 365.25 * 86400
P_CONCEDE, CONCEDE_DELAY = 0.3, 0.1
PARAMETERS = {"level": RACER, "gain": RACER, "hardness": SEED, "usual": VERSION, "freedom": SCALAR}


@dataclass(frozen=True)
class StudentT(Noise):
    freedom: np.ndarray

    def logpdf(self, z):
        return stats.t.logpdf(z, self.freedom)

    def sample(self, rng, size):
        return rng.standard_t(self.freedom, size)


def skills(draws, at, rng):
    return draws["level"] + draws["gain"] * (at - START.timestamp()) / YEAR


def outcomes(draws, lineup, rng):
    seeds, racers = draws.locate(SEED, lineup.seeds), draws.locate(RACER, lineup.racers)
    usual = draws["usual"][:, draws.locate(VERSION, [lineup.versions[start] for start in seeds.first_new]).columns]
    hardness = seeds.pick(
        draws["hardness"], usual + 0.2 * ndtri(lineup.seed_quantiles(draws.count, seeds.new_count, rng))
    )
    level = racers.pick(draws["level"], rng.normal(-0.2, 0.2, (draws.count, racers.new_count)))
    gain = racers.pick(draws["gain"], np.zeros((1, racers.new_count)))
    skill = level + gain * (lineup.at - START.timestamp()) / YEAR
    location = hardness - skill
    times = LogTimes(location, np.full((draws.count, 1), 0.1), StudentT(draws["freedom"]))
    return Outcomes(expit(3 * (location - 9)), times, skill, P_CONCEDE + 0 * skill, concede_delay=CONCEDE_DELAY)


def synthetic_draws(dataset, priors, count, rng):
    """The nth racer to appear starts 0.01 * n ahead of the first, and every other one gains 0.2 a year."""
    number = np.arange(len(dataset.racers))
    values = {
        "level": rng.normal(0.01 * number, 0.03, (count, len(number))),
        "gain": rng.normal(0.2 * (number % 2), 0.01, (count, len(number))),
        "hardness": rng.normal(8.4, 0.05, (count, len(dataset.seeds))),
        "usual": rng.normal(8.4, 0.02, (count, len(dataset.versions))),
        "freedom": rng.uniform(3, 6, (count, 1)),
    }
    return Draws(values, PARAMETERS, dataset_keys(dataset))


DRIFTING = Model(
    name="drifting",
    summary="Synthetic",
    program="none",
    build=None,
    sampled={},
    parameters=PARAMETERS,
    skills=skills,
    difficulties=lambda draws: (draws["hardness"], draws["usual"]),
    outcomes=outcomes,
    complete=lambda draws, dataset, rng: draws,
    prior=synthetic_draws,
)


def synthetic_posterior(dataset, count=2000):
    rng = np.random.default_rng(0)
    draws = synthetic_draws(dataset, None, count, rng)
    published = published_scale(DRIFTING, draws, dataset, Eligibility(), rng)
    return Posterior(DRIFTING, dataset, draws, published, Diagnostics(count, 1, count, count, 0, 1, 0, 1))


def simulate_times(draws, lineup, rounds, rng):
    """Brute force on new seeds: races x starters of seconds, whether each finishes, and when it ends."""
    seconds, stays = [], []
    for _ in range(rounds):
        drawn = outcomes(draws, lineup, rng)
        seconds.append(np.exp(drawn.times.sample(rng)))
        stays.append(rng.random(drawn.p_stay.shape) < drawn.p_stay)
    seconds, stays = np.vstack(seconds), np.vstack(stays)
    winner = np.where(stays, seconds, np.inf).min(axis=1, keepdims=True)
    concedes = stays & (seconds > winner) & (rng.random(seconds.shape) < P_CONCEDE)
    patience = np.where(concedes, winner * np.exp(rng.exponential(CONCEDE_DELAY, seconds.shape)), np.inf)
    return (
        seconds,
        stays & ~concedes,
        np.where(stays, np.minimum(seconds, patience), seconds * rng.random(seconds.shape)),
    )
