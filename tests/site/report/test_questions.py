"""What racers ask of the report, in Chromium. They ask on a small phone, which shows less than a desktop."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect

from seedrank.core import text
from seedrank.public import addresses
from seedrank.site.report import data
from tests.site.browsing import SCREENS, check_fit, check_page
from tests.site.report.conftest import with_report
from tests.site.report.reading import ODD_LEAGUE, everything_in, parsed, pick
from tests.site.report.story import FREE_TEXT, tell

pytestmark = pytest.mark.slow
FALLEN = """SELECT * FROM dashboard.weekly_movement WHERE league = 'main' AND rank > rank_before AND NOT raced
            AND cardinality(passed_by) = 1 LIMIT 1"""


@pytest.fixture(scope="session")
def story(cluster, fitted_template, tmp_path_factory):
    """Return the install, which is only to be read, with its report in `folder`."""
    return with_report(cluster, fitted_template, tmp_path_factory, tell)


@pytest.fixture
def visit(story, page):
    page.set_viewport_size(SCREENS["phone"])

    def visit(name, league="main", folder=story.folder):
        page.goto((folder / addresses.league_folder(league) / name).as_uri())
        return page

    return visit


def found(page, words):
    page.get_by_role("searchbox").fill(words)
    return page.locator("tbody tr:visible > :is(td.name) > a:first-child").all_inner_texts()


def races_found(page, words):
    return [name.removeprefix("smr/") for name in found(page, words) if name.startswith("smr/")]


def test_a_racer_who_fell_without_racing_is_told_who_passed_them(visit, story):
    [week] = story.rows(FALLEN)
    passer = story.value("SELECT name FROM dashboard.racers WHERE racer_id = %s", week["passed_by"][0])
    page = visit("index.html")
    row = page.locator("tbody tr", has=page.get_by_role("link", name=week["name"], exact=True))
    expect(row.get_by_text("▼1")).to_be_visible()
    expect(row.get_by_text(f"passed by {passer}")).to_be_visible()
    row.get_by_role("link").click()
    expect(page.locator(".moved")).to_contain_text(
        f"Down from rank {week['rank_before']} to {week['rank']} since {text.day(week['since'])}, "
        f"without a counted race: passed by {passer}."
    )


def test_a_change_is_on_the_races_page_and_the_racers(visit, story):
    [change] = story.rows(
        "SELECT * FROM dashboard.rating_changes WHERE race = %s ORDER BY rank_after - rank_before LIMIT 1",
        "smr/calm-ridley-1234",
    )
    move = f"rank {change['rank_before']} to {change['rank_after']}"
    page = visit(addresses.race_page(change["race"]))
    expect(page.locator("tbody tr").first.get_by_text(move)).to_be_visible()
    expect(page.locator("tbody tr").first.get_by_text("over 3 races")).to_be_visible()
    seed = page.get_by_role("link", name="Seed on maprando.com")
    expect(seed).to_have_attribute("href", "https://maprando.com/seed/demoSeed117/")
    page.get_by_role("link", name=change["name"]).click()
    skills = " to ".join(text.time_saved(change[name], 1) for name in ("skill_before", "skill_after"))
    expect(page.locator(".moved")).to_contain_text(f"skill {skills}, {move}")
    expect(page.locator(".update:visible", has_text=f"over 3 races: skill {skills}, {move}.")).to_have_count(1)
    expect(page.locator(".tile", has_text="Trend").locator("b")).to_have_text(re.compile("Improving|No clear change"))


def test_a_racers_page_opens_with_each_races_own_effect_and_the_figures_add_up(visit, story):
    entries = story.rows(
        """SELECT race, racer_id, skill_effect FROM dashboard.rating_changes JOIN dashboard.race_effects
           USING (league, race, racer_id) WHERE league = 'main' AND joint_race_count = 3 ORDER BY started_at DESC"""
    )
    for racer_id in {entry["racer_id"] for entry in entries} - {"twin1", "twin2"}:
        page, own = visit(addresses.racer_page(racer_id)), [each for each in entries if each["racer_id"] == racer_id]
        effects = [text.time_saved(entry["skill_effect"], 1) for entry in own]
        expect(page.locator(".moved a")).to_have_text([entry["race"] for entry in own])
        expect(page.locator(".moved .effect").last).to_be_in_viewport()
        *parts, whole = page.locator(".moved td + td").all_inner_texts()
        assert parts[:3] == effects == page.locator("#races td.effect:visible").all_inner_texts()[:3]
        assert len(parts) == 4 and round(sum(float(part[:-1]) for part in parts), 1) == float(whole[:-1])
        assert page.locator("#races").bounding_box()["y"] < 1500
    forfeits = visit(addresses.racer_page("twin2")).locator("#races tr", has_text="forfeit").locator(".effect:visible")
    expect(forfeits).to_have_text([re.compile(r"^(-|\+0\.0%)")] * 2)


def test_the_board_fits_a_phone_with_its_unranked_racers(visit):
    page = visit("index.html")
    page.get_by_role("checkbox").check()
    expect(page.locator("tr.aside").first).to_be_visible()
    for width in (320, 351, 360, 375, 414):
        page.set_viewport_size({"width": width, "height": 640})
        check_fit(page)


def test_a_name_is_found_as_it_is_shown_in_any_case_or_half_typed(visit):
    page = visit("index.html")
    for typed in ("twin#2222", "TWIN#22"):
        assert found(page, typed) == ["Twin#2222"]
    assert len(found(page, "twin#")) == 2 and found(page, "twin#3333") == []
    alexes = found(page, "alex")
    assert [found(page, alex.upper()) for alex in alexes] == [[alex] for alex in alexes]
    page = visit("match.html")
    for typed, name in [("twin#2222", "Twin#2222"), ("Twin#11", "Twin#1111"), *((a.lower(), a) for a in alexes)]:
        page.get_by_label("First racer").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_label("First racer")).to_have_value(name)


def test_the_search_of_races_keeps_a_phrase_together(visit):
    page = visit("races.html")
    for phrase in ("Night 1", "other night 1", "hermit night 1", "smr/other-night-1"):
        assert races_found(page, phrase) == ["other-night-1"]
    assert races_found(page, "night 20") == []
    assert len(races_found(page, "night 2024")) == 13


def test_namesakes_are_told_apart_from_the_site_through_to_a_match(visit):
    page = visit("index.html")
    assert sorted(found(page, "twin")) == ["Twin#1111", "Twin#2222"]
    alexes = found(page, "alex")
    assert len(set(alexes)) == 2
    page = visit(addresses.race_page("import/main/async"))
    assert sorted(page.locator("tbody a").all_inner_texts()) == sorted(alexes)
    page = visit("match.html")
    pick(page, "First racer", "Twin#2222")
    pick(page, "Second racer", "Twin#1111")
    expect(page.locator(".versus a")).to_have_text(["Twin#2222", "Twin#1111"])
    expect(page.locator("[data-figure=wins] td")).to_have_text(["0", "3"])


def test_a_match_is_picked_by_keyboard_swapped_and_copied(visit, story):
    page = visit("match.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_label("Second racer").click()
    active = story.value("SELECT count(*) FROM dashboard.leaderboard WHERE league = 'main' AND active")
    expect(page.get_by_role("option")).to_have_count(active)
    page.keyboard.type("twi")
    second = page.get_by_role("option").nth(1).locator("bdi").inner_text()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".versus .b a")).to_have_text(second)
    expect(page.locator("[data-figure=range] .b")).to_have_text(re.compile(r"^\d:\d\d:\d\d to \d+:\d\d:\d\d$"))
    odds = page.locator(".odds b").all_inner_texts()
    page.get_by_role("button", name="Swap").click()
    expect(page.locator(".odds b")).to_have_text(odds[::-1])
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == page.url


def test_a_match_of_strangers_says_what_they_lack(visit):
    page = visit("match.html")
    pick(page, "First racer", "alex")
    expect(page.locator("#warning")).to_contain_text("have not finished the same seed")


def test_a_race_is_found_by_its_address_its_words_or_any_entrant(visit):
    page = visit("races.html")
    for address in ("https://racetime.gg/smr/calm-kraid-5678", "racetime.gg/smr/calm-kraid-5678/spectate?x=1 "):
        assert races_found(page, address) == ["calm-kraid-5678"]
    assert races_found(page, "Ridley calm") == ["calm-ridley-1234"]
    assert races_found(page, "twin ridley") == ["wild-ridley-9012", "calm-ridley-1234"]
    expect(page.locator("tbody tr:visible .when").first).to_have_text(re.compile(r"^2024-\d\d-\d\d \d\d:\d\d$"))
    page.locator("tbody tr:visible a").first.click()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("twin ridley")
    expect(page.locator("tbody tr:visible")).to_have_count(2)


def test_a_race_that_does_not_count_is_listed_with_its_reason(visit):
    page = visit("races.html")
    for slug, reason in (("custom-night", "Its goal is not the league's."), ("race-0003", "An organiser excluded it.")):
        assert len(races_found(page, slug)) == 1
        expect(page.locator("tbody tr:visible").get_by_text(f"Not counted. {reason}")).to_be_visible()
    page.locator("tbody tr:visible a").first.click()
    expect(page.get_by_text("This race does not count.")).to_be_visible()
    page.locator("tbody a").first.click()
    section = page.locator("section", has_text="Races that do not count")
    expect(section.locator("tr", has_text="demo-race-0003")).to_contain_text("An organiser excluded it.")


def test_search_tells_those_who_are_not_on_the_board_why(visit, story):
    veteran = story.value("SELECT name FROM dashboard.leaderboard WHERE league = 'main' AND rank = 5")
    for league, name, why in (
        ("main", "Newbie", "waiting for the next fit"),
        ("main", "Hermit", "None of their races counts in main."),
        ("season", veteran, "They raced before it began"),
    ):
        page = visit("index.html", league)
        page.get_by_role("searchbox").fill(name.lower())
        expect(page.locator("#unrated")).to_contain_text(why)
        expect(page.locator("#nothing")).to_be_hidden()
        page.locator("#unrated a").click()
        expect(page.locator(".lead")).to_contain_text(why)
    page = visit("index.html")
    page.get_by_role("searchbox").fill("lurker")
    expect(page.locator("#nothing")).to_be_visible()


def test_an_idle_racer_is_told_that_one_race_is_enough(visit):
    expect(visit(addresses.racer_page("idler"), "season").locator(".lead")).to_contain_text(
        "One race brings their rank back"
    )


def test_verdicts_are_in_words(visit):
    page = visit("forecasts.html")
    expect(page.locator(".verdict")).to_contain_text(
        "too few races to tell whether seedrank forecasts better than racetime.gg"
    )
    expect(visit("forecasts.html", "season").get_by_text("too few races to tell which is better")).to_be_visible()
    expect(visit("seeds.html").locator(".verdict")).to_contain_text(
        re.compile("The newest version, 119, is .* than 113")
    )
    expect(visit("guide.html").get_by_text("A forfeit can lower your skill")).to_be_visible()


def test_a_small_league_claims_no_more_than_it_knows(visit, site):
    page = visit("seeds.html", "season")
    listed = page.locator("section:has(h2:text-matches('est seeds')) tbody a").all_inner_texts()
    assert len(listed) == len(set(listed)) == 2
    assert not {"smr/calm-kraid-5678", "smr/wild-ridley-9012"} <= set(listed)
    expect(visit("model.html", "season").get_by_text(text.NO_FORFEITS_CHECKED)).to_be_visible()
    page = visit("analyses.html", "season")
    expect(page.get_by_text(text.RESAMPLES_AGREE)).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("100%")
    expect(visit("forecasts.html", ODD_LEAGUE, site).locator(".verdict")).to_contain_text("no scores to compare with")


def test_the_logo_stays_in_its_league_and_the_menu_closes(visit):
    page = visit("races.html", "season")
    page.get_by_text("League: season").click()
    expect(page.get_by_role("link", name="main", exact=True)).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="main", exact=True)).to_be_hidden()
    page.get_by_role("link", name="seedrank").click()
    expect(page.locator("h1")).to_have_text("Leaderboard season")


def test_the_menu_is_short_and_leaves_out_empty_pages(visit):
    page = visit("index.html")
    expect(page.locator("nav a:visible")).to_have_text(["Leaderboard", "Match", "Races"])
    page.locator("nav summary").click()
    expect(page.locator(".more a:visible")).to_have_text(["Guide", "Seeds", "Model", "Data"])
    check_fit(page)
    further = visit("index.html", "season").locator(".more a")
    expect(further).to_have_text(["Guide", "Analyses", "Seeds", "Forecasts", "Model", "Data"])


def test_every_page_fits_and_axe_finds_no_serious_fault(visit, story, page):
    climber = "SELECT racer_id FROM dashboard.rating_changes WHERE joint_race_count = 3 AND rank_before > 0 LIMIT 1"
    racers = [story.rows(FALLEN)[0]["racer_id"], story.value(climber), "twin2", "hermit"]
    races = ["smr/calm-kraid-5678", "smr/custom-night"]
    pages = [path.name for path in story.folder.glob("leagues/main/*.html")]
    pages += [*map(addresses.racer_page, racers), *map(addresses.race_page, races)]
    for name, league in [*((name, "main") for name in pages), ("forecasts.html", "season"), ("points.html", "season")]:
        visit(name, league)
        if name == "match.html":
            expect(page.locator("#card")).to_be_visible()
            page.get_by_label("First racer").click()
        if name == "data.html":
            page.locator("nav summary").click()
        check_page(page)


def test_unlisted_rooms_free_text_and_imported_ids_are_in_no_file(story):
    everything = everything_in(story.folder).lower()
    assert [word for word in (FREE_TEXT.lower(), "secret-room", "lurker", ".example") if word in everything] == []
    assert not re.search(r">0% (slower|faster)", everything) and ">as expected<" in everything


def test_the_data_files_agree_with_the_views_and_with_each_other(story):
    [main, _] = json.loads((story.folder / "leagues.json").read_text())["leagues"]
    folder, tables = story.folder / main["folder"] / "data", {}
    for name, columns in data.COLUMNS.items():
        tables[name] = json.loads((folder / f"{name}.json").read_text())[name]
        heading, *rows = csv.reader((folder / f"{name}.csv").read_text().splitlines())
        assert heading == list(columns)
        assert rows == [["" if value is None else str(value) for value in row.values()] for row in tables[name]]
    board = "SELECT rank, skill FROM dashboard.leaderboard WHERE league = 'main' ORDER BY rank, skill_rank"
    assert [{"rank": row["rank"], "skill": row["skill"]} for row in tables["leaderboard"]] == story.rows(board)
    assert sum(race["counted"] for race in tables["races"]) == story.value(
        "SELECT race_count FROM dashboard.leagues WHERE league = 'main'"
    )
    assert sum(row["skill_after"] is not None for row in tables["results"]) == story.value(
        "SELECT count(*) FROM dashboard.rating_changes"
    )
    assert all((folder.parent / row["page"]).exists() for row in tables["leaderboard"] + tables["races"])


def test_a_link_to_a_page_has_a_preview(story):
    leader = story.value("SELECT name FROM dashboard.leaderboard WHERE league = 'main' AND rank = 1")
    pages = {"index.html": f"1. {leader} (", f"leagues/main/{addresses.racer_page('twin1')}": "Not ranked. Skill"}
    for name, start in pages.items():
        tags = {
            tag.attributes["property"]: tag.attributes["content"]
            for tag in parsed(story.folder / name).css("[property]")
        }
        assert tags["og:description"].startswith(start) and tags["og:title"].endswith(" · main")
