"""Defines the frozen types that every package shares."""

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
# A race that does not count still informs skills. One from before a season also makes its finishers less provisional.
Role = Literal["counts", "history", "informs"]

MAP_RANDO_CATEGORY = "smr"
HEADLINE = "Seed Info"
PROGRESSION_DETAILS = "Item progression details"
NO_VERSION = ""
NEWCOMER_SITE_SCORE = 833
# A trend is over so many days, and takes so many finishes within them.
TREND_DAYS, TREND_FINISHES = 90, 3
# This starts the id of the nameless row that an erased account leaves.
ERASED = "erased/"
# A hidden or erased racer is shown under this name.
ANONYMOUS = "Anonymous"

# A contest gives each racer's place or time in one race, and lower is better.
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
    """One racer's result in a race.

    `racer_id` is None for a deleted account. `seconds` is set only for a finish, and `forfeit_seconds` only for a `dnf`
    whose time from the start is known.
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
    """A race is a room of the site, or is imported if it has no `category`. `seeds` holds every seed that it names."""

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
    # These leagues pick the race for something that it does not hold, such as its room's info text. It is not stored.
    picked_by: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Seed:
    """A seed holds what its page says: the version, and the settings by section and label."""

    name: str
    version: str
    settings: Mapping[tuple[str, str], str]


@dataclass(frozen=True, slots=True)
class ModelRace:
    """This is a race as a model sees it. Rooms with one `seed` share a difficulty. `settings` are headline rows."""

    name: str
    started_at: datetime
    seed: str
    entries: tuple[Entry, ...]
    version: str = NO_VERSION
    settings: Mapping[str, str] = field(default_factory=dict)
    role: Role = "counts"
    # The mode is empty for a race that has none.
    mode: str = ""


@dataclass(frozen=True, slots=True)
class Priors:
    """Priors say what a league expects before any race. With no typical finish, its own times set the scale."""

    typical_finish_seconds: tuple[float, float] | None = None
    skill_factor: float = 2.0
    difficulty_factor: float = 2.0


@dataclass(frozen=True, slots=True)
class Eligibility:
    """Eligibility says how many finishes a racer needs to be ranked, and how recently they must have raced."""

    min_finishes: int = 5
    active_days: int = 180


@dataclass(frozen=True, slots=True)
class Rulings:
    """Rulings say what organisers ruled in or out of a league. An exclusion maps to its public reason, or to ""."""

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
    """Return the entry as the site gives it, with no racer if the account was erased."""
    return replace(entry, racer_id=None) if is_erased(entry.racer_id) else entry


def site_score_after(entry: Entry) -> int | None:
    """Return the racer's score on the site once the race was over, or None if the site shows none."""
    if entry.site_score_change is None:
        return entry.site_score
    return max(0, (NEWCOMER_SITE_SCORE if entry.site_score is None else entry.site_score) + entry.site_score_change)


def fold(name: str) -> str:
    """Return the form in which two typed names are compared."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def version_key(version: str) -> tuple[tuple[int, ...], bool, str]:
    """Return a key that sorts versions by their numbers, with a DEV build just before its release."""
    numbers = tuple(int(number) for number in re.findall(r"\d{1,18}", version))
    return numbers, "dev" not in version.casefold(), version
