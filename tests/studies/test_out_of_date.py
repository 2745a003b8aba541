"""A stored analysis says when what it rests on has changed."""

from pathlib import Path

import pytest

from seedrank.db import schema
from seedrank.events.jobs import pods as event
from tests.events.commands import club_from, write

RACES = {
    ("cup", "2024-01-01"): ["Ann", "Bo", "Cy"],
    ("final", "2024-01-01 20:00"): ["Bo", "Ann"],
    **{(f"later {day}", f"2024-02-{day}"): ["Cy", "Di"] for day in range(10, 22)},
}
DAY = ("--since", "2024-01-01", "--until", "2024-01-01")


def results_file():
    rows = [f"{r},{at},{name},done,{4000 + n}" for (r, at), field in RACES.items() for n, name in enumerate(field)]
    rows[-7] = rows[-7].replace("done,4001", "dnf,")
    return write("results.csv", "race,started_at,racer,status,seconds", *rows)


@pytest.fixture(scope="module")
def club_template(cluster, empty_template):
    return club_from(cluster, empty_template, results_file)


@pytest.fixture
def club(clone, club_template):
    return clone(club_template)


def outdated(install):
    return install.values("SELECT analysis FROM dashboard.analyses WHERE out_of_date ORDER BY 1")


def exclude(install, race):
    install.run("correct", "exclude", "--race", race, "--reason", "void")


@pytest.mark.parametrize("choice", [DAY, ("--race", "cup", "--race", "final")])
def test_standings_go_out_of_date_with_their_own_races_alone(club, choice):
    club.run("event", "standings", *choice)
    club.run("audit", "--racer", "Di")
    exclude(club, "later 10")
    assert outdated(club) == ["audit"]
    assert set(club.values("SELECT out_of_date FROM dashboard.audit_posteriors")) == {True}
    club.run("correct", "exclude", "--race", "cup", "--racer", "Ann", "--reason", "void")
    assert set(club.values("SELECT out_of_date FROM dashboard.event_standings")) == {True}
    club.run("event", "standings", *choice)
    assert set(club.values("SELECT out_of_date FROM dashboard.event_standings")) == {False}
    club.run("correct", "hide", "--racer", "Bo", "--reason", "asked")
    assert "event standings" in outdated(club)


def test_a_change_while_an_analysis_runs_is_not_missed(club, monkeypatch):
    real = event.standings
    monkeypatch.setattr(event, "standings", lambda *given: exclude(club, "final") or real(*given))
    event.event_standings(club.context, None, None, event.RaceChoice(), 1)
    assert outdated(club) == ["event standings"]


def test_an_answer_from_the_first_release_is_kept_and_out_of_date(club):
    club.run("event", "standings", *DAY)
    with club.context.database.transaction() as connection:
        schema.migrate(connection, "0008", down=True)
    club.run("db", "upgrade")
    assert club.values("SELECT out_of_date FROM dashboard.event_standings") == [True] * 3
    assert outdated(club) == ["event standings"]


@pytest.mark.slow
def test_the_report_marks_what_is_out_of_date(fitted):
    def marks():
        fitted.run("report", "--out", "site")
        return next(Path("site").rglob("analyses.html")).read_text().count("out of date")

    best = fitted.values("SELECT racer_id FROM dashboard.leaderboard ORDER BY skill_rank LIMIT 4")
    fitted.run("event", "standings")
    fitted.run("event", "pairings", *best)
    fitted.run("gauntlet", "--racer", best[0], "--rounds", "3")
    assert marks() == 0
    exclude(fitted, fitted.values("SELECT race FROM dashboard.league_results WHERE racer_id = %s", best[0])[0])
    assert outdated(fitted) == ["event pairings", "event standings", "gauntlet"] and marks() == 3
