"""Orders racers by maximum likelihood where wins link them both ways, and by each racer's record elsewhere."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb
from operator import itemgetter

import numpy as np
from scipy.sparse import csgraph, csr_array

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import Contest, Row
from seedrank.events.files.contests import among
from seedrank.events.pods.strengths import ELO_PER_LOGIT, Key, by_size, count_wins, maximise, overlap
from seedrank.model.arrays import Flags, Floats, Ints

MEAN_ELO = 1000
MAX_RACERS, MAX_FIELD, MAX_PAIRS = 3000, 500, 2_000_000
_BEST_DRAWS = 4000


@dataclass(frozen=True)
class Component:
    """A strongly connected group, with the racers known to be `above` and `below` it by chains of wins."""

    racers: Ints
    strength: Floats
    precision: Floats
    above: int
    below: int


def ordered(wins: Floats) -> tuple[list[int], list[Component]]:
    """Return the racers, best first, and their components in the order of each one's best racer."""
    count, label = csgraph.connected_components(csr_array(wins), connection="strong")
    winner, loser = np.nonzero(wins)
    beats = csr_array((np.ones(len(winner)), (label[winner], label[loser])), shape=(count, count))
    reaches = np.isfinite(csgraph.dijkstra(beats, unweighted=True))
    sizes = np.bincount(label)
    above, below = sizes @ reaches - sizes, reaches @ sizes - sizes
    groups, strength = [], np.zeros(len(wins))
    for group in range(count):
        racers = np.flatnonzero(label == group)
        alone = np.zeros(1), np.ones((1, 1))
        strength[racers], precision = maximise(wins[np.ix_(racers, racers)]) if len(racers) > 1 else alone
        groups.append(Component(racers, strength[racers], precision, int(above[group]), int(below[group])))
    component = label.astype(np.intp)
    [order] = best_first(wins[None], reaches[np.ix_(label, label)][None], component[None], strength[None], len(wins))
    return order.tolist(), [groups[group] for group in dict.fromkeys(label[order])]


def ranking(racers: Sequence[Key], contests: Sequence[Mapping[Key, float]]) -> list[Key]:
    """Return the racers in the order of their standings. Those whom nothing separates stay as given."""
    order, _ = ordered(count_wins(len(racers), by_size(racers, contests)))
    return [racers[racer] for racer in order]


def standings(contests: Sequence[Contest], min_races: int = 1) -> list[Row]:
    """Return each racer's row, best first. `elo` compares racers within a component only, where its mean is 1000."""
    raced = Counter(racer for contest in contests for racer in contest)
    racers = [racer for racer, count in raced.items() if count >= min_races]
    contests = among(contests, set(racers))
    _check_size(len(racers), contests)
    fields = by_size(racers, contests)
    wins = count_wins(len(racers), fields)
    if not wins.any():
        raise TooLittleDataError(
            f"Standings need a result between two racers of {min_races} or more races, and there is none."
        )
    order, groups = ordered(wins)
    strength, component = np.zeros(len(racers)), np.zeros(len(racers), dtype=np.intp)
    for number, group in enumerate(groups, 1):
        strength[group.racers], component[group.racers] = group.strength, number
    extra, won, lost = overlap(strength, component, fields), wins.sum(axis=1), wins.sum(axis=0)
    rank, rows = np.argsort(order) + 1, []
    for group in groups:
        for racer, estimates in _estimates(group, extra[np.ix_(group.racers, group.racers)], rank):
            place = {"rank": int(rank[racer]), "racer": racers[racer], "component": int(component[racer])}
            rows.append(place | {"wins": won[racer], "losses": lost[racer]} | estimates)
    return sorted(rows, key=itemgetter("rank"))


def _estimates(group: Component, extra: Floats, rank: Ints) -> list[tuple[int, Row]]:
    size = len(group.racers)
    inverse = np.linalg.inv(group.precision)
    # The sandwich covariance, plus a shift of 1 / size that all share, which comes from the penalty on their sum.
    covariance = inverse + inverse @ extra @ inverse
    errors = ELO_PER_LOGIT * np.sqrt(np.maximum(covariance.diagonal() - 1 / size, 0))
    best = _chances_of_best(group.strength, covariance)
    unordered = len(rank) - size - group.above - group.below
    return [
        (
            int(group.racers[at]),
            {
                "elo": float(MEAN_ELO + ELO_PER_LOGIT * group.strength[at]),
                "elo_se": float(errors[at]) if size > 1 else None,
                "p_best_in_component": float(best[at]),
                "order_determined": not unordered,
                "best_rank": group.above + place,
                "worst_rank": group.above + place + unordered,
            },
        )
        for place, at in enumerate(np.argsort(rank[group.racers]), 1)
    ]


def _chances_of_best(strength: Floats, covariance: Floats) -> Floats:
    rng = np.random.default_rng(0)
    draws = rng.multivariate_normal(strength, covariance, _BEST_DRAWS, method="cholesky")
    return np.bincount(draws.argmax(axis=1), minlength=len(strength)) / _BEST_DRAWS


def _check_size(racers: int, contests: Sequence[Contest]) -> None:
    if racers > MAX_RACERS:
        raise InputError(f"{racers} racers are over the limit of {MAX_RACERS} for one event.")
    if (field := max(map(len, contests), default=0)) > MAX_FIELD:
        raise InputError(f"A race of {field} is over the limit of {MAX_FIELD} racers.")
    if (pairs := sum(comb(len(contest), 2) for contest in contests)) > MAX_PAIRS:
        raise InputError(f"The races hold {pairs} pairs of racers, over the limit of {MAX_PAIRS}. Take fewer races.")


def best_first(wins: Floats, reaches: Flags, component: Ints, strength: Floats, places: int) -> Ints:
    """Return the racers in the first `places` of each event, as events x places.

    `wins` and `reaches` are events x racers x racers, and `reaches` says whether a chain of wins leads from i to j.
    One racer stands above another if such a chain leads to another `component`, or if they share a component and
    their `strength` is greater. Each place goes to the best record among those above whom nobody is left.
    """
    rounded, each = strength.round(6), np.arange(len(wins))
    above = reaches & ((component[:, :, None] != component[:, None, :]) | (rounded[:, :, None] > rounded[:, None, :]))
    left_above, by_record = above.sum(axis=1, dtype=np.int16), _by_record(wins)
    order = np.empty((len(wins), places), dtype=np.intp)
    for place in range(places):
        order[:, place] = racer = by_record[each, (left_above[each[:, None], by_record] == 0).argmax(axis=1)]
        left_above -= above[each, racer]
        left_above[each, racer] = -1
    return order


def _by_record(wins: Floats) -> Ints:
    """Sort racers by share of wins, since pods differ in size, then by wins less losses, then as they were given."""
    won, lost = wins.sum(axis=2), wins.sum(axis=1)
    share = np.divide(won, won + lost, out=np.zeros(won.shape), where=won > 0)
    return np.asarray(np.lexsort((lost - won, -share)))
