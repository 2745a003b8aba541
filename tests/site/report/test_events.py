"""An event's page."""

from itertools import combinations
from pathlib import Path

import pytest

from seedrank.core import text
from seedrank.events.jobs.progress import progress_of
from seedrank.events.records import Entrant, Event, Rules, Source
from seedrank.public import addresses
from seedrank.service.jobs.serving import Service
from seedrank.site.report.events import EventPage
from tests.events.commands import CUP, leaders, seeded, write
from tests.events.test_top_four import CORRECTED, POD_GAMES, PODS, start
from tests.events.test_top_four import results as played
from tests.processes import eventually
from tests.site.browsing import chromium
from tests.site.report.reading import CUT_OFF, NAMES, parsed


@pytest.fixture
def browser():
    """Lasts for one test, since the others here reach a site."""
    with chromium() as browser:
        yield browser


def page_of(event):
    return Path("site", addresses.league_folder("main"), addresses.event_page(event)).absolute()


def texts(html, selector):
    return [" ".join(node.text(separator=" ").split()) for node in html.css(selector)]


@pytest.mark.parametrize("kind", ["single", "double"])
def test_every_match_is_drawn_and_none_covers_another(kind):
    for size in range(2, 65):
        rules = Rules(kind, third_place=kind == "single" and size > 3)
        event = Event(None, None, rules, [Entrant(None, "x")] * size, "list", Source("file"))
        matches = [vars(match) for match in progress_of(None, event).matches]
        drawings = EventPage({"format": kind}, {}, matches, []).drawings
        assert sum(len(drawing.matches) for drawing in drawings) == len(matches)
        pairs = (pair for drawing in drawings for pair in combinations(drawing.matches, 2))
        assert all(one.column != other.column or abs(one.row - other.row) >= 1 for one, other in pairs)


@pytest.mark.slow
def test_pages_show_everyone_with_scores_odds_and_the_champion(fitted, page):
    first, second, third = leaders(fitted, 3)
    hidden = fitted.value("SELECT name FROM dashboard.racers WHERE racer_id = %s", second)
    results = write("cup.csv", "winner,loser", f"{second},{third}")
    fitted.run(*CUP, first, second, third, *NAMES[:2], "--allow-new", "--best-of", 3, "--results", results)
    results = write("duel.csv", "winner,loser", *[f"Zed,{first}"] * 2)
    fitted.run("event", "pods", first, "Zed", "--allow-new", "--name", "Duel", "--rounds", 1, "--results", results)
    start(fitted, *played(*POD_GAMES, "ad"))
    room = fitted.value("SELECT race FROM dashboard.league_results WHERE racer_id = %s AND place = 1 LIMIT 1", first)
    beaten = "SELECT racer_id FROM dashboard.league_results WHERE race = %s AND place > 1 AND racer_id <> %s LIMIT 1"
    raced = seeded(first, "Zed", "Yan", fitted.value(beaten, room, second))
    fitted.run("event", "bracket", "--name", "Raced", *raced, "--allow-new", "--race", room, "--third-place")
    fitted.run("event", "withdraw", "Raced", "Zed", "Yan")
    fitted.run("correct", "hide", "--racer", second, "--reason", "asked")
    fitted.run("report", "--out", "site")

    bracket, cup = fitted.json(*CUP), parsed(page_of("Cup"))
    assert hidden not in cup.html and not cup.css("main img, main script:not(#letters)")
    assert texts(cup, ".tie.due p")[:3] == [f"4 {NAMES[0]}", f"5 {NAMES[1]}", "2 Anonymous 1"]
    due = [match["p_win"] for match in bracket["matches"] if match["state"] == "due"]
    assert texts(cup, ".next b.under") == [text.chance(side) for p_win in due for side in (p_win, 1 - p_win)]
    titles = sorted((row["p_title"] for row in bracket["entrants"]), reverse=True)
    assert texts(cup, ".chances b") == list(map(text.chance, titles)) and sum(titles) == pytest.approx(1)
    duel = parsed(page_of("Duel"))
    assert texts(duel, ".champion")[0].startswith("Zed is the champion after winning the final 1\u20130 against")
    assert texts(duel, ".pods li") == [f"Zed beat {bracket['entrants'][0]['name']}"]
    by_record = texts(parsed(page_of("Pods")), "#qualified")[0]
    assert "go by their own record" in by_record
    assert by_record.endswith("a 2\u20131, b 2\u20131, c 2\u20131, d 2\u20131.")
    raced = parsed(page_of("Raced"))
    assert texts(raced, ".searched tbody tr")[2:] == ["3 Zed withdrew 2", "3 Yan withdrew 3"]
    assert [link.attributes["href"] for link in raced.css(".tie > small a")] == [f"../{addresses.race_page(room)}"]
    own = texts(parsed(page_of("Cup").parents[1] / addresses.racer_page(first)), "#events p")
    assert any(f"waits for the winner of match 1 ( {NAMES[0]} or {NAMES[1]} ) Semifinals" in line for line in own)
    assert any(line.startswith("Raced") and line.endswith("is the champion") for line in own)

    page.goto(page_of("Cup").as_uri())
    page.get_by_label("Find a racer").fill(name := bracket["entrants"][2]["name"])
    assert f"{name} plays Anonymous at 0\u20131" in " ".join(
        page.locator(".searched tbody tr:visible").all_inner_texts()
    )
    page.set_viewport_size({"width": 320, "height": 700})
    for name in ("Cup", "Duel", "Raced"):
        page.goto((page_of(name).parents[1] / "index.html").as_uri())
        page.get_by_role("link", name="Events").click()
        page.get_by_role("link", name=name).click()
        assert page.locator("h1").inner_text() == name
        assert (page.evaluate("document.documentElement.scrollWidth"), page.evaluate(CUT_OFF)) == (320, [])


@pytest.mark.slow
def test_the_page_of_pods_says_that_the_four_are_kept(fitted):
    start(fitted, *played(*POD_GAMES, "ad"))
    fitted.run(*PODS, *played(*CORRECTED, "ad"))
    fitted.run("report", "--out", "site")
    kept = texts(parsed(page_of("Pods")), "#qualified")[0]
    assert "are kept" in kept and "c 1\u20132" in kept
    assert fitted.values("SELECT seed FROM dashboard.event_rounds WHERE p_reach = 1 ORDER BY seed") == [1, 2, 3, 4]


@pytest.mark.slow
def test_a_service_keeps_results_odds_and_the_page_current(fitted, sites, monkeypatch):
    Path("seedrank.toml").write_text('[leagues.main]\ncategory = "smr"\nschedule = "0 0 1 1 *"')
    pair = leaders(fitted, 2)
    room = sites.add_race("game-1", dict(zip(pair, (4000, 4100), strict=True)))
    before = fitted.json(*CUP, *pair, "--best-of", 3, "--since", room["started_at"][:10])["matches"][0]
    monkeypatch.setenv("SEEDRANK_REPORT_DIR", "site")
    for job in ("SYNC", "REFIT"):
        monkeypatch.setenv(f"SEEDRANK_{job}_INTERVAL_SECONDS", "1")
    service = Service(fitted.context)
    service.start()
    try:
        eventually(lambda: fitted.value("SELECT wins = 1 AND p_win IS NOT NULL FROM dashboard.event_matches"))
        p_win = fitted.value("SELECT p_win FROM dashboard.event_matches")
        eventually(lambda: page_of("Cup").exists() and text.chance(p_win) in texts(parsed(page_of("Cup")), ".next b"))
    finally:
        service.stop()
    assert p_win > before["p_win"] + 0.1
