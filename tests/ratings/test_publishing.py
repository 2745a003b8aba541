import math
import threading
from dataclasses import replace
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pytest

from seedrank.core.clock import now
from seedrank.core.errors import FitError
from seedrank.core.fit_rows import FitTables
from seedrank.db.tables import metadata
from seedrank.leagues.context import stored_leagues
from seedrank.model.dataset import Dataset
from seedrank.model.models import MODELS
from seedrank.model.sampling.fitting import FitOptions
from seedrank.model.sampling.gates import Suspect
from seedrank.ratings.jobs import refit
from seedrank.ratings.jobs.sampling import summarise
from seedrank.ratings.queries import publishing
from tests.model.drifting import DRIFTING, synthetic_posterior

pytestmark = pytest.mark.slow
BOARD = "SELECT * FROM dashboard.leaderboard ORDER BY skill_rank"


def synthetic(install):
    with install.context.database.snapshot() as connection:
        known = stored_leagues(connection)
        dataset = Dataset.of(refit.races_to_fit(connection, known["main"], known))
    return synthetic_posterior(dataset)


def synthetic_findings(install):
    return summarise(synthetic(install), FitOptions(None))


def publish(context, findings):
    with context.database.transaction() as connection:
        counts = dict.fromkeys(
            ["race_count", "racer_count", "finish_count", "forfeit_count", "revision", "backend_pid"], 1
        )
        fit_id = publishing.start_fit(connection, "main", model="drifting", fingerprint="", started_at=now(), **counts)
    refit.publish(context, "main", fit_id, "drifting", findings)


def test_a_model_with_drift_and_student_t_noise_passes_through_unchanged(fitted, monkeypatch):
    def own_change(draws, start, end, rng):
        return DRIFTING.skills(draws, end, rng) - DRIFTING.skills(draws, start, rng)

    def outcomes(draws, lineup, rng):
        return DRIFTING.outcomes(draws, replace(lineup, at=np.nan_to_num(lineup.at, nan=posterior.dataset.now)), rng)

    posterior, model = synthetic(fitted), replace(DRIFTING, own_change=own_change, outcomes=outcomes)
    monkeypatch.setitem(MODELS, "drifting", model)
    publish(fitted.context, summarise(replace(posterior, model=model), FitOptions(None)))
    board = fitted.rows(BOARD)
    best, worst = board[0], board[-1]
    # Every other racer gains 0.2 a year, and the field's median is one of the two kinds or between them.
    *_, rising = by_trend = sorted((row for row in board if row["trend"] is not None), key=lambda row: row["trend"])
    assert rising["trend"] - by_trend[0]["trend"] == pytest.approx(0.2 * 90 / 365.25, abs=0.002)
    forecast = fitted.json("predict", best["name"], worst["name"], "stranger", "--allow-new")
    assert forecast["model"] == "drifting"
    [alone] = fitted.json("predict", best["name"])["racers"]
    # Typical is an average racer's median, scaled by skill. The best racer quits fewer hard seeds, and so takes longer.
    assert alone["seconds_q50"] == pytest.approx(best["typical_seconds"], rel=0.01)
    assert worst["typical_seconds"] / best["typical_seconds"] == pytest.approx(math.exp(best["skill"] - worst["skill"]))
    rng, gap = np.random.default_rng(0), best["skill"] - worst["skill"]
    behind = 0.1 * (rng.standard_t(4.5, 10**5) - rng.standard_t(4.5, 10**5)) + rng.normal(
        gap, 0.03 * math.sqrt(2), 10**5
    )
    forfeits = [racer["p_forfeit"] for racer in forecast["racers"]]
    expected = (1 - forfeits[0]) * (forfeits[1] + (1 - forfeits[1]) * (behind > 0).mean())
    assert forecast["p_beats"][0][1] == pytest.approx(expected, abs=0.01)
    said = fitted.run("racer", rising["name"]) + fitted.run("racer", by_trend[0]["name"])
    assert "Improving" in said or "Slowing" in said


def test_the_leaderboard_keeps_its_rules(fitted):
    board = fitted.rows(BOARD)
    ranked = [row for row in board if row["active"] and not row["provisional"]]
    assert [row["rank"] for row in ranked] == list(range(1, len(ranked) + 1))
    assert all(row["provisional"] == (row["race_count"] - row["forfeit_count"] < 5) for row in board)
    assert all(row["rank"] is row["p_best"] is None for row in board if row not in ranked)
    assert len(ranked) < len(board)
    assert sum(row["p_best"] for row in ranked) == pytest.approx(1)
    assert sum(row["skill"] for row in board if not row["provisional"]) == pytest.approx(0, abs=1e-4)
    assert [row["racer_id"] for row in fitted.json("leaderboard")][: len(ranked)] == [row["racer_id"] for row in ranked]


