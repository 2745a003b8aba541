"""Declares the tables of leagues, what they select, and organisers' corrections."""

from sqlalchemy import ARRAY, Boolean, Column, Identity, Integer, Table, Text, func
from sqlalchemy.dialects.postgresql import JSONB

from seedrank.db.tables.base import Moment, keys, league_key, metadata, optional, racer_reference, reference, required

leagues = Table(
    "leagues",
    metadata,
    *keys("name"),
    *required(JSONB, "definition"),
    *required(Text, "rule", "model"),
    *optional(Text, "category", "history_from", "counted_digest"),
    # This is set in the very transaction that changes its races, so a killed process leaves nothing to repair.
    Column("stale", Boolean, nullable=False, server_default="true"),
    Column("revision", Integer, nullable=False, server_default="0", comment="Rises whenever what counts changes."),
)

# Its one row, if any, holds what the last good configuration file said beyond each league's own definition.
configuration = Table("configuration", metadata, *required(ARRAY(Text), "leagues"), *optional(Text, "default_league"))

race_selection = Table(
    "race_selection",
    metadata,
    league_key(),
    reference("race", "races.name", primary_key=True, index=True),
    *required(Boolean, "included"),
    Column("informs", Boolean, nullable=False, server_default="false"),
    *optional(Text, "reason_code", "reason", "admitted_by", "mode"),
    Column("digest", Text, comment="Of the race as the model sees it; null if it does not."),
    Column("revision", Integer, nullable=False, comment="The league's revision when the digest last changed."),
    *required(Moment, "changed_at"),
)

left_out_entries = Table(
    "left_out_entries",
    metadata,
    league_key(),
    reference("race", "races.name", primary_key=True),
    Column("position", Integer, primary_key=True),
    *required(Text, "reason_code", "reason"),
)

site_scores = Table(
    "site_scores", metadata, league_key(), racer_reference(primary_key=True), *required(Integer, "score")
)

# The names in a league's `points.entrants` mean these racers.
registered_racers = Table("registered_racers", metadata, league_key(), racer_reference(primary_key=True))

corrections = Table(
    "corrections",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    *required(Text, "kind", "reason"),
    reference("league", "leagues.name"),
    reference("race", "races.name"),
    racer_reference(),
    reference("into_racer_id", "racers.id"),
    *optional(Text, "seed"),
    Column("public", Boolean, nullable=False, server_default="false"),
    Column("shown_reason", Text, comment="The reason with hidden racers' names masked."),
    Column("made_at", Moment, nullable=False, server_default=func.now()),
    *optional(Moment, "undone_at"),
)
