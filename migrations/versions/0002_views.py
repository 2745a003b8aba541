"""The schema `dashboard`: races, selections, the current fit and the service's health."""

from alembic import op
from seedrank.migrations.views import create_views, revert_views

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("CREATE SCHEMA IF NOT EXISTS dashboard")
    create_views(revision)


def downgrade() -> None:
    revert_views(revision)
