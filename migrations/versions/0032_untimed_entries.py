"""Adds to a fit's entries whether the model left their time out, so that an export need not work that out again."""

import sqlalchemy as sa
from alembic import op

revision = "0032"
down_revision = "0031"


def upgrade() -> None:
    op.add_column(
        "entry_fits", sa.Column("untimed", sa.Boolean(), nullable=False, server_default="false"), schema="store"
    )


def downgrade() -> None:
    op.drop_column("entry_fits", "untimed", schema="store")
