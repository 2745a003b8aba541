"""Predicts a racer's paces from when they took part, and compares the variants at that on held-out racers."""

from functools import partial

import numpy as np
import scoringrules

from seedrank.core.records import Row
from seedrank.model.arrays import Flags, Floats, Ints, Rng
from seedrank.studies.careers.chains import Effort, run_all, run_chain, stacked
from seedrank.studies.careers.gibbs import Mixture, choose, log_chances
from seedrank.studies.careers.histories import IGNORABLE, VARIANTS, Histories, Variant, trials

FOLDS = 3
_SCORES = ("crps", "interval_score", "coverage", "width")
_STANDARD_ERRORS_TO_MATTER = 2
BAND = (0.025, 0.975)


def compare(histories: Histories, effort: Effort) -> list[Row]:
    """Return each variant's mean scores over every pace, each predicted with its racer held out."""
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
    """Return _SCORES x the held-out paces. Variants share their random numbers, which steadies their differences."""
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


def predict(draws: Mixture, variant: Variant, seen: Flags, rng: Rng) -> Floats:
    """Draw standard paces as seen cells x draws, where `seen` is racers x periods x disciplines."""
    racer, period, discipline = np.nonzero(seen)
    heeded = np.concatenate(trials(seen), axis=1) * np.tile(variant.heeds(seen.shape[2]), 2)
    paces = rng.standard_normal((len(racer), len(draws.levels)))
    paces *= np.sqrt(draws.noise[:, discipline, discipline]).T
    for draw, (log_weights, chances) in enumerate(zip(draws.log_weights, log_chances(draws.chances), strict=True)):
        component = choose(log_weights[:, None] + chances @ heeded.T, rng.random(len(seen)))
        paces[:, draw] += draws.levels[draw, component[racer], period, discipline]
    return paces


def what_ifs(histories: Histories, variant: Variant, draws: Mixture, rng: Rng) -> list[Row]:
    """Predict a racer who joins in each period and stays, and one who starts in the first and leaves after each.

    Either takes part in every discipline throughout their career.
    """
    labels, order = histories.periods, np.arange(len(histories.periods))
    scenarios = [(question, at) for question in ("join", "leave") for at in order]
    active = np.array([order >= at if question == "join" else order <= at for question, at in scenarios])
    seen = np.repeat(active[:, :, None], len(histories.disciplines), axis=2)
    scenario, period, discipline = np.nonzero(seen)
    standard = np.quantile(predict(draws, variant, seen, rng), [BAND[0], 0.5, BAND[1]], axis=1)
    low, middle, high = histories.centre[discipline] + histories.scale[discipline] * standard
    return [
        {
            "question": scenarios[scenario[cell]][0],
            "turning_period": labels[scenarios[scenario[cell]][1]],
            "discipline": histories.disciplines[discipline[cell]],
            "period": labels[period[cell]],
            "period_order": int(period[cell]) + 1,
            "pace": float(middle[cell]),
            "pace_low": float(low[cell]),
            "pace_high": float(high[cell]),
        }
        for cell in range(len(scenario))
    ]
