"""One service answers all of these, so each leaves the data as it found it."""

import http.client
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlsplit

import psutil
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from playwright.sync_api import expect
from schemathesis import checks

from benchmarks.rooms import LiveRoom
from seedrank.public import records as schemas
from seedrank.public.addresses import racer_page
from seedrank.site.web import refusals
from seedrank.site.web.reads import TRUSTED_SECONDS
from tests.processes import eventually, running
from tests.site.browsing import held_back
from tests.site.web.conftest import INTERVAL, ODD_NAMES, new_visitor

pytestmark = pytest.mark.slow
MAIN = "/api/v1/leagues/main"
FIELD = ["demo0001", "demo0002", "demo0003"]


def test_the_api_gives_what_the_commands_give_and_describes_every_field(web, install):
    for path, parameters, command, schema in [
        ("/api/v1/leagues", {}, ["leagues"], schemas.League),
        (f"{MAIN}/leaderboard", {}, ["leaderboard"], schemas.Standing),
        (f"{MAIN}/leaderboard", {"top": 3}, ["leaderboard", "--top", 3], schemas.Standing),
        (f"{MAIN}/racers/demo0001", {}, ["racer", "demo0001"], schemas.RatedRacer),
        (f"{MAIN}/predict", {"racer": FIELD[:2]}, ["predict", *FIELD[:2]], schemas.Forecast),
        (
            f"{MAIN}/predict",
            {"racer": [*FIELD, "Nobody"], "allow_new": True, "version": "113", "under_seconds": 3600},
            ["predict", *FIELD, "Nobody", "--allow-new", "--version", "113", "--under", 3600],
            schemas.Forecast,
        ),
    ]:
        answer = web.json(path, **parameters)
        assert answer == install.json(*command)
        for each in answer if isinstance(answer, list) else [answer]:
            schema.model_validate(each, extra="forbid")


def test_any_name_works_in_a_path_and_stays_text_in_a_page(web):
    for racer_id, name in ODD_NAMES.items():
        assert web.json(f"{MAIN}/racers/{quote(name, safe='')}")["racer_id"] == racer_id
    for page in (web.get(path, racer=list(ODD_NAMES.values())) for path in ("/leagues/main/match.html", "/overlay")):
        assert page.status_code == 200 and "&lt;b&gt;x&lt;/b&gt; &amp;amp;" in page.text and "<b>x" not in page.text


@pytest.mark.parametrize(("path", "script"), [("/overlay", "builder"), ("/leagues/main/match.html?racer=", "forms")])
def test_boxes_that_were_filled_early_get_a_spare_one(web, page, path, script):
    web.once(path)
    with held_back(page, web.url + path, f"**/{script}.js"):
        for number in (1, 2, 3):
            page.get_by_label(f"Racer {number}").fill(f"demo000{number}")
    expect(page.get_by_label("Racer 4")).to_have_value("")
    expect(page.locator("[name=racer]")).to_have_count(4)


def test_copy_cannot_be_clicked_before_it_works(web, page):
    with held_back(page, f"{web.url}/overlay?room=smr/a-b-1", "**/builder.js"):
        expect(page.get_by_role("button", name="Copy link")).to_be_disabled()
    expect(page.get_by_role("button", name="Copy link")).to_be_enabled()


