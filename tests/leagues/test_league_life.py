"""Leagues are renamed, respelt, taken out of the configuration and dropped."""

import io
from pathlib import Path

import pytest

from seedrank.core.errors import InputError
from seedrank.db.tables import metadata
from seedrank.imports.jobs import dropping
from seedrank.leagues.jobs.selecting import served_leagues
from seedrank.ratings.jobs.refit import refit_holding_lock
from seedrank.service.jobs.serving import Service
from tests.people import small_league

fitted_template, sites = small_league.FIXTURES

RESULTS = """race,started_at,racer,status,seconds
R1,2025-03-01,Ann,done,3600
R1,2025-03-01,Bob,done,3700
R2,2025-03-08,Bob,done,3500
R2,2025-03-08,Cy,done,3900
R2,2025-03-08,Di,dnf,
"""
LEAGUES = "SELECT league || ' ' || race_count FROM dashboard.leagues ORDER BY 1"
NAMES = "SELECT name FROM dashboard.racers ORDER BY 1"


def configure(text):
    Path("seedrank.toml").write_text(text)


def load(install, league):
    Path("cup.csv").write_text(RESULTS)
    install.run("import", "cup.csv", "--league", league)
    return install


def everything(install):
    return {name: install.values(f"SELECT t::text FROM {name} t ORDER BY 1") for name in metadata.tables}


@pytest.mark.slow
def test_a_renamed_league_stops_alarming_leaves_the_report_and_can_be_dropped(fitted, sites, monkeypatch):
    sites.add_race("next", {"demo0001": 4000, "demo0002": 4400})
    fitted.run("sync")
    fitted.rows("UPDATE store.race_selection SET changed_at = now() - interval '1 day'")
    monkeypatch.setenv("SEEDRANK_REPORT_DIR", "site")
    fitted.keep_report_current()
    Service(fitted.context).watch()
    assert fitted.call("status").code == 1 and list(Path("site").rglob("*.html"))

    configure('[leagues.weekly]\ncategory = "smr"')
    service = Service(fitted.context)
    assert "seedrank drop --league main" in fitted.run("status")
    assert fitted.call("status", "--league", "main").code == 1
    fitted.keep_report_current()
    assert not list(Path("site").rglob("*.html"))
    for age, alarms in (("1 minute", 1), ("2 hours", 0)):
        fitted.rows("UPDATE store.alarms SET seen_at = now() - %s::interval", age)
        service.watch()
        assert len(fitted.rows("TABLE dashboard.alarms")) == alarms

    results = fitted.rows("SELECT * FROM dashboard.results r ORDER BY r::text")
    assert "1 fit" in fitted.run("drop", "--league", "main", "--yes")
    assert fitted.values("SELECT league FROM dashboard.leagues") == ["weekly"]
    assert fitted.rows("TABLE store.draws") == fitted.rows("TABLE dashboard.fits") == []
    assert fitted.rows("SELECT * FROM dashboard.results r ORDER BY r::text") == results


def test_a_season_that_left_the_file_does_not_mind_its_parents_new_category(empty, sites):
    configure('[leagues.cup]\n[leagues.spring]\nhistory_from = "cup"\nsince = 2025-03-05')
    load(empty, "cup")
    configure('[leagues.cup]\ncategory = "smr"')
    for command in ("leagues", "sync", "status"):
        empty.run(command)
    assert [league.name for league in Service(empty.context)._leagues()] == ["cup"]
    assert "same category" in empty.call("refit", "--league", "spring").message
    assert "history of spring" in empty.call("drop", "--league", "cup", "--yes").message
    empty.run("drop", "--league", "spring", "--yes")
    configure('[leagues.cup]\n[leagues.spring]\ncategory = "smr"\nhistory_from = "cup"\nsince = 2025-03-05')
    assert all("same category" in empty.call(command).message for command in ("leagues", "sync"))


