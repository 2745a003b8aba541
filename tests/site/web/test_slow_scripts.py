"""The website's forms, filled in before their script has arrived."""

import pytest
from playwright.sync_api import expect

from tests.site.report.test_slow_scripts import held_back
from tests.site.web.test_overlay import (
    page,  # noqa: F401
    pytestmark,  # noqa: F401
)


@pytest.mark.parametrize("path", ["/overlay", "/leagues/main/match.html?racer="])
def test_boxes_that_were_filled_early_get_a_spare_one(web, page, path):  # noqa: F811
    web.once(path)
    with held_back(page, web.url + path, "**/forms.js"):
        for number in (1, 2, 3):
            page.get_by_label(f"Racer {number}").fill(f"demo000{number}")
    expect(page.get_by_label("Racer 4")).to_have_value("")
    expect(page.locator("[name=racer]")).to_have_count(4)


def test_copy_cannot_be_clicked_before_it_works(web, page):  # noqa: F811
    with held_back(page, f"{web.url}/overlay?room=smr/a-b-1", "**/forms.js"):
        expect(page.get_by_role("button", name="Copy link")).to_be_disabled()
    expect(page.get_by_role("button", name="Copy link")).to_be_enabled()


def test_a_room_that_is_no_address_gets_advice(web):
    reply = web.get("/overlay", room="http://[")
    assert reply.status_code == 200 and "is not a room" in reply.text
