"""Points tables."""

from seedrank.migrations.views import create_views, revert_views

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    create_views(revision)


def downgrade() -> None:
    revert_views(revision)
