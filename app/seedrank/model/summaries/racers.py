"""Summarises each racer and each pair."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from seedrank.core.fit_rows import CurveRow, PairRow, ProfileRow, Skill, SkillRow
from seedrank.core.records import Eligibility
from seedrank.model.arrays import Floats, Ints, estimates
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Draws, evenly
from seedrank.model.forecasting.finishes import Finishes
from seedrank.model.forecasting.matches import Matches
from seedrank.model.interface import SEED_QUANTILES
from seedrank.model.sampling.posterior import Posterior, established, reference_racers
from seedrank.model.summaries.new_seeds import average_seconds, on_a_new_seed
from seedrank.model.summaries.trends import trends

# Every active racer has matches, up to the first number. Idle regulars make up the second.
MOST_PAIRED, FEWEST_PAIRED = 1000, 300
_DAY = 86400
# As a share of `active_days`.
_LONE_RACE_GAP = 0.1
_USUAL_RACES = 50
_CURVE_POINTS, _CURVE_DRAWS = 25, 400


def components(dataset: Dataset) -> tuple[Ints, Ints]:
    """Return the group that shared finishes link each racer and each seed to, numbered from the largest."""
    racers, size = len(dataset.racers), len(dataset.racers) + len(dataset.seeds)
    links = (dataset.racer[dataset.finished], racers + dataset.seed[dataset.finished])
    _, group = connected_components(coo_array((np.ones(len(links[0])), links), shape=(size, size)), directed=False)
    number = np.argsort(np.argsort(-np.bincount(group), kind="stable"))[group] + 1
    return number[:racers], number[racers:]


def skill_rows(posterior: Posterior, eligibility: Eligibility) -> list[SkillRow]:
    dataset, settled = posterior.dataset, established(posterior.dataset, eligibility)
    active = (_last_raced(dataset) >= _active_since(dataset, eligibility)) & (dataset.racer_races > 0)
    return [
        SkillRow(
            racer_id=dataset.racers[n],
            race_count=int(dataset.racer_races[n]),
            active=bool(active[n]),
            provisional=not settled[n],
            **skill,
        )
        for n, skill in enumerate(skill_estimates(posterior.published["skill"]))
        if dataset.named[n]
    ]


def skill_estimates(draws: Floats) -> list[Skill]:
    return [Skill(skill=mean, skill_q05=low, skill_q95=high) for mean, low, high in estimates(draws)]


def profile_rows(posterior: Posterior, kept: Draws, eligibility: Eligibility) -> list[ProfileRow]:
    dataset = posterior.dataset
    usual = _in_the_usual_field(posterior, kept)
    by_seed = {kind: _in_the_usual_field(posterior, kept, share) for kind, share in SEED_QUANTILES.items()}
    # A typical time is skill in other units, so that the two can never disagree about who is ahead.
    skill = posterior.published["skill"].mean(axis=0, dtype=float)
    typical = average_seconds(posterior, kept, eligibility, [None], [0.5])[0, 0] * np.exp(-skill)
    forfeits = np.bincount(dataset.racer[dataset.counted & ~dataset.finished], minlength=len(dataset.racers))
    component, last_raced = components(dataset)[0], _last_raced(dataset)
    return [
        ProfileRow(
            racer_id=dataset.racers[n],
            forfeit_count=int(forfeits[n]),
            finishes_known=int(dataset.own_finishes[n]),
            component=int(component[n]),
            last_raced_at=datetime.fromtimestamp(last_raced[n], UTC),
            typical_seconds=float(typical[n]),
            line_seconds=usual.line_seconds[n],
            spread=by_seed["typical"].spread[n],
            p_forfeit=usual.p_forfeit[n],
            p_forfeit_easy=by_seed["easy"].p_forfeit[n],
            p_forfeit_typical=by_seed["typical"].p_forfeit[n],
            p_forfeit_hard=by_seed["hard"].p_forfeit[n],
            **trend,
        )
        for n, trend in enumerate(trends(posterior))
        if dataset.named[n]
    ]


def curve_rows(posterior: Posterior, kept: Draws, eligibility: Eligibility) -> list[CurveRow]:
    """Return each racer's skill at evenly spaced dates, from the last one before their debut."""
    dataset = posterior.dataset
    dates = np.unique(np.linspace(dataset.race_at[0], dataset.now, _CURVE_POINTS))
    debut = dataset.race_at[dataset.race[np.unique(dataset.racer, return_index=True)[1]]]
    # The curve must end where the leaderboard stands.
    earlier = _skills_at(posterior, kept.thinned(_CURVE_DRAWS), dates[:-1], eligibility)
    skills = chain(earlier, [posterior.published["skill"]])
    return [
        CurveRow(racer_id=dataset.racers[n], at=datetime.fromtimestamp(max(at, debut[n]), UTC), **skill)
        for at, next_at, draws in zip(dates, [*dates[1:], np.inf], skills, strict=True)
        for n, skill in enumerate(skill_estimates(draws))
        if dataset.named[n] and debut[n] < next_at
    ]


def paired(dataset: Dataset, eligibility: Eligibility) -> Ints:
    """Choose who gets matches: ranked racers, then other active ones, then idle ones, each by number of races."""
    present, last_raced = dataset.named & (dataset.racer_races > 0), _last_raced(dataset)
    active = present & (last_raced >= _active_since(dataset, eligibility))
    order = np.lexsort((-last_raced, -dataset.racer_races, ~(active & established(dataset, eligibility)), ~active))
    return order[present[order]][: np.clip(active.sum(), FEWEST_PAIRED, MOST_PAIRED)]


