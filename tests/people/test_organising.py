import csv
import io
from datetime import timedelta
from pathlib import Path

import pytest

from seedrank.core.clock import now
from seedrank.live.jobs import rooms

pytestmark = pytest.mark.slow
SELECTED = "SELECT race, racer_id, seconds, counted FROM dashboard.league_results ORDER BY 1, 2"
RANKED = "SELECT * FROM dashboard.leaderboard WHERE rank IS NOT NULL ORDER BY rank"
QUICK = '[leagues.main]\nmodel = "hierarchical"\n'


def test_after_an_exclusion_the_next_fit_is_one_made_without_the_race(clone, fitted_template, sites):
    Path("seedrank.toml").write_text(QUICK)
    without = clone(fitted_template)
    without.run("refit")
    voided = clone(fitted_template)
    sites.add_race("void", {"cheat": 1500, "demo0001": 9000}, seed="demoSeed3")
    voided.run("run")
    voided.run("correct", "exclude", "--race", "void", "--reason", "A stand-in played", "--public")
    voided.run("run")
    fingerprint = "SELECT fingerprint FROM store.fits WHERE is_current"
    assert voided.value(fingerprint) == without.value(fingerprint)
    for ours, theirs in zip(
        *(each.rows("SELECT * FROM dashboard.leaderboard ORDER BY racer_id") for each in (voided, without)), strict=True
    ):
        assert ours["skill"] == pytest.approx(theirs["skill"], abs=0.05 * (theirs["skill_q95"] - theirs["skill_q05"]))
    for view in (
        "leaderboard",
        "head_to_head",
        "league_results",
        "race_difficulties",
        "parameters",
        "skill_curves",
        "rankings",
    ):
        assert not voided.rows(f"SELECT 1 FROM dashboard.{view} v WHERE v::text ~ 'cheat|smr/void'")
    assert "A stand-in played" in voided.run("race", "void")
    assert "no race in the current fit" in voided.call("predict", "cheat").message


@pytest.mark.parametrize(
    "correction",
    [
        ["exclude", "--race", "demo-race-0001"],
        ["exclude", "--racer", "demo0001"],
        ["exclude", "--race", "extra", "--racer", "Alt"],
        ["include", "--race", "demo-race-0008"],
        ["merge", "--racer", "Alt", "--into", "demo0002"],
        ["seed", "--race", "seedless", "--seed", "https://maprando.com/seed/demoSeed3/"],
    ],
)
def test_a_correction_survives_a_sync_and_undoing_it_restores_the_selection(fitted, sites, correction):
    sites.add_race("extra", {"alt": 4000, "demo0001": 4200})
    sites.add_race("seedless", {"demo0001": 4000})["info"] = ""
    fitted.run("sync")
    before = fitted.rows(SELECTED)
    fitted.run("correct", *correction, "--reason", "Ruled so")
    corrected = fitted.rows(SELECTED)
    for room in sites.rooms.values():
        room["recorded"] = True
    fitted.run("sync", "--full")
    assert fitted.rows(SELECTED) == corrected != before
    assert [(row["kind"], row["reason"]) for row in fitted.json("correct", "list")] == [(correction[0], "Ruled so")]
    fitted.run("correct", "undo", "1")
    assert fitted.rows(SELECTED) == before


def test_merged_accounts_are_one_racer_under_either_name(fitted, sites):
    sites.add_race("extra", {"alt": 4000, "demo0001": 4200})
    fitted.run("sync")
    races = fitted.json("racer", "demo0002")["race_count"]
    fitted.run("correct", "merge", "--racer", "alt", "--into", "demo0002", "--reason", "A second account")
    fitted.run("refit", "--model", "inverse-gamma")
    merged = fitted.json("racer", "Alt")
    assert (merged["racer_id"], merged["race_count"]) == ("demo0002", races + 1)


def test_a_correction_that_cannot_be_made_names_the_cause_and_changes_nothing(fitted, sites):
    first, second = (entrant["user"]["name"] for entrant in sites.rooms["smr/demo-race-0001"]["entrants"][:2])
    for arguments, cause in [
        (["merge", "--racer", first, "--into", second], "met in smr/demo-race-0001"),
        (["merge", "--racer", first, "--into", first], "Both names mean"),
        (["exclude"], "Give --race"),
        (["exclude", "--race", "demo-race-9999"], "Did you mean"),
        (["exclude", "--race", "demo-race-0001", "--racer", "nobody"], "did not race in"),
        (["include", "--race", "demo-race-0001"], "already counts"),
        (["seed", "--race", "demo-race-0001", "--seed", "../x"], "not one seed"),
    ]:
        assert cause in fitted.call("correct", *arguments, "--reason", "x").message
    assert "No correction 4" in fitted.call("correct", "undo", "4").message
    assert fitted.json("correct", "list") == []


def test_a_season_ranks_its_own_racers_on_their_history(fitted):
    days = 'since = 2023-12-24\nmodel = "hierarchical"\n'
    Path("seedrank.toml").write_text(
        f'[leagues.season]\nhistory_from = "main"\n{days}[leagues.dates]\ncategory = "smr"\n{days}'
    )
    for league in ("season", "dates"):
        fitted.run("refit", "--league", league)
    season, dates, main = (
        {row["racer_id"]: row for row in fitted.json("leaderboard", "--league", league)}
        for league in ("season", "dates", "main")
    )
    assert {racer: row["race_count"] for racer, row in season.items()} == {
        racer: row["race_count"] for racer, row in dates.items()
    }
    assert not any(row["rank"] for row in dates.values())
    assert all(bool(row["rank"]) != main[racer]["provisional"] for racer, row in season.items())
    records = "SELECT sum(wins) FROM dashboard.head_to_head WHERE league = %s"
    assert fitted.value(records, "season") == fitted.value(records, "dates")
    assert fitted.json("race", "demo-race-0001", "--league", "season")["reason_code"] == "history"


