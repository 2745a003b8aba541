"""Declares the tables of crawls, jobs, alarms, Discord's messages and the installation."""

from sqlalchemy import BigInteger, Boolean, Column, Identity, Integer, Table, Text, UniqueConstraint, func

from seedrank.db.tables.base import Moment, keys, league_key, metadata, optional, racer_reference, reference, required

crawls = Table(
    "crawls",
    metadata,
    *keys("category"),
    Column("newest_ended_at", Moment, comment="With the next column, the span of the listing that has no gap."),
    *optional(Moment, "oldest_ended_at", "last_sync_at", "last_full_at", "last_attempt_at", "paused_until"),
    Column("reached_end", Boolean, nullable=False, server_default="false"),
    Column("backfilled", Boolean, nullable=False, server_default="false"),
    Column("count_gap", Integer, comment="The site's count less ours. A change means that the past has changed."),
    Column("failures", Integer, nullable=False, server_default="0"),
    *optional(Text, "last_error"),
)

unreadable_races = Table(
    "unreadable_races",
    metadata,
    *keys("race"),
    *required(Text, "category", "error"),
    Column("first_seen_at", Moment, nullable=False, server_default=func.now()),
)

job_runs = Table(
    "job_runs",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    *required(Text, "job", "subject", "status"),
    *required(Integer, "backend_pid"),
    Column("started_at", Moment, nullable=False, index=True),
    *optional(Moment, "ended_at"),
    *optional(Text, "detail"),
)

alarms = Table(
    "alarms",
    metadata,
    *keys("kind", "subject"),
    *required(Text, "message"),
    Column("raised_at", Moment, nullable=False, server_default=func.now()),
    Column("announced", Boolean, nullable=False, server_default="false"),
    Column("seen_at", Moment, nullable=False, server_default=func.now()),
)

webhook_failures = Table(
    "webhook_failures",
    metadata,
    *keys("digest"),
    *required(Text, "error"),
    *required(Integer, "times"),
    *optional(Moment, "retry_at"),
)

# A webhook, which is known by a digest, is told of these leagues' new races.
followed_leagues = Table("followed_leagues", metadata, *keys("webhook"), league_key())

# A row outlives its race, so that the message can be deleted too.
result_messages = Table(
    "result_messages",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    *required(Text, "webhook"),
    reference("race", "races.name", on_delete="SET NULL"),
    reference("league", "leagues.name", on_delete="SET NULL"),
    Column("state", Text, nullable=False, server_default="passed_over", comment="What the channel has of the race."),
    Column("message_id", Text, comment="Null for a race that was passed over, or whose message is out of reach."),
    Column("results", Text, comment="A digest of the results that it shows."),
    Column("left_out", Text, comment="The positions of the entries that it leaves out."),
    Column("rated", Boolean, nullable=False, server_default="false"),
    *optional(Moment, "retry_at", "deleted_at"),
    UniqueConstraint("race", "webhook", name="result_messages_one_per_race"),
)

# A message names these racers. Its race cannot say who they are once the message is out of reach.
message_racers = Table(
    "message_racers",
    metadata,
    reference("message", "result_messages.id", Integer, primary_key=True),
    racer_reference(primary_key=True, index=True),
)

# Release 0.1.0 started these fits from the last fit's state. Only `dashboard.fits` reads this, and nothing adds to it.
warm_starts = Table("warm_starts", metadata, reference("fit_id", "fits.id", Integer, primary_key=True))

restores = Table("restores", metadata, Column("restored_at", Moment, primary_key=True))

locks = Table("locks", metadata, *keys("name"), *required(Integer, "backend_pid"), *required(BigInteger, "key"))

logins = Table("logins", metadata, *keys("role"), *required(Text, "password"))
