"""Stored analyses say when they are out of date, and `head_to_head` gains each side's figures."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

# Nothing says what these rested on, so they get no checksum and are out of date.
_EARLIER = """
    INSERT INTO store.analysis_bases (league, analysis, racer_id, subject, computed_at, leagues, races)
    SELECT league, analysis, racer_id, subject, max(at), ARRAY[league], '{}' FROM (
      SELECT league, 'audit', racer_id, setting, computed_at FROM store.audits
      UNION SELECT league, 'gauntlet', racer_id, NULL, computed_at FROM store.gauntlets
      UNION SELECT league, 'event standings', NULL, NULL, computed_at FROM store.event_standings
      UNION SELECT league, 'event pods', NULL, NULL, computed_at FROM store.event_games
      UNION SELECT league, 'event pairings', NULL, NULL, computed_at FROM store.event_pairings
      UNION SELECT league, 'event odds', NULL, NULL, computed_at FROM store.event_odds
      UNION SELECT league, 'careers', NULL, NULL, computed_at FROM store.career_fits
      UNION SELECT league, 'compare', NULL, NULL, compared_at FROM store.model_comparisons
      UNION SELECT league, 'backtest', NULL, NULL, tested_at FROM store.backtest_fits
    ) earlier (league, analysis, racer_id, subject, at) GROUP BY league, analysis, racer_id, subject"""


def upgrade() -> None:
    op.create_table(
        "analysis_bases",
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), nullable=False),
        sa.Column("computed_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.Column("id", sa.Integer(), sa.Identity(), primary_key=True),
        sa.Column("analysis", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), sa.ForeignKey("store.racers.id", ondelete="CASCADE")),
        sa.Column("subject", sa.Text()),
        sa.Column("leagues", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column(
            "races",
            sa.ARRAY(sa.LargeBinary()),
            nullable=False,
            comment="SHA-256 of the names of races that were asked for.",
        ),
        sa.Column("since", sa.DateTime(timezone=True)),
        sa.Column("until", sa.DateTime(timezone=True)),
        sa.Column("fit_id", sa.Integer()),
        sa.Column("checksum", sa.Numeric(), comment="Of those races as they were read."),
        schema="store",
    )
    op.create_index("analysis_bases_league_index", "analysis_bases", ["league"], schema="store")
    op.execute(_EARLIER)


def downgrade() -> None:
    op.drop_table("analysis_bases", schema="store")
