"""Starts Chromium for the tests of the report and the website, and holds its scripts back."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.site.report.reading import CUT_OFF

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SCREENS = {"desktop": {"width": 1200, "height": 800}, "phone": {"width": 320, "height": 640}}
# Axe's time goes on rows that repeat another's markup, and on rules that can find nothing serious.
_SERIOUS_FAULTS = """async () => {
  const shapes = new Set();
  for (const row of document.querySelectorAll("tbody tr, .terms div")) {
    const shape = [row, ...row.querySelectorAll("*")].map((each) => [each.tagName, each.className, each.hidden]).join();
    shapes.has(shape) && row.previousElementSibling ? row.remove() : shapes.add(shape);
  }
  const slight = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(slight.map(({ id }) => [id, { enabled: false }]));
  // Preloading would fetch style sheets, which the pages' policy forbids.
  const { violations } = await axe.run({ rules, resultTypes: ["violations"], preload: false });
  return violations.map(({ id, nodes }) => [id, nodes[0].html]);
}"""


def check_fit(page):
    expect(page.locator(".chart > svg")).to_have_count(page.locator(".chart").count())
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"], page.url
    assert page.evaluate(CUT_OFF) == [], page.url


def check_page(page):
    """Check that a page fits, and that axe finds no serious fault: on a desktop in light, and on a phone in dark."""
    for size in SCREENS.values():
        page.set_viewport_size(size)
        # Charts are drawn again in the frame after they see their new width.
        page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }")
        check_fit(page)
    page.evaluate(Axe().axe_script)
    for screen, theme in (("phone", "dark"), ("desktop", "light")):
        page.set_viewport_size(SCREENS[screen])
        page.emulate_media(color_scheme=theme)
        assert page.evaluate(_SERIOUS_FAULTS) == [], (page.url, screen)


@contextmanager
def chromium():
    """Yield a browser. Meanwhile Playwright's event loop runs in this thread, so no command here can reach a site."""
    if not CHROMIUM:
        pytest.skip("no chromium or google-chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@contextmanager
def held_back(page, url, scripts):
    """Open the page, and let the scripts that match a pattern arrive only after the block."""
    held = []
    page.route(scripts, lambda route: held.append(route))
    with page.expect_request(scripts):
        page.goto(url, wait_until="commit")
    page.locator("footer").wait_for()
    yield
    assert held
    for route in held:
        route.continue_()
    page.unroute(scripts)
    page.wait_for_load_state()


def check_contrast_over_any_video(page):
    """Check a transparent page over black and over white. Axe must judge every text, and not pass one over."""
    page.evaluate(Axe().axe_script)
    for backdrop in ("black", "white"):
        page.evaluate("(colour) => { document.documentElement.style.background = colour }", backdrop)
        found = page.evaluate("axe.run({ runOnly: ['color-contrast'], preload: false })")
        faults = [node for rule in found["violations"] + found["incomplete"] for node in rule["nodes"]]
        assert [(node["html"], node["failureSummary"]) for node in faults] == [], backdrop
        assert found["passes"]
