"""Round-robin pods, regrouped by wins each round, then a bracket for the top four of the standings."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeVar

from seedrank.core.errors import InputError
from seedrank.core.records import NO_FINISH, Contest
from seedrank.events.pods.standings import ranking

POD_SIZE = 4
MAX_ENTRANTS, MAX_ROUNDS = 512, 10
# The result between two entrants, or None if they are yet to play.
Referee = Callable[[str, str], Contest | None]
_Racer = TypeVar("_Racer")


@dataclass(frozen=True)
class Game:
    pod: int
    racer: str
    opponent: str
    result: Contest | None

    @property
    def winner(self) -> str | None:
        """None if it is unplayed or level."""
        if self.result is None or self.result[self.racer] == self.result[self.opponent]:
            return None
        return min(self.result, key=self.result.__getitem__)

    @property
    def outcome(self) -> str | None:
        """From the racer's side."""
        if self.result is None:
            return None
        return {self.racer: "win", self.opponent: "loss", None: "level"}[self.winner]


@dataclass(frozen=True)
class Stage:
    name: str
    pods: list[list[str]]
    games: list[Game]

    @property
    def finished(self) -> bool:
        return all(game.result is not None for game in self.games)


@dataclass
class Progress:
    """An event up to its first unfinished stage. `kept` says that the standings would not give these `qualified`."""

    stages: list[Stage] = field(default_factory=list)
    qualified: list[str] = field(default_factory=list)
    kept: bool = False
    champion: str | None = None

    def play(self, name: str, pods: list[list[str]], referee: Referee) -> Stage:
        pairs = [(number, *pair) for number, pod in enumerate(pods, 1) for pair in combinations(pod, 2)]
        self.stages.append(Stage(name, pods, [Game(pod, one, other, referee(one, other)) for pod, one, other in pairs]))
        return self.stages[-1]


class Recorded:
    """A referee who knows results already played. Each pair's results are used in their order."""

    def __init__(self, contests: Sequence[Contest]) -> None:
        self._results: defaultdict[frozenset[str], deque[Contest]] = defaultdict(deque)
        for contest in contests:
            for one, other in combinations(contest, 2):
                self._results[frozenset((one, other))].append({one: contest[one], other: contest[other]})

    def __call__(self, one: str, other: str) -> Contest | None:
        waiting = self._results.get(frozenset((one, other)))
        return waiting.popleft() if waiting else None

    def unused(self) -> list[Contest]:
        return [result for waiting in self._results.values() for result in waiting]


def run(seeding: Sequence[str], rounds: int, referee: Referee, top_four: Sequence[str] = ()) -> Progress:
    """`seeding` is best first, and breaks every tie. A `top_four` goes through the pods whatever the standings say."""
    check_entrants(len(seeding))
    check_rounds(rounds)
    progress, games = Progress(), list[Game]()
    for number in range(1, rounds + 1):
        stage = progress.play(f"round {number}", _regrouped(seeding, games) if games else snaked(seeding), referee)
        if not stage.finished:
            return progress
        games += stage.games
    leaders = ranking(seeding, [game.result for game in games if game.result])[:POD_SIZE]
    progress.qualified = list(top_four) or leaders
    progress.kept = progress.qualified != leaders
    _play_bracket(progress, referee)
    return progress


def run_in_order(
    seeding: Sequence[str], rounds: int, contests: Sequence[Contest], top_four: Sequence[str] = ()
) -> tuple[Progress, list[int]]:
    """A result counts only for a game that is due at its time. Also returns the positions of those that gave none."""
    used, unused = list[Contest](), list[int]()
    progress, due = Progress(), set[frozenset[str]]()
    for position, contest in enumerate(contests):
        if not (due or progress.champion):
            progress = run(seeding, rounds, Recorded(used), top_four)
            due = {frozenset((game.racer, game.opponent)) for game in progress.stages[-1].games if not game.result}
        pairs = due & set(map(frozenset, combinations(contest, 2)))
        used += [{racer: contest[racer] for racer in pair} for pair in pairs]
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
    """Fours, with up to three pods of three. Five entrants share one pod."""
    count = 1 if entrants == POD_SIZE + 1 else -(-entrants // POD_SIZE)
    return [entrants // count + (pod < entrants % count) for pod in range(count)]


def snaked(seeding: Sequence[_Racer]) -> list[list[_Racer]]:
    """Dealt back and forth, so that pods are equally strong."""
    pods: list[list[_Racer]] = [[] for _ in pod_sizes(len(seeding))]
    for number, racer in enumerate(seeding):
        lap, at = divmod(number, len(pods))
        pods[-1 - at if lap % 2 else at].append(racer)
    return pods


def _regrouped(seeding: Sequence[str], games: Sequence[Game]) -> list[list[str]]:
    """By share of games won so far, since pods may differ in size."""
    scores = defaultdict(list)
    for game in games:
        for racer in (game.racer, game.opponent):
            tied = game.winner is None and game.result is not None and game.result[racer] != NO_FINISH
            scores[racer].append(0.5 if tied else game.winner == racer)
    ordered = iter(sorted(seeding, key=lambda racer: -sum(scores[racer]) / len(scores[racer])))
    return [[next(ordered) for _ in range(size)] for size in pod_sizes(len(seeding))]


def _play_bracket(progress: Progress, referee: Referee) -> None:
    """First meets last. With three left the first has a bye, and a level game goes to the higher qualifier."""
    alive = progress.qualified
    while len(alive) > 1:
        byes = alive[: len(alive) % 2]
        playing = alive[len(byes) :]
        pairs = [[playing[at], playing[-1 - at]] for at in range(len(playing) // 2)]
        stage = progress.play("semifinals" if len(alive) > 2 else "final", pairs, referee)
        if not stage.finished:
            return
        alive = sorted(byes + [game.winner or game.racer for game in stage.games], key=alive.index)
    progress.champion = alive[0]
