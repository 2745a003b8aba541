"""Starts Chromium for the tests of the report and the website, and holds its scripts back."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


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
