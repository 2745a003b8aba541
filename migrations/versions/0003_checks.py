"""Diagnostics, predictive checks, rankings and comparisons of models."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "checks",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("statistic", sa.Text(), nullable=False),
        sa.Column("race", sa.Text(), nullable=True),
        sa.Column("racer_id", sa.Text(), nullable=True),
        sa.Column("edges", sa.ARRAY(sa.REAL()), nullable=True),
        sa.Column("observed", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("q05", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("q25", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("q50", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("q75", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("q95", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("p_higher", sa.ARRAY(sa.REAL()), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("checks_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("checks_racer_id_fkey"), ondelete="CASCADE"
        ),
        schema="store",
    )
    op.create_index(
        op.f("checks_league_model_statistic_index"),
        "checks",
        ["league", "model", "statistic"],
        unique=False,
        schema="store",
    )
    op.create_table(
        "compared_estimates",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=True),
        sa.Column("mean", sa.Double(), nullable=False),
        sa.Column("q05", sa.Double(), nullable=False),
        sa.Column("q95", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("compared_estimates_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("compared_estimates_racer_id_fkey"), ondelete="CASCADE"
        ),
        schema="store",
    )
    op.create_index(
        op.f("compared_estimates_league_index"), "compared_estimates", ["league"], unique=False, schema="store"
    )
    op.create_table(
        "model_comparisons",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("compared_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("observations", sa.Integer(), nullable=False),
        sa.Column("high_pareto_k", sa.Integer(), nullable=False),
        sa.Column("elpd", sa.Double(), nullable=False),
        sa.Column("elpd_se", sa.Double(), nullable=False),
        sa.Column("elpd_difference", sa.Double(), nullable=False),
        sa.Column("difference_se", sa.Double(), nullable=False),
        sa.Column("effective_parameters", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("model_comparisons_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "model", "outcome", name=op.f("model_comparisons_pkey")),
        schema="store",
    )


def downgrade() -> None:
    for table in ["model_comparisons", "compared_estimates", "checks"]:
        op.drop_table(table, schema="store")
