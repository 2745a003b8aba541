"""The schema `published`, what its views need, and the configuration that was last applied."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.execute("CREATE SCHEMA IF NOT EXISTS published")
    op.add_column("races", sa.Column("shown_goal", sa.Text(), comment=_SHOWN_GOAL), schema="store")
    op.add_column("racers", sa.Column("id_digest", sa.Text(), comment=_ID_DIGEST), schema="store")
    connection = op.get_bind()
    imported = connection.scalars(sa.text("SELECT id FROM store.racers WHERE starts_with(id, 'import/')"))
    if rows := [{"id": each, "digest": hashlib.blake2b(each.encode(), digest_size=6).hexdigest()} for each in imported]:
        connection.execute(sa.text("UPDATE store.racers SET id_digest = :digest WHERE id = :id"), rows)
    # These reasons and alarms quoted a custom goal, which can hold a hidden racer's name.
    op.execute(
        """UPDATE store.race_selection s
           SET reason = replace(s.reason, 'Its goal is ' || r.goal, 'Its goal is a custom one')
           FROM store.races r WHERE r.name = s.race AND r.custom_goal AND s.reason_code = 'other_goal'"""
    )
    op.execute("UPDATE store.alarms SET message = 'Few recent races count.' WHERE kind = 'share_collapsed'")
    op.create_table(
        "configuration",
        sa.Column("leagues", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("default_league", sa.Text()),
        schema="store",
    )
    # Unless the built-in league is all that is followed, a file must have named the leagues that are.
    op.execute(
        sa.text(
            """INSERT INTO store.configuration (leagues) SELECT array_agg(name ORDER BY name) FROM store.leagues
               WHERE category IS NOT NULL OR definition ? 'sheet'
               HAVING bool_or(definition <> CAST(:built_in AS jsonb))"""
        ).bindparams(built_in=_BUILT_IN)
    )


def downgrade() -> None:
    op.drop_table("configuration", schema="store")
    op.drop_column("racers", "id_digest", schema="store")
    op.drop_column("races", "shown_goal", schema="store")


_SHOWN_GOAL = "A custom goal with hidden racers' names masked. Null until it has been searched for them."
_ID_DIGEST = "The id by which the public knows an imported racer."
_BUILT_IN = """{"name": "main", "category": "smr", "goal": ["Map Rando"], "skill": ["Hard"],
                "progression": ["Tricky-like"], "priors": {"typical_finish_minutes": [30, 90]}}"""
