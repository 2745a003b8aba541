"""Adds the rooms that a league picks by their info text, and the racers who are registered for its points."""

import sqlalchemy as sa
from alembic import op

revision = "0031"
down_revision = "0030"

_PICKED = {"matched_rooms": ("race", "races.name"), "registered_racers": ("racer_id", "racers.id")}


def upgrade() -> None:
    for table, picked in _PICKED.items():
        keys = (
            sa.Column(name, sa.Text(), sa.ForeignKey(f"store.{target}", ondelete="CASCADE"), primary_key=True)
            for name, target in (("league", "leagues.name"), picked)
        )
        op.create_table(table, *keys, schema="store")


def downgrade() -> None:
    for table in _PICKED:
        op.drop_table(table, schema="store")
