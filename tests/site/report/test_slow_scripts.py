"""What a visitor does while a script is on its way counts, as on a slow phone. Each test holds one script back."""

import itertools

import pytest
from playwright.sync_api import expect

from seedrank.public import addresses
from tests.site.browsing import held_back
from tests.site.report.reading import BOARD

pytestmark = pytest.mark.slow


@pytest.fixture
def home(site):
    return (site / addresses.league_folder("main")).as_uri()


@pytest.fixture
def names(reported):
    return [row["name"] for row in reported.rows(BOARD)]


@pytest.mark.parametrize("scripts", ["**/page.js", "**/picker.js", "**/match.js", "**/matches/*"])
def test_a_name_that_is_being_typed_is_offered_whichever_script_is_late(page, home, names, scripts):
    with held_back(page, f"{home}/match.html", scripts):
        page.get_by_label("Second racer").fill(names[4][:-1])
    expect(page.locator("#card")).to_be_visible()
    expect(page.get_by_label("Second racer")).to_have_value(names[4][:-1])
    page.keyboard.type(names[4][-1])
    page.get_by_role("option").first.click()
    expect(page.locator(".versus .b a")).to_have_text(names[4])


def test_a_name_left_in_a_picker_is_picked(page, home, names):
    with held_back(page, f"{home}/match.html", "**/match.js"):
        page.get_by_label("First racer").fill(names[3].upper())
        page.get_by_label("Second racer").fill(names[4])
    expect(page.locator(".versus .a a")).to_have_text(names[3])
    page.keyboard.press("Enter")
    expect(page.locator(".versus a")).to_have_text(names[3:5])
    assert page.get_by_label("Link to this match").input_value() == page.url


def test_a_picker_that_was_only_entered_opens_and_takes_a_whole_name(page, home, names):
    with held_back(page, f"{home}/match.html", "**/match.js"):
        page.get_by_label("First racer").click()
    expect(page.get_by_role("option").first).to_be_visible()
    page.keyboard.type(names[4])
    expect(page.get_by_label("First racer")).to_have_value(names[4])


def test_swap_cannot_be_clicked_before_it_works(page, home):
    with held_back(page, f"{home}/match.html", "**/match.js"):
        expect(page.get_by_role("button", name="Swap")).to_be_disabled()
    expect(page.get_by_role("button", name="Swap")).to_be_enabled()


def test_the_link_is_of_the_new_pair_while_their_odds_load(page, home, names):
    asked = itertools.count()
    # Only the first pair's odds ever arrive.
    page.route("**/matches/*", lambda route: route.continue_() if next(asked) < 2 else None)
    page.goto(f"{home}/match.html")
    expect(page.locator("#card")).to_be_visible()
    page.get_by_label("First racer").fill(names[4])
    page.keyboard.press("Enter")
    expect(page.locator("#card")).to_have_attribute("aria-busy", "true")
    assert page.get_by_label("Link to this match").input_value() == page.url


@pytest.mark.parametrize("address", ["index.html", "index.html#q=earlier"])
def test_an_early_search_filters_and_is_kept_in_the_address(page, home, names, address):
    with held_back(page, f"{home}/{address}", "**/search.js"):
        page.get_by_role("searchbox").fill(names[4])
    expect(page.locator("tbody tr:visible a")).to_have_text([names[4]])
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value(names[4])


def test_an_early_tick_shows_the_unranked_and_outlasts_going_back(page, home, names):
    with held_back(page, f"{home}/index.html", "**/search.js"):
        page.get_by_role("checkbox").check()
    expect(page.locator("tbody tr:visible a")).to_have_text(names)
    page.locator("tbody a").first.click()
    page.go_back()
    expect(page.get_by_role("checkbox")).to_be_checked()
    expect(page.locator("tbody tr:visible a")).to_have_text(names)


def test_an_early_tick_leaves_the_search_that_the_address_holds(page, home, names):
    with held_back(page, f"{home}/index.html#q={names[4]}", "**/search.js"):
        page.get_by_role("checkbox").check()
    expect(page.get_by_role("checkbox")).to_be_checked()
    expect(page.locator("tbody tr:visible a")).to_have_text([names[4]])
