"""An event on the stand-in site, watched in Chromium through one address."""

import time
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.rooms import LiveRoom
from seedrank.core.clock import now
from seedrank.public.addresses import race_page
from tests.events.commands import CUP, seeded
from tests.processes import eventually
from tests.site.web.conftest import website

pytestmark = pytest.mark.slow
DELAY = 3
A, B, C, D = "demo0001", "demo0002", "demo0003", "demo0004"
# This notes all that the panel ever shows, so that nothing can flash by unseen.
RECORD = """() => {
  window.seen = [];
  const texts = (parts) => [...document.querySelectorAll(parts)].map((part) => part.textContent);
  const lines = () => texts(".line bdi").map((name, row) => `${name} ${texts(".line b")[row]}`);
  const note = () => seen.push([Date.now() / 1000, [...texts("#heading, #match, #score b"), ...lines()].join("|")]);
  new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
}"""


@pytest.fixture
def cup(fitted):
    since = (now() - timedelta(days=1)).date()
    fitted.run(*CUP, *seeded(A, B, C, D), "--best-of", 1, "--best-of", "final=3", "--since", since)
    return fitted


def test_one_address_follows_an_event_through_a_restart_and_shows_nothing_early(cup, sites, page, tmp_path):
    a, b, c, d = (sites.racers[racer].name for racer in (A, B, C, D))

    def open_room(slug, *racers, goal="Tournament"):
        room = LiveRoom(sites, slug, racers, goal=goal)
        room.data["opened_at"] = now().isoformat()
        return room

    def see(*parts, caused_at=0):
        def first_shown():
            return next((at for at, shown in page.evaluate("seen") if all(part in shown for part in parts)), None)

        assert eventually(first_shown, 90) >= caused_at + DELAY

    with website(report_dir=tmp_path / "site") as web:
        web.once("/overlay")
        page.goto(f"{web.url}/overlay")
        page.get_by_label("Event").select_option("Cup")
        page.get_by_label("Delay").fill(f"{DELAY}s")
        expect(page.locator("#link")).to_have_value(f"{web.url}/overlay/main?event=Cup&delay={DELAY}", timeout=60_000)
        page.set_viewport_size({"width": 400, "height": 300})
        page.goto(page.locator("#link").input_value())
        page.evaluate(RECORD)
        see("forecast|Cup, semifinals", a, d)

        first = open_room("first", A, D)
        see("0:50:", a, d, caused_at=time.time() - 0.1)
        finished_at = time.time()
        first.finish(D)
        first.finish(A)
        see("finished", f"{d} 1st", caused_at=finished_at)
        see(f"{d} 1st", caused_at=finished_at)
        eventually(lambda: cup.values("SELECT name FROM store.races WHERE name = %s", first.name), 60)
        second, opened_at = open_room("second", B, C), time.time()
        see("0:50:", b, c, caused_at=opened_at - 0.1)
        address = urlsplit(web.url).netloc

    expect(page.locator("#stale")).to_contain_text("Out of date", timeout=30_000)
    finished_at = time.time()
    second.finish(B)
    second.forfeit(C)
    with website(address, report_dir=tmp_path / "site") as web:
        see(f"{b} 1st", f"{c} out", caused_at=finished_at)
        expect(page.locator("#stale")).to_be_empty()
        # The new service has the past, and a stream that is further behind knows of no winner and no finalist.
        earlier = web.once("/frames/smr/second?delay=600").json()
        assert [line["status"] for line in earlier["lines"]] == ["running"] * 2
        assert web.json("/frames/main", event="Cup", follow=d, delay=600)["series"]["match"] == "Cup, semifinals"

        final, opened_at = open_room("final", B, D, goal="Map Rando"), time.time()
        see("Best of 3: Cup, final|0-0", b, d, caused_at=opened_at - 0.1)
        finished_at = time.time()
        final.forfeit(B)
        final.finish(D)
        see("|1-0|", caused_at=finished_at)

        # The game is counted once, before its race is stored and after.
        eventually(lambda: cup.value("SELECT count(*) FROM store.fits") == 2, 60)
        assert web.json("/frames/main", event="Cup")["series"]["cells"][::2] == [d, "1-0", b]
        assert not [shown for _, shown in page.evaluate("seen") if "2-0" in shown]
        assert cup.value("SELECT forfeit_seconds FROM store.page_findings WHERE race = %s", final.name) > 50 * 60

        result = f"/leagues/main/{race_page(first.name)}"
        eventually(lambda: result in web.get(f"/live/{first.name}").text, 60)
        page.goto(f"{web.url}/live/{first.name}")
        expect(page.locator(".chart svg")).to_have_count(2)
        page.get_by_role("link", name="The result").click()
        expect(page).to_have_url(web.url + result)
