"""The latest standings, pods, pairings and odds of a league become events with no name, whose rows refer to seeds."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"

_MOMENT = sa.DateTime(timezone=True)
_OF_NAMED_EVENTS = ("name", "format", "seeded_by", "source", "best_of", "modes")
_ANSWERS = ("event_standings", "event_games", "event_pairings", "event_odds")
_STANDING = "component, elo, p_best_in_component, wins, losses, elo_se, race_count, first_race_at, last_race_at"
_RANK = "row_number() OVER (PARTITION BY e.id ORDER BY rank, number)"

_UP = (
    """INSERT INTO store.events (league, analysis, created_at, fit_id, rounds)
       SELECT league, 'event odds', max(computed_at), max(fit_id), ARRAY['top four']
       FROM store.old_event_odds GROUP BY 1
       UNION ALL
       SELECT league, 'event standings', max(computed_at), NULL, NULL FROM store.old_event_standings GROUP BY 1
       UNION ALL
       SELECT league, 'event pods', max(computed_at), NULL, NULL FROM store.old_event_games GROUP BY 1
       UNION ALL
       SELECT league, 'event pairings', max(computed_at), NULL, NULL FROM store.old_event_pairings GROUP BY 1""",
    """INSERT INTO store.event_entrants (event_id, seed, racer_id, newcomer, order_determined, p_title, p_reach)
       SELECT e.id, seeding, racer_id, newcomer, true, p_title, ARRAY[p_bracket]
       FROM store.old_event_odds o JOIN store.events e ON (e.league, e.analysis) = (o.league, 'event odds')""",
    f"""INSERT INTO store.event_entrants (event_id, seed, racer_id, order_determined)
       SELECT e.id, {_RANK}, racer_id, order_determined
       FROM store.old_event_standings s
        JOIN store.events e ON (e.league, e.analysis) = (s.league, 'event standings')""",
    f"""INSERT INTO store.event_standings (event_id, seed, {_STANDING})
        SELECT e.id, {_RANK}, {_STANDING}
        FROM store.old_event_standings s
        JOIN store.events e ON (e.league, e.analysis) = (s.league, 'event standings')""",
    # Games and pairings kept no seeds, and their views show none. Each side of each row becomes an entrant.
    *(
        f"""INSERT INTO store.event_entrants (event_id, seed, racer_id, newcomer, order_determined)
            SELECT e.id, side.*, true
            FROM store.old_{table} g JOIN store.events e ON (e.league, e.analysis) = (g.league, '{analysis}'),
              LATERAL (VALUES (2 * number - 1, racer_id, newcomer),
                              (2 * number, opponent_id, opponent_newcomer)) side"""
        for table, analysis in (("event_games", "event pods"), ("event_pairings", "event pairings"))
    ),
    """INSERT INTO store.event_matches (event_id, match, side, round, round_order, pod, state, seed, opponent_seed,
                                        wins, losses)
       SELECT e.id, number, CASE WHEN starts_with(stage, 'round') THEN 'pods' ELSE 'winners' END, stage, stage_order,
         pod, CASE WHEN result IS NULL THEN 'due' ELSE 'done' END, 2 * number - 1, 2 * number,
         (result IS NOT DISTINCT FROM 'win')::integer, (result IS NOT DISTINCT FROM 'loss')::integer
       FROM store.old_event_games g JOIN store.events e ON (e.league, e.analysis) = (g.league, 'event pods')""",
    """INSERT INTO store.event_pairings (event_id, seed, opponent_seed, p_win, bits)
       SELECT e.id, 2 * number - 1, 2 * number, p_win, bits
       FROM store.old_event_pairings p
       JOIN store.events e ON (e.league, e.analysis) = (p.league, 'event pairings')""",
)

_PAIR = "e.league, e.created_at, a.racer_id, a.newcomer, b.racer_id, b.newcomer"
_OF_PAIR = """
    JOIN store.events e ON e.id = m.event_id
    JOIN store.event_entrants a ON (a.event_id, a.seed) = (e.id, m.seed)
    JOIN store.event_entrants b ON (b.event_id, b.seed) = (e.id, m.opponent_seed)"""
_DOWN = (
    f"""INSERT INTO store.event_standings (league, computed_at, racer_id, rank, order_determined, {_STANDING})
        SELECT e.league, e.created_at, racer_id, seed, order_determined, {_STANDING}
        FROM store.old_event_standings JOIN store.event_entrants USING (event_id, seed)
        JOIN store.events e ON e.id = event_id WHERE racer_id IS NOT NULL""",
    f"""INSERT INTO store.event_games
        SELECT {_PAIR}, round, round_order, pod,
          CASE WHEN state = 'due' THEN NULL WHEN wins > 0 THEN 'win' WHEN losses > 0 THEN 'loss' ELSE 'level' END
        FROM store.event_matches m {_OF_PAIR} WHERE e.analysis = 'event pods'""",
    f"INSERT INTO store.event_pairings SELECT {_PAIR}, p_win, bits FROM store.old_event_pairings m {_OF_PAIR}",
    """INSERT INTO store.event_odds
       SELECT league, created_at, racer_id, newcomer, fit_id, seed, p_title, p_reach[1]
       FROM store.events e JOIN store.event_entrants ON event_id = e.id WHERE analysis = 'event odds'""",
    "DELETE FROM store.events WHERE name IS NULL",
)


def upgrade() -> None:
    _set_aside(*_ANSWERS)
    op.add_column("events", sa.Column("analysis", sa.Text()), schema="store")
    for name in _OF_NAMED_EVENTS:
        op.alter_column("events", name, nullable=True, schema="store")
    op.create_unique_constraint("events_league_analysis_key", "events", ["league", "analysis"], schema="store")
    one_kind = f"(analysis IS NULL) = (num_nulls({', '.join(_OF_NAMED_EVENTS)}) = 0)"
    op.create_check_constraint(op.f("events_named_or_analysis"), "events", one_kind, schema="store")
    _of_event("event_standings", *_columns(sa.Integer(), "seed", primary_key=True), *_standing())
    _of_event("event_pairings", *_columns(sa.Integer(), "seed", "opponent_seed", primary_key=True), *_pairing())
    _carry_over(_UP, *_ANSWERS)


def downgrade() -> None:
    _set_aside("event_standings", "event_pairings")
    ranked = _required(sa.Integer(), "rank") + _required(sa.Boolean(), "order_determined")
    _of_league("event_standings", _racer("racer_id", nullable=False), *ranked, *_standing())
    stage = _required(sa.Text(), "stage") + _required(sa.Integer(), "stage_order", "pod")
    _of_league(
        "event_games", *_entrant(), *_entrant("opponent_id", "opponent_"), *stage, *_columns(sa.Text(), "result")
    )
    _of_league("event_pairings", *_entrant(), *_entrant("opponent_id", "opponent_"), *_pairing())
    odds = _required(sa.Integer(), "fit_id", "seeding") + _required(sa.Double(), "p_title", "p_bracket")
    _of_league("event_odds", *_entrant(), *odds)
    _carry_over(_DOWN, "event_standings", "event_pairings")
    op.drop_column("events", "analysis", schema="store")
    for name in _OF_NAMED_EVENTS:
        op.alter_column("events", name, nullable=False, schema="store")


def _set_aside(*tables: str) -> None:
    """Move each table's rows, numbered, into a table whose name starts with `old_`."""
    for table in tables:
        numbered = f"SELECT row_number() OVER () AS number, * FROM store.{table}"
        op.execute(f"CREATE TABLE store.old_{table} AS {numbered}")
        op.drop_table(table, schema="store")


