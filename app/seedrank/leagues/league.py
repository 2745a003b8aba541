"""Defines a league: the rule that selects its races, and how it is fitted and ranked."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from seedrank.core.records import MAP_RANDO_CATEGORY, Eligibility, Priors, fold, version_key
from seedrank.core.text import counted
from seedrank.leagues.listed_names import ListedName, RaceNames
from seedrank.leagues.modes import ModeRule, Modes, seed_rules
from seedrank.leagues.patterns import InfoPatterns
from seedrank.leagues.points import Points
from seedrank.leagues.seed_rule import Choices, SeedRule, Strict
from seedrank.leagues.sheet import Sheet

MAIN = "main"
DEFAULT_MODEL = "form"
# This value of `progression` stands for Tricky and the community's race presets built on it.
TRICKY_LIKE = "Tricky-like"

Name = Annotated[str, StringConstraints(pattern=r"^[\w][\w. -]{0,62}$")]
Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]


def _sources(value: object) -> str | tuple[str, ...]:
    """Check `learn_from`. An empty list names no further goal, and so is the default."""
    if isinstance(value, str) and fold(value) in ("goal", "none"):
        return fold(value)
    goals: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(goal, str) and goal.strip() and goal.isprintable() for goal in goals):
        raise ValueError('it must be "goal", "none" or a list of further goals, such as ["Map Rando Tournament"]')
    if "none" in map(fold, goals):
        raise ValueError('"none" stands alone, as in learn_from = "none", and not in a list of goals')
    return tuple(goal.strip() for goal in goals if fold(goal) != "goal") or "goal"


class LeaguePriors(Strict):
    typical_finish_minutes: tuple[float, float] | None = None
    skill_factor: float = Field(default=2, gt=1, le=100)
    difficulty_factor: float = Field(default=2, gt=1, le=100)

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.typical_finish_minutes and not 0 < self.typical_finish_minutes[0] < self.typical_finish_minutes[1]:
            raise ValueError("typical_finish_minutes must be a shorter and then a longer time, such as [30, 90]")
        return self


class League(SeedRule):
    """A league with no `category` holds imported races alone. An empty list of choices admits everything."""

    name: Name
    category: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,50}$", to_lower=True)] | None = None
    races: RaceNames = ()
    info: InfoPatterns = ()
    goal: Choices = ()
    goal_seasons: bool = True
    custom_goals: bool = False
    versions: Choices = ()
    min_version: str | None = None
    max_version: str | None = None
    since: date | None = None
    until: date | None = None
    history_from: Name | None = None
    learn_from: Annotated[Literal["goal", "none"] | tuple[str, ...], BeforeValidator(_sources)] = "goal"
    sheet: Sheet | None = None
    reveal_at: Moment | None = None
    too_fast_share: float = Field(default=0.25, ge=0, lt=1)
    modes: Modes = ()

    model: str | None = None
    schedule: str | None = None
    min_finishes: int = Field(default=5, ge=0)
    active_days: int = Field(default=180, ge=1)
    priors: LeaguePriors = LeaguePriors()
    points: Points | None = None

    @field_validator("modes")
    @classmethod
    def _has_seeds_to_name(cls, modes: ModeRule, info: ValidationInfo) -> ModeRule:
        if (named := list(seed_rules(modes))) and info.data.get("category") != MAP_RANDO_CATEGORY:
            raise ValueError(f'{named[0]!r} needs a pattern, since only category = "{MAP_RANDO_CATEGORY}" has seeds')
        return modes

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.goal and not self.category:
            raise ValueError('a goal needs a category, such as category = "smr"')
        if self.info and not self.category:
            raise ValueError("info needs a category, since only rooms have info text")
        if self.modes and not self.category:
            raise ValueError("modes needs a category. Imported races take their mode from a column named mode")
        if self.learn_from != "goal" and not self.category:
            raise ValueError("learn_from needs a category. Imported races either count or are left out")
        if self.has_seed_rule and self.category != MAP_RANDO_CATEGORY:
            raise ValueError(f'only category = "{MAP_RANDO_CATEGORY}" has seed settings to select by')
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until")
        if self.min_version and self.max_version and version_key(self.min_version) > version_key(self.max_version):
            raise ValueError("min_version is later than max_version")
        if self.history_from and not self.since:
            raise ValueError("history_from needs since, the season's first day")
        return self

    @property
    def picks_races(self) -> bool:
        return bool(self.races or self.info)

    @cached_property
    def race_digests(self) -> frozenset[str]:
        return frozenset(name.digest for name in self.races)

    @property
    def entrants(self) -> tuple[ListedName, ...]:
        return (self.points and self.points.entrants) or ()

    @property
    def has_version_rule(self) -> bool:
        return bool(self.versions or self.min_version or self.max_version)

    @property
    def model_name(self) -> str:
        return self.model or DEFAULT_MODEL

    @property
    def learns_from_others(self) -> bool:
        """Say whether rooms that do not count inform the fit. The case study's models keep to the league's own."""
        return self.learn_from != "none" and self.model_name == DEFAULT_MODEL

    @property
    def further_goals(self) -> tuple[str, ...]:
        return () if isinstance(self.learn_from, str) else self.learn_from

    @property
    def eligibility(self) -> Eligibility:
        return Eligibility(self.min_finishes, self.active_days)

    @property
    def model_priors(self) -> Priors:
        minutes = self.priors.typical_finish_minutes
        seconds = (minutes[0] * 60, minutes[1] * 60) if minutes else None
        return Priors(seconds, self.priors.skill_factor, self.priors.difficulty_factor)

    @property
    def rule(self) -> str:
        """Say in words which races count."""
        goal = either(self.goal) + (", or a season of it" if self.goal and self.goal_seasons else "")
        of_rooms = {
            "info text": self.info and "that matches its pattern",
            "goal": goal,
            "skill": either(self.skill),
            "progression": either(self.progression),
            "settings preset": either(self.settings_preset),
            **{label: either(values) for label, values in self.settings.items()},
            "version": either(self.versions),
            "from version": self.min_version,
            "up to version": self.max_version,
        }
        # Names and patterns stay out of the words, which are public, because they may name a hidden racer.
        parts: dict[str, object] = {
            "category": self.category,
            counted(len(self.races), "race"): self.races
            and ("by name, and rooms by these" if self.info else "by name"),
            **(of_rooms if self.info or not self.races else {}),
            "learning from": "counted races alone" if self.learn_from == "none" else None,
            "learning also from goal": either(self.further_goals),
            "since": self.since,
            "until": self.until,
            "history from": self.history_from,
        }
        stated = [f"{label} {value}" for label, value in parts.items() if value]
        return "; ".join(stated if self.category else ["imported races", *stated])


def either(choices: tuple[str, ...]) -> str:
    return " or ".join(choices)


BUILT_IN = League(
    name=MAIN,
    category=MAP_RANDO_CATEGORY,
    goal=("Map Rando",),
    skill=("Hard",),
    progression=(TRICKY_LIKE,),
    priors=LeaguePriors(typical_finish_minutes=(30, 90)),
)
