"""What the report shows. It comes from the dashboard's views alone, which leave out hidden racers."""

from sqlalchemy import Connection

from seedrank.records import Row
from seedrank.store.bulk import query


def _whole(view: str, order: str) -> str:
    return f"SELECT * FROM dashboard.{view} WHERE league = :league ORDER BY {order}"


def _of_current_model(view: str) -> str:
    return f"dashboard.{view} v JOIN dashboard.fits f USING (league, model) WHERE league = :league AND f.is_current"


# Large, and changed only by a new fit or by who is on the leaderboard, so `state_of` need not read them.
_SETTLED = {
    "pairs": """
        SELECT racer_id, array_agg(opponent_id) AS opponents, array_agg(p_beats) AS p_beats,
               array_agg(p_both_forfeit) AS p_both_forfeit, array_agg(wins) AS wins, array_agg(losses) AS losses,
               array_agg(rests_on_prior) AS rests_on_prior, array_agg(typical_seconds) AS typical_seconds,
               array_agg(line_seconds) AS line_seconds, array_agg(p_forfeit) AS p_forfeit
        FROM dashboard.head_to_head WHERE league = :league GROUP BY racer_id""",
    "skill_curves": _whole("skill_curves", "at"),
    "checks": f"SELECT v.* FROM {_of_current_model('checks')} AND scope = 'league' ORDER BY statistic, bin_low",
    "racer_checks": f"""
        SELECT racer_id, bin_low, bin_high, observed, q05, q25, q50, q75, q95
        FROM {_of_current_model("checks")} AND scope = 'racer' AND statistic = 'finish_times' ORDER BY bin_low""",
}
_WATCHED = {
    "about": """
        SELECT l.rule, f.fit_id, f.model, f.as_of, f.race_count, f.finish_count, f.forfeit_count, f.draws,
               n.last_fit_at, n.races_waiting, n.backfilling, n.last_error IS NOT NULL AS failing
        FROM dashboard.leagues l JOIN dashboard.freshness n USING (league) JOIN dashboard.fits f USING (league)
        WHERE league = :league AND f.is_current""",
    "leaderboard": """
        SELECT b.*, r.url FROM dashboard.leaderboard b JOIN dashboard.racers r USING (racer_id)
        WHERE league = :league ORDER BY rank, provisional, skill_rank""",
    "recent_form": _whole("recent_form", "racer_id"),
    "races": """
        SELECT race, r.url, r.started_at, r.version, r.settings_preset, r.skill_preset, r.progression_preset,
               d.difficulty, d.difficulty_q05, d.difficulty_q95, d.typical_seconds
        FROM dashboard.race_selection s JOIN dashboard.races r USING (race)
        LEFT JOIN dashboard.race_difficulties d USING (league, race)
        WHERE league = :league AND s.included ORDER BY r.started_at DESC, race""",
    "results": """
        SELECT race, racer_id, name, status, seconds, place, counted, reason, expected_seconds, skill_effect
        FROM dashboard.league_results WHERE league = :league ORDER BY started_at DESC, race, place, status, name""",
    "version_difficulties": _whole("version_difficulties", "version_order DESC"),
    "diagnostics": "SELECT * FROM dashboard.diagnostics WHERE league = :league AND is_current",
    "worst_entries": _whole("worst_entries", "position LIMIT 10"),
    "model_comparisons": _whole("model_comparisons", "outcome, elpd DESC"),
    "scorecard": _whole("scorecard", "metric"),
    "scorecard_races": """
        SELECT * FROM dashboard.scorecard_races WHERE league = :league AND metric = 'pair_wrong_order'
        ORDER BY started_at, race""",
    "backtest_scores": """
        SELECT s.* FROM dashboard.backtest_scores s JOIN dashboard.fits f USING (league)
        WHERE league = :league AND f.is_current
        ORDER BY forecaster <> f.model, forecaster IN ('openskill', 'racetime.gg'), forecaster""",
    "backtest_differences": _whole("backtest_differences", "against, metric"),
    "backtest_calibration": _whole("backtest_calibration", "low"),
    "analyses": _whole("analyses", "analysis, racer_id, subject"),
    "event_standings": _whole("event_standings", "rank"),
    "event_odds": _whole("event_odds", "p_title DESC, seeding"),
    "event_games": _whole("event_games", "stage_order, pod, name, opponent_name"),
    "event_pairings": _whole("event_pairings", "bits DESC"),
    "gauntlet_survival": _whole("gauntlet_survival", "name, racer_id, rounds"),
    "audits": _whole("audits", "setting, name"),
    "audit_posteriors": """
        SELECT p.* FROM dashboard.audit_posteriors p JOIN dashboard.audits a USING (league)
        WHERE league = :league AND p.markov_order = a.supported_order
          AND (p.setting, p.racer_id) IS NOT DISTINCT FROM (a.setting, a.racer_id)
        ORDER BY p.count DESC, context, symbol""",
    "career_fits": _whole("career_fits", "variant"),
    "career_clusters": _whole("career_clusters", "cluster"),
    "career_trajectories": _whole("career_trajectories", "discipline, cluster, period_order"),
    "career_members": _whole("career_members", "p_member DESC, name"),
}


def fitted_leagues(connection: Connection) -> list[str]:
    statement = "SELECT league FROM dashboard.fits WHERE is_current ORDER BY league"
    return [row["league"] for row in query(connection, statement)]


def rows_of(connection: Connection, league: str) -> dict[str, list[Row]]:
    _join_by_hashing(connection)
    return {name: query(connection, statement, league=league) for name, statement in (_SETTLED | _WATCHED).items()}


def state_of(connection: Connection, league: str) -> Row:
    """Checksums that change whenever `rows_of` would, without fetching the rows."""
    _join_by_hashing(connection)
    sums = (f"(SELECT sum(hashtextextended(t::text, 0)) FROM ({rows}) t) AS {name}" for name, rows in _WATCHED.items())
    return query(connection, f"SELECT {', '.join(sums)}", league=league)[0]


def _join_by_hashing(connection: Connection) -> None:
    # Just after an import or a publish the planner takes whole leagues for a few rows, and would loop over them.
    connection.exec_driver_sql("SET LOCAL enable_nestloop = off")
