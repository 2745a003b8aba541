"""Rooms that inform, from their sync to their odds."""

from pathlib import Path

import pytest

from seedrank.leagues.queries import room_pages
from tests.people import small_league
from tests.sites import send

fitted_template, sites = small_league.FIXTURES
pytestmark = pytest.mark.slow
RESULTS = {"demo0001": 3600.0, "demo0002": 4000.0, "demo0003": 4100.0, "demo0004": None}


def verdict(install, race="smr/new"):
    [row] = install.rows("SELECT included, informs, mode, reason FROM store.race_selection WHERE race = %s", race)
    return tuple(row.values())


def test_a_seed_waits_through_passing_faults_and_then_informs_until_it_is_read(fitted, sites):
    sites.add_race("new", RESULTS, seed="late")
    sites.interfere = lambda request: "/seed/late" in request.path and send(request, 503)
    for _ in range(2):
        fitted.run("sync")
        assert verdict(fitted) == (False, False, None, "Its seed's page has not been read yet.")
    fitted.run("sync")
    assert verdict(fitted) == (False, True, "Unknown seed", "Its seed's page could not be read.")
    sites.interfere, sites.seeds["late"] = lambda request: False, sites.seeds["demoSeed19"]
    fitted.rows("UPDATE store.seeds SET retry_at = now() WHERE name = 'late'")
    fitted.run("sync")
    assert verdict(fitted) == (True, False, None, None)


def test_a_seed_that_was_not_found_informs_at_once_and_through_a_passing_fault(fitted, sites):
    sites.add_race("new", RESULTS, seed="gone")
    fitted.run("sync")
    assert verdict(fitted)[1]
    sites.interfere = lambda request: "/seed/gone" in request.path and send(request, 503)
    fitted.rows("UPDATE store.seeds SET retry_at = now() WHERE name = 'gone'")
    fitted.rows("UPDATE store.leagues SET stale = true")
    fitted.run("sync")
    assert verdict(fitted)[1] and fitted.value("SELECT failures FROM store.seeds WHERE name = 'gone'") == 2


def test_an_informing_room_outdates_no_analysis_and_follows_corrections(fitted, sites):
    fitted.run("gauntlet", "--racer", "demo0001")
    sites.add_race("new", RESULTS)["info"] = ""
    fitted.run("sync")
    assert verdict(fitted)[:3] == (False, True, "Unknown seed")
    assert fitted.values("SELECT out_of_date FROM dashboard.analyses") == [False]
    fitted.run("correct", "include", "--race", "new", "--reason", "It was a Hard seed")
    assert verdict(fitted)[:3] == (True, False, None)
    assert fitted.values("SELECT out_of_date FROM dashboard.analyses") == [True]
    fitted.run("correct", "exclude", "--race", "demo-race-0008", "--reason", "void")
    assert verdict(fitted, "smr/demo-race-0008")[:3] == (False, False, None)


def test_an_informing_room_can_be_typed_in_and_then_gives_way(fitted, sites):
    room = sites.add_race("new", RESULTS, seed="gone")
    fitted.run("sync")
    for last in ("1:08:20", "1:08:21"):
        times = zip(RESULTS, ["1:00:00", "1:06:40", last], strict=False)
        rows = [f"Weekly,{room['started_at'][:10]},{sites.racers[racer].name},{time}" for racer, time in times]
        Path("weekly.csv").write_text("\n".join(["race,date,racer,time", *rows]))
        fitted.run("import", "weekly.csv", "--league", "main", "--replace")
        assert (verdict(fitted, "import/main/Weekly")[:2], verdict(fitted)[:2]) == ((True, False), (False, False))


def test_pages_of_informing_rooms_are_read_after_counted_ones_and_before_the_rest(fitted, sites):
    sites.add_race("counts", RESULTS)
    sites.add_race("informs", RESULTS, seed="demoSeed7")
    sites.add_race("neither", RESULTS, goal="Other")
    fitted.run("sync")
    fitted.rows("DELETE FROM store.room_pages")
    with fitted.context.database.snapshot() as connection:
        due = [page.race for page in room_pages.due_pages(connection, "smr", None, None)]
    counted = fitted.values("SELECT race FROM store.race_selection WHERE included")
    assert due[0] == "smr/counts" and not set(counted) & set(due[due.index("smr/informs") :])
    assert due.index("smr/informs") < due.index("smr/neither")


def test_a_racer_with_only_informing_races_is_forecast_in_their_mode_and_is_no_newcomer(fitted, sites):
    sites.add_race("new", {"guest": 3000.0, "demo0001": 4000.0, "demo0002": 4200.0}, seed="demoSeed7")
    fitted.run("run")
    assert "Guest" not in fitted.run("leaderboard")
    plain = fitted.json("predict", "Guest", "demo0001")
    assert (plain["mode"], plain["models_modes"], plain["racers"][0]["newcomer"]) == (None, False, False)
    expert = fitted.json("predict", "Guest", "demo0001", "--mode", "expert tricky")
    assert (expert["mode"], expert["models_modes"], expert["new_mode"]) == ("Expert Tricky", True, False)
    series = fitted.json("predict", "Guest", "demo0001", "--best-of", 3, "--mode", "Expert Tricky")
    assert series["models_modes"] and series["racers"][0]["p_win"] > expert["racers"][0]["p_win"] > 0.5
    field = ["Guest", "demo0001", "demo0002", "demo0003"]
    assert fitted.json("event", "bracket", *field, "--mode", "Expert Tricky")["modes"][0] == "Expert Tricky"
