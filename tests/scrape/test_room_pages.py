"""Forfeit times, and who never started, from rooms' pages."""

import threading
import time
from datetime import datetime, timedelta

import pytest

from seedrank.leagues.context import stored_leagues
from seedrank.leagues.jobs.selecting import compute_selection
from seedrank.ratings.jobs.refit import Refit
from seedrank.scrape.jobs import room_pages
from seedrank.service.demo.community import simulate
from seedrank.service.demo.pages import chat_message
from seedrank.service.jobs import pipeline
from seedrank.service.jobs.serving import Service
from tests.conftest import on_loopback
from tests.factories import START
from tests.sites import send

SMALL = simulate(START, race_count=12, racer_count=8)
TRUTH = {(r.name, e.racer_id): e.forfeit_seconds for r in SMALL.races for e in r.entries if e.status == "dnf"}
QUITS = "has ##bad##forfeited## from the race."


@pytest.fixture
def site(monkeypatch):
    with on_loopback(monkeypatch, SMALL) as simulated:
        yield simulated


def is_page(path):
    return path.startswith("/smr/") and "/data" not in path


def times(install):
    rows = install.rows("SELECT race, racer_id, forfeit_seconds FROM dashboard.results WHERE forfeit_seconds > 0")
    return {(row["race"], row["racer_id"]): row["forfeit_seconds"] for row in rows}


def counted(install):
    with install.context.database.snapshot() as connection:
        known = stored_leagues(connection)
        return {race.name: race for race in compute_selection(connection, known["main"], known).fitted}


def say(site, room, seconds, text, **options):
    at = datetime.fromisoformat(room["started_at"]) + timedelta(seconds=seconds)
    site.chats.setdefault(room["name"], []).append(chat_message(text, at, **options))


def test_each_room_with_a_forfeit_is_read_once_after_the_seeds_and_none_of_its_chat_is_kept(empty, site):
    room = site.rooms[next(iter(TRUTH))[0]]
    say(site, room, 9, "a secret", system=False)
    empty.run("sync")
    pages = [path for path in site.requests if is_page(path)]
    assert sorted(pages) == sorted({f"/{race}" for race, _ in TRUTH}) and site.requests[-len(pages) :] == pages
    assert times(empty) == pytest.approx(TRUTH) and len(TRUTH) > 3
    seen = {
        (r.name, e.racer_id): e.forfeit_seconds for r in counted(empty).values() for e in r.entries if not e.seconds
    }
    assert seen and seen == pytest.approx({key: TRUTH[key] for key in seen})
    for table in empty.values("SELECT tablename FROM pg_tables WHERE schemaname = 'store'"):
        assert not empty.rows(f"SELECT FROM store.{table} t WHERE t::text ~ 'secret|forfeited'")

    room["recorded"] = True
    room["entrants"][0]["finish_time"] = "P0DT02H30M00S"
    site.requests.clear()
    assert empty.json("sync", "--full")["smr"]["changed"] == 1
    assert times(empty) == pytest.approx(TRUTH) and not any(map(is_page, site.requests))


def test_a_time_follows_its_entry_through_edits_and_a_restart(empty, site):
    room = site.add_race("edited", {"ann": 4000, "bob": None})
    say(site, room, 600, f"Bob {QUITS}")
    key, bob = ("smr/edited", "bob"), room["entrants"][1]
    empty.run("sync")
    bob["user"]["name"] = "Robert"
    empty.run("sync")
    assert times(empty)[key] == 600

    bob |= {"status": {"value": "done"}, "finish_time": "P0DT01H30M00S"}
    empty.run("sync")
    assert key not in times(empty)
    assert [entry.forfeit_seconds for entry in counted(empty)["smr/edited"].entries] == [None, None]

    bob |= {"status": {"value": "dnf"}, "finish_time": None, "user": bob["user"] | {"name": "Bob"}}
    say(site, room, 7230, "Bob has un-forfeited from the race.")
    say(site, room, 7500, f"Bob {QUITS}")
    room["ended_at"] = (datetime.fromisoformat(room["started_at"]) + timedelta(seconds=7500)).isoformat()
    empty.run("sync")
    assert times(empty)[key] == 7500


