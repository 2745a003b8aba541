"""The match card."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    """No table changed."""


def downgrade() -> None:
    """No table changed."""
