"""Lists the fields of the API's replies about events. A reply holds these and no others."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from seedrank.events.records import DecidedBy, DecisionKind, Format, SeededBy
from seedrank.public.records import Chance

Seed = Annotated[int, Field(description="A place in the seeding, from 1.")]
OddsFit = Annotated[int | None, Field(description="The fit that the odds are from. Null while there are none.")]
OrderDetermined = Annotated[bool, Field(description="False if the results could not separate this seed from the next.")]


class EventRules(BaseModel):
    league: str
    event: str
    format: Format
    best_of: int = Field(description="The most games that count in a match of the first round.")
    third_place: bool = Field(description="Whether the semifinals' losers play a match.")
    modes: list[str] = Field(description="The mode of each game of the longest match. Empty if none was given.")
    seeded_by: SeededBy
    results_from: Literal["file", "rooms", "races"]
    since: datetime | None = Field(description="Races that start earlier are not used.")
    fit_id: OddsFit


class EventSummary(EventRules):
    """A row of `dashboard.events`."""

    until: datetime | None = Field(description="Races that start later are not used.")
    lengths: dict[str, int] = Field(description="`best_of` by round. Empty if all rounds are alike.")
    pod_rounds: int | None
    created_at: datetime
    finished: bool = Field(description="True once no match is left to play.")
    champion_seed: int | None
    champion_id: str | None
    champion_name: str | None


class Person(BaseModel):
    racer_id: str | None = Field(description="Null for a newcomer, and for a hidden or erased racer.")
    name: str = Field(description="A hidden or erased racer is `Anonymous`.")


class SeededPerson(Person):
    seed: Seed


class Placing(SeededPerson):
    place: int = Field(description="Racers who went out in the same round share one.")
    withdrawn: bool


Placings = Annotated[list[Placing], Field(description="Best first. Empty while the title is open.")]


class NextMatch(BaseModel):
    """A racer's next match, from their own side."""

    match: int
    round: str
    best_of: int
    opponent_id: str | None
    opponent_name: str | None
    waits_for: int | None = Field(description="The match that decides the opponent, until that is known.")
    wins: int
    losses: int
    p_win: Chance | None


class Outlook(SeededPerson):
    withdrawn: bool
    place: int | None = Field(description="Null while the title is open.")
    next: NextMatch | None
    status: str = Field(description="Where they stand, in words that follow their name.")
    order_determined: OrderDetermined


class BracketEntrant(Outlook):
    p_title: Chance | None
    p_reach: dict[str, float] | None = Field(description="The chance of being in each round, by its name.")


class Match(BaseModel):
    """A match of a bracket. A bye is no match."""

    match: int = Field(description="Its number, in an order of play.")
    side: Literal["winners", "losers", "third", "final"]
    round: str
    round_order: int
    state: Literal["waiting", "due", "done", "skipped"]
    best_of: int
    seed: int | None = Field(description="Null until it is known who plays.")
    racer_id: str | None
    name: str | None
    slot: str | None = Field(description="Where the racer comes from, as `seed 1`, `winner of 4` or `loser of 4`.")
    opponent_seed: int | None
    opponent_id: str | None
    opponent_name: str | None
    opponent_slot: str | None
    wins: int
    losses: int
    winner_seed: int | None
    winner_id: str | None
    winner_name: str | None
    winner_to: int | None = Field(description="The match that the winner plays next.")
    decided_by: DecidedBy | None = Field(description="Null if its games decide.")
    races: list[str] = Field(description="The races that were its games, in order.")
    p_win: float | None = Field(description="The racer's chance of the match from this score. Null unless it is due.")


class Decision(BaseModel):
    """An organiser entered this by hand."""

    number: int
    kind: DecisionKind
    entered_at: datetime
    undone_at: datetime | None
    summary: str


class Bracket(EventRules):
    """An elimination bracket as it stands."""

    format: Literal["single", "double"]
    rules: str = Field(description="The format and the matches' lengths, in words.")
    champion: SeededPerson | None
    placings: Placings
    entrants: list[BracketEntrant] = Field(description="By seed.")
    matches: list[Match]
    decisions: list[Decision] = Field(description="Those in force.")
    unused_races: list[str] = Field(description="Races between entrants for which no match was due.")
    warnings: list[str]


class PodEntrant(Outlook):
    seeding: Seed
    p_title: Chance | None = None
    p_bracket: float | None = Field(default=None, description="The chance of reaching the top four.")


class Pair(Person):
    seeding: Seed
    opponent_id: str | None
    opponent_name: str
    opponent_seeding: Seed


class PodGame(Pair):
    stage: str
    stage_order: int
    pod: int | None
    result: Literal["win", "loss", "level"] | None = Field(description="From the racer's side. Null until played.")
    winner_name: str | None


class Pods(EventRules):
    """Round-robin pods and their top four, as they stand."""

    format: Literal["pods"]
    stage: str = Field(description="The latest stage to be drawn.")
    champion: Person | None
    placings: Placings
    entrants: list[PodEntrant] = Field(description="By seed.")
    pods: list[list[Person]] = Field(description="The pods or pairings of this stage.")
    qualified: list[Person] = Field(description="The top four in order, once every pod game is played.")
    qualified_by: str | None
    games: list[PodGame]
    unused_results: list[Pair]
