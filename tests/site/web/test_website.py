"""One service answers all of these, so each leaves the data as it found it."""

import http.client
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urljoin, urlsplit

import psutil
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from playwright.sync_api import expect
from schemathesis import checks
from selectolax.lexbor import LexborHTMLParser

from benchmarks.rooms import LiveRoom
from seedrank.core import text
from seedrank.public import records as schemas
from seedrank.public.addresses import event_page, key, mode_page, racer_page
from seedrank.site.web import refusals
from seedrank.site.web.reads import TRUSTED_SECONDS
from tests.processes import eventually, running
from tests.site.browsing import SCREENS, check_fit, check_page, chromium, held_back
from tests.site.web.conftest import INTERVAL, ODD_NAMES, new_visitor, watched_page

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


def test_boxes_that_were_filled_early_get_a_spare_one(web, page):
    web.once("/overlay")
    with held_back(page, f"{web.url}/overlay", "**/builder.js"):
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


def menu_of(reply):
    return [(link.text(), link.attributes["href"]) for link in LexborHTMLParser(reply.text).css("nav a")]


def test_every_page_has_the_one_menu_and_it_keeps_the_league(web):
    menu = menu_of(web.once("/leagues/club/races.html"))
    labels = ["Leaderboard", "Match", "Races", "Live", "Guide", "Overlay", "Seeds", "Model", "Data"]
    assert [label for label, _ in menu] == labels
    for path in [
        *(urljoin("/leagues/club/", address) for _, address in menu),
        "/nowhere?league=club",
        "/api?league=club",
    ]:
        own = [(label, urljoin(path, address)) for label, address in menu_of(web.get(path))]
        assert own == [(label, urljoin("/leagues/club/", address)) for label, address in menu], path
    assert 'href="/api?league=club"' in web.get("/leagues/club/data.html").text
    assert menu_of(web.get("/live?league=gone"))[0] == ("Leaderboard", "/leagues/main/index.html")


def test_documented_addresses_work_with_or_without_a_last_slash(web, followed_sites):
    LiveRoom(followed_sites, "slashed", FIELD, minutes=0)
    web.once("/live/smr/slashed")
    paths = ["/live", "/live/smr/slashed", "/overlay", "/overlay/smr/slashed", "/match", "/healthz", "/openapi.json"]
    paths += ["/leagues/club", "/leagues/club/races", "/leagues/club/analyses.html", "/leagues/club/forecasts.html"]
    paths += ["/api", f"{MAIN}/events", f"{MAIN}/races/smr/demo-race-0001"]
    paths += ["/leagues.json", "/leagues/club/data/races.csv", "/api/v1/leagues", f"{MAIN}/racers/demo0001"]
    asks = ["/overlay/main", f"{MAIN}/predict", "/leagues/main/match.html"]
    for path, query in [*((path, "") for path in paths), *((path, "?racer=demo0001&racer=demo0002") for path in asks)]:
        plain, slashed = (web.client.get(path + end + query, follow_redirects=True) for end in ("", "/"))
        assert (plain.status_code, slashed.status_code, slashed.url) == (200, 200, plain.url), path
    assert web.client.get(f"{web.url}//live/").headers["Location"] == "/live"


def test_a_namesake_is_typed_back_as_the_site_shows_them(web):
    shown = [link.text() for link in LexborHTMLParser(web.once("/leagues/club/").text).css("tbody a")]
    sams = [name for name in shown if name.startswith("Sam (")]
    found = web.json("/api/v1/leagues/club/predict", racer=[sam.upper() for sam in sams], allow_new=True)["racers"]
    assert [f"Sam ({racer['racer_id'][:4]})" for racer in found] == sams and len(sams) == 2
    assert sorted(line["name"] for line in web.json("/frames/club", racer=sams)["lines"]) == sorted(sams)
    assert all(f'value="{sam}"' in web.get("/overlay", league="club").text for sam in sams)