def test_a_change_of_letter_case_is_the_same_league(empty):
    configure("[leagues.main]\n[leagues.cup]")
    load(empty, "cup")
    rule = empty.value("SELECT rule FROM dashboard.leagues WHERE league = 'main'")
    configure(
        '[leagues.MAIN]\n[leagues.Cup]\nsince = 2025-03-05\n[leagues.s]\nhistory_from = "CUP"\nsince = 2025-03-05'
    )
    assert [row["league"] for row in empty.json("leagues")] == ["cup", "main", "s"]
    load(empty, "Cup")
    assert empty.values(LEAGUES) == ["cup 1", "main 0", "s 1"]
    assert empty.value("SELECT rule FROM dashboard.leagues WHERE league = 'main'") == rule
    with empty.context.database.snapshot() as connection:
        assert list(served_leagues(empty.context, connection)) == ["main", "cup", "s"]


def test_drop_says_what_it_deletes_asks_first_and_leaves_no_trace(empty, monkeypatch):
    before = everything(load(empty, "c_p"))
    load(empty, "cup")
    empty.run("correct", "exclude", "--race", "R1", "--league", "cup", "--reason", "void")
    empty.run("correct", "merge", "--racer", "Ann", "--into", "Cy", "--league", "cup", "--reason", "renamed")
    for answer in ("", "n\n", "\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        refused = empty.call("drop", "--league", "CUP")
        assert "2 imported races, 5 results, 4 imported racers, 2 corrections." in refused.out
        assert "Nothing was deleted" in refused.message and len(empty.values(LEAGUES)) == 2
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    empty.run("drop", "--league", "cup")
    assert everything(empty) == before


def test_a_hidden_racer_stays_hidden_when_a_dropped_league_is_imported_again(empty):
    load(empty, "cup").run("correct", "hide", "--racer", "Cy", "--reason", "asked")
    for only in (["--race", "R2"], []):
        empty.run("drop", "--league", "cup", *only, "--yes")
        assert empty.values(NAMES) == (["Ann", "Bob"] if only else [])
        assert load(empty, "cup").values(NAMES) == ["Ann", "Bob", "Di"]


def test_nothing_is_dropped_but_what_was_named_and_agreed_to(empty):
    plan = dropping.plan_drop(load(empty, "cup").context, "cup")
    empty.run("correct", "exclude", "--race", "R1", "--reason", "void")
    with pytest.raises(InputError, match="changed in the meantime"):
        dropping.drop(empty.context, plan)
    for arguments in (["--league", ""], ["--league", "cup", "--race", ""], ["--league", "cup", "--race", "R9"]):
        assert empty.call("drop", *arguments, "--yes").message
    assert empty.value("SELECT count(*) FROM dashboard.races") == 2


def test_a_refit_whose_league_was_dropped_while_it_waited_says_so(empty):
    load(load(empty, "other"), "cup").run("drop", "--league", "cup", "--yes")
    with pytest.raises(InputError, match="no league 'cup'"):
        refit_holding_lock(empty.context, "cup", 0)


@pytest.mark.slow
def test_imported_races_are_dropped_from_under_a_fit_to_the_last(fitted, quick_model):
    configure('[leagues.main]\n[leagues.cup]\nmodel = "inverse-gamma"\nmin_finishes = 0')
    assert "correct exclude" in fitted.call("drop", "--league", "main", "--race", "demo-race-0001", "--yes").message
    load(fitted, "cup").run("refit", "--league", "cup")
    for race, ranked in (("r1", ["Bob", "Cy", "Di"]), ("R2", [])):
        fitted.run("drop", "--league", "cup", "--race", race, "--yes")
        board = fitted.rows("SELECT name, rank FROM dashboard.leaderboard WHERE league = 'cup' ORDER BY rank")
        assert sorted(row["name"] for row in board) == ranked
        assert [row["rank"] for row in board] == list(range(1, len(ranked) + 1))
        fitted.run("leaderboard", "--league", "cup")
        fitted.run("report", "--league", "cup", "--out", "site")
        fitted.run("status")