def test_a_link_is_copied_or_else_selected(web, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{web.url}/overlay?room=smr/a-b-1")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{web.url}/overlay/smr/a-b-1"
    page.evaluate("delete Navigator.prototype.clipboard")
    page.locator("#copy").click()
    expect(page.locator("#copy")).to_have_text("Selected: copy it")


def test_a_room_that_is_no_address_gets_advice(web):
    reply = web.get("/overlay", room="http://[")
    assert reply.status_code == 200 and "is not a room" in reply.text


def test_the_match_page_and_the_overlay_forecast_the_mode_asked(web, install):
    asked = {"racer": FIELD, "mode": "sprint"}
    for path in ("/leagues/main/match.html", "/frames/main"):
        assert "main has no mode" in web.get(path, **asked).text
    install.rows("UPDATE store.race_selection SET mode = 'Sprint'")
    try:
        asked["racer"] = FIELD[::-1]
        assert "&amp;mode=Sprint" in web.get("/leagues/main/match.html", **asked).text
        assert len(web.json("/frames/main", **asked)["lines"]) == len(FIELD)
    finally:
        install.rows("UPDATE store.race_selection SET mode = NULL")


def test_bad_questions_get_one_line_and_a_status_that_says_why(web):
    racer = web.json(f"{MAIN}/racers/demo0001")
    unknown = web.get(f"{MAIN}/racers/{racer['name'][:-1]}")
    assert unknown.status_code == 404
    assert unknown.json()["close_names"][0] == f"{racer['name']}#{racer['discriminator']}"
    for path, status, words in [
        ("/api/v1/leagues/nope/leaderboard", 404, "no league 'nope'"),
        (f"{MAIN}/predict?racer=Nobody", 404, "allow_new=true"),
        (f"{MAIN}/predict?racer=demo0001&racer=demo0001", 400, "named twice"),
        (f"{MAIN}/predict", 422, "racer"),
        (f"{MAIN}/predict?{'racer=a&' * 501}", 422, "500"),
        (f"{MAIN}/predict?racer={'a' * refusals.LONGEST_ADDRESS}", 414, "bytes"),
        ("/frames/smr/any?delay=nan", 422, "delay"),
        ("/frames/smr/any?delay=-1", 422, "delay"),
        ("/api/v2", 404, "openapi"),
    ]:
        reply = web.get(path)
        assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text
    assert web.client.post(f"{MAIN}/leaderboard").status_code == 405


def test_any_origin_may_read_and_an_unchanged_reply_is_not_sent_again(web):
    first = web.client.get(f"{MAIN}/leaderboard", headers={"Origin": "https://example.org"})
    assert (first.headers["Access-Control-Allow-Origin"], first.headers["Content-Encoding"]) == ("*", "gzip")
    assert web.client.get(f"{MAIN}/leaderboard", headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
    assert web.client.head("/healthz").status_code == 200


def test_a_flood_of_new_questions_is_refused_while_others_are_served(web):
    # Each counts for 51, and is found wanting at its first name.
    flood = [web.get(f"{MAIN}/predict", racer=[f"nobody{n}"] * 500) for n in range(4)]
    refused = next(reply for reply in flood if reply.status_code != 404)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "10")
    assert web.client.get(f"{MAIN}/racers/demo0007", headers=new_visitor()).status_code == 200


def test_only_files_that_the_report_wrote_are_served(web, report_folder):
    front = web.once("/").text
    assert 'href="/live"' in front and "any size" in web.get("/leagues/main/match.html").text
    assert web.get("/leagues/main/").status_code == 200
    (report_folder / "notes.txt").write_text("private")
    (report_folder.parent / "outside.txt").write_text("private")
    paths = ["/notes.txt", "/.seedrank-report", "/../outside.txt", "/%2e%2e/outside.txt", "/assets/../app.py", "/%00"]
    for path in (*paths, "/assets/%00", f"/{report_folder.parent}/outside.txt"):
        # httpx would tidy the path.
        connection = http.client.HTTPConnection(urlsplit(web.url).netloc)
        connection.request("GET", path)
        assert connection.getresponse().status == 404, path
        connection.close()


def test_a_room_is_read_at_one_pace_however_many_watch_and_no_unlisted_one_is_read(web, followed_sites, install):
    counted = LiveRoom(followed_sites, "counted", FIELD, minutes=0)
    counted.data |= {"status": {"value": "open"}, "started_at": None}
    LiveRoom(followed_sites, "other", FIELD, goal="Bingo")
    LiveRoom(followed_sites, "secret", FIELD).data["unlisted"] = True
    answer = web.once("/api/v1/live/smr/counted").json()
    assert answer == install.json("predict", "--room", "smr/counted")
    schemas.RoomForecast.model_validate(answer, extra="forbid")

    rooms = eventually(lambda: len(found := web.json("/api/v1/live")["rooms"]) == 2 and found)
    assert [(room["name"], room["league"], room["followed"]) for room in rooms] == [
        ("smr/other", None, False),
        ("smr/counted", "main", True),
    ]
    assert "Bingo" in rooms[0]["reason"] and "Bingo" in web.get("/live").text
    for name in ("smr/secret", "smr/demo-race-0001", "alttpr/counted"):
        assert web.get(f"/api/v1/live/{name}").status_code == web.get(f"/frames/{name}").status_code == 404
    assert not [path for path in followed_sites.requests if "secret" in path or "alttpr" in path]
    assert "would not count" in web.json("/api/v1/live/smr/other")["warnings"][0]

    before = followed_sites.requests.count("/smr/counted/data")
    began = time.monotonic()
    with ThreadPoolExecutor(8) as viewers:
        replies = list(viewers.map(lambda _: web.get("/frames/smr/counted"), range(200)))
    turns = (time.monotonic() - began) / (0.8 * INTERVAL)
    assert {reply.status_code for reply in replies} == {200}
    assert followed_sites.requests.count("/smr/counted/data") - before <= turns + 2

    counted.data["unlisted"] = True
    web.once("/live/smr/counted", 404)


def test_hidden_entrants_stay_hidden(web, followed_sites):
    for entrant in LiveRoom(followed_sites, "ladder", FIELD).data["entrants"]:
        entrant["user"] |= {"id": "", "name": "Disguise"}
    assert "are hidden" in web.once("/api/v1/live/smr/ladder", 409).json()["error"]
    for path in ("/live/smr/ladder", "/frames/smr/ladder", "/frames/smr/ladder?delay=600"):
        assert "Disguise" not in (page := web.once(path).text) and "are hidden" in page


def test_a_racer_who_is_hidden_is_gone_from_the_very_next_reply(web, followed_sites, install):
    LiveRoom(followed_sites, "hiding", FIELD)
    name = web.json(f"{MAIN}/racers/demo0001")["name"]
    own = [f"{MAIN}/racers/demo0001", f"/leagues/main/{racer_page('demo0001')}", "/frames/main?racer=demo0001"]
    shared = ["/frames/smr/hiding?delay=600", "/api/v1/live/smr/hiding", "/live/smr/hiding", f"{MAIN}/leaderboard"]
    shared += ["/", "/overlay", "/leagues/main/match.html?racer="]
    assert all(name in web.once(path).text for path in own + shared)
    install.run("correct", "hide", "--racer", "demo0001", "--reason", "asked")
    time.sleep(TRUSTED_SECONDS)
    try:
        assert [path for path in shared if name in web.get(path).text] == []
        assert {web.get(path).status_code for path in own} <= {404, 503}
        assert "(unnamed)" in web.once("/frames/smr/hiding?delay=600").text
    finally:
        install.run("correct", "undo", install.value("SELECT max(id) FROM store.corrections"))
    assert all(name in web.once(path).text for path in own)


def test_pages_say_when_the_site_is_down_and_recover(web, followed_sites):
    LiveRoom(followed_sites, "outage", FIELD)
    assert not web.once("/frames/smr/outage").json()["stale"]
    followed_sites.interfere = lambda request: request.send_error(403) or True
    eventually(lambda: web.json("/frames/smr/outage")["stale"] and not web.json("/api/v1/live")["site_reachable"])
    assert "out of date" in web.get("/live/smr/outage").text and web.get("/api/v1/live/smr/outage").status_code == 503
    assert all("cannot be reached" in web.get(path).text for path in ("/live", "/"))
    assert not web.once("/frames/smr/outage?delay=600").json()["stale"]
    followed_sites.interfere = lambda request: False
    web.once("/api/v1/live/smr/outage")
    assert "cannot be reached" not in web.get("/live").text


def test_pages_say_when_the_database_is_down_and_recover(web, install, cluster):
    name = install.url.rpartition("/")[2]
    web.once("/")
    cluster.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    try:
        cluster.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
        assert web.once("/healthz", 503).json()["database"] is False
        for path, status in [(f"{MAIN}/leaderboard", 503), ("/live", 503), ("/", 200)]:
            reply = web.once(path, status)
            assert "database cannot be reached" in reply.text and name not in reply.text
        assert web.get("/overlay/smr/any").status_code == 200
    finally:
        cluster.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    web.once(f"{MAIN}/leaderboard")
    assert "cannot be reached" not in web.get("/").text


def test_a_fit_that_cannot_forecast_is_said_to(web, install):
    install.rows("UPDATE store.fits SET draws_version = draws_version - 1")
    try:
        assert "cannot forecast" in web.once(f"{MAIN}/predict?racer=demo0001", 409).json()["error"]
        assert "cannot forecast" in web.get("/leagues/main/match.html?racer=demo0001").text
    finally:
        install.rows("UPDATE store.fits SET draws_version = draws_version + 1")


def test_schemathesis_finds_no_server_error_and_no_reply_that_breaks_the_description(web, followed_sites):
    LiveRoom(followed_sites, "described", FIELD)
    web.once("/api/v1/live/smr/described")
    description = schemathesis.openapi.from_dict(web.json("/openapi.json"))
    wanted = [checks.not_a_server_error, checks.status_code_conformance, checks.content_type_conformance]
    real = {"league": "main", "name": "demo0002", "category": "smr", "slug": "described"}
    answered = set()

    for operation in (each.ok() for each in description.get_all_operations()):
        for mode in schemathesis.GenerationMode:
            if mode.is_negative and not list(operation.iter_parameters()):
                continue

            @settings(max_examples=15, suppress_health_check=list(HealthCheck))
            @given(case=operation.as_strategy(mode), known=...)
            def ask(case, known: bool):
                if known and case.path_parameters:
                    case.path_parameters = {name: real[name] for name in case.path_parameters}
                    case.query = case.query | {"allow_new": "true"} if "racer" in (case.query or {}) else case.query
                reply = case.call(base_url=web.url, headers=new_visitor())
                case.validate_response(reply, checks=[*wanted, checks.response_schema_conformance])
                answered.add((case.path, reply.status_code))

            ask()
    assert {path for path, status in answered if status == 200} == set(description.raw_schema["paths"])


def test_a_website_process_that_dies_is_replaced(web):
    [child] = [
        each for each in psutil.Process(web.service.process.pid).children() if "seedrank.site.web" in each.cmdline()
    ]
    os.kill(child.pid, signal.SIGKILL)
    eventually(lambda: len(web.service.events("website")) > 1)
    assert web.get("/healthz").status_code == 200


def test_a_bad_or_taken_address_is_one_line(web, install):
    for address, words in [("8000", "HOST:PORT"), (urlsplit(web.url).netloc, "already in use")]:
        with running("serve", "--http", address) as second:
            assert second.process.wait(60) == 1
            assert words in second.output and len(second.output.splitlines()) == 1
