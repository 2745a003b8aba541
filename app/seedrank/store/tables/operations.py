"""The state of syncing, scheduling and alarms."""

from sqlalchemy import BigInteger, Boolean, Column, Identity, Integer, Table, Text, func

from seedrank.store.tables.base import Moment, keys, metadata, optional, required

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

locks = Table("locks", metadata, *keys("name"), *required(Integer, "backend_pid"), *required(BigInteger, "key"))

logins = Table("logins", metadata, *keys("role"), *required(Text, "password"))
