"""Who holds each job's lock, webhooks that fail, and when each alarm was last looked at."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "locks",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("backend_pid", sa.Integer, nullable=False),
        sa.Column("key", sa.BigInteger, nullable=False),
        schema="store",
        if_not_exists=True,
    )
    op.create_table(
        "webhook_failures",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("error", sa.Text, nullable=False),
        sa.Column("times", sa.Integer, nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True)),
        schema="store",
    )
    seen_at = sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now())
    op.add_column("alarms", seen_at, schema="store")


def downgrade() -> None:
    """`locks` stays, since jobs hold theirs while an older backup is restored."""
    op.drop_column("alarms", "seen_at", schema="store")
    op.drop_table("webhook_failures", schema="store")
