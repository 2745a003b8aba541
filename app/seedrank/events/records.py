"""The frozen types that describe an event: what is fixed at its start, and what follows from its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import inf
from typing import Literal

from seedrank.events.wording import event_format

Format = Literal["single", "double", "pods"]
SeededBy = Literal["file", "points", "rating", "skill", "list"]
# A result gives each seed's place or time in one game or race. Lower is better.
Result = Mapping[int, float]
# This is the place of a racer whom a file gives the whole match.
WALKOVER = -inf
DecidedBy = Literal["hand", "walkover", "withdrawal"]
DecisionKind = Literal["result", "withdrawal", "replacement", "set aside"]


@dataclass(frozen=True)
class Entrant:
    """A stored racer, who may be hidden or erased, or else the name of a newcomer."""

    racer_id: str | None
    newcomer: str | None = None
    order_determined: bool = True

    @property
    def key(self) -> str:
        return self.racer_id or self.newcomer or ""


@dataclass(frozen=True)
class Rules:
    """Rules say how an event is played. `modes` has one mode for each game of the longest series, or is empty.

    `best_of` is the length of the first round's matches. `lengths` has every round's in order, unless all are alike.
    """

    format: Format
    best_of: int = 1
    pod_rounds: int | None = None
    modes: tuple[str, ...] = ()
    lengths: Mapping[str, int] = field(default_factory=dict)
    third_place: bool = False

    def length_of(self, round_name: str) -> int:
        return self.lengths.get(round_name, self.best_of)

    @property
    def longest(self) -> int:
        return max(self.lengths.values(), default=self.best_of)

    @property
    def in_words(self) -> str:
        return event_format(vars(self))


@dataclass(frozen=True)
class Source:
    """An event's results come from a `file`, the league's `rooms`, or named `races`."""

    kind: Literal["file", "rooms", "races"]
    results: Sequence[Result] = ()
    races: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None


@dataclass(frozen=True)
class TopFour:
    """The seeds that pods have played on from, in order, and who had then won each pod game (0 for a level one)."""

    seeds: Sequence[int]
    pod_winners: Sequence[int]


@dataclass(frozen=True)
class Decision:
    """A decision is what an organiser entered by hand, on top of an event's source.

    A `result` gives `match` to `seed`, and has no `wins` if it is a walkover. The match then had `game_count` games.
    In a `withdrawal`, `match` is the last that `seed` had reached. A `replacement` swaps the racer of `seed` for
    `other` when it is entered and again when it is undone, so once stored, `other` is the one who is out.
    """

    number: int
    kind: DecisionKind
    entered_at: datetime
    undone_at: datetime | None = None
    seed: int | None = None
    opponent_seed: int | None = None
    match: int | None = None
    wins: int | None = None
    losses: int | None = None
    game_count: int | None = None
    race: str | None = None
    other: Entrant | None = None


@dataclass(frozen=True)
class Event:
    """A tournament, with its entrants in the order of their seeds. Only a named one has the last two fields."""

    league: str | None
    name: str | None
    rules: Rules
    entrants: Sequence[Entrant]
    seeded_by: SeededBy
    source: Source
    top_four: TopFour | None = None
    # These are in the order entered, and include those that were undone.
    decisions: Sequence[Decision] = ()

    @property
    def seeds(self) -> range:
        return range(1, len(self.entrants) + 1)


@dataclass(frozen=True)
class MatchRow:
    """A match as it stands. The view `event_matches` describes each field."""

    match: int
    side: Literal["winners", "losers", "third", "final", "pods"]
    round: str
    round_order: int
    state: Literal["waiting", "due", "done", "skipped"]
    seed: int | None
    opponent_seed: int | None
    wins: int
    losses: int
    winner_seed: int | None
    pod: int | None = None
    slot: str | None = None
    opponent_slot: str | None = None
    winner_to: int | None = None
    decided_by: DecidedBy | None = None

    @property
    def seeds(self) -> list[int]:
        """Return the seeds who are known to be in the match."""
        return [seed for seed in (self.seed, self.opponent_seed) if seed]


@dataclass(frozen=True)
class EventOdds:
    """An event's chances. Lists run over the seeds, `p_reach` is by round, and `p_win` is by due match."""

    p_title: Sequence[float]
    p_reach: Mapping[str, Sequence[float]]
    p_win: Mapping[int, float] = field(default_factory=dict)
    fit_id: int | None = None


@dataclass(frozen=True)
class Game:
    """A result among entrants. One from a file has no `race` and no `started_at`."""

    result: Result
    race: str | None = None
    started_at: datetime | None = None
    # This is its race's place among the imported ones with the same start, or 0.
    file_order: int = 0
    # This is when its room ended. Storing gives any other game the moment at which it was first seen.
    known_at: datetime | None = None

    @property
    def turn(self) -> tuple[float, int]:
        """Return a key that sorts games as they were played, and is equal where their order is not known."""
        return self.started_at.timestamp() if self.started_at else 0, self.file_order


@dataclass(frozen=True)
class Progress:
    """This is how far its `games` have brought an event. Those that fit no match are `unused`."""

    event: Event
    games: Sequence[Game]
    matches: list[MatchRow]
    champion: int | None
    unused: list[Game]
    # In a bracket, this has the number of the match that took each game, by the game's position.
    taken_by: Mapping[int, int] = field(default_factory=dict)
    # The rest is for pods alone. `used` holds the result of each game that was played, in order.
    used: Sequence[Result] = ()
    # Pods have a top four once every pod game is played. It is `kept` if the standings would give another.
    qualified: Sequence[int] = ()
    kept: bool = False

    def games_of(self, match: int) -> list[Game]:
        return [self.games[position] for position, number in self.taken_by.items() if number == match]

    @property
    def played_on(self) -> bool:
        """Return whether a game of the pods' top four has been played."""
        return bool(self.qualified) and any(each.side != "pods" and each.state == "done" for each in self.matches)

    @property
    def pod_winners(self) -> list[int]:
        return [each.winner_seed or 0 for each in self.matches if each.side == "pods"]
