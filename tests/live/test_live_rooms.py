"""Rooms that `predict --room` must not take at face value."""

from pathlib import Path

import pytest

from seedrank.core.errors import InputError
from seedrank.live.jobs import rooms

pytestmark = pytest.mark.slow
FIELD = {"demo0001": None, "demo0002": None, "demo0003": None}


@pytest.fixture
def live(sites):
    room = sites.add_race("live", FIELD, seed="demoSeed119")
    room |= {"status": {"value": "open"}, "started_at": None, "ended_at": None}
    for entrant in room["entrants"]:
        entrant["status"] = {"value": "ready"}
    return room


def forecast(install):
    return install.json("predict", "--room", "smr/live")


def test_a_room_that_the_league_would_leave_out_says_so(fitted, live):
    usual = dict(live)
    assert forecast(fitted)["warnings"] == []
    for change, cause in [
        ({"goal": {"name": "double-suit", "custom": False}}, "Its goal is double-suit"),
        ({"goal": {"name": "double-suit", "custom": True}}, "Its goal is a custom one, not Map Rando"),
        ({"goal": {"name": "Map Rando", "custom": True}}, "custom one"),
        ({"info": ""}, "links no seed"),
        ({"info": f"{live['info']} https://maprando.com/seed/demoSeed1/"}, "2 different seeds"),
    ]:
        live |= usual | change
        [warning] = forecast(fitted)["warnings"]
        assert "would not count in main" in warning and cause in warning


def test_a_room_that_would_inform_has_the_odds_of_its_own_mode(fitted, sites, live, monkeypatch):
    asked, real = [], rooms.forecast_field
    monkeypatch.setattr(rooms, "forecast_field", lambda *given: asked.append(given[-1]) or real(*given))
    counted = forecast(fitted)
    assert (counted["mode"], counted["models_modes"], counted["seed"]) == (None, False, "demoSeed119")

    live["info"] = "https://maprando.com/seed/demoSeed7/"
    expert = forecast(fitted)
    assert (expert["mode"], expert["new_mode"], expert["seed"]) == ("Expert Tricky", False, "demoSeed7")
    assert "would not count in main, so these are the odds of the mode Expert Tricky." in expert["warnings"][0]
    assert asked[0].settings and not asked[1].settings

    live["info"] = ""
    assert forecast(fitted)["mode"] is None
    for info in ("", "https://maprando.com/seed/gone/"):
        live |= {"info": info, "status": {"value": "pending"}}
        unknown = forecast(fitted)
        assert (unknown["mode"], unknown["new_mode"]) == ("Unknown seed", True)
        assert "odds of the mode Unknown seed" in unknown["warnings"][0]


def test_a_further_goal_has_its_own_odds_once_listed_and_no_counted_seeds_difficulty(fitted, live):
    live["goal"] = {"name": "double-suit", "custom": True}
    before = forecast(fitted)
    assert (before["mode"], before["seed"]) == (None, "demoSeed119") and "times may differ" in before["warnings"][0]
    Path("seedrank.toml").write_text("[leagues.main]\nlearn_from = 'Double-Suit'")
    fitted.run("sync")
    after = forecast(fitted)
    assert (after["mode"], after["seed"]) == ("Community Race Season 4", None)

    Path("seedrank.toml").write_text("[leagues.main]\nlearn_from = 'none'")
    fitted.run("sync")
    live |= {"goal": {"name": "Map Rando", "custom": False}, "info": ""}
    assert "times may differ" in forecast(fitted)["warnings"][0]


def test_hidden_entrants_are_said_to_be_hidden_at_the_first_request(fitted, sites, live):
    for entrant in live["entrants"]:
        entrant["user"] |= {"id": "", "name": "Disguise"}
    assert "are hidden" in fitted.call("predict", "--room", "smr/live", "--watch").message
    assert sites.requests == ["/smr/live/data"]


def test_watching_ends_when_a_lobby_is_split(fitted, live):
    def split(seconds):
        for each in (live, *live["entrants"]):
            each["status"] = {"value": "partitioned"}

    following = rooms.follow_room(fitted.context, "smr/live", None, None, split)
    assert len(next(following)["racers"]) == 3
    with pytest.raises(InputError, match="split into matches"):
        next(following)


def test_someone_disqualified_for_not_being_ready_is_not_in_the_field(fitted, live):
    live |= {"disqualify_unready": True, "status": {"value": "pending"}}
    live["entrants"][0]["status"] = {"value": "dq"}
    answer = forecast(fitted)
    assert [racer["racer_id"] for racer in answer["racers"]] == ["demo0002", "demo0003"]
    assert "1 entrant" in answer["warnings"][0]


def test_the_rooms_mode_is_passed_to_the_forecast(fitted, live, monkeypatch):
    Path("seedrank.toml").write_text("[leagues.main]\nmodes.Blitz = 'blitz'")
    fitted.run("sync")
    asked, real = [], rooms.forecast_field
    monkeypatch.setattr(rooms, "forecast_field", lambda *given: asked.append(given[-1].mode) or real(*given))
    forecast(fitted)
    live["info"] += " Friday Blitz"
    forecast(fitted)
    assert asked == ["", "Blitz"]
