"""What users are told of races that inform without counting, and what those races must never add."""

import json
import math
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core import explaining, text
from seedrank.db.queries.movement import note_new_races
from seedrank.public import addresses
from seedrank.public import jobs as website
from seedrank.service.demo.server import serving
from tests.conftest import COMMUNITY, point_at
from tests.site.report.conftest import run, with_report
from tests.site.report.reading import BOARD, CUT_OFF, parsed
from tests.sites import Sites

REGULAR, RIVAL = "demo0001", "demo0002"
# The latest 100 of the goal are the four below and 96 of the community's, of which five are on Expert seeds.
SENTENCE = (
    "Of the latest 100 races of the league's goals, 91 count, 8 only inform (6 with other settings, "
    "2 with no seed link) and 1 does neither (1 in teams)."
)


def add_unlinked(sites, slug, results, **options):
    room = sites.add_race(slug, results, **options)
    room.update({key: "" for key in room if key.startswith("info")})
    return room


def tell(install, patch):
    sites = Sites(COMMUNITY)
    for number in (1, 2):
        add_unlinked(sites, f"unlinked-{number}", {REGULAR: 3000, "outsider": 3900 + number, RIVAL: 4800})
    sites.add_race("expert", {"outsider": 4000, RIVAL: None}, seed="demoSeed7")
    sites.add_race("teams", {REGULAR: 4000, RIVAL: 4100})["team_race"] = True
    with serving(sites.reply) as url:
        point_at(patch, url)
        run("sync")
    assert install.rows("SELECT races_waiting, waiting_since FROM dashboard.freshness") == [
        {"races_waiting": 0, "waiting_since": None}
    ]
    run("refit")


@pytest.fixture(scope="module")
def told(cluster, fitted_template, tmp_path_factory):
    return with_report(cluster, fitted_template, tmp_path_factory, tell)


@pytest.fixture
def install(clone, told):
    return clone(told.url.rpartition("/")[2])


def words(told, page):
    return " ".join(parsed(told.folder / "leagues/main" / page).body.text().split())


def test_commands_and_the_site_say_what_counts_and_informs_in_one_sentence(install, told):
    for said in (install.run("leagues"), install.run("status"), words(told, "index.html"), words(told, "races.html")):
        assert SENTENCE in said
    recent, status = install.json("leagues")[0]["recent_races"], install.json("status")
    assert recent["informing_reasons"] == {"no_seed": 2, "other_settings": 6}
    assert status["healthy"]
    assert status["leagues"][0]["recent_races"] == recent
    listed = json.loads((told.folder / "leagues.json").read_text())["leagues"][0]["recent_races"]
    assert explaining.recent_races_in_words(listed) == SENTENCE


def test_run_says_so_too(fitted, sites):
    sentence = "95 count and 5 only inform (5 with other settings)."
    assert sentence in fitted.run("run")
    assert sentence in explaining.recent_races_in_words(fitted.json("run")[0]["recent_races"])


@given(st.integers(0, 50), st.integers(0, 50), st.integers(0, 50))
def test_the_sentence_gives_every_figure(counted, informing, unused):
    recent = {
        "race_count": counted + informing + unused,
        "counted_race_count": counted,
        "informing_race_count": informing,
        "unused_race_count": unused,
        "informing_reasons": {"further_goal": informing} if informing else {},
        "unused_reasons": {"no_seed": unused} if unused else {},
    }
    sentence = explaining.recent_races_in_words(recent)
    assert f", {counted or 'none'} count" in sentence
    assert f" {informing or 'none'} only inform" in sentence
    assert (f"({unused} with no seed link)" in sentence) == bool(unused)


def test_a_preview_counts_informing_races(install):
    Path("seedrank.toml").write_text('[leagues.main]\nlearn_from = "none"')
    [league] = install.json("leagues")
    assert (league["informing_race_count"], league["preview"]["informing_race_count"]) == (9, 0)