def _carry_over(statements: tuple[str, ...], *set_aside: str) -> None:
    for statement in (*statements, *(f"DROP TABLE store.old_{table}" for table in set_aside)):
        op.execute(statement)


def _of_event(table: str, *columns: sa.Column[Any]) -> None:
    key = sa.Column("event_id", sa.Integer(), sa.ForeignKey("store.events.id", ondelete="CASCADE"), primary_key=True)
    op.create_table(table, key, *columns, schema="store")


def _of_league(table: str, *columns: sa.Column[Any]) -> None:
    league = sa.Column("league", sa.Text(), sa.ForeignKey("store.leagues.name", ondelete="CASCADE"), nullable=False)
    computed_at = sa.Column("computed_at", _MOMENT, nullable=False, server_default=sa.func.now())
    op.create_table(table, league, computed_at, *columns, schema="store")
    op.create_index(f"{table}_league_index", table, ["league"], schema="store")


def _standing() -> list[sa.Column[Any]]:
    return [
        *_required(sa.Integer(), "component"),
        *_required(sa.Double(), "elo", "p_best_in_component", "wins", "losses"),
        *_columns(sa.Double(), "elo_se"),
        *_columns(sa.Integer(), "race_count"),
        *_columns(_MOMENT, "first_race_at", "last_race_at"),
    ]


def _pairing() -> list[sa.Column[Any]]:
    return _required(sa.Double(), "p_win", "bits")


def _entrant(racer_id: str = "racer_id", prefix: str = "") -> list[sa.Column[Any]]:
    return [_racer(racer_id), sa.Column(f"{prefix}newcomer", sa.Text())]


def _racer(name: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Text(), sa.ForeignKey("store.racers.id", ondelete="CASCADE"), **options)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return _columns(kind, *names, nullable=False)


def _columns(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, **options) for name in names]
