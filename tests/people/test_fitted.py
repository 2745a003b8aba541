from pathlib import Path

import pytest

from seedrank.people.jobs import correcting
from seedrank.ratings.jobs import refit
from tests.people import small_league
from tests.people.scene import dump, every_view, results_file, traces
from tests.site.report.reading import parsed

fitted_template, sites = small_league.FIXTURES

pytestmark = pytest.mark.slow
BOARD = "SELECT racer_id, rank, skill, p_best FROM dashboard.leaderboard ORDER BY skill_rank"


def leader(install):
    return install.rows("SELECT * FROM dashboard.leaderboard WHERE rank = 1")[0]


def assert_closed_up(after, before):
    assert [(row["racer_id"], row["skill"]) for row in after] == [(row["racer_id"], row["skill"]) for row in before[1:]]
    ranks = [row["rank"] for row in after if row["rank"]]
    assert ranks == list(range(1, len(ranks) + 1))
    assert sum(row["p_best"] or 0 for row in after) == pytest.approx(1)


def ranked(install):
    return [row for row in install.rows(BOARD) if row["rank"]]


def test_a_deleted_account_goes_at_once_from_everything_stored(fitted, sites):
    gone, before, entries = leader(fitted), ranked(fitted), fitted.value("SELECT count(*) FROM dashboard.results")
    fitted.run("correct", "exclude", "--racer", gone["name"], "--league", "main", "--reason", f"{gone['name']} asked")
    fitted.run("correct", "exclude", "--race", "demo-race-0002", "--reason", f"{gone['name']}'s stream froze")
    assert traces(dump(fitted), gone["name"], gone["racer_id"])
    for entrant in (entrant for room in sites.rooms.values() for entrant in room["entrants"]):
        if entrant["user"]["id"] == gone["racer_id"]:
            entrant["user"] = None
    fitted.run("sync")
    assert traces(dump(fitted), gone["name"], gone["racer_id"]) == []
    assert_closed_up(ranked(fitted), before)
    assert fitted.value("SELECT count(*) FROM dashboard.fits") == 1
    assert fitted.value("SELECT count(*) FROM dashboard.results") == entries
    fitted.run("predict", *(row["racer_id"] for row in before[1:3]))


def test_an_entrant_whom_staff_take_out_of_one_race_is_not_erased(fitted, sites):
    removed = sites.rooms["smr/demo-race-0020"]["entrants"].pop(0)["user"]
    fitted.run("sync")
    assert fitted.json("racer", removed["id"])["name"] == removed["name"]


def test_hiding_looks_like_deletion_moves_no_skill_and_can_be_undone(fitted, sites):
    hidden, before, views = (
        leader(fitted),
        ranked(fitted),
        fitted.rows("SELECT * FROM dashboard.leaderboard ORDER BY 4"),
    )
    fitted.run("correct", "hide", "--racer", hidden["name"], "--reason", f"{hidden['name']} asked")
    fitted.run("sync", "--full")
    assert fitted.json("refit")["outcome"] == "unchanged"
    assert_closed_up(ranked(fitted), before)
    race = fitted.value("SELECT race FROM dashboard.league_results WHERE racer_id IS NULL LIMIT 1")
    shown = [
        every_view(fitted),
        *(fitted.run(*command) for command in (["race", race], ["leaderboard"], ["correct", "list"], ["check"])),
    ]
    shown.append(fitted.run("predict", "--room", race, "--json"))
    assert traces("".join(shown), hidden["name"], hidden["racer_id"]) == []
    assert "No racer is called" in fitted.call("racer", hidden["name"]).message
    assert hidden["name"] not in fitted.call("predict", hidden["name"][:-1]).message
    fitted.run("correct", "undo", "1")
    assert fitted.rows("SELECT * FROM dashboard.leaderboard ORDER BY 4") == views


def test_a_hidden_racer_stays_out_of_later_fits_ranks(fitted):
    hidden = leader(fitted)
    fitted.run("correct", "hide", "--racer", hidden["name"], "--reason", "asked")
    fitted.run("refit", "--model", "inverse-gamma")
    assert traces(every_view(fitted), hidden["name"], hidden["racer_id"]) == []
    assert fitted.values("SELECT min(rank) FROM dashboard.skill_history GROUP BY fit_id") == [1, 1]


def test_a_racer_who_was_taken_for_deleted_gets_everything_back(fitted, sites):
    back, other = leader(fitted), ranked(fitted)[1]["racer_id"]
    fitted.run("import", results_file(("async", {back["name"]: 4000})), "--league", "main")
    fitted.run("correct", "exclude", "--race", "async", "--racer", back["name"], "--reason", "late")
    views = ("leaderboard", "results", "league_results", "skill_history", "head_to_head", "corrections")

    def shown():
        rows = [fitted.rows(f"SELECT v::text FROM dashboard.{view} v ORDER BY 1") for view in views]
        return rows, fitted.json("predict", back["racer_id"], other)["p_beats"]

    before = shown()
    theirs = [e for room in sites.rooms.values() for e in room["entrants"] if e["user"]["id"] == back["racer_id"]]
    for user, is_shown in ((None, False), (theirs[0]["user"], True)):
        for entrant in theirs:
            entrant["user"] = user
        fitted.run("sync")
        assert (leader(fitted)["name"] == back["name"]) == is_shown
    assert shown() == before


def test_a_fit_under_way_does_not_publish_the_old_name_of_a_race(fitted, monkeypatch):
    hidden = leader(fitted)["name"]
    fitted.run("import", results_file((f"{hidden} alone", {hidden: 4000})), "--league", "main")
    fit_in_child = refit.in_child

    def hide_meanwhile(context, *arguments):
        correcting.hide(context, hidden, "asked")
        return fit_in_child(context, *arguments)

    monkeypatch.setattr(refit, "in_child", hide_meanwhile)
    assert "a race was renamed" in fitted.call("refit", "--model", "inverse-gamma").message
    assert traces(every_view(fitted), hidden) == []


def test_the_list_of_races_and_the_races_page_agree_on_a_winner_who_is_excluded(fitted, sites):
    sites.add_race("solo", {"demo0001": 4000, "demo0002": None})["entrants"][0]["place"] = 1
    fitted.run("sync")
    winners = {race: fitted.json("race", race)["results"][0]["name"] for race in ("solo", "demo-race-0001")}
    for race, winner in winners.items():
        fitted.run("correct", "exclude", "--race", race, "--racer", winner, "--reason", "void")
    fitted.run("report", "--out", "site")
    listing = next(Path("site").rglob("races.html"))
    for race, winner in winners.items():
        [row] = [row for row in parsed(listing).css("tbody tr") if f"smr/{race}" in row.text()]
        first = parsed(listing.parent / row.css_first("a").attributes["href"]).css("tbody tr td")
        assert row.css("td")[1].text() == f"{winner} not counted"
        assert [first[0].text(), first[1].text(), first[2].text(deep=False)] == ["1", winner, row.css("td")[2].text()]
