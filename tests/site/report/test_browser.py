"""The report in Chromium, opened from disk."""

import pytest
from playwright.sync_api import expect

from seedrank.core import text
from seedrank.core.likeness import PLAIN_LETTERS, likeness
from seedrank.public import addresses
from tests.site.browsing import check_fit, check_page
from tests.site.report.reading import BOARD, NAMES, ODD_LEAGUE, pick

pytestmark = pytest.mark.slow


def visible_rows(page):
    return [" ".join(row.split()) for row in page.locator("tbody tr:visible").all_inner_texts()]


def test_search_open_a_racer_and_pick_a_match(page, site, reported):
    board = reported.rows(BOARD)
    page.goto((site / "index.html").as_uri())
    assert visible_rows(page) == [
        f"{row['rank']} {row['name']} {text.time_saved(row['skill'])} {text.skill_interval(row)} "
        f"{text.finish_rate(row)} {text.duration(row['typical_seconds'])} {row['race_count']}"
        for row in board
        if row["rank"]
    ]
    racer, opponent, unranked = board[4], board[1], board[-1]
    assert not unranked["rank"]
    for wanted in (unranked, racer):
        page.get_by_role("searchbox").fill(wanted["name"].upper())
        expect(page.locator("tbody tr:visible a")).to_have_text([wanted["name"]])

    page.locator("tbody tr:visible a").click()
    expect(page.locator("h1")).to_have_text(racer["name"])
    expect(page.locator(".tile b").nth(1)).to_have_text(text.time_saved(racer["skill"]))
    expect(page.locator(".chart [aria-label=dot]").first.locator("circle")).to_have_count(
        racer["race_count"] - racer["forfeit_count"]
    )

    page.get_by_text("Set up a match").click()
    pick(page, "Second racer", opponent["name"])
    expect(page.locator(".versus a")).to_have_text([racer["name"], opponent["name"]])
    link = page.get_by_label("Link to this match").input_value()
    assert link == page.url
    page.goto("about:blank")
    page.goto(link)
    pair = "SELECT * FROM dashboard.match_cards WHERE racer_id = %s AND opponent_id = %s"
    for side, own, other in (("a", racer, opponent), ("b", opponent, racer)):
        [card] = reported.rows(pair, own["racer_id"], other["racer_id"])
        expect(page.locator(f"#{side}-wins")).to_have_text(text.chance(card["p_beats"]))
        times = [
            text.duration(card[name]) for name in ("typical_seconds", "seconds_q05", "seconds_q95", "line_seconds")
        ]
        facts = [own["name"], f"rank {card['rank']}", text.time_saved(card["skill"]), times[0]]
        facts += [f"{times[1]} to {times[2]}", times[3], text.chance(card["p_forfeit"])]
        facts += [text.finish_rate(own), str(card["wins"]), card["recent_results"].replace(", ", "")]
        expect(page.locator(f".versus .{side}")).to_have_text(facts)


def test_unranked_racers_beyond_the_first_page_load_when_asked_for(page, shown, monkeypatch, tmp_path):
    monkeypatch.setattr("seedrank.site.report.league.FIRST_PAGE_RACERS", 1)
    shown.run("report", "--out", "site", "--league", "main")
    names, first_page = [row["name"] for row in shown.rows(BOARD)], tmp_path / "site/index.html"
    assert names[-1] not in first_page.read_text()
    page.goto(first_page.as_uri())
    page.get_by_role("checkbox").check()
    expect(page.locator("tbody tr:visible a")).to_have_text(names)
    page.goto("about:blank")
    page.goto(first_page.as_uri())
    page.get_by_role("searchbox").fill(names[-1])
    page.get_by_role("link", name=names[-1]).click()
    expect(page.locator("h1")).to_contain_text(names[-1])


def test_awkward_names_can_be_found_and_matched(page, site):
    home = site / addresses.league_folder(ODD_LEAGUE)
    page.goto((home / "index.html").as_uri())
    for name in NAMES:
        page.get_by_role("searchbox").fill(name.replace("ë", "e"))
        expect(page.locator("tbody tr:visible a")).to_have_text([name])
    page.goto(f"{(home / 'match.html').as_uri()}#a=nobody")
    expect(page.locator("#warning")).to_contain_text("no odds here any more")
    for picker, name in zip(("First racer", "Second racer"), NAMES, strict=False):
        pick(page, picker, name)
    expect(page.locator(".versus a")).to_have_text(NAMES[:2])


def test_the_search_matches_names_as_imports_do(page, site, reported):
    page.goto((site / "index.html").as_uri())
    letters = [chr(code) for code in [*range(0xA0, 0x530), *range(0x1E00, 0x1F00), *range(0x2000, 0x2028), 0xFF21]]
    names = [f" A{letter}  b{letter}" for letter in [*letters, *PLAIN_LETTERS]] + ["Wren#1042", "Race #1042", "a#12"]
    script = "names => names.map(name => likeness(name))"
    assert page.evaluate(script, names) == [likeness(name) for name in names]
    name = reported.rows(BOARD)[0]["name"]
    page.get_by_role("searchbox").fill(f"{name}#0042")
    expect(page.locator("tbody tr:visible a")).to_have_text([name])


@pytest.mark.parametrize("league", ["main", ODD_LEAGUE])
def test_every_kind_of_page_draws_its_charts_and_fits_a_phone(page, site, league):
    home = site / addresses.league_folder(league)
    page.set_viewport_size({"width": 320, "height": 700})
    for path in [*home.glob("*.html"), min(home.glob("racers/*")), min(home.glob("races/*"))]:
        page.goto(path.as_uri())
        check_fit(page)


def test_axe_finds_no_serious_fault_in_analyses_backtests_and_events(page, site):
    main, odd = (site / addresses.league_folder(league) for league in ("main", ODD_LEAGUE))
    for path in (main / "analyses.html", odd / "analyses.html", odd / "events.html", *odd.glob("events/*")):
        page.goto(path.as_uri())
        check_page(page)
