"""Backtests and the standing scorecard."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "backtest_calibration",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("forecaster", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("low", sa.Double(), nullable=False),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("forecast", sa.Double(), nullable=False),
        sa.Column("observed", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("backtest_calibration_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "forecaster", "kind", "low", name=op.f("backtest_calibration_pkey")),
        schema="store",
    )
    op.create_table(
        "backtest_differences",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("forecaster", sa.Text(), nullable=False),
        sa.Column("against", sa.Text(), nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("difference", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("backtest_differences_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "forecaster", "against", "metric", name=op.f("backtest_differences_pkey")),
        schema="store",
    )
    op.create_table(
        "backtest_fits",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("races_fitted", sa.Integer(), nullable=False),
        sa.Column("races_forecast", sa.Integer(), nullable=False),
        sa.Column("warm_started", sa.Boolean(), nullable=False),
        sa.Column("cpu_seconds", sa.Double(), nullable=False),
        sa.Column("gate_failures", sa.Text(), nullable=True),
        sa.Column("tested_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("backtest_fits_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "model", "races_fitted", name=op.f("backtest_fits_pkey")),
        schema="store",
    )
    op.create_table(
        "backtest_scores",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("forecaster", sa.Text(), nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("backtest_scores_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "forecaster", "metric", name=op.f("backtest_scores_pkey")),
        schema="store",
    )
    op.create_table(
        "scorecard",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("race", sa.Text(), nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("fit_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False, comment="Of the race as it was scored."),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.Column("site_total", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["fit_id"], ["store.fits.id"], name=op.f("scorecard_fit_id_fkey"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("scorecard_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["race"], ["store.races.name"], name=op.f("scorecard_race_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("league", "race", "metric", name=op.f("scorecard_pkey")),
        schema="store",
    )


def downgrade() -> None:
    for table in ["scorecard", "backtest_scores", "backtest_fits", "backtest_differences", "backtest_calibration"]:
        op.drop_table(table, schema="store")