def test_head_to_head_adds_up_and_counts_real_results(fitted):
    pairs = {(row["racer_id"], row["opponent_id"]): row for row in fitted.rows("SELECT * FROM dashboard.head_to_head")}
    wins = fitted.rows(
        """SELECT a.racer_id, b.racer_id AS opponent_id, count(*) FROM dashboard.league_results a
           JOIN dashboard.league_results b ON a.race = b.race AND a.seconds < coalesce(b.seconds, 'infinity')
           GROUP BY 1, 2"""
    )
    assert {key: row["wins"] for key, row in pairs.items() if row["wins"]} == {
        (a, b): n for a, b, n in map(dict.values, wins)
    }
    for (racer, opponent), row in pairs.items():
        back = pairs[opponent, racer]
        assert row["p_beats"] + back["p_beats"] + row["p_both_forfeit"] == pytest.approx(1, abs=1e-5)
        assert (row["p_more_skilled"] + back["p_more_skilled"], row["losses"]) == (pytest.approx(1), back["wins"])


def test_a_reader_during_publishes_sees_one_whole_fit(fitted):
    findings, context, size = synthetic_findings(fitted), fitted.context, len(fitted.rows(BOARD))
    writer = threading.Thread(target=lambda: [publish(context, findings) for _ in range(8)])
    writer.start()
    seen = set()
    while writer.is_alive():
        [row] = fitted.rows(
            """SELECT count(*) AS racers, array_agg(DISTINCT fit_id) AS fits, min(model) AS model,
                      (SELECT bool_or(name = 'freedom') FROM dashboard.parameters) AS drifting
               FROM dashboard.leaderboard"""
        )
        assert (row["racers"], len(row["fits"]), row["drifting"]) == (size, 1, row["model"] == "drifting")
        seen.add(row["fits"][0])
    assert len(seen) > 2


def test_history_is_kept_for_ever_and_draws_for_two_days(fitted):
    findings = synthetic_findings(fitted)
    publish(fitted.context, findings)
    fitted.rows("UPDATE store.fits SET superseded_at = now() - interval '49 hours' WHERE id = 1")
    for _ in range(2):
        publish(fitted.context, findings)
    assert fitted.values("SELECT DISTINCT fit_id FROM dashboard.skill_history ORDER BY 1") == [1, 2, 3, 4]
    assert fitted.values("SELECT DISTINCT fit_id FROM store.draws WHERE purpose = 'forecast' ORDER BY 1") == [2, 3, 4]


def test_a_rejected_fit_leaves_the_last_good_one_and_waits_a_day(fitted, monkeypatch):
    before = fitted.rows(BOARD)
    posterior = synthetic(fitted)
    suspects = [
        Suspect("freedom", "scalar", 0, 1.5, 9),
        Suspect("level", "racer", 0, 1.4, 12),
        Suspect("hardness", "seed", 2, 1.3, 20),
    ]
    posterior = replace(posterior, diagnostics=replace(posterior.diagnostics, max_rhat=1.5), suspects=suspects)
    findings, racer = summarise(posterior, FitOptions(None)), fitted.json("racer", posterior.dataset.racers[0])["name"]
    Path("seedrank.toml").write_text("[leagues.main]\nmin_finishes = 3")
    monkeypatch.setattr(refit, "in_child", lambda *arguments: findings)
    for shown in (fitted.call("refit").message, fitted.run("check")):
        assert all(each in shown for each in ("was rejected", "freedom, level", racer, "smr/demo-race-0003"))
    assert racer not in str(fitted.rows("TABLE store.fits") + fitted.rows("TABLE store.job_runs"))
    assert "Use --force" in fitted.call("refit").message
    assert fitted.rows(BOARD) == before
    assert fitted.values("SELECT status FROM dashboard.fits ORDER BY fit_id") == ["published", "rejected"]
    status = fitted.call("status")
    assert status.code == 1 and "R-hat 1.5" in status.out
    fitted.rows("UPDATE store.fits SET ended_at = now() - interval '25 hours'")
    with pytest.raises(FitError, match="Fit 3"):
        refit.refit(fitted.context)


