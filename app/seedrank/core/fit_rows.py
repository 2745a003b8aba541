"""Types the rows that a fit publishes. `model` and `ratings` make them, and `db` has a table for each."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict


class Skill(TypedDict):
    skill: float
    skill_q05: float
    skill_q95: float


class SkillRow(Skill):
    racer_id: str
    race_count: int
    active: bool
    provisional: bool


class CurveRow(Skill):
    racer_id: str
    at: datetime


class Trend(TypedDict):
    trend: float | None
    trend_q05: float | None
    trend_q95: float | None


class ProfileRow(Trend):
    racer_id: str
    forfeit_count: int
    finishes_known: int
    component: int
    last_raced_at: datetime
    typical_seconds: float
    line_seconds: float
    spread: float
    p_forfeit: float | None
    p_forfeit_easy: float | None
    p_forfeit_typical: float | None
    p_forfeit_hard: float | None


class PairRow(TypedDict):
    """Each sequence runs over opponents, by slot."""

    racer_id: str
    slot: int
    component: int
    p_more_skilled: Sequence[float]
    p_beats: Sequence[float]
    p_both_forfeit: Sequence[float] | None
    p_forfeit: Sequence[float] | None
    typical_seconds: Sequence[float]
    line_seconds: Sequence[float]
    seconds_q05: Sequence[float]
    seconds_q95: Sequence[float]
    wins: list[int]
    losses: list[int]


class Difficulty(TypedDict):
    difficulty: float
    difficulty_q05: float
    difficulty_q95: float
    typical_seconds: float


class RaceRow(Difficulty):
    race: str
    seed: str
    version: str
    component: int
    informs: bool


class VersionRow(Difficulty):
    version: str
    race_count: int


class ModeRow(TypedDict):
    mode: str
    race_count: int
    informing_race_count: int
    typical_seconds: float
    seconds_q05: float
    seconds_q95: float


class ModeSkill(Skill):
    racer_id: str
    mode_offset: float
    mode_offset_q05: float
    mode_offset_q95: float
    typical_seconds: float
    race_count: int
    forfeit_count: int
    finishes_known: int
    provisional: bool


class ModeSkillRow(ModeSkill):
    mode: str


class EntryRow(TypedDict):
    race: str
    racer_id: str
    expected_seconds: float
    percentile: float | None
    p_forfeit: float | None
    skill_effect: float


class EntryFitRow(EntryRow):
    untimed: bool


class Subject(TypedDict):
    """A parameter's value belongs to this. A racer's id goes in `racer_id` alone, where erasure reaches it."""

    racer_id: str | None
    key: str | None
    label: str | None


class ParameterRow(Subject):
    name: str
    axis: str
    mean: float
    sd: float
    q05: float
    q50: float
    q95: float
    rhat: float
    ess_bulk: float
    ess_tail: float
    left_tail_shape: float
    right_tail_shape: float


class SuspectRow(Subject):
    position: int
    name: str
    axis: str
    rhat: float
    ess: float


class CheckRow(TypedDict):
    """Each list holds one value, or one per bin of a histogram."""

    kind: str
    statistic: str
    race: str | None
    racer_id: str | None
    edges: list[float] | None
    observed: list[float]
    q05: list[float]
    q25: list[float]
    q50: list[float]
    q75: list[float]
    q95: list[float]
    p_higher: list[float]


class DrawsRow(TypedDict):
    purpose: str
    racer_id: str | None
    content: bytes


class SeedDrawsRow(TypedDict):
    seed: str
    content: bytes


class ModeSummary(TypedDict):
    """This is a row of `dashboard.modes`."""

    league: str
    mode: str | None
    race_count: int
    typical_seconds: float
    seconds_q05: float
    seconds_q95: float
    informing_race_count: int
    has_offsets: bool | None


class ModeStanding(ModeSkill):
    """This is a row of `dashboard.mode_leaderboard`."""

    league: str
    fit_id: int
    mode: str | None
    name: str
    discriminator: str | None
    rank: int | None
    active: bool
    overall_rank: int | None


class FitTables(TypedDict):
    """These are a fit's rows, by the name of their table."""

    skills: list[SkillRow]
    skill_curves: list[CurveRow]
    profiles: list[ProfileRow]
    pairs: list[PairRow]
    race_difficulties: list[RaceRow]
    version_difficulties: list[VersionRow]
    modes: list[ModeRow]
    mode_skills: list[ModeSkillRow]
    entry_fits: list[EntryFitRow]
    parameters: list[ParameterRow]
    checks: list[CheckRow]
    draws: list[DrawsRow]
    seed_draws: list[SeedDrawsRow]
