"""Leagues' published sheets, and imported races that are held back until their time."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    digest = "Of what was read and what is stored, so that an unchanged sheet is not parsed."
    op.create_table(
        "sheets",
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", sa.Text(), comment=digest),
        *(sa.Column(name, _MOMENT) for name in ("last_attempt_at", "last_sync_at", "paused_until")),
        sa.Column("failures", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("last_error", sa.Text()),
        schema="store",
    )
    for table, column in _columns():
        op.add_column(table, column, schema="store")
    held = sa.text("held_until IS NOT NULL")
    op.create_index("races_held_until_index", "races", ["held_until"], schema="store", postgresql_where=held)


def downgrade() -> None:
    for table, column in _columns():
        op.drop_column(table, column.name, schema="store")
    op.drop_table("sheets", schema="store")


def _columns() -> list[tuple[str, sa.Column[Any]]]:
    held_until = "Its own `reveal_at` or else its league's, if that was still to come."
    return [
        ("racers", sa.Column("held_until", _MOMENT, comment="Set while all of their races are held back.")),
        ("races", sa.Column("sheet", sa.Text(), comment="A digest of the address of the sheet that it came from.")),
        ("races", sa.Column("reveal_at", _MOMENT)),
        ("races", sa.Column("held_until", _MOMENT, comment=held_until)),
    ]
