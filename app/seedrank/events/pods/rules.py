"""The rules of pods: round robins, regrouped by wins each round, then a bracket for the top four of the standings.

`odds` states the same rules for thousands of events at once. A test holds the two together.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from seedrank.core.errors import InputError
from seedrank.core.records import NO_FINISH
from seedrank.events.pods.standings import ranking
from seedrank.events.records import Result

POD_SIZE = 4
MAX_ENTRANTS, MAX_ROUNDS = 512, 10
# A referee gives the result between two seeds, or None if they are yet to play.
Referee = Callable[[int, int], Result | None]


@dataclass(frozen=True)
class PodGame:
    pod: int
    racer: int
    opponent: int
    result: Result | None

    @property
    def winner(self) -> int | None:
        """Return the winner's seed, or None if the game is unplayed or level."""
        if self.result is None or self.result[self.racer] == self.result[self.opponent]:
            return None
        return min(self.result, key=self.result.__getitem__)


@dataclass(frozen=True)
class Stage:
    name: str
    pods: list[list[int]]
    games: list[PodGame]

    @property
    def finished(self) -> bool:
        return all(game.result is not None for game in self.games)


@dataclass
class Played:
    """An event up to its first unfinished stage. `kept` says that the standings would not give these `qualified`."""

    stages: list[Stage] = field(default_factory=list)
    qualified: list[int] = field(default_factory=list)
    kept: bool = False
    champion: int | None = None

    def play(self, name: str, pods: list[list[int]], referee: Referee) -> Stage:
        pairs = [(number, *pair) for number, pod in enumerate(pods, 1) for pair in combinations(pod, 2)]
        games = [PodGame(pod, one, other, referee(one, other)) for pod, one, other in pairs]
        self.stages.append(Stage(name, pods, games))
        return self.stages[-1]


class Recorded:
    """A referee who knows results already played. Each pair's results are used in their order."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._results: defaultdict[frozenset[int], deque[Result]] = defaultdict(deque)
        for result in results:
            for one, other in combinations(result, 2):
                self._results[frozenset((one, other))].append({one: result[one], other: result[other]})

    def __call__(self, one: int, other: int) -> Result | None:
        waiting = self._results.get(frozenset((one, other)))
        return waiting.popleft() if waiting else None

    def unused(self) -> list[Result]:
        return [result for waiting in self._results.values() for result in waiting]


def run(seeding: Sequence[int], rounds: int, referee: Referee, top_four: Sequence[int] = ()) -> Played:
    """Play pods as far as the referee has results. `seeding` is best first, and breaks every tie.

    A `top_four` that is given qualifies whatever the standings say.
    """
    check_entrants(len(seeding))
    check_rounds(rounds)
    played, games = Played(), list[PodGame]()
    for number in range(1, rounds + 1):
        stage = played.play(f"round {number}", _regrouped(seeding, games) if games else snaked(seeding), referee)
        if not stage.finished:
            return played
        games += stage.games
    leaders = ranking(seeding, [game.result for game in games if game.result])[:POD_SIZE]
    played.qualified = list(top_four) or leaders
    played.kept = played.qualified != leaders
    _play_bracket(played, referee)
    return played


def run_in_order(
    seeding: Sequence[int], rounds: int, results: Sequence[Result], top_four: Sequence[int] = ()
) -> tuple[Played, list[int]]:
    """Play pods, counting a result only for a game that was then due. Also return the positions of the rest."""
    used, unused = list[Result](), list[int]()
    played, due = Played(), set[frozenset[int]]()
    for position, result in enumerate(results):
        if not (due or played.champion):
            played = run(seeding, rounds, Recorded(used), top_four)
            due = {frozenset((game.racer, game.opponent)) for game in played.stages[-1].games if not game.result}
        pairs = due & set(map(frozenset, combinations(result, 2)))
        used += [{racer: result[racer] for racer in pair} for pair in pairs]
        unused += [] if pairs else [position]
        due -= pairs
    return run(seeding, rounds, Recorded(used), top_four), unused


def check_entrants(entrants: int) -> None:
    if not 2 <= entrants <= MAX_ENTRANTS:
        raise InputError(f"An event needs from 2 to {MAX_ENTRANTS} entrants, not {entrants}.")


def check_rounds(rounds: int) -> None:
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"--rounds must be from 1 to {MAX_ROUNDS}, not {rounds}.")


def pod_sizes(entrants: int) -> list[int]:
    """Return the sizes of the pods: fours, with up to three pods of three. Five entrants share one pod."""
    count = 1 if entrants == POD_SIZE + 1 else -(-entrants // POD_SIZE)
    return [entrants // count + (pod < entrants % count) for pod in range(count)]


def snaked(seeding: Sequence[int]) -> list[list[int]]:
    """Deal the entrants back and forth into pods, so that those are equally strong."""
    pods: list[list[int]] = [[] for _ in pod_sizes(len(seeding))]
    for number, racer in enumerate(seeding):
        lap, at = divmod(number, len(pods))
        pods[-1 - at if lap % 2 else at].append(racer)
    return pods


def _regrouped(seeding: Sequence[int], games: Sequence[PodGame]) -> list[list[int]]:
    """Group the entrants by their share of games won so far, since pods may differ in size."""
    scores = defaultdict(list)
    for game in games:
        for racer in (game.racer, game.opponent):
            tied = game.winner is None and game.result is not None and game.result[racer] != NO_FINISH
            scores[racer].append(0.5 if tied else game.winner == racer)
    ordered = iter(sorted(seeding, key=lambda racer: -sum(scores[racer]) / len(scores[racer])))
    return [[next(ordered) for _ in range(size)] for size in pod_sizes(len(seeding))]


def _play_bracket(played: Played, referee: Referee) -> None:
    """Play first against last. Of three the first has a bye, and a level game goes to the higher qualifier."""
    alive = played.qualified
    while len(alive) > 1:
        byes = alive[: len(alive) % 2]
        playing = alive[len(byes) :]
        pairs = [[playing[at], playing[-1 - at]] for at in range(len(playing) // 2)]
        stage = played.play("semifinals" if len(alive) > 2 else "final", pairs, referee)
        if not stage.finished:
            return
        alive = sorted(byes + [game.winner or game.racer for game in stage.games], key=alive.index)
    played.champion = alive[0]