def test_only_a_change_means_a_refit(fitted, sites):
    assert fitted.json("refit")["outcome"] == "unchanged"
    sites.rooms["smr/demo-race-0120"]["recorded"] = True
    sites.add_race("elsewhere", {"demo0001": 4000}, goal="Any%")
    fitted.run("sync")
    assert fitted.json("refit")["outcome"] == "unchanged"
    sites.add_race("next", {"demo0001": 4000, "newcomer": 4400}, seed="demoSeed119")
    fitted.run("sync")
    assert fitted.value("SELECT races_waiting FROM dashboard.freshness") == 1
    assert "waiting for the next fit" in fitted.run("racer", "newcomer")
    assert fitted.json("refit")["outcome"] == "published"
    assert fitted.value("SELECT races_waiting FROM dashboard.freshness") == 0
    assert "Provisional: 1 of the 5 finishes" in fitted.run("racer", "newcomer")


def test_each_kind_of_row_has_the_columns_of_its_table():
    for name, rows in get_type_hints(FitTables).items():
        tables = [name, "match_sides"] if name == "pairs" else [name]
        columns = {column for table in tables for column in metadata.tables[f"store.{table}"].c.keys()}  # noqa: SIM118
        added_by_the_store = {"league", "fit_id", "model", "rank", "recent_results"}
        assert set(get_type_hints(get_args(rows)[0])) == columns - added_by_the_store


def test_a_model_without_forfeits_says_so_and_invents_no_chance(fitted):
    fitted.run("refit", "--model", "gamma")
    first, second = fitted.values("SELECT name FROM dashboard.leaderboard LIMIT 2")
    assert set(fitted.values("SELECT p_forfeit FROM dashboard.leaderboard")) == {None}
    assert set(fitted.values("SELECT p_both_forfeit FROM dashboard.head_to_head")) == {None}
    assert fitted.json("predict", first, second)["racers"][0]["p_forfeit"] is None
    assert "has no forfeits" in fitted.run("predict", first, second)
    assert fitted.value("SELECT model FROM dashboard.leagues") != "gamma"


def test_checks_name_a_mistyped_time(fitted, sites):
    entrant = sites.rooms["smr/demo-race-0100"]["entrants"][0]
    entrant["finish_time"] = "P0DT10H02M00S"
    fitted.run("run")
    found = fitted.json("check")
    assert (found["worst_entries"][0]["race"], found["worst_entries"][0]["racer_id"]) == (
        "smr/demo-race-0100",
        entrant["user"]["id"],
    )
    assert found["worst_races"][0]["race"] == "smr/demo-race-0100"
    assert "10:02:00" in fitted.run("check")


def test_checks_of_a_true_model_mostly_fall_inside_their_bands(fitted):
    found = fitted.json("check")
    assert {row["diagnostic"] for row in found["diagnostics"]} >= {
        "rhat",
        "divergences",
        "tree_depth",
        "efmi",
        "heavy_tails",
    }
    assert len(found["outside_band"]) == 5
    assert fitted.run("check").startswith("The sampler converged") and found["verdict"] in " ".join(
        fitted.run("check").split()
    )
    assert all(row["share"] < 0.2 for row in found["outside_band"])
    bins = [row for row in found["checks"] if (row["kind"], row["statistic"]) == ("retrodictive", "finish_times")]
    informing = fitted.value("SELECT count(seconds) FROM dashboard.informing_results WHERE informs")
    assert sum(row["observed"] for row in bins) == fitted.value("SELECT finish_count FROM dashboard.fits") + informing


def test_a_first_run_publishes_from_the_latest_races_and_says_so(empty, sites, monkeypatch):
    Path("seedrank.toml").write_text('[leagues.main]\nmodel = "inverse-gamma"')
    monkeypatch.setattr("seedrank.service.jobs.pipeline._WORTH_AN_EARLY_FIT_SECONDS", 0.01)
    monkeypatch.setenv("SEEDRANK_REQUESTS_PER_SECOND", "500")
    seen = []
    progress = "SELECT backfilling, last_fit_at IS NOT NULL AS fitted FROM dashboard.freshness"
    sites.interfere = lambda request: request.path == "/seed/demoSeed0/" and seen.extend(empty.rows(progress))
    empty.run("run")
    assert seen + empty.rows(progress) == [
        {"backfilling": True, "fitted": True},
        {"backfilling": False, "fitted": True},
    ]
    # The second fit does not wait for forfeit times, and the third has them.
    assert empty.values("SELECT race_count FROM dashboard.fits ORDER BY fit_id") == [90, 108, 108]
