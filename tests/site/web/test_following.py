"""Following rooms, a turn at a time and with no website."""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rooms import LiveRoom
from seedrank.core.clock import now
from seedrank.core.records import Race, Racer
from seedrank.leagues.league import BUILT_IN
from seedrank.live import timelines
from seedrank.live.jobs.following import Follower
from seedrank.live.jobs.odds import LiveOdds
from seedrank.ratings.jobs import predicting
from seedrank.scrape.jobs.sync import sites as clients_of
from seedrank.scrape.sites.racetime import Room, RoomEntrant, parse_open_rooms, parse_room
from seedrank.service.demo.live import LiveSites
from seedrank.service.jobs.serving import Service
from tests.conftest import COMMUNITY
from tests.factories import START
from tests.sites import send

FIELD = ["demo0001", "demo0002", "demo0003"]
SECOND = timedelta(seconds=1)
RUNNING = Room("smr/a", "in_progress", "Map Rando", False, START, (), 0, listed=False, starters=(), race=None)
results = st.lists(st.tuples(st.sampled_from(["done", "dnf", "undated", None]), st.integers(1, 9000)), max_size=6)


def room_with(played, until):
    starters = [
        RoomEntrant(Racer(f"r{n}", f"R{n}"), kind and kind.replace("undated", "dnf"), at if kind == "done" else None)
        if at <= until
        else RoomEntrant(Racer(f"r{n}", f"R{n}"), None, None)
        for n, (kind, at) in enumerate(played)
    ]
    return replace(RUNNING, starters=starters)


@given(results, st.integers(0, 9000), st.integers(-100, 9000))
def test_a_rewound_room_never_shows_a_result_early_and_soon_shows_a_dated_one(played, seen, asked):
    forfeits = {f"r{n}": at for n, (kind, at) in enumerate(played) if kind == "dnf"}
    room = room_with(played, seen)
    timeline = timelines.rewound(room, START + seen * SECOND, forfeits)
    assert [each.at for each in timeline] == sorted({each.at for each in timeline}) and timeline[-1].room == room
    shown = timelines.room_at(timeline, START + asked * SECOND)
    for (kind, at), entrant in zip(played, shown.starters, strict=True):
        assert not entrant.status or at <= asked
        assert entrant.status or kind not in ("done", "dnf") or at > min(seen, asked - 2)


@given(results, st.lists(st.integers(1, 9000), unique=True).map(sorted), st.integers(0, 3600))
def test_a_delayed_room_is_as_it_was_last_seen_in_whatever_order_the_site_lists_it(played, looks, delay):
    timeline = timelines.rewound(room_with(played, 0), START, {})
    for look in looks:
        timeline = timelines.extended(timeline, room := room_with(played, look), START + look * SECOND)
        assert timelines.extended(timeline, replace(room, starters=room.starters[::-1]), now()) is timeline
    asked = max([delay, *looks]) - delay
    seen = max([0, *(look for look in looks if look <= asked)])
    assert timelines.room_at(timeline, START + asked * SECOND) == room_with(played, seen)


def test_a_ladder_room_that_has_ended_hides_its_entrants_in_its_past():
    room = replace(room_with([("done", 60), ("done", 90)], 90), state="finished", disguises=True)
    *past, present = timelines.rewound(room, START + 100 * SECOND, {})
    assert present.room == room and all(each.room.hides_entrants and not each.room.starters for each in past)


def test_an_undated_forfeit_keeps_no_ended_room_running():
    race = Race("smr/a", START, (), ended_at=START + 90 * SECOND)
    room = replace(room_with([("done", 60), ("undated", 90)], 90), state="finished", race=race)
    timeline = timelines.rewound(room, START + 3000 * SECOND, {})
    assert [each.status for each in timelines.room_at(timeline, START + 89 * SECOND).starters] == ["done", None]
    assert timelines.room_at(timeline, START + 92 * SECOND) == room


