"""Declares the tables of how each league's sheet last read, and of what sheets and files have lost lately."""

from sqlalchemy import Column, Double, Integer, Table, Text

from seedrank.db.tables.base import Moment, keys, league_key, metadata, optional, racer_reference, reference, required

sheets = Table(
    "sheets",
    metadata,
    league_key(),
    Column("digest", Text, comment="Of what was read and what is stored, so that an unchanged sheet is not parsed."),
    *optional(Moment, "last_attempt_at", "last_sync_at", "paused_until"),
    Column("failures", Integer, nullable=False, server_default="0"),
    *optional(Text, "last_error"),
)

# These entries have left an imported race, and serve only to know the race or the racer again after a slip. They
# stand apart, so that no view or other reader of `entries` needs a rule for them.
lost_entries = Table(
    "lost_entries",
    metadata,
    reference("race", "races.name", primary_key=True),
    Column("position", Integer, primary_key=True),
    racer_reference("SET NULL"),
    *required(Text, "status"),
    *optional(Double, "seconds"),
    *required(Moment, "lost_at"),
)

# These are digests of the names of racers who were deleted with their last result, so that a correction can name them.
lost_names = Table("lost_names", metadata, league_key(), *keys("digest"), *required(Moment, "lost_at"))

# A sheet is broken for lacking these races or their rows, so `drop` may delete them.
missing_races = Table("missing_races", metadata, reference("race", "races.name", primary_key=True))