def test_a_racer_who_only_informs_is_on_no_board(install, told):
    listing = """SELECT table_name FROM information_schema.columns
                 WHERE table_schema = 'dashboard' AND column_name = 'racer_id'"""
    naming = {
        view
        for view in install.values(listing)
        if install.rows(f"SELECT 1 FROM dashboard.{view} WHERE racer_id = 'outsider' LIMIT 1")
    }
    # These give the archive, and the fit's own workings.
    assert naming == {"racers", "results", "informing_results", "checks"}
    counts = "SELECT sum(racer_count) AS racers, sum(race_count) AS races FROM dashboard.components"
    assert install.rows(counts) == [{"racers": len(install.rows(BOARD)), "races": 108}]
    assert "Outsider" not in install.run("leaderboard") + words(told, "index.html") + words(
        told, "data/leaderboard.csv"
    )


def test_records_and_dates_are_those_of_counted_races(install, clone, fitted_template):
    statements = [
        "SELECT racer_id, race_count, forfeit_count, finishes_known, last_raced_at, active FROM dashboard.leaderboard",
        "SELECT racer_id, opponent_id, wins, losses FROM dashboard.head_to_head",
        "SELECT * FROM dashboard.recent_form",
        "SELECT race, racer_id, counted FROM dashboard.league_results",
        "SELECT racer_id, raced FROM dashboard.weekly_movement",
        "SELECT racer_id, race_count, best_seconds FROM dashboard.participation",
        "SELECT race, version FROM dashboard.race_difficulties",
        "SELECT version, race_count FROM dashboard.version_difficulties",
        "SELECT last_race_at, races_waiting FROM dashboard.freshness",
    ]
    before = clone(fitted_template)
    for statement in (f"{each} ORDER BY 1, 2" for each in statements):
        assert install.rows(statement) == before.rows(statement), statement


def test_racer_and_predict_know_them_and_say_why_they_are_unranked(install, told):
    why = "None of their races counts in main. Those that inform give them odds"
    assert why in install.run("racer", "Outsider")
    assert why in words(told, addresses.racer_page("outsider"))
    assert "inform but do not count: Outsider." in install.run("predict", "Outsider", REGULAR)
    assert [each["only_informs"] for each in install.json("predict", "Outsider", REGULAR)["racers"]] == [True, False]


def test_an_informing_race_is_listed_with_what_it_moved(install, told):
    result = next(each for each in install.json("racer", REGULAR)["results"] if each["race"] == "smr/unlinked-1")
    assert (result["counted"], result["informs"], result["change"]["joint_race_count"]) == (False, True, 2)
    assert result["skill_effect"] > 0
    moved = text.time_saved(result["skill_effect"], 1), explaining.skill_move(result["change"])
    own = words(told, addresses.racer_page(REGULAR)).partition("Races that inform, but do not count")[2]
    for said in (own, words(told, addresses.race_page("smr/unlinked-1")), install.run("race", "unlinked-1")):
        assert all(each in said for each in (*moved, "inform", "Its room links no seed."))


def note_again(install):
    with install.context.database.transaction() as connection:
        note_new_races(connection, "main", install.value("SELECT id FROM store.fits WHERE is_current"))
    return install.rows("SELECT DISTINCT race, informs FROM dashboard.rating_changes ORDER BY 1")


def test_informing_races_that_enter_with_old_ones_are_no_news(install):
    install.rows("DELETE FROM store.rated_entries; DELETE FROM store.rated_races WHERE informs")
    assert note_again(install) == []
    assert install.value("SELECT count(*) FROM store.rated_races WHERE informs") == 9


def test_an_informing_race_that_comes_to_count_waits_and_gets_a_new_change(install):
    install.run("correct", "include", "--race", "expert", "--reason", "It was agreed.")
    assert install.value("SELECT races_waiting FROM dashboard.freshness") == 1
    assert install.json("race", "expert")["difficulty"] is None
    assert "smr/expert" not in install.values("SELECT race FROM dashboard.rating_changes")
    install.rows("UPDATE store.race_difficulties SET informs = false WHERE race = 'smr/expert'")
    assert {"race": "smr/expert", "informs": False} in note_again(install)
    assert install.values("SELECT skill_before FROM dashboard.rating_changes WHERE racer_id = 'outsider'") == [None]


