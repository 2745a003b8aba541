"""Describes what the service and the website tell each other about open rooms."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from seedrank.core.records import Racer, Row, Status

UNNAMED = "(unnamed)"


@dataclass(frozen=True)
class OpenRoom:
    """A room as the website lists it. `reason` says why no league counts it, and `checked_at` when it was last read."""

    name: str
    state: str
    goal: str
    started_at: datetime | None
    entrant_count: int | None
    league: str | None
    reason: str | None
    followed: bool
    checked_at: datetime | None
    # The website adds these names once it knows that none of them is withheld.
    racers: Sequence[str] | None = None


@dataclass(frozen=True)
class Roster:
    """Who is in a room from `at` on. `racers` have public ids, and leave out those of its `size` who are not shown."""

    at: datetime
    state: str
    racers: tuple[Racer, ...]
    size: int
    with_results: frozenset[str] = frozenset()
    started_at: datetime | None = None

    @property
    def ids(self) -> set[str]:
        return {racer.id for racer in self.racers}


@dataclass(frozen=True)
class Attendance:
    """A room's rosters, oldest first. Who was in it before the first is not known."""

    opened_at: datetime
    rosters: tuple[Roster, ...]

    @property
    def everyone(self) -> set[Racer]:
        return {racer for roster in self.rosters for racer in roster.racers}

    def roster_at(self, at: datetime) -> Roster | None:
        return next((each for each in reversed(self.rosters) if each.at <= at), None)


@dataclass(frozen=True)
class Chance:
    """One racer's odds in a room. `number` stays theirs all through a race, and tells nothing of their account."""

    number: int
    racer_id: str | None
    label: str
    status: Status | None
    newcomer: bool
    p_win: float
    # This is the chance of taking the first place that is still open.
    p_next: float
    p_forfeit: float | None
    seconds_q05: float | None
    seconds_q50: float | None
    seconds_q95: float | None


def chances_of(forecast: Row, labels: Sequence[str], numbers: Sequence[int]) -> tuple[Chance, ...]:
    """Return a forecast's racers: finishers by their times, then those still running by their odds, then forfeits."""
    racers = forecast["racers"]
    place = sum(racer["status"] == "done" for racer in racers)
    chances = (
        Chance(
            number,
            racer["racer_id"],
            label,
            racer["status"],
            racer["newcomer"],
            racer["p_win"],
            0.0 if racer["status"] else racer["p_places"][place],
            racer["p_forfeit"],
            *(racer[f"seconds_q{share}"] for share in ("05", "50", "95")),
        )
        for number, label, racer in zip(numbers, labels, racers, strict=True)
    )
    # A room lists its entrants in finishing order, so a tie must not keep that order.
    return tuple(
        sorted(chances, key=lambda c: (c.status == "dnf", not c.status, -c.p_next, c.seconds_q50 or 0, c.number))
    )


@dataclass(frozen=True)
class Frame:
    """A room's odds from `at` on, or the `refusal` that says why it had none."""

    at: datetime
    state: str
    started_at: datetime | None
    elapsed_seconds: float = 0
    chances: tuple[Chance, ...] = ()
    refusal: str | None = None
    mode: str | None = None


@dataclass(frozen=True)
class RoomOdds:
    """A room's frames, oldest first, with the last one's forecast in full as `predict --room` gives it.

    The frames of the `missing` moments are still to be worked out.
    """

    revision: int
    frames: tuple[Frame, ...]
    forecast: Row | None
    missing: frozenset[datetime] = frozenset()

    def frame_at(self, at: datetime) -> Frame | None:
        later = bisect_right(self.frames, at, key=lambda frame: frame.at)
        frame = self.frames[later - 1] if later else None
        return frame if frame and not any(frame.at < each <= at for each in self.missing) else None


@dataclass(frozen=True)
class Interest:
    """The website's request: the rooms asked for, the revisions that it has, and its latest `withheld` checksum."""

    watched: frozenset[str]
    revisions: Mapping[str, int]
    withheld: str | None
    wants_health: bool = False
    # This asks who is in every listed room.
    wants_rosters: bool = False
    # For some rooms, this is the moment whose frame a delayed viewer is waiting for.
    awaited: Mapping[str, datetime] = field(default_factory=dict)


@dataclass(frozen=True)
class Health:
    """The kind and subject of each alarm at a moment, or None if the database could not be read."""

    at: datetime
    alarms: tuple[tuple[str, str], ...] | None


@dataclass(frozen=True)
class ServiceState:
    """The service's answer. Odds and rosters may be shown only while the `withheld` checksum is `odds_withheld`."""

    rooms: Mapping[str, OpenRoom] = field(default_factory=dict)
    # A room's odds are None where the website has that revision already.
    odds: Mapping[str, RoomOdds | None] = field(default_factory=dict)
    # This says whether each category's open rooms could be read at the last try, and is None before the first.
    reachable: Mapping[str, bool | None] = field(default_factory=dict)
    odds_withheld: str | None = None
    # This names the leagues that are served, the default first, and is None until they have been read.
    leagues: tuple[str, ...] | None = None
    health: Health | None = None
    attendance: Mapping[str, Attendance] = field(default_factory=dict)
    # This is set once every room that can be read is in `attendance`.
    has_rosters: bool = False
