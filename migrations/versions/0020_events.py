"""Named events. The latest answers of `event` keep newcomers, and standings say which races they cover."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_MOMENT = sa.DateTime(timezone=True)
_NEWCOMERS = [
    *((table, "racer_id", "newcomer") for table in ("event_games", "event_pairings", "event_odds")),
    *((table, "opponent_id", "opponent_newcomer") for table in ("event_games", "event_pairings")),
]
_COVERED: dict[str, Any] = {"race_count": sa.Integer(), "first_race_at": _MOMENT, "last_race_at": _MOMENT}


def upgrade() -> None:
    digest = "Of its entrants and matches, so that odds of an earlier state are never stored."
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), sa.Identity(), primary_key=True),
        sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), nullable=False),
        *_columns(sa.Text(), "name", "format", "seeded_by", "source", nullable=False),
        *_columns(sa.Integer(), "best_of", nullable=False),
        *_columns(sa.Integer(), "pod_rounds", "champion_seed", "fit_id"),
        *_columns(sa.ARRAY(sa.Text()), "modes", nullable=False),
        *_columns(_MOMENT, "since", "until"),
        sa.Column("created_at", _MOMENT, nullable=False, server_default=sa.func.now()),
        sa.Column("digest", sa.Text(), comment=digest),
        *_columns(sa.ARRAY(sa.Text()), "rounds"),
        sa.UniqueConstraint("league", "name", name="events_league_name_key"),
        schema="store",
    )
    _of_event(
        "event_entrants",
        *_columns(sa.Integer(), "seed", primary_key=True),
        sa.Column("racer_id", sa.Text(), sa.ForeignKey("store.racers.id", ondelete="SET NULL")),
        *_columns(sa.Text(), "newcomer"),
        *_columns(sa.Boolean(), "order_determined", nullable=False),
        *_columns(sa.Double(), "p_title"),
        *_columns(sa.ARRAY(sa.Double()), "p_reach"),
    )
    _of_event(
        "event_results",
        *_columns(sa.Integer(), "position", "seed", primary_key=True),
        *_columns(sa.Double(), "place", nullable=False),
    )
    _of_event(
        "event_races",
        sa.Column("race", sa.Text(), sa.ForeignKey("store.races.name", ondelete="CASCADE"), primary_key=True),
    )
    _of_event(
        "event_matches",
        *_columns(sa.Integer(), "match", primary_key=True),
        *_columns(sa.Text(), "side", "round", "state", nullable=False),
        *_columns(sa.Integer(), "round_order", "wins", "losses", nullable=False),
        *_columns(sa.Integer(), "pod", "seed", "opponent_seed", "winner_seed", "winner_to"),
        *_columns(sa.Text(), "slot", "opponent_slot"),
        *_columns(sa.Double(), "p_win"),
    )
    for table, racer_id, newcomer in _NEWCOMERS:
        op.alter_column(table, racer_id, nullable=True, schema="store")
        op.add_column(table, sa.Column(newcomer, sa.Text()), schema="store")
    for name, kind in _COVERED.items():
        op.add_column("event_standings", sa.Column(name, kind), schema="store")


def downgrade() -> None:
    for name in _COVERED:
        op.drop_column("event_standings", name, schema="store")
    for table, racer_id, newcomer in _NEWCOMERS:
        op.execute(f"DELETE FROM store.{table} WHERE {racer_id} IS NULL")
        op.drop_column(table, newcomer, schema="store")
        op.alter_column(table, racer_id, nullable=False, schema="store")
    for table in ("event_matches", "event_races", "event_results", "event_entrants", "events"):
        op.drop_table(table, schema="store")


def _columns(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, **options) for name in names]


def _of_event(table: str, *columns: sa.Column[Any]) -> None:
    key = sa.Column("event_id", sa.Integer(), sa.ForeignKey("store.events.id", ondelete="CASCADE"), primary_key=True)
    op.create_table(table, key, *columns, schema="store")
