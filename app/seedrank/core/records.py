"""The frozen types that every package shares."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

Status = Literal["done", "dnf", "dq"]
Row = dict[str, Any]

MAP_RANDO_CATEGORY = "smr"
HEADLINE = "Seed Info"
PROGRESSION_DETAILS = "Item progression details"
NO_VERSION = ""
NEWCOMER_SITE_SCORE = 833
# Starts the id of the nameless row that an erased account leaves.
ERASED = "erased/"
# How a hidden or erased racer is shown.
ANONYMOUS = "Anonymous"

# Each racer's place or time in one race; lower is better.
Contest = Mapping[str, float]
NO_FINISH = math.inf


@dataclass(frozen=True, slots=True)
class Racer:
    id: str
    name: str
    discriminator: str | None = None
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """One result. `racer_id` is None for a deleted account, and `seconds` is set for a finish alone.

    `forfeit_seconds` counts from the start, and is set for a `dnf` alone, where it is known.
    """

    racer_id: str | None
    status: Status
    seconds: float | None = None
    place: int | None = None
    site_score: int | None = None
    site_score_change: int | None = None
    forfeit_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Race:
    """A room of the site, or with no `category` an imported race. `seeds` holds every seed that it names."""

    name: str
    started_at: datetime
    entries: tuple[Entry, ...]
    category: str | None = None
    ended_at: datetime | None = None
    goal: str | None = None
    custom_goal: bool = False
    team_race: bool = False
    recorded: bool = False
    listed: bool = True
    seeds: tuple[str, ...] = ()
    version: str | None = None
    mode: str | None = None
    # An imported race shows nowhere before this.
    reveal_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Seed:
    """A seed's page: its version, and its rows by section and label."""

    name: str
    version: str
    settings: Mapping[tuple[str, str], str]


@dataclass(frozen=True, slots=True)
class CountedRace:
    """A race as a model sees it. Rooms with one `seed` share a difficulty; `settings` are its headline rows."""

    name: str
    started_at: datetime
    seed: str
    entries: tuple[Entry, ...]
    version: str = NO_VERSION
    settings: Mapping[str, str] = field(default_factory=dict)
    # False for a race that only informs skills, from before a season.
    in_season: bool = True
    # Empty for a race of no mode.
    mode: str = ""


@dataclass(frozen=True, slots=True)
class Priors:
    """What a league believes before it sees a race. With no typical finish, its own times set the scale."""

    typical_finish_seconds: tuple[float, float] | None = None
    skill_factor: float = 2.0
    difficulty_factor: float = 2.0


@dataclass(frozen=True, slots=True)
class Eligibility:
    """Who is ranked."""

    min_finishes: int = 5
    active_days: int = 180


@dataclass(frozen=True, slots=True)
class Rulings:
    """What organisers have ruled in or out of one league. An exclusion maps to its public reason, or else to ""."""

    included_races: Set[str] = frozenset()
    excluded_races: Mapping[str, str] = field(default_factory=dict)
    excluded_racers: Mapping[str, str] = field(default_factory=dict)
    # The key is a race and a racer.
    excluded_entries: Mapping[tuple[str, str], str] = field(default_factory=dict)


def full_name(racer: Racer) -> str:
    """Return the racer's name with any digits that tell it from a namesake's, as in `Ann#1234`."""
    return f"{racer.name}#{racer.discriminator}" if racer.discriminator else racer.name


def short_digest(identity: str) -> str:
    """Return twelve characters that stand for an id or a name in an address, and tell nothing of it."""
    return hashlib.blake2b(identity.encode(), digest_size=6).hexdigest()


def id_digest_of(racer_id: str) -> str | None:
    """Return the public id of an imported racer, whose own id may be an e-mail address. Other racers need none."""
    return short_digest(racer_id) if racer_id.startswith("import/") else None


def public_id(racer_id: str) -> str:
    """Return the id that the public layer gives a racer. A public id is returned as it is."""
    return id_digest_of(racer_id) or racer_id


def is_erased(racer_id: str | None) -> bool:
    return bool(racer_id and racer_id.startswith(ERASED))


def anonymised(entry: Entry) -> Entry:
    """As the site gives it: an erased account's entries belong to nobody."""
    return replace(entry, racer_id=None) if is_erased(entry.racer_id) else entry


def fold(name: str) -> str:
    """The form in which two typed names are compared."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def version_key(version: str) -> tuple[tuple[int, ...], bool, str]:
    """Orders versions by their numbers, with a DEV build just before its release."""
    numbers = tuple(int(number) for number in re.findall(r"\d{1,18}", version))
    return numbers, "dev" not in version.casefold(), version