def test_only_readable_rooms_of_the_category_are_found():
    good = {"name": "smr/a", "status": {"value": "open"}, "goal": {"name": "G", "custom": False}}
    listed = [good, good | {"name": "ootr/b"}, good | {"name": "smr/../o/token"}, good | {"goal": None}, 7]
    assert [room.name for room in parse_open_rooms(json.dumps({"current_races": listed}).encode(), "smr")] == ["smr/a"]


def test_the_demo_has_no_page_at_a_broken_address():
    assert LiveSites(COMMUNITY).answer("http://[broken/smr/data") is None


def test_the_demo_plays_a_race_in_fast_time_and_cancels_old_ones():
    clock = [0.0]
    sites = LiveSites(COMMUNITY, lambda: clock[0])
    [name] = [room["name"] for room in sites.answer("/smr/data")["current_races"]]
    states = []
    for clock[0] in (0, 40, 300, 3000):
        states.append(parse_room(json.dumps(sites.answer(f"/{name}/data")).encode()))
    assert [room.state for room in states] == ["open", "in_progress", "finished", "cancelled"]
    assert abs(now() - states[1].started_at - timedelta(minutes=30)) < timedelta(minutes=5)
    assert states[2].race.listed and len(sites.rooms) <= len(COMMUNITY.races) + 11


@pytest.fixture
def following(fitted, sites, monkeypatch):
    """Takes a turn, works out every frame that is due, and gives the odds by room."""
    monkeypatch.setenv("SEEDRANK_LIVE_INTERVAL_SECONDS", "0.0001")
    context = fitted.context
    follower = Follower(context, lambda: None, lambda *ended: turn.ended.append(ended))
    odds = LiveOdds(context, follower)
    with clients_of(context) as clients:

        def turn(most_frames=1000):
            follower.turn([BUILT_IN], *clients)
            while most_frames and odds.turn([BUILT_IN]):
                most_frames -= 1
            return odds.odds

        turn.ended, turn.watch, turn.want_rosters, turn.odds = [], follower.watch, follower.want_rosters, odds
        yield turn


@pytest.mark.slow
def test_each_change_is_worked_out_once_and_an_end_is_told_once(following, sites):
    room = LiveRoom(sites, "once", FIELD[:2], minutes=0.1)
    revision = following()[room.name].revision
    room.data["entrants"].reverse()
    assert following()[room.name].revision == revision
    room.finish(FIELD[0])
    assert following()[room.name].forecast["racers"][1]["status"] == "done"
    room.finish(FIELD[1])
    following()
    requests = sites.requests.count(f"/{room.name}/data")
    assert following()[room.name].forecast["room_state"] == "finished"
    assert following.ended == [("smr", (BUILT_IN,))] and sites.requests.count(f"/{room.name}/data") == requests


@pytest.mark.slow
def test_an_account_that_is_deleted_during_a_race_leaves_its_past_too(following, sites):
    room, name = LiveRoom(sites, "leaving", FIELD, minutes=0.1), sites.racers[FIELD[0]].name
    assert name in repr(following()[room.name])
    room.data["entrants"][0]["user"] = None
    odds = following()[room.name]
    assert name not in repr(odds) and FIELD[0] not in repr(odds) and len(odds.frames) > 2


@pytest.mark.slow
def test_the_frame_that_a_delayed_viewer_awaits_is_built_first_and_stands_for_no_later_moment(following, sites):
    room, due = LiveRoom(sites, "long", FIELD, minutes=90), now() - timedelta(hours=1)
    room.finish(FIELD[0])
    following.odds.awaited[room.name] = due
    odds = following(most_frames=1)[room.name]
    assert len(odds.frames) == 1 and 25 * 60 < odds.frame_at(due).elapsed_seconds <= 31 * 60
    assert odds.frame_at(due + timedelta(minutes=6)) is odds.frame_at(now()) is odds.forecast is None
    odds = following(most_frames=1)[room.name]
    assert odds.frame_at(now()).chances[0].status == odds.forecast["racers"][0]["status"] == "done"


