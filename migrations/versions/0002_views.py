"""The schema `dashboard`: races, selections, the current fit and the service's health."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("CREATE SCHEMA IF NOT EXISTS dashboard")


def downgrade() -> None:
    """The schema stays, since users may have put their own views in it."""
