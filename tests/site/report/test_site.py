import csv
import html
import io
import json
import os
from pathlib import Path

import pytest

from seedrank.core import text
from seedrank.public import addresses
from seedrank.service.jobs.serving import Service
from tests.processes import QUICK_MODEL, eventually
from tests.site.report.reading import NAMES, ODD_LEAGUE, ODD_RACES, everything_in, parsed

pytestmark = pytest.mark.slow
OUT = Path("site")
CLUB = "race,started_at,racer,status,seconds\nfirst,2024-01-01,Ann,done,3600\nfirst,2024-01-01,Bo,done,4000"
RUNS = "SELECT status FROM dashboard.job_runs WHERE job = 'report'"


def test_every_link_leads_to_a_file_of_the_report_or_to_one_of_the_sites(site):
    targets = set()
    for path in site.rglob("*.html"):
        for node in parsed(path).css("[href], [src]"):
            address = node.attributes.get("href") or node.attributes["src"]
            if not (node.tag == "a" and address.startswith(("https://racetime.gg/", "https://maprando.com/seed/"))):
                targets.add(os.path.normpath(path.parent / address.partition("#")[0]))
    files = {path for path in site.rglob("*") if path.suffix in (".html", ".js", ".css", ".svg", ".json", ".csv")}
    loaded_by_scripts = {*site.glob("leagues/*/matches/*"), *site.glob("leagues/*/more-racers.js")}
    # What is empty keeps its address, but nothing leads there. Neither league has points.
    empty = {site / addresses.league_folder(ODD_LEAGUE) / "forecasts.html", *site.glob("leagues/*/data/points.*")}
    assert targets == set(map(str, files - loaded_by_scripts - empty - {site / "index.html"}))


def test_a_race_shows_each_entry_against_its_expected_time(site, reported):
    race = reported.value("SELECT max(race) FROM dashboard.league_results WHERE league = 'main' AND status = 'dnf'")
    entries = reported.rows("SELECT * FROM dashboard.league_results WHERE race = %s ORDER BY place, status, name", race)
    page = parsed(site / "leagues/main" / addresses.race_page(race))
    assert [[cell.text(deep=n == 0) for n, cell in enumerate(row.css("td")[1:4])] for row in page.css("tbody tr")] == [
        [entry["name"], text.result(entry), text.duration(entry["expected_seconds"])] for entry in entries
    ]


def test_the_forecasts_page_shows_the_stored_scores(site, reported):
    cells = [cell.text() for cell in parsed(site / "leagues/main/forecasts.html").css("td")]
    scores = """SELECT value FROM dashboard.backtest_scores WHERE metric = 'pair_log_loss'
                UNION ALL SELECT seedrank FROM dashboard.scorecard WHERE metric = 'pair_log_loss'"""
    assert [f"{score:.4f}" in cells for score in reported.values(scores)] == [True] * 4


def test_a_backtest_of_another_model_does_not_pass_for_the_ratings_own(site):
    page = parsed(site / "leagues/main/forecasts.html")
    assert [cell.text() for cell in page.css(".scroll th")][1:] == ["inverse-gamma model", "OpenSkill", "racetime.gg"]
    assert "This is not a backtest of these ratings, which come from the form model" in page.text()
    assert (
        "too few races to tell whether seedrank forecasts better than racetime.gg" in page.css_first(".verdict").text()
    )


def test_each_analysis_has_a_picture(site):
    charts = [chart for path in site.glob("leagues/*/analyses.html") for chart in parsed(path).css(".chart")]
    drawn = [json.loads(chart.text()) for chart in charts]
    assert {values["label"] for values in drawn} == {"Elo", "Chance", "Still alive", "Time saved"}
    assert {row["name"] for values in drawn for row in values.get("rows", [])} >= {"finish", "forfeit", *NAMES}


