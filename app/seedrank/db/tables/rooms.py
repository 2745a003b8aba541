"""Declares the tables of what rooms' pages and texts showed. They stand apart, as an edited race is replaced whole."""

from sqlalchemy import Boolean, Column, Double, Integer, Table, Text

from seedrank.db.tables.base import Moment, league_key, metadata, optional, racer_reference, reference, required

# A page that was asked for was read unless `retry_at` is set. It holds only while the race keeps these times.
room_pages = Table(
    "room_pages",
    metadata,
    reference("race", "races.name", primary_key=True),
    *required(Moment, "started_at", "ended_at"),
    *required(Integer, "failures"),
    *optional(Moment, "retry_at"),
    *optional(Text, "last_error"),
)

page_findings = Table(
    "page_findings",
    metadata,
    reference("race", "races.name", primary_key=True),
    racer_reference(primary_key=True, index=True),
    *optional(Double, "forfeit_seconds"),
    Column("unready", Boolean, nullable=False, comment="Disqualified before the start."),
)

# A league's patterns found this mode in a room's text, which is itself never stored.
matched_modes = Table(
    "matched_modes", metadata, league_key(), reference("race", "races.name", primary_key=True), *required(Text, "mode")
)

# A league's `info` was found in this room's text.
matched_rooms = Table("matched_rooms", metadata, league_key(), reference("race", "races.name", primary_key=True))

mode_crawls = Table(
    "mode_crawls",
    metadata,
    league_key(),
    Column("digest", Text, nullable=False, comment="Of the `modes` that every stored room has been matched against."),
)
