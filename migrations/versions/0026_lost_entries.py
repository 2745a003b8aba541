"""What a sheet or a corrected file has lost lately."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.create_table(
        "lost_entries",
        sa.Column("race", sa.Text(), sa.ForeignKey("store.races.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("racer_id", sa.Text(), sa.ForeignKey("store.racers.id", ondelete="SET NULL")),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("lost_at", sa.DateTime(timezone=True), nullable=False),
        schema="store",
    )
    op.create_table(
        "lost_names",
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("lost_at", sa.DateTime(timezone=True), nullable=False),
        schema="store",
    )
    op.create_table(
        "missing_races",
        sa.Column("race", sa.Text(), sa.ForeignKey("store.races.name", ondelete="CASCADE"), primary_key=True),
        schema="store",
    )


def downgrade() -> None:
    for table in ("missing_races", "lost_names", "lost_entries"):
        op.drop_table(table, schema="store")
