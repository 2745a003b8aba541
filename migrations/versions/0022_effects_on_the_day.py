"""An entry's effect is on the skill of its day."""

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    """No table changed."""


def downgrade() -> None:
    """No table changed."""
