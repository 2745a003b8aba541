import csv
import io
from datetime import timedelta
from pathlib import Path

import pytest

from seedrank.core.clock import now
from seedrank.live.jobs import rooms

pytestmark = pytest.mark.slow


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
