import math
from datetime import datetime, timedelta

import pytest

pytestmark = pytest.mark.slow
PAIRS = "SELECT * FROM dashboard.scorecard WHERE metric = 'pair_log_loss'"


def test_a_race_is_scored_against_the_fit_that_was_current_when_it_started(fitted, sites):
    board = fitted.json("leaderboard")
    best, worst = board[0]["racer_id"], board[20]["racer_id"]
    for room in sites.rooms.values():
        for place, entrant in enumerate(room["entrants"]):
            entrant["score"] = 2000 - 100 * place
    p_beats = fitted.json("predict", best, worst)["p_beats"]
    fitted.run("refit", "--model", "gamma")
    upset = sites.add_race("upset", {worst: 3000, best: 4000}, seed="demoSeed119")
    upset["entrants"][1]["score"] = 1500
    start = datetime.fromisoformat(upset["started_at"])
    switch = start + timedelta(minutes=5)
    fitted.rows(
        "UPDATE store.fits SET ended_at = %s, superseded_at = %s WHERE id = 1", start - timedelta(hours=1), switch
    )
    fitted.rows("UPDATE store.fits SET ended_at = %s WHERE id = 2", switch)
    fitted.run("sync", "--full")
    [card] = fitted.rows(PAIRS)
    assert fitted.values("SELECT DISTINCT fit_id FROM dashboard.scorecard_races") == [1]
    assert card["seedrank"] == pytest.approx(-math.log(p_beats[1][0] / (p_beats[0][1] + p_beats[1][0])), abs=0.05)
    assert (card["race_count"], card["compared_race_count"]) == (1, 1)
    assert card["site"] > 3

    upset["entrants"][1]["finish_time"] = "P0DT00H45M00S"
    fitted.run("sync")
    assert fitted.rows(PAIRS)[0]["seedrank"] < math.log(2)
    fitted.run("correct", "exclude", "--race", "upset", "--reason", "void")
    assert fitted.rows(PAIRS) == []


def test_races_from_before_any_fit_are_never_scored(fitted, sites):
    sites.add_race("old", {"demo0001": 3000, "demo0002": 4000})
    fitted.run("sync")
    assert fitted.rows(PAIRS) == []


def test_a_backtest_is_printed_and_stored_and_publishes_nothing(fitted):
    output = fitted.run("backtest", "--model", "hierarchical", "--updates", "2")
    scores = dict(
        map(
            dict.values,
            fitted.rows("SELECT forecaster, value FROM dashboard.backtest_scores WHERE metric = 'pair_log_loss'"),
        )
    )
    assert scores["hierarchical"] < min(scores["racetime.gg"], scores["openskill"])
    assert f"{scores['hierarchical']:.4f}" in output
    assert all(fitted.rows(f"TABLE dashboard.backtest_{part}") for part in ("differences", "calibration", "fits"))
    assert fitted.value("SELECT count(*) FROM dashboard.fits") == 1


def test_a_races_effect_is_about_what_leaving_it_out_would_do(fitted):
    """It is on the skill of that day, which for their latest race is the leaderboard's."""
    [entry] = fitted.rows(
        """SELECT r.* FROM dashboard.league_results r JOIN dashboard.leaderboard b USING (racer_id)
           WHERE b.race_count > 8 AND r.started_at = b.last_raced_at ORDER BY abs(skill_effect) DESC LIMIT 1"""
    )
    # The lead over the others is compared, since a racer who drops out of the active field moves the scale's zero.
    lead = f"""SELECT avg(skill) FILTER (WHERE own) - avg(skill) FILTER (WHERE NOT own)
               FROM (SELECT skill, racer_id = '{entry["racer_id"]}' AS own FROM dashboard.leaderboard) board"""
    before = fitted.value(lead)
    fitted.run("correct", "exclude", "--race", entry["race"], "--racer", entry["racer_id"], "--reason", "to see")
    fitted.run("refit")
    assert before - fitted.value(lead) == pytest.approx(entry["skill_effect"], rel=0.5)


def test_a_newcomers_only_race_moves_them_from_where_any_newcomer_starts(fitted, sites):
    sites.add_race("debuts", {"fast": 2700, "slow": 7000, "demo0001": 4000}, seed="demoSeed119")
    fitted.run("run")
    fast, slow = (fitted.json("racer", name) for name in ("fast", "slow"))
    starts = [racer["skill"] - racer["results"][0]["skill_effect"] for racer in (fast, slow)]
    assert abs(starts[0] - starts[1]) < 0.5 * (fast["skill"] - slow["skill"])


def test_each_skill_curve_ends_where_the_leaderboard_stands(fitted):
    ends = fitted.rows(
        "SELECT DISTINCT ON (racer_id) racer_id, skill, skill_q05 FROM dashboard.skill_curves ORDER BY 1, at DESC"
    )
    assert ends == fitted.rows("SELECT racer_id, skill, skill_q05 FROM dashboard.leaderboard ORDER BY 1")
    assert fitted.value("SELECT count(DISTINCT at) FROM dashboard.skill_curves WHERE racer_id = 'demo0001'") > 10
