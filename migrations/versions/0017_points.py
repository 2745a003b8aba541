"""Points tables."""

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    """No table changed."""


def downgrade() -> None:
    """No table changed."""