def test_seeding_is_cautious_marks_the_unproven_and_can_be_reproduced(fitted):
    board = fitted.json("leaderboard")
    chosen = [board[4], board[0], next(row for row in board if row["provisional"])]
    Path("entrants.txt").write_text(
        "\n".join(["=Stranger", *(row["name"].lower() for row in chosen), board[1]["name"][:-1]])
    )
    result = fitted.call("leaderboard", "--racers", "entrants.txt", "--csv")
    seeds = list(csv.DictReader(io.StringIO(result.out)))
    cautious = [row["name"] for row in sorted(chosen, key=lambda row: -row["skill_q05"])]
    assert [row["name"] for row in seeds] == [*cautious, "'=Stranger", board[1]["name"][:-1]]
    assert [(row["seed"], row["fit_id"]) for row in seeds] == [(str(n), "1") for n in range(1, 6)]
    assert sorted(row["standing"] for row in seeds) == [
        "established",
        "established",
        "provisional",
        "unknown",
        "unknown",
    ]
    assert f"Did you mean {board[1]['name']}" in result.err

    fitted.rows("UPDATE store.fits SET ended_at = '2025-03-01 18:00Z'")
    fitted.run("refit", "--model", "gamma")
    for option in (["--as-of", "2025-03-01"], ["--fit", "1"]):
        assert fitted.run("leaderboard", "--racers", "entrants.txt", "--csv", *option) == result.out
    assert (
        "no fit published by" in fitted.call("leaderboard", "--racers", "entrants.txt", "--as-of", "2025-02-28").message
    )
    Path("entrants.txt").write_text(f"{board[0]['name']}\n{board[0]['racer_id']}")
    assert "row 2" in fitted.call("leaderboard", "--racers", "entrants.txt").message


def open_room(sites, state, minutes_ago=None):
    room = sites.add_race("live", dict.fromkeys(["demo0001", "demo0002", "stranger"]), seed="liveSeed")
    sites.seeds["liveSeed"] = sites.seeds["demoSeed50"]
    started_at = (now() - timedelta(minutes=minutes_ago)).isoformat() if minutes_ago else None
    room |= {"status": {"value": state}, "started_at": started_at, "ended_at": None}
    for entrant in room["entrants"]:
        entrant["status"] = {"value": "in_progress" if minutes_ago else "ready"}
    return room


def test_an_open_room_gives_the_odds_of_predict_on_its_version_and_stores_nothing(fitted, sites):
    room = open_room(sites, "open")
    room["entrants"].append({"user": {"id": "guest", "name": "Guest"}, "status": {"value": "invited"}})
    stored = "SELECT (SELECT count(*) FROM store.seeds), (SELECT count(*) FROM store.racers) AS racers"
    before = fitted.rows(stored)
    live = fitted.json("predict", "--room", "https://racetime.gg/smr/live")
    by_hand = fitted.json("predict", "demo0001", "demo0002", "Stranger", "--allow-new", "--version", "113")
    assert (live["version"], [racer["newcomer"] for racer in live["racers"]]) == ("113", [False, False, True])
    assert live["p_beats"] == by_hand["p_beats"]
    assert fitted.rows(stored) == before


def test_watching_follows_a_room_to_its_end(fitted, sites):
    room = open_room(sites, "in_progress", minutes_ago=50)
    first, second, third = room["entrants"]
    events = iter(
        [
            lambda: first.update(status={"value": "done"}, finish_time="P0DT00H49M00S"),
            lambda: [
                each.update(status={"value": value})
                for each, value in ((second, "dnf"), (third, "dq"), (room, "finished"))
            ],
        ]
    )
    start, middle, end = rooms.follow_room(fitted.context, "smr/live", None, None, lambda seconds: next(events)())
    assert all(racer["seconds_q05"] > 3000 for racer in start["racers"])
    assert [racer["p_win"] for racer in middle["racers"]] == [racer["p_win"] for racer in end["racers"]] == [1, 0, 0]
    assert middle["racers"][1]["seconds_q50"] < start["racers"][1]["seconds_q50"]
    by_hand = fitted.json(
        "predict",
        "demo0002",
        "x",
        "--allow-new",
        "--version",
        "113",
        "--finished",
        "demo0001=0:49:00",
        "--elapsed",
        "50m",
    )
    assert by_hand["racers"][0]["seconds_q50"] == pytest.approx(middle["racers"][1]["seconds_q50"], rel=0.01)
    assert sites.requests.count("/seed/liveSeed/") == 1


def test_a_room_that_cannot_be_forecast_names_the_cause(fitted, sites):
    assert "no room smr/live" in fitted.call("predict", "--room", "smr/live").message
    open_room(sites, "open")["team_race"] = True
    assert "team race" in fitted.call("predict", "--room", "smr/live").message
    assert "not in the category" in fitted.call("predict", "--room", "alttpr/live").message
