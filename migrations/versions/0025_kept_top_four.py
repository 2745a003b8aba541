"""Pods keep their top four once one of its games has been played."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

# The first games of the top four are 1 against 4 and 2 against 3. Of three entrants the first has a bye, so their
# seed is the one of 1, 2 and 3 that is missing.
_KEEP = """
    UPDATE store.events e SET
      top_four = (
        SELECT CASE WHEN count(*) = 1 AND min(m.round) = 'semifinals'
                    THEN ARRAY[6 - min(m.seed) - min(m.opponent_seed)] END
               || array_agg(m.seed ORDER BY m.match) || array_agg(m.opponent_seed ORDER BY m.match DESC)
        FROM store.event_matches m WHERE m.event_id = e.id AND m.round_order = e.pod_rounds + 1),
      top_four_pod_winners = (
        SELECT array_agg(coalesce(m.winner_seed, 0) ORDER BY m.match)
        FROM store.event_matches m WHERE m.event_id = e.id AND m.side = 'pods')
    WHERE e.format = 'pods' AND EXISTS (
      SELECT FROM store.event_matches m WHERE m.event_id = e.id AND m.side = 'winners' AND m.state = 'done')"""


def upgrade() -> None:
    for name in ("top_four", "top_four_pod_winners"):
        op.add_column("events", sa.Column(name, sa.ARRAY(sa.Integer())), schema="store")
    op.execute(_KEEP)
    # The matches and odds of pods are worked out again, since groups that never met are now ordered by record.
    op.execute("UPDATE store.events SET digest = NULL WHERE format = 'pods'")
    op.execute(
        "UPDATE store.leagues SET stale = true WHERE name IN (SELECT league FROM store.events WHERE format = 'pods')"
    )


def downgrade() -> None:
    for name in ("top_four", "top_four_pod_winners"):
        op.drop_column("events", name, schema="store")
