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


class Score(BaseModel):
    """This is what a racer scored in one race of a league that has points."""

    score: float | None = Field(description="For the kind `adjusted`, null until a fit has seen the race.")
    par_seconds: Seconds | None
    counted: bool = Field(description="Whether it is in the racer's total.")
    dropped: Literal["first", "drop_best", "best"] | None = Field(description="The setting that keeps it out.")
    registered: bool = Field(description="Whether the racer is among the table's entrants, if it lists any.")


class ScoredRace(Score):
    """One race's part in a racer's points."""

    race: str
    started_at: datetime
    status: Literal["done", "dnf", "dq"]
    seconds: Seconds | None
    place: int | None = Field(description="Among the counted finishes.")


class PointsStanding(BaseModel):
    """A row of `dashboard.points`."""

    rank: int = Field(description="Racers with equal points share the better one.")
    name: str
    points: float
    racer_id: str
    discriminator: str | None
    race_count: int = Field(description="Races with a score, forfeits included.")
    counted_race_count: int = Field(description="How many of them are in the total.")
    forfeit_count: int
    races: list[str] = Field(description="The races with a score, oldest first.")
    scores: list[float] = Field(description="The score in each of `races`.")


class RaceResult(Result):
    """An entry of a race. A hidden or deleted racer keeps their place, and has no id, name, change or points."""

    racer_id: str | None  # type: ignore[assignment]
    name: str | None  # type: ignore[assignment]
    label: str | None = Field(description="The name, with what tells it from a namesake's in this race.")
    points: Score | None = Field(description="Null unless the league has points and counts this entry.")


class Race(BaseModel):
    """A stored race, as one league sees it."""

    league: str
    race: str
    source: Literal["racetime", "import"]
    url: str | None = Field(description="The room. Null if imported.")
    category: str | None
    goal: str | None = Field(description="Null if imported. A custom goal's text is withheld.")
    custom_goal: bool | None
    team_race: bool | None
    recorded: bool | None = Field(description="Whether racetime.gg's own rating counts it.")
    listed: bool
    started_at: datetime
    ended_at: datetime | None
    mode: str | None
    seed: str | None
    linked_seeds: list[str] = Field(description="Every seed that the room links.")
    version: str | None
    version_order: int | None
    settings_preset: str | None
    skill_preset: str | None
    progression_preset: str | None
    included: bool = Field(description="Whether the league counts it.")
    informs: bool = Field(description="It does not count, but informs skills.")
    reason_code: str | None
    reason: str | None = Field(description="Why it does not count.")
    difficulty: float | None = Field(description="In log time, against the average seed. Null until it is fitted.")
    difficulty_q05: float | None
    difficulty_q95: float | None
    typical_seconds: float | None = Field(description="An average racer's time on its seed, in seconds.")
    results: list[RaceResult]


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


class SeriesRacer(BaseModel):
    racer_id: str | None
    name: str
    newcomer: bool
    p_win: float = Field(description="The chance of winning the series from this score.")
    p_next_game: float | None = Field(description="The chance of winning the next game. Null once the series is over.")
    p_scores: dict[str, float] = Field(description="The chance of winning by each score, such as `2-1`.")


class SeriesForecast(BaseModel):
    """The odds of a series. A game that both forfeit is played again."""

    league: str
    model: str
    fit_id: int
    models_modes: bool = Field(description="Whether the fit tells modes apart.")
    best_of: int
    score: list[int] = Field(description="The games that each racer has won so far.")
    modes: list[str] = Field(description="The mode of each game. Empty for the league's recent mix.")
    racers: list[SeriesRacer] = Field(description="In the order asked.")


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