@pytest.mark.slow
def test_an_end_that_is_seen_while_a_frame_is_being_made_is_not_covered_by_it(following, sites, monkeypatch):
    room, check_names = LiveRoom(sites, "close", FIELD[:2], minutes=0.1), following.odds._check_names

    def end_meanwhile(*given):
        monkeypatch.setattr(following.odds, "_check_names", check_names)
        room.finish(FIELD[0]), room.finish(FIELD[1])
        following(most_frames=0)
        check_names(*given)

    monkeypatch.setattr(following.odds, "_check_names", end_meanwhile)
    odds = following()[room.name]
    assert odds.frame_at(now()).state == odds.forecast["room_state"] == "finished"


@pytest.mark.slow
def test_a_room_that_no_league_counts_is_read_only_for_someone_who_asks_and_then_gets_no_odds(following, sites):
    room = LiveRoom(sites, "bingo", FIELD, goal="Bingo")
    assert following() == {} and f"/{room.name}/data" not in sites.requests
    following.want_rosters()
    assert following() == {} and following.odds.attendance[room.name].rosters[-1].ids == set(FIELD)


@pytest.mark.slow
def test_a_pause_that_the_site_asks_for_is_kept(following, sites, fitted):
    sites.interfere = lambda request: send(request, 429, Retry_After=600)
    following(), following()
    assert len(sites.requests) == 1 and fitted.value("SELECT paused_until > now() FROM store.crawls")


@pytest.mark.slow
def test_a_league_with_a_schedule_is_not_hurried(fitted, sites):
    Path("seedrank.toml").write_text('[leagues.main]\nschedule = "0 6 * * mon"')
    service = Service(fitted.context)
    service._on_race_end("smr", service._leagues())
    assert not sites.requests
    service._on_race_end("smr", [*service._leagues(), BUILT_IN])
    assert sum("/races/data" in path for path in sites.requests) == 1


@pytest.mark.slow
def test_a_delayed_forecast_comes_from_the_fit_of_its_time(fitted):
    question, context = predicting.Question(FIELD), fitted.context
    before = predicting.predict(context, question)
    fitted.rows("UPDATE store.fits SET is_current = false, ended_at = now() - interval '1 hour', superseded_at = now()")
    copy = """INSERT INTO store.fits OVERRIDING SYSTEM VALUE SELECT (jsonb_populate_record(f,
              jsonb_build_object('id', 99, 'is_current', true, 'ended_at', now()))).* FROM store.fits f"""
    fitted.rows(copy)
    fitted.rows(
        """INSERT INTO store.skills SELECT (jsonb_populate_record(k, '{"fit_id": 99}')).* FROM store.skills k"""
    )
    assert predicting.predict(context, question, at=now() - timedelta(minutes=1)) == before


@pytest.mark.slow
def test_a_stored_race_is_let_go_and_rebuilt_for_a_delayed_viewer(following, sites, fitted):
    room = LiveRoom(sites, "ended", FIELD[:2], minutes=0.1)
    following()
    room.forfeit(FIELD[0])
    room.finish(FIELD[1])
    following()
    fitted.run("sync")
    assert following() == {}
    following.watch([room.name])
    odds = following()[room.name]
    assert [each.status for each in odds.frames[-1].chances] == ["done", "dnf"]
    assert [each.status for each in odds.frame_at(room.started_at + SECOND).chances] == [None, None]


@pytest.mark.slow
def test_a_room_first_seen_late_numbers_its_racers_the_same_whoever_has_finished(following, sites):
    def numbers(slug, field):
        room = LiveRoom(sites, slug, field, minutes=0.1)
        room.finish(field[0])
        before = following()[room.name].frame_at(room.started_at - SECOND)
        return [(each.number, each.label, each.p_win) for each in before.chances]

    assert numbers("one-way", FIELD) == numbers("another", FIELD[::-1])
