"""Do the gaps in a career say anything about its pace? Each variant predicts racers that it was not fitted to."""

from functools import partial

import numpy as np
import scoringrules

from seedrank.core.records import Row
from seedrank.model.arrays import Flags, Floats, Ints
from seedrank.studies.careers.chains import Effort, run_all, run_chain, stacked
from seedrank.studies.careers.histories import IGNORABLE, VARIANTS, Histories, Variant
from seedrank.studies.careers.predictive import BAND, predict

FOLDS = 3
_SCORES = ("crps", "interval_score", "coverage", "width")
_STANDARD_ERRORS_TO_MATTER = 2


def compare(histories: Histories, effort: Effort) -> list[Row]:
    """One row per variant, with its mean scores over every pace, each predicted with its racer held out."""
    fold = np.random.default_rng(effort.rng_seed).permutation(len(histories.racers)) % FOLDS
    jobs = [
        partial(_held_out_scores, histories, fold == number, variant, effort)
        for variant in VARIANTS
        for number in range(FOLDS)
    ]
    scores = np.stack(np.split(np.concatenate(run_all(jobs, effort.workers), axis=1), len(VARIANTS), axis=1))
    racer = np.nonzero(histories.seen[np.argsort(fold, kind="stable")])[0]
    rows = [_row(variant, own, scores, racer) for variant, own in zip(VARIANTS, scores, strict=True)]
    best = min(rows, key=lambda row: row["crps"])
    # Where gaps say nothing the variants tie, and the plainest should win the tie.
    matters = best["crps_gain"] > _STANDARD_ERRORS_TO_MATTER * best["crps_gain_se"]
    return [row | {"preferred": row["variant"] == (best["variant"] if matters else IGNORABLE.name)} for row in rows]


def _held_out_scores(histories: Histories, held_out: Flags, variant: Variant, effort: Effort) -> Floats:
    """_SCORES x the held-out paces. Variants share their random numbers, which steadies their differences."""
    training, test = histories.only(~held_out), histories.only(held_out)
    draws = stacked(run_chain(training, variant, effort, stream=(0,), spacing=2, kept=effort.held_out_draws))
    scale = histories.scale[np.nonzero(test.seen)[2]]
    predicted = scale[:, None] * predict(draws, variant, test.seen, np.random.default_rng(effort.rng_seed))
    actual = scale * test.standard[test.seen]
    low, high = np.quantile(predicted, BAND, axis=1)
    crps = scoringrules.crps_ensemble(actual, predicted, estimator="pwm")
    interval_score = scoringrules.interval_score(actual, low, high, 2 * BAND[0])
    return np.stack([crps, interval_score, (low <= actual) & (actual <= high), high - low])


def _row(variant: Variant, own: Floats, scores: Floats, racer: Ints) -> Row:
    gain = scores[VARIANTS.index(IGNORABLE), 0] - own[0]
    # A racer's paces move together, so the racer is the unit of the standard error.
    by_racer = np.bincount(racer, gain - gain.mean())
    row: Row = {"variant": variant.name} | dict(zip(_SCORES, own.mean(axis=1).tolist(), strict=True))
    row |= {"crps_gain": float(gain.mean()), "crps_gain_se": float(np.linalg.norm(by_racer) / len(gain))}
    for at, score in enumerate(_SCORES[:2]):
        row[f"{score}_better_than"] = {
            other.name: float((own[at] < theirs[at]).mean())
            for other, theirs in zip(VARIANTS, scores, strict=True)
            if other != variant
        }
    return row
