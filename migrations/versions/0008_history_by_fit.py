"""`skill_history` takes its `fit_id` from the skills, so that a range of fits is found through their index."""

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    """No table changed."""


def downgrade() -> None:
    """No table changed."""
