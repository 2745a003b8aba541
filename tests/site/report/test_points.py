import re
from pathlib import Path

import pytest

from seedrank.core import text
from seedrank.events.jobs import points
from seedrank.public import addresses
from tests.site.report.reading import CUT_OFF, NAMES, ODD_LEAGUE, parsed

pytestmark = pytest.mark.slow
HOME = Path("site", addresses.league_folder(ODD_LEAGUE))


def rule(lines):
    Path("seedrank.toml").write_text(f'[leagues.main]\n[leagues."{ODD_LEAGUE}".points]\n{lines}')


def test_the_report_shows_the_commands_table_and_each_racers_working(shown, page, monkeypatch):
    rule("best = 3")
    shown.run("report", "--out", "site")
    table = shown.json("points", "--league", ODD_LEAGUE)
    assert [
        [cell.text().strip("()") for cell in row.css("td")] for row in parsed(HOME / "points.html").css("tbody tr")
    ] == [
        [str(row["rank"]), row["name"], text.score(row["points"]), "4", *map(text.score, row["scores"])]
        for row in table
    ]
    assert not Path("site/leagues/main/points.html").exists()

    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((HOME / "points.html").resolve().as_uri())
        assert page.evaluate(CUT_OFF) == []
    page.get_by_role("searchbox").fill(NAMES[0])
    page.locator("tbody tr:visible a").click()
    working = page.locator("#points").inner_text()
    parts = shown.json("points", NAMES[0], "--league", ODD_LEAGUE)
    assert re.findall(r"\t(\d+\.\d\d)", working) == [text.score(part["score"]) for part in reversed(parts)]
    assert working.count("dropped") == 1 and page.evaluate(CUT_OFF) == []

    monkeypatch.setenv("SEEDRANK_REPORT_DIR", "site")
    rule("best = 3\nmin_races = 5")
    points.adopt_points_rule(shown.context, ODD_LEAGUE)
    shown.keep_report_current()
    assert "Nobody has enough scored races yet" in parsed(HOME / "points.html").text()


def test_a_races_page_shows_the_par_behind_its_scores(shown):
    rule("par_finishers = 1")
    shown.run("report", "--out", "site")
    pars = shown.rows("SELECT DISTINCT race, par_seconds FROM dashboard.race_points")
    assert len(pars) == 4
    for row in pars:
        page = parsed(HOME / addresses.race_page(row["race"]))
        tiles = {tile.css_first("dt").text(): tile.css_first("dd").text() for tile in page.css(".tiles > div")}
        assert tiles["Par"].startswith(text.duration(row["par_seconds"])) and "Typical" in tiles
    assert "Par" not in [heading.text() for heading in parsed(HOME / "seeds.html").css("th")]
