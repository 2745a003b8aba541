"""The whole job on the 192 real races of Michael Betancourt's case study, against its published figures."""

import csv
import json
from pathlib import Path

import pytest

from benchmarks.datasets import SHARED, TIMED
from seedrank.service.jobs import pipeline
from tests.conftest import point_at
from tests.factories import needs_shared
from tests.sites import replaying

pytestmark = [pytest.mark.slow, needs_shared]
CONFIG = '[leagues.main]\nmodel = "hierarchical"'


@pytest.fixture(scope="module")
def replay():
    with replaying("case-study") as served:
        yield served


@pytest.fixture(scope="module")
def template(cluster, empty_template, replay):
    def run(install, patch):
        point_at(patch, replay[1])
        Path("seedrank.toml").write_text(CONFIG)
        pipeline.run(install.context)

    return cluster.prepare(empty_template, run)


@pytest.fixture
def study(clone, template, replay, monkeypatch):
    point_at(monkeypatch, replay[1])
    Path("seedrank.toml").write_text(CONFIG)
    return clone(template)


def entrants(names):
    return [int(name.removeprefix("Entrant ")) for name in names]


def test_217_races_are_stored_and_192_selected(study):
    assert study.value("SELECT count(*) FROM dashboard.races") == 217
    [fit] = study.rows("SELECT race_count, racer_count, finish_count, forfeit_count FROM dashboard.fits")
    assert list(fit.values()) == [192, 107, 1387, 247]


def test_the_posterior_is_the_references(study):
    ours = {(row["name"], row["label"] or ""): row for row in study.rows("SELECT * FROM dashboard.parameters")}
    with (SHARED / "reference" / "posterior.csv").open() as file:
        reference = {(row["name"], row["label"]): row for row in csv.DictReader(file)}
    assert ours.keys() == reference.keys()
    for key, row in reference.items():
        assert abs(ours[key]["mean"] - float(row["mean"])) <= 0.25 * float(row["sd"]), key
        assert ours[key]["sd"] == pytest.approx(float(row["sd"]), rel=0.25), key


def test_the_published_figures_come_out(study):
    order = entrants(study.values("SELECT name FROM dashboard.leaderboard ORDER BY skill_rank"))
    assert (order[:3], set(order[:8])) == ([70, 29, 18], {70, 29, 18, 105, 100, 91, 60, 65})
    pair = "SELECT * FROM dashboard.head_to_head WHERE name = %s AND opponent_name = %s"
    assert study.rows(pair, "Entrant 070", "Entrant 029")[0]["p_more_skilled"] == pytest.approx(0.982, abs=0.02)
    forecast = study.json("predict", "entrant 029", "Entrant 065#9686")
    assert forecast["version"] == "113"
    assert forecast["p_beats"][0][1] == pytest.approx(0.704, abs=0.02)
    assert study.rows(pair, "Entrant 029", "Entrant 065")[0]["p_beats"] == pytest.approx(
        forecast["p_beats"][0][1], abs=0.002
    )
    assert forecast["racers"][1]["p_forfeit"] == pytest.approx(0.017, abs=0.01)
    assert forecast["racers"][1]["line_seconds"] / 60 == pytest.approx(64.1, abs=1.5)


def test_a_newcomer_forfeits_about_as_often_as_real_ones(study):
    assert study.json("predict", "somebody", "--allow-new")["racers"][0]["p_forfeit"] == pytest.approx(0.29, abs=0.06)


def test_a_second_run_makes_at_most_two_requests_and_does_not_refit(study, replay):
    replay[0].requests.clear()
    assert "Entrant 070" in study.run("run")
    assert len(replay[0].requests) <= 2
    assert study.value("SELECT count(*) FROM dashboard.fits") == 1
    assert study.run("status").endswith("Healthy.\n")


def test_site_scores_are_the_sites(study):
    boards = json.loads((SHARED / "racetime" / "case-study" / "leaderboards.json").read_text())["leaderboards"]
    theirs = {
        row["user"]["id"]: row["score"] for board in boards if board["goal"] == "Map Rando" for row in board["rankings"]
    }
    ours = {row["racer_id"]: row["site_score"] for row in study.json("leaderboard") if row["racer_id"] in theirs}
    assert len(ours) > 50
    assert ours == {racer: theirs[racer] for racer in ours}


def test_finishes_form_12_components_and_the_best_first_order_starts_70_29_18(study):
    sizes = study.rows("SELECT racer_count, race_count FROM dashboard.components ORDER BY component")
    assert [tuple(row.values()) for row in sizes] == [(96, 192)] + [(1, 0)] * 11
    assert entrants(study.values("SELECT name FROM dashboard.rankings ORDER BY best_first_rank LIMIT 3")) == [
        70,
        29,
        18,
    ]
    assert study.json("predict", "Entrant 070", "Entrant 027")["rests_on_prior"]


def test_times_are_more_skewed_than_gamma_predicts_and_inverse_gamma_leans_their_way(study):
    def skewness(model):
        checks = study.json("check", "--model", model)["checks"]
        assert not any("forfeit" in row["statistic"] for row in checks)
        found = {row["statistic"]: row for row in checks if row["kind"] == "retrodictive"}
        return found["time_skewness"], found["residual_skewness"]

    (of_times, gamma), (_, inverse) = skewness("gamma"), skewness("inverse-gamma")
    assert of_times["q95"] < of_times["observed"] and gamma["q95"] < gamma["observed"]
    assert gamma["q75"] < 0 < inverse["q25"] and gamma["observed"] > 0 and inverse["observed"] > 0
    best, other = study.json("compare", "gamma", "inverse-gamma")["loo"]
    assert (best["model"], best["outcome"], other["outcome"]) == ("inverse-gamma", "finish_time", "finish_time")
    assert other["elpd_difference"] < -2 * other["difference_se"]
    assert study.value("SELECT count(*) FROM dashboard.fits") == 1


def test_the_real_files_publish_as_leagues_of_one_database(empty):
    for name in TIMED:
        empty.run("import", SHARED / "realdata" / f"{name}.csv", "--league", name)
        # The larger ones are slow under the default model, which `benchmarks.forecasts gates` fits to them.
        empty.run(
            "refit", "--league", name, *["--model", "inverse-gamma"] * (name not in ("case_study", "pkmncrystal"))
        )
    counts = empty.rows("SELECT league, count(*) FROM dashboard.leaderboard GROUP BY 1")
    assert dict(map(dict.values, counts)) == {
        "case_study": 107,
        "alttpr": 847,
        "pkmncrystal": 50,
        "ff4fe": 112,
        "crossword": 11,
    }