def test_awkward_names_stay_text_in_pages_and_out_of_file_names(site):
    home = site / addresses.league_folder(ODD_LEAGUE)
    assert {node.text() for node in parsed(home / "index.html").css("tbody a")} == set(NAMES)
    assert {parsed(path).css_first("h1").text() for path in (home / "races").iterdir()} == set(ODD_RACES)
    assert not [name for name in ("<img src=x", "<script>alert", "<b>final") if name in everything_in(site, "*.html")]
    assert list(site.parent.iterdir()) == [site]


def test_awkward_names_stay_text_in_the_terminal_and_in_csv(shown):
    board = shown.run("leaderboard", "--league", ODD_LEAGUE)
    assert all(name in board for name in NAMES)
    rows = csv.DictReader(io.StringIO(shown.run("leaderboard", "--league", ODD_LEAGUE, "--csv")))
    assert {row["name"] for row in rows} == {"'=1+1" if name == "=1+1" else name for name in NAMES}


def test_a_sparse_league_says_what_it_lacks(site):
    home = site / addresses.league_folder(ODD_LEAGUE)
    assert "Nobody is ranked yet" in (home / "index.html").read_text()
    assert "This model has no forfeits" in (home / "match.html").read_text()
    assert "by version" not in (home / "seeds.html").read_text()
    assert f"seedrank backtest --league '{ODD_LEAGUE}'" in parsed(home / "forecasts.html").text()
    assert "None" not in everything_in(home, "*.html")


def test_a_hidden_racer_and_an_unlisted_race_leave_the_report(fitted, sites, monkeypatch):
    monkeypatch.setenv("SEEDRANK_REPORT_DIR", str(OUT))
    leader = fitted.rows("SELECT * FROM dashboard.leaderboard WHERE rank = 1")[0]
    race = fitted.value(
        "SELECT race FROM dashboard.worst_entries WHERE name <> %s ORDER BY position LIMIT 1", leader["name"]
    )
    for _ in range(2):
        fitted.keep_report_current()
        fitted.run("sync")
    assert fitted.values(RUNS) == ["ok"]
    traces = [html.escape(leader["name"]), addresses.key(leader["racer_id"]), race]
    assert all(trace in everything_in(OUT) for trace in traces)

    fitted.run("correct", "hide", "--racer", leader["racer_id"], "--reason", "asked")
    fitted.keep_report_current()
    assert [trace for trace in traces if trace in everything_in(OUT)] == [race]
    sites.rooms[race]["unlisted"] = True
    fitted.run("sync", "--full")
    fitted.keep_report_current()
    assert race not in everything_in(OUT)
    assert "1 new or changed race not rated yet" in (OUT / "index.html").read_text()


def test_a_service_writes_the_report_as_soon_as_it_has_published(empty, monkeypatch):
    Path("seedrank.toml").write_text(QUICK_MODEL.replace("main", "club"))
    monkeypatch.setenv("SEEDRANK_REPORT_DIR", str(OUT))
    monkeypatch.setenv("SEEDRANK_REFIT_INTERVAL_SECONDS", "3600")
    Path("club.csv").write_text(CLUB)
    empty.run("import", "club.csv", "--league", "club")
    service = Service(empty.context)
    service.start()
    try:
        eventually(lambda: empty.values(RUNS) == ["ok"])
    finally:
        service.stop()
    assert "inverse-gamma" in (OUT / "index.html").read_text()


def test_one_league_can_be_reported_and_a_direction_override_is_disarmed(shown):
    shown.rows("UPDATE store.racers SET name = %s WHERE name = '=1+1'", "evil\u202etxt")
    assert shown.json("report", "--out", OUT, "--league", ODD_LEAGUE)["leagues"] == [ODD_LEAGUE]
    assert not (OUT / "leagues/main").exists()
    assert "evil\ufffdtxt" in everything_in(OUT) and "\u202e" not in everything_in(OUT)


def test_with_no_fit_it_says_what_to_run_and_writes_nothing(empty):
    assert "seedrank refit" in empty.call("report", "--out", OUT).message
    assert not OUT.exists()
