"""Named events. Results and matches refer to entrants by seed, so only `event_entrants` says who anyone is."""

from typing import Any

from sqlalchemy import ARRAY, Boolean, Column, Double, Identity, Integer, Table, Text, UniqueConstraint, func

from seedrank.db.tables.base import Moment, metadata, optional, racer_reference, reference, required


def _event_key() -> Column[Any]:
    return reference("event_id", "events.id", Integer, primary_key=True)


events = Table(
    "events",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    reference("league", "leagues.name", nullable=False),
    *required(Text, "name", "format", "seeded_by", "source"),
    *required(Integer, "best_of"),
    *optional(Integer, "pod_rounds", "champion_seed", "fit_id"),
    *required(ARRAY(Text), "modes"),
    *optional(Moment, "since", "until"),
    Column("created_at", Moment, nullable=False, server_default=func.now()),
    Column("digest", Text, comment="Of its entrants and matches, so that odds of an earlier state are never stored."),
    *optional(ARRAY(Text), "rounds"),
    *optional(ARRAY(Integer), "top_four", "top_four_pod_winners"),
    UniqueConstraint("league", "name", name="events_league_name_key"),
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

# What a results file said.
event_results = Table(
    "event_results",
    metadata,
    _event_key(),
    *(Column(name, Integer, primary_key=True) for name in ("position", "seed")),
    *required(Double, "place"),
)

# Races that were asked for by name.
event_races = Table("event_races", metadata, _event_key(), reference("race", "races.name", primary_key=True))

event_matches = Table(
    "event_matches",
    metadata,
    _event_key(),
    Column("match", Integer, primary_key=True),
    *required(Text, "side", "round", "state"),
    *required(Integer, "round_order", "wins", "losses"),
    *optional(Integer, "pod", "seed", "opponent_seed", "winner_seed", "winner_to"),
    *optional(Text, "slot", "opponent_slot"),
    *optional(Double, "p_win"),
)
