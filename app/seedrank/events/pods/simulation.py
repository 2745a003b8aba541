"""The format of `pods`, played many times at once. A test holds each event here to what `pods.run` makes of it."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, zip_longest

import numpy as np

from seedrank.core.records import Contest
from seedrank.events.pods.rules import POD_SIZE, pod_sizes, snaked
from seedrank.events.pods.standings import best_first
from seedrank.events.pods.strengths import maximise_each
from seedrank.model.arrays import Flags, Floats, Ints


def recorded_places(seeding: Sequence[str], contests: Sequence[Contest], meetings: int) -> Floats:
    """[i, j, n] is i's place when they met j for the nth time, or NaN if they have not."""
    number, met = {racer: at for at, racer in enumerate(seeding)}, Counter[tuple[int, int]]()
    places = np.full((len(seeding), len(seeding), meetings), np.nan)
    for contest in contests:
        for pair in combinations(filter(number.__contains__, contest), 2):
            for racer, opponent in (pair, pair[::-1]):
                if met[at := (number[racer], number[opponent])] < meetings:
                    places[*at, met[at]] = contest[racer]
                    met[at] += 1
    return places


class Events:
    """`times` is events x games x entrants, of which a racer takes their next for each game that is not recorded."""

    def __init__(self, times: Floats, recorded: Floats) -> None:
        count, _, self._size = times.shape
        self._times, self._recorded, self._each = times, recorded, np.arange(count)[:, None]
        self._raced = np.zeros((count, self._size), dtype=np.intp)
        self._met = np.zeros((count, self._size, self._size), dtype=np.int8)

    def play_pods(self, rounds: int) -> Floats:
        """Events x entrants x entrants of wins."""
        wins, played = np.zeros(self._met.shape), np.zeros(self._raced.shape)
        pods = snaked(range(self._size))
        order = np.broadcast_to(np.arange(self._size), played.shape)
        for _ in range(rounds):
            # One game of every pod at a time, so that nobody is in two.
            for games in zip_longest(*(combinations(pod, 2) for pod in pods)):
                one, other = (order[:, list(seats)] for seats in zip(*filter(None, games), strict=True))
                first, second = self._play(one, other)
                for racer, opponent, own, theirs in ((one, other, first, second), (other, one, second, first)):
                    wins[self._each, racer, opponent] += (own < theirs) + 0.5 * ((own == theirs) & np.isfinite(own))
                    played[self._each, racer] += 1
            order, seats = np.argsort(-wins.sum(axis=2) / played, kind="stable"), iter(range(self._size))
            pods = [[next(seats) for _ in range(size)] for size in pod_sizes(self._size)]
        return wins

    def play_bracket(self, qualified: Ints) -> Ints:
        """Each event's champion."""
        alive = np.broadcast_to(np.arange(qualified.shape[1]), qualified.shape)
        while alive.shape[1] > 1:
            games, byes = divmod(alive.shape[1], 2)
            higher, lower = alive[:, byes : byes + games], alive[:, ::-1][:, :games]
            first, second = self._play(qualified[self._each, higher], qualified[self._each, lower])
            alive = np.sort(np.hstack([alive[:, :byes], np.where(second < first, lower, higher)]))
        return qualified[self._each, alive][:, 0]

    def _play(self, one: Ints, other: Ints) -> tuple[Floats, Floats]:
        places = []
        for racer, opponent in ((one, other), (other, one)):
            recorded = self._recorded[racer, opponent, self._met[self._each, racer, opponent]]
            drawn = self._times[self._each, self._raced[self._each, racer], racer]
            places.append(np.where(np.isnan(recorded), drawn, recorded))
            self._met[self._each, racer, opponent] += 1
            self._raced[self._each, racer] += np.isnan(recorded)
        return places[0], places[1]


def qualifiers(wins: Floats) -> Ints:
    """The head of `standings.ranking` in each event. A component with four racers above it needs no strengths."""
    count, size, _ = wins.shape
    each, reaches = np.arange(count)[:, None], _reaches(wins)
    # A component goes by its first racer.
    component = (reaches & reaches.mT).argmax(axis=2)
    label = each * size + component
    above = reaches.sum(axis=1, dtype=np.int16) - np.bincount(label.ravel())[label]
    leading = np.unique(label[above < POD_SIZE])
    sizes, strength = np.bincount(label.ravel())[leading], np.zeros((count, size))
    for members in np.unique(sizes[sizes > 1]):
        event, first = np.divmod(leading[sizes == members, None], size)
        racers = np.nonzero(component[event[:, 0]] == first)[1].reshape(-1, members)
        strength[event, racers] = maximise_each(wins[event[:, None], racers[:, :, None], racers[:, None, :]])
    return best_first(wins, reaches, component, strength, min(size, POD_SIZE))


def _reaches(wins: Floats) -> Flags:
    """Whether a chain of wins, even an empty one, leads from i to j. Each racer's row is held as bits."""
    count, size, _ = wins.shape
    winner, loser = np.nonzero(((wins > 0) | np.eye(size, dtype=bool)).reshape(-1, size))
    loser, starts = loser + winner // size * size, np.searchsorted(winner, np.arange(count * size))
    bits = np.tile(np.packbits(np.eye(size, -(-size // 64) * 64, dtype=bool), axis=1).view(np.uint64), (count, 1))
    while not np.array_equal(bits, further := np.bitwise_or.reduceat(bits[loser], starts)):
        bits = further
    return np.unpackbits(bits.view(np.uint8), axis=1, count=size).view(bool).reshape(wins.shape)
