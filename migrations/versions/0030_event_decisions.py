"""Gives brackets lengths by round, a match for third place and decisions by hand, and imported races their order."""

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0029"

_MOMENT = sa.DateTime(timezone=True)
# Events now take more rooms. One that would displace a game of a finished match is set aside, which can be undone.
_KEEP_FINISHED_MATCHES = """
    WITH seats AS (
      SELECT n.event_id, n.seed, coalesce(a.merged_into, a.id) AS person
      FROM store.event_entrants n JOIN store.racers a ON a.id = n.racer_id),
    raced AS (
      SELECT v.id AS event_id, r.name AS race, r.started_at, array_agg(n.seed ORDER BY n.seed) AS seeds,
        (s.included OR v.source = 'races') AND count(o.race) = 0 AS counted,
        v.source = 'races' OR count(*) + (
          SELECT count(*) FROM store.left_out_entries x WHERE (x.league, x.race) = (v.league, r.name)
        ) - count(o.race) = (SELECT count(*) FROM store.entries x WHERE x.race = r.name) AS is_private
      FROM store.events v
      JOIN store.race_selection s ON s.league = v.league JOIN store.races r ON r.name = s.race
      JOIN store.entries e ON e.race = r.name JOIN store.racers a ON a.id = e.racer_id
      JOIN seats n ON (n.event_id, n.person) = (v.id, coalesce(a.merged_into, a.id))
      LEFT JOIN store.left_out_entries o ON (o.league, o.race, o.position) = (v.league, e.race, e.position)
      WHERE r.started_at BETWEEN coalesce(v.since, r.started_at) AND coalesce(v.until, r.started_at)
        AND coalesce(s.reason_code, '') NOT IN ('excluded', 'unlisted')
        AND (v.source = 'rooms' OR (v.id, r.name) IN (SELECT event_id, race FROM store.event_races))
      GROUP BY v.id, r.name, s.included HAVING count(*) = 2)
    INSERT INTO store.event_decisions (event_id, number, kind, entered_at, race)
    SELECT event_id, row_number() OVER (PARTITION BY event_id ORDER BY started_at, race), 'set aside', now(), race
    FROM raced other
    WHERE is_private AND NOT counted
      AND EXISTS (SELECT FROM store.event_matches m WHERE m.event_id = other.event_id AND m.state = 'done'
                  AND ARRAY[m.seed, m.opponent_seed] @> other.seeds)
      AND EXISTS (SELECT FROM raced game WHERE (game.event_id, game.seeds) = (other.event_id, other.seeds)
                  AND game.counted AND game.is_private AND game.started_at >= other.started_at)"""


def _reference(
    name: str, target: str, kind: type[sa.Integer | sa.Text], on_delete: str = "CASCADE"
) -> sa.Column[object]:
    return sa.Column(name, kind, sa.ForeignKey(f"store.{target}", ondelete=on_delete))


def upgrade() -> None:
    for column in (
        sa.Column("lengths", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("third_place", sa.Boolean(), nullable=False, server_default="false"),
        sa.Column("withdrawn", sa.ARRAY(sa.Integer()), nullable=False, server_default="{}"),
    ):
        op.add_column("events", column, schema="store")
    op.add_column("event_matches", sa.Column("decided_by", sa.Text()), schema="store")
    order = "An imported race's place among those with its start, from 1. It is 0 if no file's order was kept."
    op.add_column("races", sa.Column("file_order", sa.Integer(), comment=order), schema="store")
    op.execute("UPDATE store.races SET file_order = 0 WHERE imported_into IS NOT NULL")
    op.create_table(
        "event_decisions",
        _reference("event_id", "events.id", sa.Integer),
        sa.Column("number", sa.Integer()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("entered_at", _MOMENT, nullable=False),
        sa.Column("undone_at", _MOMENT),
        *(sa.Column(name, sa.Integer()) for name in ("seed", "opponent_seed", "match", "wins", "losses", "game_count")),
        _reference("race", "races.name", sa.Text),
        _reference("racer_id", "racers.id", sa.Text, "SET NULL"),
        sa.Column("newcomer", sa.Text()),
        sa.PrimaryKeyConstraint("event_id", "number"),
        schema="store",
    )
    op.create_table(
        "event_games_taken",
        _reference("event_id", "events.id", sa.Integer),
        sa.Column("position", sa.Integer()),
        _reference("race", "races.name", sa.Text),
        sa.Column("seeds", sa.ARRAY(sa.Integer()), nullable=False),
        sa.Column("places", sa.ARRAY(sa.Double()), nullable=False),
        sa.Column("known_at", _MOMENT, nullable=False),
        sa.Column("match", sa.Integer()),
        sa.PrimaryKeyConstraint("event_id", "position"),
        schema="store",
    )
    op.execute(_KEEP_FINISHED_MATCHES)
    op.execute("UPDATE store.leagues SET stale = true WHERE name IN (SELECT league FROM store.events WHERE name <> '')")


def downgrade() -> None:
    op.execute("UPDATE store.leagues SET stale = true WHERE name IN (SELECT league FROM store.events WHERE name <> '')")
    for table in ("event_games_taken", "event_decisions"):
        op.drop_table(table, schema="store")
    op.drop_column("races", "file_order", schema="store")
    op.drop_column("event_matches", "decided_by", schema="store")
    for name in ("lengths", "third_place", "withdrawn"):
        op.drop_column("events", name, schema="store")
