import csv
import json
import re
from pathlib import Path

import pytest

from seedrank.core import text
from seedrank.events.jobs import points
from seedrank.public import addresses
from tests.site.report.conftest import import_rows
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


def test_races_of_one_day_stand_in_their_files_order(shown):
    rule("")
    heats = ["Morning", "Noon", "Evening"]
    import_rows(ODD_LEAGUE, [[heat, "2024-01-09", NAMES[0], "done", 4000 + n] for n, heat in enumerate(heats)])
    shown.run("report", "--out", "site", "--league", ODD_LEAGUE)
    assert [cell.text() for cell in parsed(HOME / "points.html").css("thead th")][-3:] == heats


def test_pages_and_files_show_each_score_and_why_someone_is_not_listed(shown, page):
    rule(f"par_finishers = 1\nfirst = 3\ndrop_best = 1\nentrants = {json.dumps(NAMES[1:], ensure_ascii=False)}")
    shown.run("correct", "hide", "--racer", NAMES[1], "--reason", "Asked")
    shown.run("report", "--out", "site", "--league", ODD_LEAGUE)
    pars = shown.rows("SELECT DISTINCT race, par_seconds FROM dashboard.race_points")
    assert len(pars) == 4
    for row in pars:
        race = parsed(HOME / addresses.race_page(row["race"]))
        tiles = {tile.css_first("dt").text(): tile.css_first("dd").text() for tile in race.css(".tiles > div")}
        assert tiles["Par"].startswith(text.duration(row["par_seconds"])) and "Typical" in tiles
        scores = shown.values("SELECT score FROM dashboard.race_points WHERE race = %s ORDER BY 1 DESC", row["race"])
        assert [cell.text(deep=False).strip() for cell in race.css("td.score")] == list(map(text.score, scores))
    assert "Par" not in [heading.text() for heading in parsed(HOME / "seeds.html").css("th")]

    table, columns = shown.json("points", "--league", ODD_LEAGUE), ("rank", "name", "points", "counted_race_count")
    in_file = json.loads((HOME / "data/points.json").read_text())["points"]
    assert [[row[c] for c in columns] for row in in_file] == [[row[c] for c in columns] for row in table]
    assert len(table) == len(NAMES) - 2 and all((HOME / row["page"]).exists() for row in in_file)
    results = list(csv.DictReader((HOME / "data/results.csv").read_text().splitlines()))
    for row in in_file:
        own = [each for each in results if each["racer"] == row["racer"]]
        assert sorted(each["score_dropped"] for each in own) == ["", "", "drop_best", "first"]
        assert sum(float(each["score"]) for each in own if each["score_counted"] == "True") / 2 == pytest.approx(
            row["points"]
        )

    page.set_viewport_size({"width": 360, "height": 800})
    page.goto((HOME / addresses.race_page(pars[0]["race"])).resolve().as_uri())
    assert page.evaluate(CUT_OFF) == [] and "not registered" in page.locator("table").inner_text()
    page.goto((HOME / "points.html").resolve().as_uri())
    assert page.locator("tbody tr:visible").count() == len(table)
    page.get_by_role("searchbox").fill(NAMES[0])
    assert "Not listed, as they are not a registered entrant." in page.locator("tbody tr:visible").inner_text()
    assert page.evaluate(CUT_OFF) == []
    page.get_by_role("searchbox").fill(NAMES[1])
    assert "Nobody of that name has entered a race that counts" in page.locator("#nothing:visible").inner_text()
