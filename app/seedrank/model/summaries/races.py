"""What is published about each race, version and entry."""

from collections.abc import Iterator

import numpy as np

from seedrank.model.arrays import Flags, Floats
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Draws, evenly
from seedrank.model.interface import Lineup, Model, Outcomes
from seedrank.model.posterior import Posterior
from seedrank.model.rows import as_rows, mean_and_interval
from seedrank.model.summaries.racers import components
from seedrank.model.times import LogTimes
from seedrank.records import Row

_VALUES_PER_BLOCK = 1_000_000
_ENTRY_DRAWS = 400
# About that of a debut. Beyond it, Monte Carlo error and the population's long tail would rule the result.
_MOST_LEVERAGE = 0.7
_STEP = 0.002


def race_rows(posterior: Posterior) -> list[Row]:
    dataset = posterior.dataset
    by_seed = _difficulty(posterior, "difficulty") | {"component": components(dataset)[1]}
    return as_rows(
        race=[race.name for race in dataset.races],
        seed=[race.seed for race in dataset.races],
        version=[dataset.versions[version] for version in dataset.seed_version[dataset.race_seed]],
        **{name: column[dataset.race_seed] for name, column in by_seed.items()},
    )


def version_rows(posterior: Posterior) -> list[Row]:
    dataset = posterior.dataset
    race_count = np.bincount(dataset.seed_version[dataset.race_seed])
    return as_rows(version=dataset.versions, race_count=race_count, **_difficulty(posterior, "version_difficulty"))


def entry_rows(posterior: Posterior) -> list[Row]:
    dataset, rows = posterior.dataset, []
    chosen = evenly(posterior.draws.count, _ENTRY_DRAWS)
    skill = posterior.published["skill"][chosen]
    skill = skill - skill.mean(axis=0)
    for entries, outcomes in fitted_entries(posterior.model, posterior.draws.take(chosen), dataset):
        racer, finished, times = dataset.racer[entries], dataset.finished[entries], outcomes.times
        log_seconds = np.where(finished, np.log(dataset.seconds[entries]), times.location.mean(axis=0))
        of_time = finished * _effect_of_time(skill[:, racer], times, log_seconds)
        of_forfeit = (skill[:, racer] * _forfeit_log_likelihood(outcomes, finished)).mean(axis=0)
        rows += as_rows(
            dataset.named[racer],
            race=[dataset.races[race].name for race in dataset.race[entries]],
            racer_id=[dataset.racers[each] for each in racer],
            expected_seconds=np.exp(times.median.mean(axis=0)),
            percentile=np.where(finished, times.cdf(log_seconds).mean(axis=0), np.nan),
            p_forfeit=None if outcomes.p_forfeit is None else outcomes.p_forfeit.mean(axis=0),
            skill_effect=of_time + of_forfeit,
        )
    return rows


def fitted_entries(model: Model, draws: Draws, dataset: Dataset) -> Iterator[tuple[slice, Outcomes]]:
    """The dataset's own entries as the fit sees them, a block at a time."""
    step, rng = max(1, _VALUES_PER_BLOCK // draws.count), np.random.default_rng(0)
    for start in range(0, len(dataset.racer), step):
        entries = slice(start, start + step)
        yield entries, model.outcomes(draws, Lineup.of_entries(dataset, entries), rng)


def log_likelihoods(outcomes: Outcomes, dataset: Dataset, entries: slice) -> tuple[Floats, Floats]:
    """Draws x entries: of the log time (0 for a forfeit), and of finishing or not (0 if that is not modelled)."""
    finished, times = dataset.finished[entries], outcomes.times
    of_time = finished * times.logpdf(np.where(finished, np.log(dataset.seconds[entries]), times.location))
    return of_time, _forfeit_log_likelihood(outcomes, finished)


def _forfeit_log_likelihood(outcomes: Outcomes, finished: Flags) -> Floats:
    if outcomes.p_forfeit is None:
        return np.zeros_like(outcomes.times.location)
    return np.asarray(np.log(np.maximum(np.abs(finished - outcomes.p_forfeit), 1e-12)))


def _effect_of_time(centred_skill: Floats, times: LogTimes, log_seconds: Floats) -> Floats:
    """Mean skill, minus what it would be without this time.

    By Stein's lemma this is exact for any noise, if the expected log time would then be normal. Importance sampling
    fails where one time is most of what is known about a racer.
    """
    pull = (times.logpdf(log_seconds - _STEP) - times.logpdf(log_seconds + _STEP)) / (2 * _STEP)
    expected = times.location - times.location.mean(axis=0)
    leverage = np.minimum(-(expected * pull).mean(axis=0), _MOST_LEVERAGE)
    return np.asarray((centred_skill * expected).mean(axis=0) * pull.mean(axis=0) / (1 - leverage))


def _difficulty(posterior: Posterior, name: str) -> dict[str, Floats]:
    columns = mean_and_interval("difficulty", posterior.published[name])
    return columns | {"typical_seconds": np.exp(columns["difficulty"] + posterior.published["average"].mean())}
