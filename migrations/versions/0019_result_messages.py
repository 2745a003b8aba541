"""What has been posted to Discord about each race."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.create_table(
        "followed_leagues",
        sa.Column("webhook", sa.Text(), primary_key=True),
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), primary_key=True),
        schema="store",
    )
    op.create_table(
        "result_messages",
        sa.Column("id", sa.Integer(), sa.Identity(), primary_key=True),
        sa.Column("webhook", sa.Text(), nullable=False),
        sa.Column("race", sa.Text(), sa.ForeignKey("store.races.name", ondelete="SET NULL")),
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="SET NULL")),
        sa.Column(
            "message_id", sa.Text(), comment="Null for a race that was passed over, or whose message is out of reach."
        ),
        sa.Column("results", sa.Text(), comment="A digest of the results that it shows."),
        sa.Column("left_out", sa.Text(), comment="The positions of the entries that it leaves out."),
        sa.Column("rated", sa.Boolean(), nullable=False, server_default="false"),
        sa.Column("retry_at", sa.DateTime(timezone=True)),
        sa.UniqueConstraint("race", "webhook", name="result_messages_one_per_race"),
        schema="store",
    )
    op.create_table("restores", sa.Column("restored_at", sa.DateTime(timezone=True), primary_key=True), schema="store")


def downgrade() -> None:
    for table in ("restores", "result_messages", "followed_leagues"):
        op.drop_table(table, schema="store")
