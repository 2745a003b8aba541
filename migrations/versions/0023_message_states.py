"""What a channel has of each race and whom its message names, and jobs that were stopped on purpose."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"

# A hidden racer is still named in a message whose digest of results is not that of its race as it is shown now.
_NAME_RACERS = """
    WITH entered AS (
      SELECT e.race, e.status, e.seconds, person.id, person.hidden,
        CASE WHEN NOT person.hidden THEN person.id END AS shown_id
      FROM store.entries e
      LEFT JOIN store.racers account ON account.id = e.racer_id
      LEFT JOIN store.racers person ON person.id = coalesce(account.merged_into, account.id)
      WHERE e.race IN (SELECT race FROM store.result_messages WHERE state = 'shown')),
    shown AS (
      SELECT race, encode(sha256(convert_to(race || string_agg(concat(' ', shown_id, status, seconds), ''
        ORDER BY seconds, status, shown_id COLLATE "C"), 'UTF8')), 'hex') AS digest
      FROM entered GROUP BY race)
    INSERT INTO store.message_racers (message, racer_id)
    SELECT DISTINCT m.id, e.id FROM store.result_messages m JOIN entered e USING (race) JOIN shown USING (race)
    WHERE m.state = 'shown' AND e.id IS NOT NULL AND (NOT e.hidden OR m.results IS DISTINCT FROM shown.digest)"""


def upgrade() -> None:
    state = sa.Column(
        "state", sa.Text(), nullable=False, server_default="passed_over", comment="What the channel has of the race."
    )
    op.add_column("result_messages", state, schema="store")
    op.add_column("result_messages", sa.Column("deleted_at", sa.DateTime(timezone=True)), schema="store")
    op.create_table(
        "message_racers",
        sa.Column(
            "message", sa.Integer(), sa.ForeignKey("store.result_messages.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("racer_id", sa.Text(), sa.ForeignKey("store.racers.id", ondelete="CASCADE"), primary_key=True),
        schema="store",
    )
    op.create_index("message_racers_racer_id_index", "message_racers", ["racer_id"], schema="store")
    op.execute("UPDATE store.result_messages SET state = 'shown' WHERE message_id IS NOT NULL")
    op.execute(_NAME_RACERS)
    # These waits may be milliseconds that were read as seconds. If one was right, Discord asks for it again.
    op.execute("DELETE FROM store.webhook_failures WHERE strpos(error, ' asked for no requests until ') > 0")
    op.execute("UPDATE store.fits SET status = 'stopped', reason = NULL WHERE reason = 'It was stopped.'")
    op.execute("UPDATE store.job_runs SET status = 'stopped' WHERE detail = 'It was stopped.'")


def downgrade() -> None:
    op.execute("UPDATE store.job_runs SET status = 'failed' WHERE status = 'stopped'")
    op.execute("UPDATE store.fits SET status = 'failed', reason = 'It was stopped.' WHERE status = 'stopped'")
    op.drop_table("message_racers", schema="store")
    op.execute("DELETE FROM store.result_messages WHERE state = 'deleted'")
    op.execute(
        "UPDATE store.result_messages SET message_id = NULL"
        " WHERE state IN ('passed_over', 'posting', 'deleted_by_moderator')"
    )
    for column in ("state", "deleted_at"):
        op.drop_column("result_messages", column, schema="store")
