"""Reads what the report shows, all of it from the public layer."""

from sqlalchemy import Connection

from seedrank.core.records import Row
from seedrank.db.bulk import query
from seedrank.db.queries import mode_boards, movement
from seedrank.ratings.queries.evaluations import shares_outside_band


def _whole(view: str, order: str) -> str:
    return f"SELECT * FROM {view} WHERE league = :league ORDER BY {order}"


def _of_current_model(view: str) -> str:
    return f"{view} v JOIN shown_fits f USING (league, model) WHERE league = :league AND f.is_current"


# Imported races that share a start keep their file's order, as in the view `points`.
_NEWEST_FIRST = "started_at DESC, file_order DESC, race DESC"
# These are large, and change only with a new fit or along with the watched rows, so `state_of` need not read them.
_SETTLED = {
    # Pairs are read as arrays. `head_to_head` would take them apart, only for the report to join them again.
    "pairs": _whole("match_figures", "slot"),
    "changes": f"{movement.CHANGES} ORDER BY fit_id DESC",
    "race_points": f"""
        SELECT race, racer_id, status, seconds, place, par_seconds, score, counted, dropped, registered
        FROM race_points JOIN file_orders USING (race) WHERE league = :league ORDER BY {_NEWEST_FIRST}""",
    "mode_leaderboard": f"{mode_boards.STANDINGS} {mode_boards.BEST_FIRST}",
    "skill_curves": _whole("skill_curves", "at"),
    "checks": f"SELECT v.* FROM {_of_current_model('checks')} AND scope = 'league' ORDER BY statistic, bin_low",
    "racer_checks": f"""
        SELECT racer_id, bin_low, bin_high, observed, q05, q25, q50, q75, q95
        FROM {_of_current_model("checks")} AND scope = 'racer' AND statistic = 'finish_times' ORDER BY bin_low""",
}
_WATCHED = {
    "about": """
        SELECT l.rule, l.category, f.id AS fit_id, f.model, f.as_of, f.race_count, f.finish_count, f.forfeit_count,
               f.draws, n.last_fit_at, n.races_waiting, n.backfilling, n.failing
        FROM leagues l JOIN freshness n USING (league) JOIN shown_fits f USING (league)
        WHERE league = :league AND f.is_current""",
    "leaderboard": _whole("leaderboard", "rank, skill_rank"),
    "recent_races": _whole("recent_races", "league"),
    "weeks": movement.WEEKS,
    "people": """
        SELECT * FROM racers WHERE racer_id IN (
          SELECT racer_id FROM league_entries WHERE league = :league
          UNION SELECT racer_id FROM leaderboard WHERE league = :league)
        ORDER BY name, racer_id""",
    "recent_form": _whole("recent_form", "racer_id"),
    "races": f"""
        SELECT race, s.included, s.informs, s.reason_code, s.reason, s.mode, r.url, r.started_at, r.version, r.seed,
               r.seed_pages, r.settings_preset, r.skill_preset, r.progression_preset,
               d.difficulty, d.difficulty_q05, d.difficulty_q95, d.typical_seconds
        FROM race_selection s JOIN races r USING (race) JOIN file_orders USING (race)
        LEFT JOIN race_difficulties d USING (league, race)
        WHERE league = :league ORDER BY {_NEWEST_FIRST}""",
    "results": f"""
        SELECT race, racer_id, status, seconds, place, counted, informs, reason_code, expected_seconds, skill_effect,
               CASE WHEN included OR race_informs AND NOT informs THEN reason END AS reason
        FROM league_entries JOIN file_orders USING (race)
        WHERE league = :league ORDER BY {_NEWEST_FIRST}, place, seconds, status, name""",
    "points": """
        SELECT league, rank, name, points, racer_id, race_count, counted_race_count, forfeit_count, position FROM points
        WHERE league = :league ORDER BY position""",
    "corrections": _whole("corrections", "correction_id"),
    "modes": mode_boards.SUMMARIES,
    "version_difficulties": _whole("version_difficulties", "version_order DESC"),
    "diagnostics": "SELECT * FROM diagnostics WHERE league = :league AND is_current",
    "worst_entries": _whole("worst_entries", "position LIMIT 10"),
    "model_comparisons": _whole("model_comparisons", "outcome, elpd DESC"),
    "scorecard": _whole("scorecard", "metric"),
    "scorecard_races": """
        SELECT * FROM scorecard_races
        WHERE league = :league AND metric IN ('pair_wrong_order', 'pair_log_loss')
        ORDER BY started_at, race""",
    "backtest_scores": """
        SELECT s.* FROM backtest_scores s JOIN shown_fits f USING (league)
        WHERE league = :league AND f.is_current
        ORDER BY forecaster <> f.model, forecaster IN ('openskill', 'racetime.gg'), forecaster""",
    "backtest_fits": _whole("backtest_fits", "model, races_fitted"),
    "backtest_differences": _whole("backtest_differences", "against, metric"),
    "backtest_calibration": _whole("backtest_calibration", "low"),
    "analyses": _whole("analyses", "analysis, racer_id, subject"),
    "events": _whole("events", "finished, created_at DESC"),
    "event_entrants": _whole("event_entrants", "seed"),
    "event_matches": _whole("event_matches", "match"),
    "event_rounds": _whole("event_rounds", "round_order"),
    "event_standings": _whole("event_standings", "rank"),
    "event_odds": _whole("event_odds", "p_title DESC, seeding"),
    "event_games": _whole("event_games", "stage_order, pod, name, opponent_name"),
    "event_pairings": _whole("event_pairings", "bits DESC"),
    "gauntlet_survival": _whole("gauntlet_survival", "name, racer_id, rounds"),
    "audits": _whole("audits", "setting, name"),
    "audit_posteriors": """
        SELECT p.* FROM audit_posteriors p JOIN audits a USING (league)
        WHERE league = :league AND p.markov_order = a.supported_order
          AND (p.setting, p.racer_id) IS NOT DISTINCT FROM (a.setting, a.racer_id)
        ORDER BY p.count DESC, context, symbol""",
    "career_fits": _whole("career_fits", "variant"),
    "career_clusters": _whole("career_clusters", "cluster"),
    "career_trajectories": _whole("career_trajectories", "discipline, cluster, period_order"),
    "career_members": _whole("career_members", "p_member DESC, name"),
}


def rows_of(connection: Connection, league: str) -> dict[str, list[Row]]:
    _join_by_hashing(connection)
    rows = {name: query(connection, statement, league=league) for name, statement in (_SETTLED | _WATCHED).items()}
    return rows | {"outside_band": shares_outside_band(connection, league, rows["about"][0]["model"])}


def state_of(connection: Connection, league: str) -> Row:
    """Return checksums that change whenever `rows_of` would, without fetching the rows."""
    _join_by_hashing(connection)
    sums = (f"(SELECT sum(hashtextextended(t::text, 0)) FROM ({rows}) t) AS {name}" for name, rows in _WATCHED.items())
    return query(connection, f"SELECT {', '.join(sums)}", league=league)[0]


def _join_by_hashing(connection: Connection) -> None:
    # Just after an import or a publish the planner takes whole leagues for a few rows, and would loop over them.
    connection.exec_driver_sql("SET LOCAL enable_nestloop = off")
