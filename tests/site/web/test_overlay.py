"""The overlay, its builder and the live pages. One service answers all of these, and each leaves its data alone."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.rooms import LiveRoom
from seedrank.core import text
from seedrank.core.clock import now
from seedrank.public.addresses import race_page
from seedrank.site.web.panel import Panel
from seedrank.site.web.reads import TRUSTED_SECONDS
from tests.events.commands import CUP, seeded
from tests.processes import eventually
from tests.site.browsing import check_contrast_over_any_video, check_page

pytestmark = pytest.mark.slow
# Other tests leave rooms of the first racers behind for a moment.
A, B, C = "demo0011", "demo0012", "demo0013"
IS_IN_VIEW = """(node) => {
    const box = node.getBoundingClientRect();
    return box.top >= 0 && box.bottom <= 300 && box.right <= 400;
}"""


def names(frame):
    return {line["name"] for line in frame["lines"]}


def lobby(sites, slug, racers, **options):
    room = LiveRoom(sites, slug, racers, minutes=0, **options)
    room.data |= {"status": {"value": "open"}, "started_at": None}
    return room


def frame_once(web, condition, **query):
    def shown():
        reply = web.get("/frames/main", **query)
        return reply.status_code == 200 and condition(reply.json()) and reply.json()

    return eventually(shown, 60)


def test_racers_are_followed_into_any_listed_room_that_has_them_all(web, followed_sites):
    a, b, c = (followed_sites.racers[each].name for each in (A, B, C))
    card = frame_once(web, lambda frame: frame["heading"] == "forecast", follow=[a, b])
    assert card == web.json("/frames/main", racer=[a, b])
    assert web.json("/frames/main", follow=a)["heading"] == ""

    lobby(followed_sites, "unlisted", [A, B]).data["unlisted"] = True
    room = lobby(followed_sites, "uncounted", [A, C], goal="Bingo")
    room.data["opened_at"] = (now() - timedelta(hours=1)).isoformat()
    assert names(frame_once(web, lambda frame: frame["heading"] == "open", follow=a)) == {a, c}
    assert web.json("/frames/main", follow=[a, b]) == card
    # However long ago the room opened, they may only just have joined it.
    assert web.json("/frames/main", follow=a, delay="10m")["lines"] == []
    assert web.get("/frames/main", follow=[a, A]).json()["error"] == f"{a} is named twice."

    [listed] = [each for each in web.json("/api/v1/live")["rooms"] if each["name"] == room.name]
    assert listed["racers"] == sorted([a, c], key=str.lower)
    assert all(f">{name}<" in web.get("/live").text for name in (a, c))
    assert ", ".join(listed["racers"]) in web.get("/overlay").text


def test_a_newcomer_is_followed_and_said_to_be_one_and_a_hidden_racer_is_not(web, followed_sites, install):
    assert "allow_new=true" in web.get("/frames/main", follow="Fresh").json()["error"]
    assert web.json("/frames/main", follow="Fresh", allow_new=True)["lines"] == []
    lobby(followed_sites, "debut", [B, C]).data["entrants"][0]["user"] = {"id": "fresh", "name": "Fresh"}
    name = followed_sites.racers[C].name
    frame = frame_once(web, lambda frame: frame["lines"], follow=["fresh", name])
    assert {line["name"]: line["newcomer"] for line in frame["lines"]} == {"Fresh": True, name: False}

    install.run("correct", "hide", "--racer", C, "--reason", "asked")
    time.sleep(TRUSTED_SECONDS)
    try:
        assert [path for path in ("/live", "/api/v1/live", "/overlay") if name in web.get(path).text] == []
        for typed in (name, C):
            assert web.get("/frames/main", follow=typed).status_code == 404
            assert web.json("/frames/main", follow=typed, allow_new=True)["lines"] == []
    finally:
        install.run("correct", "undo", install.value("SELECT max(id) FROM store.corrections"))


def test_a_room_moves_no_sooner_than_its_delay_and_every_result_moves_the_odds(web, followed_sites):
    def odds(**options):
        return {line["name"]: line for line in web.json("/frames/smr/moving", **options)["lines"]}

    room = LiveRoom(followed_sites, "moving", field := [f"demo{n:04}" for n in range(7, 11)])
    web.once("/frames/smr/moving")
    for result, racer, mark in [(room.forfeit, field[0], "out"), (room.finish, field[1], "1st")]:
        before, name = odds(), followed_sites.racers[racer].name
        result(racer)
        after = eventually(lambda name=name, mark=mark: (lines := odds())[name]["chance"] == mark and lines, 60)
        assert all(line["share"] != before[each]["share"] for each, line in after.items() if "%" in line["chance"])
        assert odds(delay=60)[name]["status"] == "running"


def test_a_series_has_the_commands_odds_and_a_result_by_hand_dates_from_its_entry(web, followed_sites, install):
    # No other test leaves a room behind that has two of these.
    field = ["demo0003", "demo0010", "demo0016"]
    top, one, other = (followed_sites.racers[each].name for each in field)
    install.run(*CUP, *seeded(*field), "--best-of", 3, "--since", (now() - timedelta(days=1)).date())
    time.sleep(TRUSTED_SECONDS)
    try:
        chances = [text.chance(row["p_win"]) for row in install.json("predict", one, other, "--best-of", 3)["racers"]]
        series = {"match": "Best of 3: Cup, semifinals", "cells": [one, chances[0], "0-0", chances[1], other]}
        for asked in ({"event": "cup"}, {"follow": [other, one]}, {"racer": [other, one]}):
            assert web.json("/frames/main", **asked)["series"] == series
        room = lobby(followed_sites, "series", field[1:], goal="Tournament")
        assert web.once(f"/frames/{room.name}").json()["series"] == series
        assert web.json("/frames/main", event="Cup", follow=top)["lines"] == []
        assert "Its events are Cup" in web.get("/frames/main", event="Cop").json()["error"]

        install.run("event", "result", "Cup", other, one, "--walkover")
        assert names(frame_once(web, lambda frame: frame["lines"], event="Cup", follow=top)) == {top, other}
        assert web.json("/frames/main", event="Cup", follow=top, delay=60)["lines"] == []
        assert web.json("/frames/main", event="Cup", delay=60)["series"] == series
    finally:
        install.rows("DELETE FROM store.events")


def test_a_mode_that_only_informs_is_offered_and_named_on_cards_and_rooms(web, followed_sites):
    assert '<option value="Expert Tricky">' in web.get("/overlay").text
    LiveRoom(followed_sites, "expert", ["demo0014", "demo0015"], minutes=0, seed="demoSeed7")
    frame = frame_once(web, lambda frame: frame["lines"], follow="demo0014")
    assert frame["mode"] == web.json("/api/v1/live/smr/expert")["mode"] == "Expert Tricky"
    usual, expert = (web.json("/frames/main", racer=[A, B], mode=mode) for mode in ("", "expert tricky"))
    assert (usual["mode"], expert["mode"]) == ("", "Expert Tricky") and usual["lines"] != expert["lines"]


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (f"main?racer={A}&dealy=600", "Did you mean delay?"),
        ("smr/any?Delay=600", "Did you mean delay?"),
        (f"smr/any?racer={A}", "no parameter 'racer'"),
        (f"main?racer={A}&delay=600&delay=0", "delay is given twice"),
        (f"main?racer={A}&delay=", "is not a delay"),
        (f"main?racer={A}&delay=2h", "an hour at most"),
        (f"main?racer={A}&corner=middle", "corner"),
        (f"main?racer={A}&follow={B}", "cannot go with"),
        ("main?follow=", "empty"),
        ("main?delay=600", "Say what to show"),
        (f"mian?follow={A}", "no league 'mian'"),
        ("smr/any/more", "no such page"),
    ],
)
def test_a_bad_address_gets_the_transparent_page_and_no_odds(web, address, words):
    assert 'id="panel"' in web.get(f"/overlay/{address}").text
    reply = web.get(f"/frames/{address}")
    assert 400 <= reply.status_code < 429 and words in reply.json()["error"]


def test_sixty_delayed_cards_from_one_address_are_all_answered_and_none_is_renewed_by_the_clock_or_a_sync(web, install):
    cards = list(itertools.combinations([row["racer_id"] for row in web.json("/api/v1/leagues/main/leaderboard")], 2))[
        :60
    ]
    for delay in (600, 630, 660):
        with ThreadPoolExecutor(len(cards)) as sources:
            replies = sources.map(lambda card, delay=delay: web.get("/frames/main", racer=card, delay=delay), cards)
            assert {reply.status_code for reply in replies} == {200}
        install.rows("UPDATE store.leagues SET name = name")
        time.sleep(TRUSTED_SECONDS)


def test_a_mistyped_card_does_not_use_up_the_limit(web):
    assert {web.get("/frames/main", racer=["Nobody"] * 300, _=n).status_code for n in range(5)} == {404}


def test_a_stored_race_has_its_live_address_for_ever(web):
    web.once("/")
    reply = web.get("/live/smr/demo-race-0001")
    assert reply.headers["Location"] == f"/leagues/main/{race_page('smr/demo-race-0001')}"
    assert web.get(reply.headers["Location"]).status_code == 200
    assert {web.get(f"/live/smr/{slug}").status_code for slug in ("never-raced", "%00")} == {404}


def test_the_panel_keeps_its_header_and_warning_at_400_by_300_and_a_slip_is_one_small_line(web, followed_sites, page):
    LiveRoom(followed_sites, "large", [f"demo{n:04}" for n in range(17, 33)], minutes=0, seed="demoSeed7")
    web.once("/frames/smr/large")
    page.set_viewport_size({"width": 400, "height": 300})
    for corner in ("top-left", "bottom-right"):
        page.goto(f"{web.url}/overlay/smr/large?top=16&corner={corner}")
        expect(page.locator("#mode")).to_have_text("Expert Tricky")
        page.evaluate("warn('Out of date: racetime.gg is not answering, and this line is long enough to wrap.')")
        assert all(page.locator(part).evaluate(IS_IN_VIEW) for part in ("#mode", "header", "#stale", "main"))
    expect(page.locator("#note")).to_have_text("and 9 more")
    assert page.locator("main").evaluate(IS_IN_VIEW)
    check_page(page)

    # The browser takes all that follows a # for a place on the page.
    racer = followed_sites.racers[A]
    page.goto(f"{web.url}/overlay/main?racer={racer.name}#{racer.discriminator}&dealy=600")
    expect(page.locator("#stale")).to_contain_text("Did you mean delay?")
    assert page.locator(".line").count() == 0 and page.locator("main").bounding_box()["height"] < 50
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"


def test_every_part_of_the_overlay_can_be_read_over_any_video(web, page):
    # Axe cannot judge a text that is half over a bar, so each bar is full or empty.
    racers = [("done", "1st", 0), ("running", ">99%", 1), ("running", "<1%", 0), ("dnf", "out", 0)]
    lines = [
        {
            "number": n,
            "name": "Ann",
            "newcomer": True,
            "status": status,
            "chance": chance,
            "share": share,
            "time": "1:04:09",
        }
        for n, (status, chance, share) in enumerate(racers)
    ]
    frame = Panel("1:10:00", mode="Sprint", note="and 9 more").in_words(top=8)
    frame |= {"stake": "For 2nd", "time": "Expected", "lines": lines}
    frame["series"] = {"match": "Best of 3: Cup, final", "cells": ["Ann", "75%", "1-0", "25%", "Bo"]}
    page.route("**/frames/**", lambda route: route.fulfill(json=frame))
    for is_stale in (False, True):
        frame["stale"] = is_stale
        page.goto(f"{web.url}/overlay/smr/any-room")
        expect(page.locator(".line")).to_have_count(len(lines))
        check_page(page)
        check_contrast_over_any_video(page)


def test_the_address_follows_the_form_as_it_is_typed_and_the_delay_is_remembered(web, followed_sites, page):
    lobby(followed_sites, "next-room", ["demo0016"])
    web.once("/live/smr/next-room")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{web.url}/overlay?room=smr/a-b-1")
    page.get_by_label("Delay").press_sequentially("10:00")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{web.url}/overlay/smr/a-b-1?delay=600"
    expect(page.locator("#delay")).to_have_text("Delayed by 10 minutes.")

    page.goto(f"{web.url}/overlay?room=smr/next-rom")
    page.get_by_role("button", name="smr/next-room").click()
    expect(page.locator("#link")).to_have_value(f"{web.url}/overlay/smr/next-room?delay=600")
    page.get_by_label("Racer 1").fill(A)
    page.get_by_label("Follow them").check()
    expect(page.locator("#link")).to_have_value(f"{web.url}/overlay/main?follow={A}&delay=600")
    page.get_by_label("Delay").fill("soon")
    expect(page.locator("#advice")).to_contain_text("is not a delay")
    expect(page.locator("#copy")).to_be_disabled()
    expect(page.locator("#link")).to_have_value("")
