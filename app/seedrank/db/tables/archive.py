"""Declares the tables of what the sites and imported files said.

Every listed race and seed is stored and leagues select later, so changing a league needs no request. A room's info text
is not stored, since it can name a racer who is later erased.
"""

from sqlalchemy import ARRAY, Boolean, CheckConstraint, Column, Double, Index, Integer, LargeBinary, Table, Text, text

from seedrank.db.tables.base import Moment, keys, metadata, optional, racer_reference, reference, required

racers = Table(
    "racers",
    metadata,
    *keys("id"),
    *required(Text, "name"),
    *optional(Text, "discriminator", "url"),
    Column("file_id", Text, comment="A digest of the `racer_id` that results files give an imported racer."),
    Column("id_digest", Text, comment="The id by which the public knows an imported racer."),
    Column("other_names", ARRAY(Text), nullable=False, server_default="{}", comment="Digests, as of former names."),
    Column("held_until", Moment, comment="Set while all of their races are held back."),
    # These two follow from the corrections in force.
    Column("hidden", Boolean, nullable=False, server_default="false"),
    reference("merged_into", "racers.id", on_delete="SET NULL"),
)

races = Table(
    "races",
    metadata,
    *keys("name"),
    Column("category", Text),
    reference("imported_into", "leagues.name"),
    *required(Moment, "started_at"),
    *optional(Moment, "ended_at"),
    *optional(Text, "goal", "version", "corrected_seed", "mode"),
    *required(Boolean, "custom_goal", "team_race", "recorded", "listed"),
    *required(ARRAY(Text), "seeds"),
    Column("digest", Text, nullable=False, comment="Of the race as it was read, so that an unchanged one is skipped."),
    Column("title", Text, comment="An imported race's name as given, less erased names, while its key is masked."),
    Column("title_digest", Text, comment="Of that name as given, so that importing it again finds the race."),
    Column(
        "shown_goal",
        Text,
        comment="A custom goal with hidden racers' names masked. Null until it has been searched for them.",
    ),
    Column("sheet", Text, comment="A digest of the address of the sheet that it came from."),
    *optional(Moment, "reveal_at"),
    Column("held_until", Moment, comment="Its own `reveal_at` or else its league's, if that was still to come."),
    Column(
        "file_order",
        Integer,
        comment="An imported race's place among those with its start, from 1. It is 0 if no file's order was kept.",
    ),
    Index("races_held_until_index", "held_until", postgresql_where=text("held_until IS NOT NULL")),
    CheckConstraint("(category IS NULL) <> (imported_into IS NULL)", name="one_source"),
)

entries = Table(
    "entries",
    metadata,
    reference("race", "races.name", primary_key=True),
    Column("position", Integer, primary_key=True),
    racer_reference("SET NULL", index=True),
    *required(Text, "status"),
    *optional(Double, "seconds", "forfeit_seconds"),
    *optional(Integer, "place", "site_score", "site_score_change"),
    CheckConstraint("status IN ('done', 'dnf', 'dq') AND (status = 'done') = (seconds IS NOT NULL)", name="result"),
)

seeds = Table(
    "seeds",
    metadata,
    *keys("name"),
    *optional(Text, "version", "settings_preset", "skill_preset", "progression_preset", "last_error"),
    Column("page", LargeBinary, comment="Compressed with zlib. Kept so that a better parser needs no second request."),
    Column("failures", Integer, nullable=False, server_default="0"),
    *optional(Moment, "retry_at"),
)

seed_settings = Table(
    "seed_settings",
    metadata,
    reference("seed", "seeds.name", primary_key=True),
    *keys("section", "label"),
    *required(Text, "value"),
)

versions = Table("versions", metadata, *keys("version"), *required(Integer, "position"))
