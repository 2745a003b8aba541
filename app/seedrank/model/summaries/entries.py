"""Summarises each entry: what the fit expects of it, and what it does to its racer's skill."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from seedrank.core.fit_rows import EntryRow
from seedrank.model.arrays import Floats, Ints, Rng
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Draws
from seedrank.model.forecasting.finishes import Finishes
from seedrank.model.forfeits import best_of_others
from seedrank.model.interface import Lineup, Model, Outcomes
from seedrank.model.sampling.posterior import Posterior
from seedrank.model.times import LogTimes

# Some thirty arrays of this size are alive at once, in each thread.
_VALUES_PER_BLOCK = 400_000
_ENTRY_DRAWS = 400
# A debut has about this. Beyond it, Monte Carlo error and the population's long tail would rule the result.
_MOST_LEVERAGE = 0.7
_STEP = 0.002


def entry_rows(posterior: Posterior) -> list[EntryRow]:
    """Return a row per entry. Its effect is the racer's skill on that day, minus what it would be without it.

    Their present skill would not do: a fast early race can lower it, by implying less learning since.
    """
    dataset, rows = posterior.dataset, list[EntryRow]()
    timed, rng = dataset.finished.copy(), np.random.default_rng(0)
    timed[posterior.untimed] = False
    for entries, outcomes in fitted_entries(posterior.model, posterior.draws.thinned(_ENTRY_DRAWS), dataset):
        racer, race, finished, times = (
            dataset.racer[entries],
            dataset.race[entries],
            dataset.finished[entries],
            outcomes.times,
        )
        expected = times.median.mean(axis=0)
        log_seconds = np.where(finished, np.log(dataset.seconds[entries]), expected)
        # Against the others of that time, since whatever moves them all is the seeds' and not the entry's.
        skill = outcomes.skill - outcomes.skill.mean(axis=1, keepdims=True)
        skill = skill - skill.mean(axis=0)
        of_time = timed[entries] * _effect_of_time(skill, times, log_seconds)
        of_forfeit = (skill * sum(log_likelihoods(outcomes, dataset, entries)[1:])).mean(axis=0)
        # The true effect has the result's sign, or is a sliver between the noise's mode and its median.
        sign = np.where(finished, np.sign(expected - log_seconds), -1)
        effect = sign * np.maximum(sign * np.where(finished, of_time, of_forfeit), 0)
        percentile, seconds = times.cdf(log_seconds).mean(axis=0), np.exp(expected)
        p_forfeit = rerun(outcomes, race, rng).p_forfeit
        rows += [
            EntryRow(
                race=dataset.races[race[n]].name,
                racer_id=dataset.racers[racer[n]],
                expected_seconds=float(seconds[n]),
                percentile=float(percentile[n]) if finished[n] else None,
                p_forfeit=None if p_forfeit is None else float(p_forfeit[n]),
                skill_effect=float(effect[n]) + 0.0,
            )
            for n in np.flatnonzero(dataset.named[racer])
        ]
    return rows


def fitted_entries(model: Model, draws: Draws, dataset: Dataset) -> Iterator[tuple[slice, Outcomes]]:
    """Yield the dataset's own entries as the fit sees them, a block of whole races at a time."""
    step, rng = max(1, _VALUES_PER_BLOCK // draws.count), np.random.default_rng(0)
    starts = np.unique(np.searchsorted(dataset.race, dataset.race[::step])).tolist()
    for entries in map(slice, starts, [*starts[1:], len(dataset.race)]):
        yield entries, model.outcomes(draws, Lineup.of_entries(dataset, entries), rng)


def rerun(outcomes: Outcomes, race: Ints, rng: Rng) -> Finishes:
    """Race each entry against simulated times of the others in its race."""
    return Finishes(outcomes, best_of_others(outcomes.sample(rng), race))


def log_likelihoods(outcomes: Outcomes, dataset: Dataset, entries: slice) -> tuple[Floats, Floats, Floats]:
    """Return draws x entries of three log likelihoods: of the time, of finishing or not, and of what else is known.

    The last is a forfeit's time and kind. Each is given the others' results, and is 0
    where it does not apply, or is not modelled.
    """
    forfeits = dataset.forfeits
    finished, times, at = dataset.finished[entries], outcomes.times, forfeits.at[entries]
    of_time = finished * times.logpdf(np.where(finished, np.log(dataset.seconds[entries]), times.location))
    if outcomes.p_quit is None:
        return of_time, np.zeros_like(of_time), np.zeros_like(of_time)
    finishes, p_concede = Finishes(outcomes, forfeits.to_beat[entries]), outcomes.p_concede
    of_time += finished * (_log(1 - forfeits.behind[entries] * p_concede) - _log(1 - finishes.p_concede))
    of_forfeit = _log(np.where(finished, finishes.p_finish, 1 - finishes.p_finish))
    of_kind = np.where(forfeits.conceded[entries], outcomes.p_stay * p_concede, outcomes.p_quit)
    of_kind *= np.where(np.isnan(at), 1, 1 - times.cdf(np.nan_to_num(at)))
    known = (forfeits.conceded | forfeits.quit)[entries] & np.any(p_concede)
    return of_time, of_forfeit, known * (_log(of_kind) - of_forfeit)


def _log(chance: Floats | float) -> Floats:
    return np.asarray(np.log(np.maximum(chance, 1e-12)))


def _effect_of_time(centred_skill: Floats, times: LogTimes, log_seconds: Floats) -> Floats:
    """Return a time's effect on skill, which by Stein's lemma is exact if the expected log time is normal.

    Importance sampling fails where one time is most of what is known about a racer. It is used where the lemma
    claims far more, as it does when the fit is torn between a breakthrough and a lucky day.
    """
    pull = (times.logpdf(log_seconds - _STEP) - times.logpdf(log_seconds + _STEP)) / (2 * _STEP)
    expected = times.location - times.location.mean(axis=0)
    leverage = -(expected * pull).mean(axis=0)
    if_normal = (centred_skill * expected).mean(axis=0) * pull.mean(axis=0) / (1 - np.minimum(leverage, _MOST_LEVERAGE))
    weighed = -(softmax(-times.logpdf(log_seconds), axis=0) * centred_skill).sum(axis=0)
    overshoots = abs(if_normal) > np.maximum(2 * abs(weighed), centred_skill.std(axis=0))
    return np.asarray(np.where(overshoots, weighed, if_normal))