def pair_rows(posterior: Posterior, kept: Draws, eligibility: Eligibility) -> list[PairRow]:
    """Return a row per paired racer, with lists that hold a match against each of the same racers."""
    dataset, chosen = posterior.dataset, paired(posterior.dataset, eligibility)
    if not len(chosen):
        return []
    matches = Matches(on_a_new_seed(posterior, kept, chosen, field_size=2))
    match = matches.played_out
    skill = posterior.published["skill"]
    skill = np.ascontiguousarray(skill[evenly(len(skill), 2 * kept.count)][:, chosen].T)
    ahead = np.array([np.bitwise_count(np.packbits(own > skill, axis=1)).sum(axis=1, dtype=int) for own in skill])
    more_skilled = (1 + (ahead - ahead.T) / skill.shape[1]) / 2
    wins, component = _wins(dataset, chosen), components(dataset)[0]
    low, typical, high, line = matches.seconds((0.05, 0.5, 0.95))
    return [
        PairRow(
            racer_id=dataset.racers[racer],
            slot=n + 1,
            component=int(component[racer]),
            p_more_skilled=_compact(more_skilled[n]),
            p_beats=_compact(match.p_beats[n]),
            p_both_forfeit=None if match.p_forfeit is None else _compact(match.p_both_forfeit[n]),
            p_forfeit=None if match.p_forfeit is None else _compact(matches.p_forfeit[n]),
            typical_seconds=_compact(typical[n]),
            line_seconds=_compact(line[n]),
            seconds_q05=_compact(low[n]),
            seconds_q95=_compact(high[n]),
            wins=wins[n].tolist(),
            losses=wins[:, n].tolist(),
        )
        for n, racer in enumerate(chosen)
    ]


def _compact(values: Floats) -> Sequence[float]:
    # A large league has millions of these figures, and lists would take four times the memory.
    return array("d", values.astype(float).tobytes())


@dataclass(frozen=True)
class _Prospects:
    """These have a value per racer. The draws behind them would take most of a large fit's memory."""

    # It is costly, and so left empty for a seed of known difficulty.
    line_seconds: list[float]
    spread: list[float]
    p_forfeit: list[float | None]


def _in_the_usual_field(posterior: Posterior, kept: Draws, seed_quantile: float | None = None) -> _Prospects:
    """Race every racer against rivals who are drawn from the league's recent entries."""
    dataset, rng = posterior.dataset, np.random.default_rng(0)
    recent = dataset.usual_races[-_USUAL_RACES:]
    size = round(np.median(np.bincount(dataset.race)[recent]))
    outcomes = on_a_new_seed(posterior, kept, np.arange(len(dataset.racers)), size, seed_quantile)
    rivals = rng.choice(dataset.racer[np.isin(dataset.race, recent)], (kept.count, size - 1))
    to_beat = np.take_along_axis(outcomes.sample(rng), rivals, axis=1).min(axis=1, keepdims=True, initial=np.inf)
    finishes, times, count = Finishes(outcomes, to_beat), outcomes.times, len(dataset.racers)
    middle = times.scale * (times.noise.quantile(0.9) - times.noise.quantile(0.1))
    return _Prospects(
        line_seconds=finishes.line_seconds(finishes.p_finish.mean(axis=0)).tolist() if seed_quantile is None else [],
        spread=np.broadcast_to(np.median(middle, axis=0) / 2, count).tolist(),
        p_forfeit=[None] * count if finishes.p_forfeit is None else finishes.p_forfeit.tolist(),
    )


def _skills_at(posterior: Posterior, draws: Draws, dates: Floats, eligibility: Eligibility) -> Iterator[Floats]:
    """Yield the skills at some dates, all from today's average, so that a community that improves shows it."""

    def skills(at: float) -> Floats:
        return posterior.model.skills(draws, at, np.random.default_rng(0))

    reference = reference_racers(posterior.dataset, eligibility)
    zero = skills(posterior.dataset.now)[:, reference].mean(axis=1, keepdims=True)
    return ((skills(float(at)) - zero).astype(np.float32) for at in dates)


def _active_since(dataset: Dataset, eligibility: Eligibility) -> float:
    """Count back from the latest race, or from the one before if it stands alone, as under a mistyped year."""
    span = eligibility.active_days * _DAY
    before, latest = dataset.race_at[dataset.usual_races[-2:]][[0, -1]]
    return float(before if latest - before > _LONE_RACE_GAP * span else latest) - span


def _last_raced(dataset: Dataset) -> Floats:
    """Return the start of each racer's latest race in the league, or if they have none, of any race."""
    at, last = dataset.race_at[dataset.race], np.zeros((2, len(dataset.racers)))
    np.maximum.at(last, (dataset.own.astype(int), dataset.racer), at)
    return np.asarray(np.where(last[1] > 0, last[1], last[0]))


def _wins(dataset: Dataset, chosen: Ints) -> Ints:
    """Count at [i, j] the races in which i finished, and j forfeited or was slower."""
    slot = np.full(len(dataset.racers), -1)
    slot[chosen] = np.arange(len(chosen))
    entries = np.flatnonzero((slot[dataset.racer] >= 0) & dataset.counted)
    wins, seconds = np.zeros((len(chosen), len(chosen)), dtype=np.intp), np.nan_to_num(dataset.seconds, nan=np.inf)
    for field in np.split(entries, np.flatnonzero(np.diff(dataset.race[entries])) + 1):
        slots = slot[dataset.racer[field]]
        wins[slots[:, None], slots] += seconds[field, None] < seconds[field]
    return wins
