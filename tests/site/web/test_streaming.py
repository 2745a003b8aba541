"""A race on the stand-in site, watched in Chromium."""

import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.rooms import LiveRoom
from tests.processes import eventually
from tests.site.web.conftest import website

pytestmark = pytest.mark.slow
DELAY = 2
FIELD = ["demo0001", "demo0002", "demo0003", "demo0004"]
ODDS = """Object.fromEntries([...document.querySelectorAll('.line')].map(
    (row) => [row.children[1].textContent, [row.children[3].textContent, row.style.getPropertyValue('--share')]]))"""


def test_the_overlay_follows_a_race_no_sooner_than_its_delay_and_through_a_restart(fitted, sites, page, tmp_path):
    room, names = LiveRoom(sites, "watched", FIELD), {racer: sites.racers[racer].name for racer in FIELD}

    def play(result, racer):
        before, at = page.evaluate(ODDS), time.monotonic()
        result(racer)
        return before, at

    def see(racer, mark, before, at):
        after = eventually(lambda: (odds := page.evaluate(ODDS)).get(names[racer], [""])[0] == mark and odds, 60)
        assert time.monotonic() - at >= DELAY
        still_running = [name for name, (chance, _) in after.items() if chance.endswith("%")]
        assert all(after[name][1] != before[name][1] for name in still_running)

    with website(report_dir=tmp_path / "site") as web:
        web.once("/live/smr/watched")
        page.goto(f"{web.url}/live")
        page.get_by_role("main").get_by_role("link", name="Overlay").click()
        page.get_by_label("Delay in seconds").fill(str(DELAY))
        page.get_by_role("button", name="Make the address").click()
        expect(page.locator("#link")).to_have_value(f"{web.url}/overlay/smr/watched?delay={DELAY}")
        page.set_viewport_size({"width": 400, "height": 300})
        page.goto(page.locator("#link").input_value())
        eventually(lambda: len(page.evaluate(ODDS)) == 4)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"
        assert page.evaluate("document.querySelector('main').getBoundingClientRect().right") <= 400

        see(FIELD[0], "out", *play(room.forfeit, FIELD[0]))
        played = play(room.finish, FIELD[1])
        # A page that is loaded after the finish is held back too.
        eventually(lambda: "1st" in web.get("/frames/smr/watched").text)
        page.reload()
        see(FIELD[1], "1st", *played)
        address = urlsplit(web.url).netloc

    expect(page.locator("#stale")).to_contain_text("Out of date", timeout=30_000)
    played = play(room.finish, FIELD[2])
    with website(address, report_dir=tmp_path / "site") as web:
        see(FIELD[2], "2nd", *played)
        expect(page.locator("#stale")).to_be_empty()
        # The new service has the race's past, although nothing was stored.
        lines = web.once("/frames/smr/watched?delay=600").json()["lines"]
        assert [line["status"] for line in lines] == ["running"] * 4

        see(FIELD[3], "3rd", *play(room.finish, FIELD[3]))
        eventually(lambda: fitted.value("SELECT count(*) FROM store.fits") == 2, 60)
        [forfeit] = fitted.values("SELECT forfeit_seconds FROM store.page_findings WHERE race = %s", room.name)
        assert forfeit > 50 * 60

        page.goto(f"{web.url}/live/smr/watched")
        expect(page.locator(".chart svg")).to_have_count(2)
        page.goto(f"{web.url}/leagues/main/match.html?racer=")
        for number, name in enumerate(names.values(), 1):
            page.get_by_label(f"Racer {number}").fill(name)
        page.get_by_role("button", name="Forecast").click()
        expect(page.locator("tbody tr")).to_have_count(4, timeout=60_000)
        page.goto(page.locator("#link").input_value())
        assert sorted(page.locator("tbody bdi").all_inner_texts()) == sorted(names.values())