def test_a_counted_race_that_comes_only_to_inform_waits(install):
    install.run("correct", "seed", "--race", "demo-race-0001", "--seed", "demoSeed7", "--reason", "A wrong link.")
    assert install.json("race", "demo-race-0001")["informs"]
    assert install.value("SELECT races_waiting FROM dashboard.freshness") == 1


def test_informing_modes_are_listed_but_bring_no_board_or_menu(install, told):
    modes = install.rows("SELECT mode, race_count, informing_race_count, has_offsets FROM dashboard.modes ORDER BY 3")
    assert [tuple(row.values())[1:] for row in modes] == [(108, 0, None), (0, 2, None), (0, 7, None)]
    assert not list(told.folder.rglob("modes/*"))
    for said in (install.run("leaderboard"), *(words(told, f"{each}.html") for each in ("index", "seeds", "match"))):
        assert "modes" not in said.lower()
    assert website.rated_leagues(install.context, ["main"])[0].modes == []
    assert "has no leaderboard" in install.call("leaderboard", "--mode", modes[1]["mode"]).message


def test_typical_is_skill_as_a_time_and_never_falls_down_the_board(install):
    rows = install.json("leaderboard")
    average = rows[0]["typical_seconds"] * math.exp(rows[0]["skill"])
    assert [row["typical_seconds"] * math.exp(row["skill"]) for row in rows] == pytest.approx([average] * len(rows))
    install.rows(
        "UPDATE store.skills SET rank = NULL, active = rank % 2 = 0, provisional = rank % 2 = 0 WHERE rank < 9"
    )
    rows = install.json("leaderboard")
    falls = [(a, b) for a, b in pairwise(rows) if b["typical_seconds"] < a["typical_seconds"]]
    assert [(bool(a["rank"]), bool(b["rank"])) for a, b in falls] == [(True, False)]
    assert len(install.run("leaderboard").split("\n\n")) == 4


def test_a_racer_with_too_few_recent_finishes_is_told_why_they_have_no_trend(install, told):
    without, with_one = (
        install.values(f"SELECT racer_id FROM dashboard.leaderboard WHERE trend IS {null}")[0]
        for null in ("NULL", "NOT NULL")
    )
    for racer, expected in (
        (without, "it takes 3 finishes in the league's last 90 days"),
        (with_one, "against the field"),
    ):
        assert expected in install.run("racer", racer)
        assert expected in words(told, addresses.racer_page(racer))


@pytest.mark.parametrize("custom", [False, True])
def test_a_busy_goal_that_is_in_no_league_is_named_with_the_lines_that_count_it(fitted, sites, custom):
    goal = "Map Rando S5 (Hard)"
    for number in range(16):
        sites.add_race(f"s5-{number}", {REGULAR: 4000, RIVAL: 4100}, goal=goal)["goal"]["custom"] = custom
    said = fitted.run("run")
    found = fitted.json("leagues")[0]["unclaimed_goal"]
    assert found["lines"] == [f'goal = ["Map Rando", "{goal}"]', *["custom_goals = true"] * custom]
    assert found["advice"].startswith(f"16 of the latest 30 solo rooms of smr have the goal {goal}, which is in no")
    assert all(found["advice"] in each for each in (said, fitted.run("leagues")))
    assert sum(goal in line for line in fitted.call("status").out.splitlines()) == 1
    assert goal not in str(website.leagues(fitted.context))

    Path("seedrank.toml").write_text("\n".join(["[leagues.main]", *found["lines"]]))
    fitted.run("sync")
    [league] = fitted.json("leagues")
    assert (league["race_count"], league["unclaimed_goal"]) == (108 + 16, None)


def test_a_busy_goal_that_is_unlike_the_leagues_is_not_named(fitted, sites):
    for number in range(16):
        sites.add_race(f"bingo-{number}", {REGULAR: 4000}, goal="Bingo")
    fitted.run("sync")
    assert fitted.json("leagues")[0]["unclaimed_goal"] is None


def test_the_pages_of_informing_races_fit_a_phone(told, page):
    page.set_viewport_size({"width": 360, "height": 740})
    for name in (*map(addresses.racer_page, (REGULAR, "outsider")), addresses.race_page("smr/unlinked-1")):
        page.goto((told.folder / "leagues/main" / name).as_uri())
        assert page.evaluate(CUT_OFF) == []
