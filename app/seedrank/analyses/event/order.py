"""The order of standings: wins decide where they link two racers, and each racer's record decides the rest."""

import numpy as np

from seedrank.model.arrays import Flags, Floats, Ints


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
