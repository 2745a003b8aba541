"""How each league's published sheet last read."""

from sqlalchemy import Column, Integer, Table, Text

from seedrank.store.tables.base import Moment, league_key, metadata, optional

sheets = Table(
    "sheets",
    metadata,
    league_key(),
    Column("digest", Text, comment="Of what was read and what is stored, so that an unchanged sheet is not parsed."),
    *optional(Moment, "last_attempt_at", "last_sync_at", "paused_until"),
    Column("failures", Integer, nullable=False, server_default="0"),
    *optional(Text, "last_error"),
)
