"""Scores one race against a published fit, and against the scores that racetime.gg showed as it started."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from seedrank.core.records import NEWCOMER_SITE_SCORE, ModelRace, Race, Row
from seedrank.model.arrays import Floats
from seedrank.model.draws import Draws
from seedrank.model.interface import Model
from seedrank.ratings.evaluation.baselines import SITE_POINTS, pair_weights
from seedrank.ratings.evaluation.race_scores import beats, score_order, score_race

_SITE_METRICS = ("pair_log_loss", "duel_log_loss", "pair_wrong_order")


def shown_ratings(counted: ModelRace, stored: Race) -> Floats | None:
    """Return entries x 1 of the site's ratings, or None where it shows none, as in an unranked or imported race."""
    scores = {(entry.racer_id, entry.seconds): entry.site_score for entry in stored.entries}
    shown = [scores[entry.racer_id, entry.seconds] for entry in counted.entries]
    if all(score is None for score in shown):
        return None
    return np.array([[(NEWCOMER_SITE_SCORE if score is None else score) / SITE_POINTS] for score in shown])


def site_slope(earlier: Sequence[tuple[ModelRace, Floats]]) -> Floats:
    """Return the logistic slope that best turned the site's ratings into chances in earlier races."""
    leads = [(ratings[:, None] - ratings)[beats(race)] for race, ratings in earlier]
    return pair_weights(np.concatenate([np.empty((0, 1)), *leads]))


def scorecard_rows(model: Model, draws: Draws, race: ModelRace, ratings: Floats | None, slope: Floats) -> list[Row]:
    site = {}
    if ratings is not None:
        strength = ratings @ slope
        totals = score_order(race, expit(strength[:, None] - strength), np.ones(len(strength))).totals
        site = {metric: totals[metric][0] for metric in _SITE_METRICS}
    return [
        {"metric": metric, "total": total, "count": count, "site_total": site.get(metric)}
        for metric, (total, count) in score_race(model, draws, race).totals.items()
    ]
