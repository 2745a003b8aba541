"""What a fit says of each mode, and of each racer in it."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    _of_mode("modes", *_required(sa.Double(), "typical_seconds", "seconds_q05", "seconds_q95"))
    _of_mode(
        "mode_skills",
        sa.Column("racer_id", sa.Text(), sa.ForeignKey("store.racers.id", ondelete="CASCADE"), primary_key=True),
        *_required(sa.REAL(), "skill", "skill_q05", "skill_q95", "typical_seconds"),
        *_required(sa.REAL(), "mode_offset", "mode_offset_q05", "mode_offset_q95"),
        *_required(sa.Integer(), "forfeit_count", "finishes_known"),
        *_required(sa.Boolean(), "provisional"),
    )


def downgrade() -> None:
    for table in ("mode_skills", "modes"):
        op.drop_table(table, schema="store")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _of_mode(table: str, *columns: sa.Column[Any]) -> None:
    league = sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), primary_key=True)
    mode = sa.Column("mode", sa.Text(), primary_key=True)
    op.create_table(table, league, mode, *columns, *_required(sa.Integer(), "race_count"), schema="store")
