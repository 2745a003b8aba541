"""`skill_history` takes its `fit_id` from the skills, so that a range of fits is found through their index."""

from seedrank.migrations.views import create_views

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create_views(revision)


def downgrade() -> None:
    """The view's columns and rows are those of earlier revisions, which can keep it."""
