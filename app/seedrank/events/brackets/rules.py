"""The rules of single and double elimination: who meets whom, and who goes on. Seeds count from 1."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple

from seedrank.core.series import Score, wins_needed
from seedrank.events.records import Result

Side = Literal["winners", "losers", "final"]


class Slot(NamedTuple):
    """A place in a match, to be filled by a seed, or by the winner or loser of the match with this number."""

    kind: Literal["seed", "winner", "loser"]
    number: int


@dataclass(frozen=True)
class Match:
    """A match of the draw. A `reset` replays the grand final if its second racer wins that."""

    number: int
    slots: tuple[Slot, Slot]
    reset: bool = False


@dataclass(frozen=True)
class Round:
    name: str
    side: Side
    matches: list[Match]
    byes: list[Slot]


@dataclass
class Series:
    """A match as it stands. A seed is None while an earlier match is open."""

    seeds: tuple[int | None, int | None]
    score: Score = (0, 0)
    winner: int | None = None
    # False for a reset that the grand final made needless.
    needed: bool = True

    @property
    def state(self) -> Literal["waiting", "due", "done", "skipped"]:
        return "done" if self.winner else "due" if all(self.seeds) else "waiting" if self.needed else "skipped"


@dataclass
class Played:
    """A bracket as it stands, by match number. `unused` holds the positions of the results that fit no match."""

    series: dict[int, Series] = field(default_factory=dict)
    champion: int | None = None
    unused: list[int] = field(default_factory=list)


def draw_bracket(entrants: int, *, double: bool) -> list[Round]:
    """Return a bracket's rounds in an order of play. The top seeds get the byes, and a bye is no match."""
    order = [1]
    while len(order) < entrants:
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    drawn, upper = _Draw(), [Slot("seed", seed) if seed <= entrants else None for seed in order]
    upper, lower = drawn.add("winners", _winners_name(len(upper), 1, double), upper)
    for number in range(2, len(order).bit_length()):
        if double:
            lower, _ = drawn.add("losers", drawn.losers_name(), lower)
        upper, dropped = drawn.add("winners", _winners_name(len(upper), number, double), upper)
        if double:
            meeting = [slot for pair in zip(_crossed(dropped, number), lower, strict=True) for slot in pair]
            lower, _ = drawn.add("losers", drawn.losers_name() if len(upper) > 1 else "losers' final", meeting)
    if double:
        drawn.add("final", "grand final", upper + lower)
        drawn.add("final", "reset", upper + lower, reset=True)
    return drawn.rounds


def matches_of(rounds: Sequence[Round]) -> list[Match]:
    return [match for each in rounds for match in each.matches]


def play(rounds: Sequence[Round], best_of: int, results: Sequence[Result], *, starts: Sequence[float] = ()) -> Played:
    """Play a bracket as far as the results go, using each pair's results in their order.

    If their `starts` are given, a result from before both racers had reached the match does not count.
    """
    needed, played, waiting = wins_needed(best_of), Played(), defaultdict[frozenset[int | None], deque[int]](deque)
    for position, result in enumerate(results):
        waiting[frozenset(result)].append(position)
    known, last_played = dict[Slot, int](), dict[int, float]()
    for match in matches_of(rounds):
        one, other = (slot.number if slot.kind == "seed" else known.get(slot) for slot in match.slots)
        series = played.series[match.number] = Series((one, other))
        if match.reset and played.champion in (one, None):
            series.seeds, series.needed = (None, None), not played.champion
            continue
        played.champion = None
        if one and other:
            queue, ready = waiting[frozenset((one, other))], max(last_played.get(seed, -inf) for seed in (one, other))
            while queue and needed not in series.score:
                position = queue.popleft()
                if (start := starts[position] if starts else 0) < ready:
                    played.unused.append(position)
                    continue
                (wins, losses), result = series.score, results[position]
                series.score = wins + (result[one] < result[other]), losses + (result[other] < result[one])
                last_played[one] = last_played[other] = start
            if needed in series.score:
                winner, loser = (one, other) if series.score[0] == needed else (other, one)
                known |= {Slot("winner", match.number): winner, Slot("loser", match.number): loser}
                # Whoever wins the last match is the champion.
                series.winner = played.champion = winner
    played.unused = sorted([*played.unused, *(position for queue in waiting.values() for position in queue)])
    return played


class _Draw:
    def __init__(self) -> None:
        self.rounds: list[Round] = []

    def add(
        self, side: Side, name: str, slots: Sequence[Slot | None], *, reset: bool = False
    ) -> tuple[list[Slot | None], list[Slot | None]]:
        """Add a round that pairs neighbours, and return its winners and its losers. None is an empty place."""
        new, before = Round(name, side, [], []), len(matches_of(self.rounds))
        winners, losers = list[Slot | None](), list[Slot | None]()
        for one, other in zip(slots[::2], slots[1::2], strict=True):
            if one and other:
                new.matches.append(match := Match(before + len(new.matches) + 1, (one, other), reset))
                winners.append(Slot("winner", match.number))
                losers.append(Slot("loser", match.number))
            else:
                new.byes.extend(filter(None, (one, other)))
                winners.append(one or other)
                losers.append(None)
        if new.matches:
            self.rounds.append(new)
        return winners, losers

    def losers_name(self) -> str:
        return f"losers' round {sum(each.side == 'losers' for each in self.rounds) + 1}"


def _winners_name(places: int, number: int, double: bool) -> str:
    name = {2: "final", 4: "semifinals", 8: "quarterfinals"}.get(places, f"round {number}")
    return f"winners' {name}" if double else name


def _crossed(dropped: Sequence[Slot | None], number: int) -> Sequence[Slot | None]:
    """Order the losers of a winners' round differently each time, which puts off rematches."""
    half = len(dropped) // 2
    swapped = [*dropped[half:], *dropped[:half]]
    return (dropped[::-1], swapped[::-1], swapped, dropped)[(number - 2) % 4]
