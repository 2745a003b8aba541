"""One Chromium serves every test of the report and the website."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


# Playwright keeps an event loop running, which would break `asyncio.run` in other packages' tests.
@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium or google-chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
