"""Forfeit times from rooms' pages, and the modes that leagues' patterns find."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def _key(name: str, target: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text(), sa.ForeignKey(f"store.{target}", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "room_pages",
        _key("race", "races.name"),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True)),
        sa.Column("last_error", sa.Text()),
        schema="store",
    )
    op.create_table(
        "page_findings",
        _key("race", "races.name"),
        _key("racer_id", "racers.id"),
        sa.Column("forfeit_seconds", sa.Double()),
        sa.Column("unready", sa.Boolean(), nullable=False, comment="Disqualified before the start."),
        schema="store",
    )
    op.create_index("page_findings_racer_id_index", "page_findings", ["racer_id"], schema="store")
    op.create_table(
        "matched_modes",
        _key("league", "leagues.name"),
        _key("race", "races.name"),
        sa.Column("mode", sa.Text(), nullable=False),
        schema="store",
    )
    op.create_table(
        "mode_crawls",
        _key("league", "leagues.name"),
        sa.Column(
            "digest",
            sa.Text(),
            nullable=False,
            comment="Of the `modes` that every stored room has been matched against.",
        ),
        schema="store",
    )
    op.add_column("race_selection", sa.Column("mode", sa.Text()), schema="store")
    op.create_index("race_selection_race_index", "race_selection", ["race"], schema="store")
    # Such a race is now skipped when it is read, which would leave the stored one as it is until its date is put right.
    op.execute(
        """UPDATE store.races SET listed = false, digest = ''
           WHERE category IS NOT NULL AND greatest(started_at, ended_at) > now() + interval '1 day'"""
    )
    # Fewer finishes are now too fast.
    op.execute("UPDATE store.leagues SET stale = true")


def downgrade() -> None:
    op.drop_index("race_selection_race_index", schema="store")
    op.drop_column("race_selection", "mode", schema="store")
    for table in ("mode_crawls", "matched_modes", "page_findings", "room_pages"):
        op.drop_table(table, schema="store")
