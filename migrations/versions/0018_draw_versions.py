"""Stored draws carry their model's version, a rejected fit keeps its worst values, and warm states are gone."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("fits", sa.Column("draws_version", sa.Integer(), nullable=False, server_default="1"), schema="store")
    op.execute("DELETE FROM store.draws WHERE purpose = 'warm'")
    op.drop_column("backtest_fits", "warm_started", schema="store")
    op.create_table(
        "suspects",
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("fit_id", sa.Integer(), sa.ForeignKey("store.fits.id", ondelete="CASCADE"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "axis")),
        *(sa.Column(name, sa.Text()) for name in ("key", "label")),
        sa.Column("racer_id", sa.Text(), sa.ForeignKey("store.racers.id", ondelete="SET NULL")),
        *(sa.Column(name, sa.Double()) for name in ("rhat", "ess")),
        schema="store",
    )


def downgrade() -> None:
    op.drop_table("suspects", schema="store")
    op.add_column(
        "backtest_fits", sa.Column("warm_started", sa.Boolean(), nullable=False, server_default="false"), schema="store"
    )
    op.drop_column("fits", "draws_version", schema="store")
