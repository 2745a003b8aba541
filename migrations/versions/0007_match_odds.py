"""Match cards take their odds from each racer's own row. Joining `head_to_head` copied that row for every pair."""

from seedrank.migrations.views import create_views, revert_views

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    create_views(revision)


def downgrade() -> None:
    revert_views(revision)
