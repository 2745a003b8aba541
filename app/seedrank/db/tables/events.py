"""Every stored event. Other tables refer to entrants by seed, so hiding and erasing need reach only `event_entrants`,
and the replaced racers in `event_decisions`.

An event has either a `name` and rules, and then follows its results, or else the `analysis` that it is the latest
answer to, such as `event pods`.
"""

from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    Identity,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.sql.functions import now

from seedrank.db.tables.base import Moment, metadata, optional, racer_reference, reference, required

_NAMED_OR_ANALYSIS = "(analysis IS NULL) = (num_nulls(name, format, seeded_by, source, best_of, modes) = 0)"


def _event_key() -> Column[Any]:
    return reference("event_id", "events.id", Integer, primary_key=True)


events = Table(
    "events",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    reference("league", "leagues.name", nullable=False),
    *optional(Text, "name", "analysis", "format", "seeded_by", "source"),
    *optional(Integer, "best_of", "pod_rounds", "champion_seed", "fit_id"),
    *optional(Moment, "since", "until"),
    Column("created_at", Moment, nullable=False, server_default=now()),
    Column("digest", Text, comment="Of its entrants and matches, so that odds of an earlier state are never stored."),
    *optional(ARRAY(Text), "modes", "rounds"),
    *optional(ARRAY(Integer), "top_four", "top_four_pod_winners"),
    # Unlike jsonb, json keeps the rounds in their order.
    Column("lengths", JSON, nullable=False, server_default="{}"),
    Column("third_place", Boolean, nullable=False, server_default="false"),
    Column("withdrawn", ARRAY(Integer), nullable=False, server_default="{}"),
    UniqueConstraint("league", "name", name="events_league_name_key"),
    UniqueConstraint("league", "analysis", name="events_league_analysis_key"),
    CheckConstraint(_NAMED_OR_ANALYSIS, name="named_or_analysis"),
)

event_entrants = Table(
    "event_entrants",
    metadata,
    _event_key(),
    Column("seed", Integer, primary_key=True),
    racer_reference("SET NULL"),
    *optional(Text, "newcomer"),
    *required(Boolean, "order_determined"),
    *optional(Double, "p_title"),
    *optional(ARRAY(Double), "p_reach"),
)

# These rows hold what a results file said.
event_results = Table(
    "event_results",
    metadata,
    _event_key(),
    *(Column(name, Integer, primary_key=True) for name in ("position", "seed")),
    *required(Double, "place"),
)

# These races were asked for by name.
event_races = Table("event_races", metadata, _event_key(), reference("race", "races.name", primary_key=True))

# These rows hold what an organiser entered by hand. The record `Decision` describes the columns.
event_decisions = Table(
    "event_decisions",
    metadata,
    _event_key(),
    Column("number", Integer, primary_key=True),
    *required(Text, "kind"),
    *required(Moment, "entered_at"),
    *optional(Moment, "undone_at"),
    *optional(Integer, "seed", "opponent_seed", "match", "wins", "losses", "game_count"),
    reference("race", "races.name"),
    racer_reference("SET NULL"),
    *optional(Text, "newcomer"),
)

# These rows hold every game that the source gives, with the match that took it, so that the public can replay them.
event_games_taken = Table(
    "event_games_taken",
    metadata,
    _event_key(),
    Column("position", Integer, primary_key=True),
    reference("race", "races.name"),
    *required(ARRAY(Integer), "seeds"),
    *required(ARRAY(Double), "places"),
    *required(Moment, "known_at"),
    *optional(Integer, "match"),
)

event_matches = Table(
    "event_matches",
    metadata,
    _event_key(),
    Column("match", Integer, primary_key=True),
    *required(Text, "side", "round", "state"),
    *required(Integer, "round_order", "wins", "losses"),
    *optional(Integer, "pod", "seed", "opponent_seed", "winner_seed", "winner_to"),
    *optional(Text, "slot", "opponent_slot", "decided_by"),
    *optional(Double, "p_win"),
)

event_pairings = Table(
    "event_pairings",
    metadata,
    _event_key(),
    *(Column(name, Integer, primary_key=True) for name in ("seed", "opponent_seed")),
    *required(Double, "p_win", "bits"),
)

# The entrants of standings are seeded by their rank.
event_standings = Table(
    "event_standings",
    metadata,
    _event_key(),
    Column("seed", Integer, primary_key=True),
    *required(Integer, "component"),
    *required(Double, "elo", "p_best_in_component", "wins", "losses"),
    *optional(Double, "elo_se"),
    *optional(Integer, "race_count"),
    *optional(Moment, "first_race_at", "last_race_at"),
)
