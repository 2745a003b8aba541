"""A race's mode, and a forfeit's time."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("races", sa.Column("mode", sa.Text()), schema="store")
    op.add_column("entries", sa.Column("forfeit_seconds", sa.Double()), schema="store")


def downgrade() -> None:
    op.drop_column("entries", "forfeit_seconds", schema="store")
    op.drop_column("races", "mode", schema="store")
