"""Lists the fields of each API reply. A reply holds these and no others, and `/openapi.json` describes them."""

from datetime import datetime
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import BaseModel, Field, create_model

from seedrank.core import explaining, fit_rows

Chance = Annotated[float, Field(description="A probability.")]
Seconds = Annotated[float, Field(description="In seconds.")]
Skill = Annotated[float, Field(description="In log time: higher is faster, and `1 - exp(-skill)` is the time saved.")]


class Fault(BaseModel):
    error: str = Field(description="One line for people.")
    close_names: list[str] = Field(description="For an unknown name, those that may have been meant.")


class RecentRaces(BaseModel):
    """A row of `dashboard.recent_races`: what became of the latest 100 listed races of a league's goals."""

    league: str
    since: datetime
    race_count: int
    counted_race_count: int
    informing_race_count: int
    unused_race_count: int = Field(description="Those that neither count nor inform.")
    informing_reasons: dict[str, int]
    unused_reasons: dict[str, int]


class League(BaseModel):
    league: str
    rule: str = Field(description="Which races count, in words.")
    model: str
    category: str | None
    history_from: str | None
    race_count: int
    informing_race_count: int = Field(description="Races that inform skills without counting.")
    recent_races: RecentRaces | None = Field(description="Null for a league of imported races.")
    unclaimed_goal: None = Field(default=None, description="Always null, since this advice is for the organiser.")
    left_out: dict[str, int] = Field(description="Listed races that do not count, by reason.")
    preview: None = Field(default=None, description="Always null, since a service stores each edit by itself.")


class Standing(BaseModel):
    """A row of `dashboard.leaderboard`. `_q05` and `_q95` are the ends of a 90% interval."""

    league: str
    fit_id: int
    model: str
    racer_id: str = Field(description="The site's user id. For an imported racer, the digest in their page's address.")
    name: str
    discriminator: str | None = Field(description="The digits after `#` in the full name.")
    rank: int | None = Field(description="Among active racers who are not provisional.")
    rank_q05: int | None
    rank_q95: int | None
    skill_rank: int = Field(description="Among everyone.")
    skill: Skill
    skill_q05: Skill
    skill_q95: Skill
    p_best: Chance | None
    typical_seconds: float | None = Field(description="Their skill as a time on a new seed, in seconds.")
    line_seconds: float | None = Field(description="The even over/under, with a forfeit as over.")
    p_forfeit: Chance | None
    p_forfeit_easy: Chance | None
    p_forfeit_typical: Chance | None
    p_forfeit_hard: Chance | None
    race_count: int
    forfeit_count: int
    finishes_known: int
    last_raced_at: datetime | None
    active: bool
    provisional: bool
    site_score: int | None
    version: str | None
    spread: float | None = Field(description="Half the width of the middle 80% of their times on a seed, in log time.")
    trend: float | None = Field(
        description="Their own change against the field's in 90 days. It takes 3 finishes in them."
    )
    trend_q05: float | None
    trend_q95: float | None
    component: int | None = Field(description="The group of racers that shared finishes link; 1 is the largest.")


def _fields_of(row: type) -> Any:
    """Return a base class with the fields of a typed row. A field's name says whether it is a skill or a time."""
    units = {
        "skill": Skill,
        "skill_q05": Skill,
        "skill_q95": Skill,
        "skill_before": Skill | None,
        "skill_after": Skill,
        "typical_seconds": Seconds,
    }
    fields: dict[str, Any] = {name: units.get(name, kind) for name, kind in get_type_hints(row).items()}
    return create_model(row.__name__, **fields)


class ModeStanding(_fields_of(fit_rows.ModeStanding)):  # type: ignore[misc]
    """A row of `dashboard.mode_leaderboard`. Counts are of races in the mode."""

    mode: str | None = Field(description="Null for the league's races that have none.")
    rank: int | None = Field(description="Among active racers who are not provisional in the mode.")
    mode_offset: float = Field(description="Their skill in the mode, less their overall skill.")