class TestInABrowser:
    @pytest.fixture(scope="class")
    @classmethod
    def browser(cls):
        with chromium() as browser:
            yield browser

    @pytest.fixture
    def page(self, browser):
        with watched_page(browser) as page:
            page.set_extra_http_headers(new_visitor())
            yield page

    def test_the_match_page_keeps_a_pair_as_it_grows_into_a_field(self, web, page, report_folder):
        web.once("/")
        pair = f"leagues/main/match.html#a={key('demo0003')}&b={key('demo0001')}"
        names = [web.json(f"{MAIN}/racers/{racer}")["name"] for racer in ("demo0003", "demo0001", "demo0002")]
        cards = []
        for site in (report_folder.as_uri(), web.url):
            page.goto(f"{site}/{pair}")
            expect(page.locator(".versus a")).to_have_text(names[:2])
            cards.append(page.locator(".odds b, .versus td, #neither").all_inner_texts())
        assert cards[0] == cards[1]
        page.get_by_role("button", name="Swap").click()
        expect(page.locator(".versus a")).to_have_text([names[1], names[0]])
        page.get_by_label("Racer 3").fill(names[2][:-1].lower())
        page.keyboard.press("Enter")
        expect(page.locator(".chances tbody tr")).to_have_count(3)
        assert page.locator("#link").input_value() == page.url
        page.reload()
        assert [box.input_value() for box in page.locator("[name=racer]").all()] == [names[1], names[0], names[2], ""]
        page.get_by_label("First racer").fill("")
        page.keyboard.press("Enter")
        expect(page.locator(".versus a")).to_have_text([names[0], names[2]])
        page.get_by_label("First racer").fill("Nobody yet")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("tick the box")
        page.get_by_role("checkbox").check()
        expect(page.locator(".chances")).to_contain_text("Nobody yet newcomer")

    def test_the_odds_are_never_of_another_mode_than_the_menus(self, web, page):
        def odds(**mode):
            racers = web.json("/api/v1/leagues/club/predict", racer=["Ann", "Zoë"], **mode)["racers"]
            return [text.duration(racer["seconds_q50"]) for racer in racers]

        times = page.locator("[data-figure=typical_seconds] td")
        with held_back(page, f"{web.url}/leagues/club/match.html?racer=Ann&racer=Zoë&mode=keys", "**/field.js"):
            expect(page.get_by_label("Mode")).to_have_value("Keys")
            expect(times).to_have_text(odds(mode="Keys"))
            page.get_by_label("Mode").select_option("Open")
            expect(page.locator("#card")).to_be_hidden()
        expect(times).to_have_text(odds(mode="Open"))
        page.get_by_label("Mode").select_option("")
        expect(times).to_have_text(odds())
        page.locator(".versus a").first.click()
        page.go_back()
        expect(page.get_by_label("Mode")).to_have_value("")
        expect(times).to_have_text(odds())
        expect(times.first).to_be_visible()
        page.route("**/match.html*", lambda route: route.abort())
        page.get_by_label("Mode").select_option("Keys")
        expect(page.locator("#card")).to_have_text("The odds could not be loaded. Press Forecast to try again.")

    def test_a_field_that_was_filled_early_is_forecast_and_gets_a_spare_box(self, web, page):
        with held_back(page, f"{web.url}/leagues/main/match.html?racer=", "**/field.js"):
            for box, racer in zip(page.locator("[name=racer]").all(), FIELD, strict=True):
                box.fill(racer)
        expect(page.get_by_label("Racer 4")).to_have_value("")
        expect(page.locator(".chances tbody tr")).to_have_count(3)

    def test_a_room_keeps_the_league_and_its_notice_stays_in_view(self, web, page, followed_sites):
        LiveRoom(followed_sites, "kept", FIELD, minutes=0.5)
        web.once("/live/smr/kept")
        page.set_viewport_size(SCREENS["phone"])
        page.goto(f"{web.url}/leagues/club/")
        for name in ("Live", "smr/kept"):
            page.get_by_role("link", name=name, exact=True).click()
            expect(page.locator(".leagues summary")).to_have_text("League: club")
        page.route("**/live/**", lambda route: route.abort())
        page.locator("footer").scroll_into_view_if_needed()
        expect(page.locator("#offline")).to_be_in_viewport(ratio=1, timeout=30_000)
        assert page.evaluate("scrollY") > 200

    def test_every_served_page_fits_and_axe_finds_no_serious_fault(self, web, page, followed_sites):
        LiveRoom(followed_sites, "checked", FIELD, minutes=0.5)
        web.once("/live/smr/checked")
        field = "&".join(f"racer=demo000{number}" for number in range(1, 7))
        paths = ["/live", "/live/smr/checked", "/overlay?room=smr/checked", "/nowhere", "/leagues/club/match.html"]
        for path in (*paths, "/api", f"/leagues/main/match.html?{field}", f"/leagues/club/{mode_page('Keys')}"):
            page.goto(web.url + path)
            check_page(page)
        # At this width a mode's board has just got back the column that needs some room.
        page.set_viewport_size({"width": 351, "height": 640})
        page.reload()
        check_fit(page)


def test_a_room_that_is_no_address_gets_advice(web):
    reply = web.get("/overlay", room="http://[")
    assert reply.status_code == 200 and "is not a room" in reply.text


