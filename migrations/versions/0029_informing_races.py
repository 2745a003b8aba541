"""Marks the races that inform a fit without counting, and lets a racer have no trend."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"

_MARKED = ("race_selection", "race_difficulties", "rated_races", "rated_entries")
_TRENDS = ("trend", "trend_q05", "trend_q95")


def upgrade() -> None:
    for table in _MARKED:
        op.add_column(table, sa.Column("informs", sa.Boolean(), nullable=False, server_default="false"), schema="store")
    op.add_column(
        "modes", sa.Column("informing_race_count", sa.Integer(), nullable=False, server_default="0"), schema="store"
    )
    for name in _TRENDS:
        op.alter_column("profiles", name, nullable=True, schema="store")
    # Earlier fits gave a trend of exactly zero where they had none.
    op.execute("UPDATE store.profiles SET trend = NULL, trend_q05 = NULL, trend_q95 = NULL WHERE trend_q05 = trend_q95")
    op.execute("UPDATE store.leagues SET stale = true WHERE category IS NOT NULL")


def downgrade() -> None:
    op.execute(
        "UPDATE store.leagues SET stale = true WHERE name IN (SELECT league FROM store.race_selection WHERE informs)"
    )
    op.execute("UPDATE store.profiles SET trend = 0, trend_q05 = 0, trend_q95 = 0 WHERE trend IS NULL")
    for name in _TRENDS:
        op.alter_column("profiles", name, nullable=False, schema="store")
    op.drop_column("modes", "informing_race_count", schema="store")
    for table in ("rated_races", "rated_entries"):
        op.execute(f"DELETE FROM store.{table} WHERE informs")
    for table in _MARKED:
        op.drop_column(table, "informs", schema="store")
