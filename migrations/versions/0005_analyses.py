"""The answers of `event`, `gauntlet`, `audit` and `careers`, and their views."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# Columns by type. A trailing `?` allows null, and `racer` is a key to the racers.
_TABLES = {
    "event_standings": {
        "racer": "racer_id",
        "integer": "rank component",
        "double": "elo p_best_in_component wins losses elo_se?",
        "boolean": "order_determined",
    },
    "event_games": {"racer": "racer_id opponent_id", "text": "stage result?", "integer": "stage_order pod"},
    "event_pairings": {"racer": "racer_id opponent_id", "double": "p_win bits"},
    "event_odds": {"racer": "racer_id", "integer": "fit_id seeding", "double": "p_title p_bracket"},
    "gauntlets": {
        "racer": "racer_id",
        "integer": "start cap win finish forfeit rounds_used",
        "text": "method",
        "double": "confidence",
        "doubles": "p_survive low high",
    },
    "audits": {
        "racer": "racer_id?",
        "text": "setting? claim_verdict? signal_kind",
        "integer": "draw_count supported_order",
        "double": "log_bayes_factor_1 log_bayes_factor_2 signal_mean signal_sd signal_low signal_high",
    },
    "audit_posteriors": {
        "racer": "racer_id?",
        "text": "setting? context symbol",
        "integer": "markov_order count",
        "double": "mean low high claimed?",
    },
    "career_fits": {
        "text": "variant preferred_variant",
        "integer": "racer_count chains sweeps",
        "boolean": "converged",
        "double": "max_rhat min_ess_bulk",
    },
    "career_variants": {
        "text": "variant",
        "double": "crps crps_gain crps_gain_se interval_score coverage width",
        "boolean": "preferred",
    },
    "career_clusters": {
        "integer": "cluster racer_count",
        "text": "discipline",
        "double": "pace certainty p_join? p_leave? p_take_part?",
    },
    "career_trajectories": {
        "integer": "cluster period_order racer_count",
        "text": "discipline period",
        "double": "pace pace_q05 pace_q95",
    },
    "career_members": {"racer": "racer_id", "integer": "cluster", "double": "p_member"},
    "career_what_ifs": {
        "text": "question turning_period discipline period",
        "integer": "period_order",
        "double": "pace pace_low pace_high",
    },
}
_TYPES: dict[str, Any] = {
    "text": sa.Text,
    "integer": sa.Integer,
    "double": sa.Double,
    "doubles": sa.ARRAY(sa.Double),
    "boolean": sa.Boolean,
}
_KEYS = {"league": "store.leagues.name", "racer": "store.racers.id"}


def _column(table: str, kind: str, marked: str) -> sa.Column[Any]:
    name, nullable = marked.rstrip("?"), marked.endswith("?")
    if kind in _KEYS:
        key = sa.ForeignKey(_KEYS[kind], name=f"{table}_{name}_fkey", ondelete="CASCADE")
        return sa.Column(name, sa.Text, key, nullable=nullable)
    return sa.Column(name, _TYPES[kind], nullable=nullable)


def upgrade() -> None:
    for table, kinds in _TABLES.items():
        op.create_table(
            table,
            _column(table, "league", "league"),
            sa.Column("computed_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
            *(_column(table, kind, name) for kind, names in kinds.items() for name in names.split()),
            schema="store",
        )
        op.create_index(f"{table}_league_index", table, ["league"], schema="store")


def downgrade() -> None:
    for table in _TABLES:
        op.drop_table(table, schema="store")
