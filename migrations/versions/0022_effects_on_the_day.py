"""An entry's effect is on the skill of its day."""

from seedrank.migrations.views import create_views, revert_views

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    create_views(revision)


def downgrade() -> None:
    revert_views(revision)
