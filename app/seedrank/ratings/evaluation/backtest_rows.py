"""Sums up forecasters' scores over the same races."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
from scipy.stats import bootstrap

from seedrank.core.records import ModelRace, Row
from seedrank.model.arrays import Floats
from seedrank.model.dataset import entrants
from seedrank.ratings.evaluation.race_scores import METRICS, RaceScore, finish_seconds

Scores = Mapping[str, Sequence[RaceScore]]

CONFIDENCE = 0.9
_RESAMPLES = 2000
_PAIR_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
_FORFEIT_EDGES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
_EARLIER_RACE_EDGES = (0, 1, 5, 20, np.inf)


def score_rows(scores: Scores) -> list[Row]:
    return [
        {"forecaster": name, "metric": metric, "value": float(totals.sum() / counts.sum()), "count": int(counts.sum())}
        for name, races in scores.items()
        for metric, (totals, counts) in _by_metric(races).items()
    ]


def difference_rows(scores: Scores) -> list[Row]:
    """Return each forecaster's score minus each other's. Whole races are resampled, since entries share them."""
    by_metric = {name: _by_metric(races) for name, races in scores.items()}
    rows = []
    for name, against in permutations(scores, 2):
        for metric, (totals, counts) in by_metric[name].items():
            if metric in by_metric[against]:
                gaps = totals - by_metric[against][metric][0]
                low, high = _interval(gaps, counts)
                names = {"forecaster": name, "against": against, "metric": metric}
                rows.append(names | {"difference": float(gaps.sum() / counts.sum()), "low": low, "high": high})
    return rows


def calibration_rows(scores: Scores, races: Sequence[ModelRace]) -> list[Row]:
    """Return forecast against observed shares. `races` are all races in order, scored or not.

    A bin runs from `low` to just under `high`: the favourite's chance (`pair`), the forfeit chance (`forfeit`), or the
    racer's number of earlier races (`forfeit_by_earlier_races`).
    """
    earlier, by_name = _earlier_races(races), {race.name: race for race in races}
    rows = []
    for name, scored in scores.items():
        p_winner = np.concatenate([score.p_pair_winner for score in scored])
        p_favourite = np.maximum(p_winner, 1 - p_winner)
        favourite_won = 1 - np.concatenate([score.values["pair_wrong_order"] for score in scored])
        bins = {"pair": _bins(p_favourite, _PAIR_EDGES, p_favourite, favourite_won)}
        if chances := [score.p_forfeit for score in scored if score.p_forfeit is not None]:
            p_forfeit = np.concatenate(chances)
            forfeited = np.concatenate(
                [np.isinf(finish_seconds(race)) for race in (by_name[score.race] for score in scored)]
            ).astype(float)
            bins["forfeit"] = _bins(p_forfeit, _FORFEIT_EDGES, p_forfeit, forfeited)
            experience = np.concatenate([earlier[score.race] for score in scored])
            bins["forfeit_by_earlier_races"] = _bins(experience, _EARLIER_RACE_EDGES, p_forfeit, forfeited)
        rows += [{"forecaster": name, "kind": kind, **row} for kind, filled in bins.items() for row in filled]
    return rows


def _by_metric(races: Sequence[RaceScore]) -> dict[str, Floats]:
    """Return each metric's totals and counts x the races that it scored, unless it scored none."""
    totals = [score.totals for score in races]
    scored = {metric: [race[metric] for race in totals if metric in race and race[metric][1]] for metric in METRICS}
    return {metric: np.array(pairs).T for metric, pairs in scored.items() if pairs}


def _interval(gaps: Floats, counts: Floats) -> tuple[float | None, float | None]:
    if len(gaps) < 2:
        return None, None
    low, high = bootstrap(
        (gaps, counts),
        lambda gaps, counts, axis: gaps.sum(axis=axis) / counts.sum(axis=axis),
        paired=True,
        vectorized=True,
        n_resamples=_RESAMPLES,
        batch=200,
        confidence_level=CONFIDENCE,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def _earlier_races(races: Sequence[ModelRace]) -> dict[str, list[int]]:
    """Count, for each race, the races that each of its entrants had run before it."""
    seen, counts = Counter[str](), {}
    for race in races:
        counts[race.name] = [seen[racer] for racer in entrants(race)]
        seen.update(entrants(race))
    return counts


def _bins(by: Floats, edges: Sequence[float], chance: Floats, happened: Floats) -> list[Row]:
    number = np.digitize(by, edges[1:-1])
    return [
        {
            "low": float(edges[n]),
            "high": float(edges[n + 1]) if np.isfinite(edges[n + 1]) else None,
            "count": int((number == n).sum()),
            "forecast": float(chance[number == n].mean()),
            "observed": float(happened[number == n].mean()),
        }
        for n in np.unique(number)
    ]
