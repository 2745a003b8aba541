"""`skill_history` takes its `fit_id` from the skills, so that a range of fits is found through their index."""

from seedrank.migrations.views import create_views, revert_views

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create_views(revision)


def downgrade() -> None:
    revert_views(revision)