class RatingChange(_fields_of(explaining.RatingChange)):  # type: ignore[misc]
    """The change of skill and rank in the update that first counted a race, or first learnt from it."""


class Week(_fields_of(explaining.Week)):  # type: ignore[misc]
    """A row of `dashboard.weekly_movement`: how a racer has moved in the last seven days."""


class Result(BaseModel):
    race: str
    started_at: datetime
    racer_id: str
    name: str
    status: Literal["done", "dnf", "dq"]
    seconds: Seconds | None
    place: int | None
    entrants: int
    counted: bool
    informs: bool = Field(description="It does not count, but informs their skill.")
    reason_code: str | None
    reason: str | None = Field(description="Why it does not count.")
    expected_seconds: Seconds | None
    skill_effect: float | None
    change: RatingChange | None


class UnratedRacer(BaseModel):
    """A racer with no row on the leaderboard."""

    league: str
    racer_id: str
    name: str
    discriminator: str | None
    rank: int | None
    unranked_reason: str | None
    week: Week | None
    week_in_words: str | None
    modes: list[ModeStanding] = Field(description="Most raced first.")
    modes_without_offsets: list[str | None] = Field(description="Those in which nobody's offset can be told from zero.")
    results: list[Result] = Field(description="Newest first.")


class RatedRacer(Standing, UnratedRacer):
    """A racer with their row of the leaderboard."""


class Starter(BaseModel):
    """One racer's odds in a forecast. The times assume that the racer finishes."""

    racer_id: str | None
    name: str
    newcomer: bool
    only_informs: bool = Field(description="The fit knows them, but none of their races counts, so they have no rank.")
    status: Literal["done", "dnf"] | None = Field(description="Null while they run.")
    p_win: Chance
    p_places: list[float] = Field(description="The chance of each place, from the first.")
    p_under: Chance | None
    p_forfeit: Chance | None
    p_forfeit_easy: Chance | None
    p_forfeit_typical: Chance | None
    p_forfeit_hard: Chance | None
    line_seconds: float | None = Field(description="The even over/under, with a forfeit as over.")
    seconds_q05: Seconds | None
    seconds_q50: Seconds | None
    seconds_q95: Seconds | None


class Forecast(BaseModel):
    league: str
    model: str
    fit_id: int
    version: str | None
    seed: str | None
    mode: str | None = Field(description="Empty for a race of no mode. With `models_modes`, null is the recent mix.")
    models_modes: bool = Field(description="Whether the fit tells modes apart.")
    new_mode: bool = Field(description="The fit has no race in this mode.")
    elapsed_seconds: Seconds
    under_seconds: Seconds | None
    effective_draws: float | None = Field(description="During a race, the fewest draws behind any runner's odds.")
    models_forfeits: bool
    rests_on_prior: bool = Field(description="No chain of shared finishes links these racers.")
    p_no_finisher: Chance | None
    p_beats: list[list[float]] = Field(description="[i][j]: racer i finishes, and j forfeits or is slower.")
    racers: list[Starter] = Field(description="In the order asked.")


class RoomForecast(Forecast):
    room: str
    room_state: str
    warnings: list[str]


class OpenRoom(BaseModel):
    name: str
    state: str = Field(description="As racetime.gg has it: `open`, `invitational`, `pending` or `in_progress`.")
    goal: str
    started_at: datetime | None
    entrant_count: int | None
    league: str | None = Field(description="The league that would count it.")
    reason: str | None = Field(description="Why no league would.")
    followed: bool
    checked_at: datetime | None = Field(description="When the room itself was last read.")
    racers: list[str] | None = Field(description="Its entrants by name, without hidden ones. Null until it is read.")


class OpenRooms(BaseModel):
    site_reachable: bool = Field(description="If not, the rooms are as they were last seen.")
    rooms: list[OpenRoom]


class Alarm(BaseModel):
    kind: str
    subject: str


class Health(BaseModel):
    healthy: bool
    database: bool
    alarms: list[Alarm] = Field(description="`seedrank status` has each in full.")