def test_the_match_page_and_the_overlay_forecast_the_mode_asked(web, install):
    asked = {"racer": FIELD, "mode": "sprint"}
    for path in ("/leagues/main/match.html", "/frames/main"):
        assert "main has no mode" in web.get(path, **asked).text
    install.rows("UPDATE store.race_selection SET mode = 'Sprint' WHERE league = 'main'")
    try:
        asked["racer"] = FIELD[::-1]
        assert "&amp;mode=Sprint" in web.get("/leagues/main/match.html", **asked).text
        assert len(web.json("/frames/main", **asked)["lines"]) == len(FIELD)
    finally:
        install.rows("UPDATE store.race_selection SET mode = NULL WHERE league = 'main'")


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
    assert 'href="/live?league=main"' in front and "any number" in web.get("/leagues/main/match.html").text
    # A copy of the folder has no service behind it.
    assert 'href="/' not in (report_folder / "index.html").read_text()
    assert web.get("/leagues/main/").status_code == 200
    (report_folder / "notes.txt").write_text("private")
    (report_folder.parent / "outside.txt").write_text("private")
    paths = [
        "/notes.txt",
        "/.seedrank-report",
        "/.website/menus.json",
        "/../outside.txt",
        "/%2e%2e/outside.txt",
        "/assets/../app.py",
        "/%00",
    ]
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


def test_a_typed_result_reaches_the_events_page_without_waiting_for_a_refit(web, install, season):
    page = f"/leagues/main/{event_page('Spring Cup')}"
    seeds = install.values("SELECT racer_id FROM dashboard.event_entrants WHERE event = 'Spring Cup' ORDER BY seed")
    install.run("event", "result", "Spring Cup", seeds[0], seeds[3], "--score", "2-1")
    eventually(lambda: "<b>2</b>" in web.get(page).text)


def test_the_api_waits_for_the_next_reading_of_a_room_whose_last_is_old(web, followed_sites):
    LiveRoom(followed_sites, "seldom", FIELD)
    web.once("/api/v1/live/smr/seldom")
    answering = threading.Event()
    followed_sites.interfere = lambda request: not answering.wait(30)
    eventually(lambda: web.json("/frames/smr/seldom")["stale"])
    threading.Timer(0.5, answering.set).start()
    assert web.get("/api/v1/live/smr/seldom").status_code == 200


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
        assert "Pick two racers for" in web.get("/leagues/main/match.html").text
    finally:
        cluster.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    web.once(f"{MAIN}/leaderboard")
    # The service's verdict on its health is kept for a moment, and must not reach the next test.
    web.once("/healthz")
    assert "cannot be reached" not in web.get("/").text


def test_a_fit_that_cannot_forecast_is_said_to(web, install):
    install.rows("UPDATE store.fits SET draws_version = draws_version - 1")
    try:
        assert "cannot forecast" in web.once(f"{MAIN}/predict?racer=demo0001", 409).json()["error"]
        assert "cannot forecast" in web.get("/leagues/main/match.html?racer=demo0001").text
    finally:
        install.rows("UPDATE store.fits SET draws_version = draws_version + 1")


def test_schemathesis_finds_no_server_error_and_no_reply_that_breaks_the_description(web, followed_sites, season):
    LiveRoom(followed_sites, "described", FIELD)
    web.once("/api/v1/live/smr/described")
    description = schemathesis.openapi.from_dict(web.json("/openapi.json"))
    wanted = [checks.not_a_server_error, checks.status_code_conformance, checks.content_type_conformance]
    real = {"league": "main", "name": "demo0002", "category": "smr", "slug": "described"}
    real["race"] = "demo-race-0001"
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
                    case.path_parameters |= {"name": "Spring Cup"} if "/events/" in case.path else {}
                    case.query = case.query | {"allow_new": "true"} if "racer" in (case.query or {}) else case.query
                reply = case.call(base_url=web.url, headers=new_visitor())
                case.validate_response(reply, checks=[*wanted, checks.response_schema_conformance])
                answered.add((case.path, reply.status_code))

            ask()
    # Random questions seldom name a pair and a length that fit together.
    series = {"racer": FIELD[:2], "best_of": 3, "score": "1-0"}
    case = description["/api/v1/leagues/{league}/predict"]["GET"].Case(path_parameters={"league": "main"}, query=series)
    reply = case.call(base_url=web.url, headers=new_visitor())
    case.validate_response(reply, checks=[checks.response_schema_conformance])
    assert reply.json()["best_of"] == 3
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
