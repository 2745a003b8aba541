"""The match card."""

from seedrank.migrations.views import create_views, revert_views

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    create_views(revision)


def downgrade() -> None:
    revert_views(revision)
