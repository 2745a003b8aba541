"""Match cards take their odds from each racer's own row. Joining `head_to_head` copied that row for every pair."""

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    """No table changed."""


def downgrade() -> None:
    """No table changed."""
