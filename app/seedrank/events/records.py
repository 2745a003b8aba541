"""The frozen types that describe an event: what is fixed at its start, and what follows from its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from seedrank.events.wording import event_format

Format = Literal["single", "double", "pods"]
SeededBy = Literal["file", "points", "rating", "skill", "list"]
# A result gives each seed's place or time in one game or race. Lower is better.
Result = Mapping[int, float]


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
    """How an event is played. `modes` has one mode for each game of a series, or is empty."""

    format: Format
    best_of: int = 1
    pod_rounds: int | None = None
    modes: tuple[str, ...] = ()

    @property
    def in_words(self) -> str:
        return event_format(self.format, self.best_of, self.pod_rounds, self.modes)


@dataclass(frozen=True)
class Source:
    """Where results come from: a `file`, the league's counted `rooms`, or named `races`."""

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
class Event:
    """A tournament, with its entrants in the order of their seeds. Only a named one keeps a `top_four`."""

    league: str | None
    name: str | None
    rules: Rules
    entrants: Sequence[Entrant]
    seeded_by: SeededBy
    source: Source
    top_four: TopFour | None = None

    @property
    def seeds(self) -> range:
        return range(1, len(self.entrants) + 1)


@dataclass(frozen=True)
class MatchRow:
    """A match as it stands. The view `event_matches` describes each field."""

    match: int
    side: Literal["winners", "losers", "final", "pods"]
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


@dataclass(frozen=True)
class Progress:
    """How far its `games` have brought an event. Those that fit no match are `unused`."""

    event: Event
    games: Sequence[Game]
    matches: list[MatchRow]
    champion: int | None
    unused: list[Game]
    # The rest is for pods alone. `used` holds the result of each game that was played, in order.
    used: Sequence[Result] = ()
    # Pods have a top four once every pod game is played. It is `kept` if the standings would give another.
    qualified: Sequence[int] = ()
    kept: bool = False

    @property
    def played_on(self) -> bool:
        """Return whether a game of the pods' top four has been played."""
        return bool(self.qualified) and any(each.side != "pods" and each.state == "done" for each in self.matches)

    @property
    def pod_winners(self) -> list[int]:
        return [each.winner_seed or 0 for each in self.matches if each.side == "pods"]