def test_a_page_that_fails_costs_only_itself_and_is_asked_for_again(empty, site):
    broken = next(iter(TRUTH))[0]
    site.interfere = lambda request: request.path == f"/{broken}" and send(request, 403)
    empty.run("sync")
    assert times(empty).keys() == {key for key in TRUTH if key[0] != broken}
    assert empty.values("SELECT subject FROM dashboard.sync_problems WHERE kind = 'room page'") == [broken]
    site.interfere = lambda request: False
    empty.run("sync", "--full")
    assert times(empty).keys() == TRUTH.keys() and not empty.rows("SELECT FROM dashboard.sync_problems")


def test_a_site_that_asks_for_a_pause_gets_it(empty, site):
    site.interfere = lambda request: is_page(request.path) and send(request, 429, Retry_After=3600)
    empty.run("sync")
    assert "asked for no requests" in empty.call("sync").message
    assert sum(map(is_page, site.requests)) == 1


def test_only_those_disqualified_before_the_start_never_raced(empty, site):
    rooms = {slug: site.add_race(slug, {"ann": 4000, "bob": None}) for slug in ("said", "rule", "by-hand", "unknown")}
    for slug, room in rooms.items():
        room["entrants"][1]["status"] = {"value": "dq"}
        room["disqualify_unready"] = slug != "unknown"
    say(site, rooms["said"], -15, "Bob has been disqualified from the race.")
    say(site, rooms["by-hand"], 900, "Bob has been disqualified from the race by Mod.")
    empty.run("sync")
    rows = empty.rows("SELECT race, reason_code FROM dashboard.league_results WHERE racer_id = 'bob'")
    assert {row["race"][4:]: row["reason_code"] for row in rows} == {
        "said": "never_started",
        "rule": "never_started",
        "by-hand": None,
        "unknown": None,
    }
    assert [entry.racer_id for entry in counted(empty)["smr/said"].entries] == ["ann"]


def test_run_fits_while_pages_are_slow_and_again_once_it_has_them(empty, site, monkeypatch):
    known_at_each_fit, fitted = [], threading.Event()

    def refit(context, league):
        known_at_each_fit.append(len(times(empty)))
        fitted.set()
        return Refit(league, "published", len(known_at_each_fit), "form", "")

    monkeypatch.setattr(pipeline, "refit", refit)
    monkeypatch.setattr(pipeline, "_WORTH_AN_EARLY_FIT_SECONDS", 0.05)
    site.interfere = lambda request: is_page(request.path) and not fitted.wait(15)
    assert pipeline.run(empty.context).fit_id == 2
    assert known_at_each_fit == [0, len(TRUTH)]


def test_a_long_backlog_holds_up_no_command_but_a_full_sync(empty, site, monkeypatch):
    monkeypatch.setattr(room_pages, "COMMAND_SECONDS", 0)
    assert "left for later syncs" in empty.call("sync").err and not times(empty)
    empty.run("sync", "--full")
    assert times(empty).keys() == TRUTH.keys()


def test_serve_goes_on_polling_while_it_reads_pages(empty, site, monkeypatch):
    monkeypatch.setenv("SEEDRANK_SYNC_INTERVAL_SECONDS", "0.1")
    asked, answer, service = threading.Event(), threading.Event(), Service(empty.context)
    site.interfere = lambda request: is_page(request.path) and (asked.set() or not answer.wait(15))
    service.read_pages("smr")
    assert site.requests == []
    service.poll("smr")
    reading = threading.Thread(target=service.read_pages, args=("smr",))
    reading.start()
    assert asked.wait(15)
    site.add_race("meanwhile", {"ann": 4000})
    time.sleep(0.1)
    service.poll("smr")
    assert "smr/meanwhile" in counted(empty) and not times(empty)
    answer.set()
    reading.join()
    assert times(empty).keys() == TRUTH.keys()
