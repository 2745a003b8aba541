"""Works out rankings from draws of skill."""

from collections.abc import Mapping, Sequence

import numpy as np

from seedrank.core.records import Row
from seedrank.model.arrays import Flags, Floats, Ints

# A gap under two Monte Carlo standard errors is a tie.
_STANDARD_ERRORS = 2


def standings(
    racers: Sequence[Row], skill: Floats, site_scores: Mapping[str, int], effective_draws: float
) -> list[Row]:
    """Return a row per racer. `racers` have `racer_id`, `skill` and `rank`, best first, and `skill` is their draws."""
    if not racers:
        return []
    ranked = np.array([racer["rank"] is not None for racer in racers])
    order, order_tied = most_probably_best_order(skill)
    best_first_rank, best_first_tied = np.argsort(order) + 1, order_tied[np.argsort(order)]

    places = np.argsort(np.argsort(-skill[:, ranked], axis=1), axis=1) + 1
    low, high = np.quantile(places, [0.05, 0.95], axis=0, method="inverted_cdf") if ranked.any() else ((), ())
    among_ranked = iter(zip((places == 1).mean(axis=0), low, high, strict=True))
    means = np.array([racer["skill"] for racer in racers])
    tied = np.zeros(len(racers), dtype=bool)
    tied[ranked] = _tied_with_next(means[ranked], skill[:, ranked], effective_draws)
    scores = [site_scores[racer["racer_id"]] for racer in racers if racer["rank"] and racer["racer_id"] in site_scores]

    rows = []
    for n, racer in enumerate(racers):
        p_best, best, worst = next(among_ranked) if ranked[n] else (None, None, None)
        score = site_scores.get(racer["racer_id"]) if ranked[n] else None
        rows.append(
            {
                "racer_id": racer["racer_id"],
                "skill_rank": n + 1,
                "p_best": p_best,
                "rank_q05": best,
                "rank_q95": worst,
                "tied_with_next": bool(tied[n]),
                "best_first_rank": best_first_rank[n],
                "best_first_tied": bool(best_first_tied[n]),
                "site_rank": None if score is None else 1 + sum(other > score for other in scores),
            }
        )
    return rows


def most_probably_best_order(skill: Floats) -> tuple[Ints, Flags]:
    """Take the racer who is most often best among those left, again and again, and flag the close choices."""
    draws, count = skill.shape
    preference, position = np.argsort(-skill, axis=1), np.zeros(draws, dtype=np.intp)
    leaders, taken = preference[:, 0].copy(), np.zeros(count, dtype=bool)
    order, tied = np.empty(count, dtype=np.intp), np.zeros(count, dtype=bool)
    for place in range(count):
        while len(outdated := np.flatnonzero(taken[leaders])):
            position[outdated] += 1
            leaders[outdated] = preference[outdated, position[outdated]]
        votes = np.bincount(leaders, minlength=2)
        second, first = np.partition(votes, -2)[-2:]
        order[place], tied[place] = votes.argmax(), first - second < _STANDARD_ERRORS * np.sqrt(first + second)
        taken[order[place]] = True
    return order, tied


def _tied_with_next(means: Floats, skill: Floats, effective_draws: float) -> Flags:
    error = np.diff(skill, axis=1).std(axis=0) / np.sqrt(effective_draws)
    return np.append(-np.diff(means) < _STANDARD_ERRORS * error, False)[: len(means)]
