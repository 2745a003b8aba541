"""Holds what an import is allowed to do, and what it reports having done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from seedrank.core.records import Status


@dataclass(frozen=True)
class Permissions:
    """The things that an import may do unasked. Only the league's sheet may change the races that came from it.

    `stored` is what to do with a stored race of the same name. `forced` tells by a race's name whether to accept its
    oddities.
    """

    new: Sequence[str] = ()
    stored: Literal["add", "replace"] | None = None
    forced: Callable[[str], bool] = lambda race: False
    is_sheet: bool = False


@dataclass(frozen=True, slots=True)
class LostEntry:
    """A result that a file has stopped giving. `racer_id` is None once its racer, having no other, is deleted."""

    racer_id: str | None
    status: Status
    seconds: float | None
    lost_at: datetime


@dataclass(frozen=True, slots=True)
class ShownEntry:
    racer: str
    status: Status
    seconds: float | None
    forfeit_seconds: float | None


@dataclass(frozen=True, slots=True)
class Difference:
    """The changes that an import makes to one race. `corrected` and `facts` hold pairs of old and new."""

    race: str
    started_at: datetime
    new: list[ShownEntry]
    gone: list[ShownEntry]
    corrected: list[tuple[ShownEntry, ShownEntry]]
    facts: dict[str, tuple[object, object]]


@dataclass
class Imported:
    """The outcome of an import, with races given by key.

    `lookalikes` has, for a new racer, the names that differ from theirs only in spelling. `renamed_races` and
    `renamed_racers` give the new name by the old. `hidden` numbers the corrections that hide new racers in doubt.
    """

    league: str
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    new_racers: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    lookalikes: dict[str, list[str]] = field(default_factory=dict)
    forced: list[str] = field(default_factory=list)
    held_until: dict[str, datetime] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    renamed_races: dict[str, str] = field(default_factory=dict)
    renamed_racers: dict[str, str] = field(default_factory=dict)
    hidden: list[int] = field(default_factory=list)
