"""A match's figures are stored for a field of two, and each fit keeps the gates that it was held to."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

# What every fit before this revision was held to.
_GATES = {"rhat_gate": 1.02, "ess_gate": 400, "divergent_share_gate": 0.0025, "efmi_gate": 0.2}
_ARRAYS = ("typical_seconds", "line_seconds", "p_forfeit")


def upgrade() -> None:
    op.create_table(
        "match_sides",
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), primary_key=True),
        sa.Column("racer_id", sa.Text(), sa.ForeignKey("store.racers.id", ondelete="CASCADE"), primary_key=True),
        *(sa.Column(name, sa.ARRAY(sa.REAL()), nullable=name == "p_forfeit") for name in _ARRAYS),
        schema="store",
    )
    for name in _ARRAYS:
        op.execute(f"ALTER TABLE store.match_sides ALTER COLUMN {name} SET STORAGE PLAIN")
    for name, limit in _GATES.items():
        op.add_column("fits", sa.Column(name, sa.Double()), schema="store")
        op.execute(f"UPDATE store.fits SET {name} = {limit} WHERE draws IS NOT NULL")
    # Their odds are for the league's usual field. With no fingerprint, each is due for a refit.
    op.execute("UPDATE store.fits SET fingerprint = '' WHERE is_current")


def downgrade() -> None:
    op.drop_table("match_sides", schema="store")
    for name in _GATES:
        op.drop_column("fits", name, schema="store")
