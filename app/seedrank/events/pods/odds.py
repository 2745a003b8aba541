"""Works out the odds of pods, by playing the rest of many events at once with racers drawn from a fit.

A test holds each of those events to what `rules.run` makes of it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, zip_longest

import numpy as np

from seedrank.core.errors import InputError
from seedrank.core.progress import task
from seedrank.events.pods.rules import POD_SIZE, Recorded, pod_sizes, run, snaked
from seedrank.events.pods.standings import best_first
from seedrank.events.pods.strengths import maximise_each
from seedrank.events.records import EventOdds, Result
from seedrank.model.arrays import Flags, Floats, Ints, Rng
from seedrank.model.interface import Outcomes

TOP_FOUR = "top four"
MAX_SIMULATIONS = 100_000
# Events are played in batches whose tables of wins hold this many cells in all.
_BATCH_PAIRS = 500_000


def recorded_places(seeding: Sequence[int], results: Sequence[Result], meetings: int) -> Floats:
    """Return an array whose [i, j, n] is i's place when they met j for the nth time, or NaN if they have not."""
    number, met = {racer: at for at, racer in enumerate(seeding)}, Counter[tuple[int, int]]()
    places = np.full((len(seeding), len(seeding), meetings), np.nan)
    for result in results:
        for pair in combinations(filter(number.__contains__, result), 2):
            for racer, opponent in (pair, pair[::-1]):
                if met[at := (number[racer], number[opponent])] < meetings:
                    places[*at, met[at]] = result[racer]
                    met[at] += 1
    return places


class Events:
    """A batch of events. A game not `recorded` takes each racer's next of `times` (events x games x entrants)."""

    def __init__(self, times: Floats, recorded: Floats) -> None:
        count, _, self._size = times.shape
        self._times, self._recorded, self._each = times, recorded, np.arange(count)[:, None]
        self._raced = np.zeros((count, self._size), dtype=np.intp)
        self._met = np.zeros((count, self._size, self._size), dtype=np.int8)

    def play_pods(self, rounds: int) -> Floats:
        """Play every round of pods, and return the wins as events x entrants x entrants."""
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
        """Play the top four, and return each event's champion."""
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
    """Return each event's top four, as `ranking` would. A component with four racers above it needs no strengths."""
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
    """Return whether a chain of wins, even an empty one, leads from i to j. Each racer's row is held as bits."""
    count, size, _ = wins.shape
    winner, loser = np.nonzero(((wins > 0) | np.eye(size, dtype=bool)).reshape(-1, size))
    loser, starts = loser + winner // size * size, np.searchsorted(winner, np.arange(count * size))
    bits = np.tile(np.packbits(np.eye(size, -(-size // 64) * 64, dtype=bool), axis=1).view(np.uint64), (count, 1))
    while not np.array_equal(bits, further := np.bitwise_or.reduceat(bits[loser], starts)):
        bits = further
    return np.unpackbits(bits.view(np.uint8), axis=1, count=size).view(bool).reshape(wins.shape)


def title_odds(
    seeding: Sequence[int],
    outcomes: Outcomes,
    rounds: int,
    played: Sequence[Result],
    simulations: int,
    top_four: Sequence[int] = (),
) -> EventOdds:
    """Return the odds of pods, with `outcomes` in the order of `seeding`. Each event keeps one posterior draw."""
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"--simulations must be from 1 to {MAX_SIMULATIONS}, not {simulations}.")
    size, known = len(seeding), [*map(seeding.index, run(seeding, rounds, Recorded(played), top_four).qualified)]
    runs = _runs(outcomes, POD_SIZE * rounds + 2, np.random.default_rng(0))
    recorded, batch = recorded_places(seeding, played, rounds + 1), max(1, _BATCH_PAIRS // size**2)
    titles, places = np.zeros(size), np.zeros(size)
    with task("Simulating the event", -(-simulations // batch)) as advance:
        for done in range(0, simulations, batch):
            events = Events(np.stack(list(islice(runs, min(batch, simulations - done)))), recorded)
            wins = events.play_pods(rounds)
            qualified = np.tile(known, (len(wins), 1)) if known else qualifiers(wins)
            titles += np.bincount(events.play_bracket(qualified), minlength=size)
            places += np.bincount(qualified.ravel(), minlength=size)
            advance()
    return EventOdds((titles / simulations).tolist(), {TOP_FOUR: (places / simulations).tolist()})


def _runs(outcomes: Outcomes, games: int, rng: Rng) -> Iterator[Floats]:
    """Yield, without end, log times as games x entrants, each table from one posterior draw."""
    while True:
        times = np.stack([outcomes.sample(rng) for _ in range(games)])
        yield from (times[:, draw] for draw in rng.permutation(times.shape[1]))
