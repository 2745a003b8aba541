"""One league with modes, specialists, duels and concessions, from its rooms to every place that shows it."""

import math
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from seedrank.core import text
from seedrank.leagues.context import DEMO_CONFIG
from seedrank.public import addresses
from seedrank.public import records as schemas
from seedrank.service.demo.community import simulate
from seedrank.service.demo.ladder import MODES, with_modes_and_duels
from seedrank.service.demo.server import serving
from seedrank.service.jobs import pipeline
from tests.conftest import point_at
from tests.factories import START
from tests.site.report.conftest import run
from tests.site.report.test_dashboards import BOARDS, check_panels, with_panels
from tests.site.web.conftest import website
from tests.sites import Sites

pytestmark = pytest.mark.slow
COMMUNITY = with_modes_and_duels(simulate(START, race_count=90, racer_count=14))
ODD = "<b>50% & 'more'"
CONFIG = f"{DEMO_CONFIG}\"{ODD}\" = 'mode: odd'\nUnraced = 'mode: unraced'"
PAIR = ["demo0001", "demo0002"]
NO_MODE, VOIDED = (race.name for race in COMMUNITY.races[-2:])
WINNER, RUNNER_UP = (entry.racer_id for entry in COMMUNITY.races[-1].entries[:2])


def simulated_sites():
    sites = Sites(COMMUNITY)
    for race, words in ((COMMUNITY.races[0], "Mode: odd"), (COMMUNITY.races[-2], "")):
        room = sites.rooms[race.name]
        room["info"] = room["info"].replace(f"Mode: {race.mode}", words)
    return sites


@pytest.fixture(scope="module")
def template(cluster, empty_template):
    def fit(install, patch):
        Path("seedrank.toml").write_text(CONFIG)
        with serving(simulated_sites().reply) as url:
            point_at(patch, url)
            run("sync")
            run("correct", "exclude", "--race", VOIDED, "--racer", WINNER, "--reason", "void")
            pipeline.run(install.context)

    return cluster.prepare(empty_template, fit)


@pytest.fixture
def league(clone, template):
    Path("seedrank.toml").write_text(CONFIG)
    return clone(template)


def test_each_mode_has_the_times_of_an_average_racer(league):
    modes = {row["mode"]: row for row in league.rows("SELECT * FROM dashboard.modes WHERE informing_race_count = 0")}
    counts = league.rows("SELECT mode, count(*) FROM dashboard.race_selection WHERE included GROUP BY 1")
    assert {mode: row["race_count"] for mode, row in modes.items()} == {row["mode"]: row["count"] for row in counts}
    for mode, (_, length) in MODES.items():
        typical = modes[mode]["typical_seconds"]
        assert typical / modes["Standard"]["typical_seconds"] == pytest.approx(length, rel=0.15)
        paces = [row["typical_seconds"] * math.exp(row["skill"]) for row in league.json("leaderboard", "--mode", mode)]
        assert paces == pytest.approx([typical] * len(paces), rel=1e-5)
        assert 0.5 < modes[mode]["seconds_q05"] / typical < 0.85 and 1.15 < modes[mode]["seconds_q95"] / typical < 2


def test_skill_in_a_mode_is_skill_plus_offset_and_counts_are_of_its_races(league):
    overall = {row["racer_id"]: row for row in league.json("leaderboard")}
    raced = league.rows("""
        SELECT mode, racer_id, count(*) AS races, count(seconds) AS finishes
        FROM dashboard.league_results JOIN dashboard.race_selection USING (league, race) WHERE counted GROUP BY 1, 2""")
    rows = {(row["mode"], row["racer_id"]): row for row in league.rows("SELECT * FROM dashboard.mode_leaderboard")}
    assert len(rows) == len(raced)
    for own in raced:
        row, standing = rows[own["mode"], own["racer_id"]], overall[own["racer_id"]]
        assert row["skill"] == pytest.approx(standing["skill"] + row["mode_offset"], abs=1e-5)
        assert (row["race_count"], row["forfeit_count"]) == (own["races"], own["races"] - own["finishes"])
        assert bool(row["rank"]) == (own["finishes"] >= 5 and standing["active"])
    assert max(abs(row["mode_offset"]) for row in rows.values()) > 0.02


def test_hiding_a_racer_leaves_no_gap_in_a_mode(league):
    def ranked():
        rows = [row for row in league.json("leaderboard", "--mode", "STANDARD") if row["rank"]]
        assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
        assert rows == sorted(rows, key=lambda row: -row["skill"])
        return [row["racer_id"] for row in rows]

    first, *rest = ranked()
    league.run("correct", "hide", "--racer", first, "--reason", "asked")
    assert ranked() == rest


def test_typical_never_falls_down_a_modes_board(league):
    for mode in MODES:
        rows = league.json("leaderboard", "--mode", mode)
        assert rows == sorted(rows, key=lambda row: (not row["rank"], row["typical_seconds"]))


def set_offsets(league, clear_in):
    """Make one mode's offsets clear of zero, and no other's."""
    league.rows("UPDATE store.mode_skills SET mode_offset_q05 = (mode = %s)::int - 0.5, mode_offset_q95 = 1", clear_in)


def test_a_sentence_replaces_the_rows_of_a_mode_in_which_no_offset_is_clear(league):
    set_offsets(league, "Standard")
    assert league.values("SELECT mode FROM dashboard.modes WHERE has_offsets") == ["Standard"]
    rows, sentence = league.json("leaderboard", "--mode", "sprint"), text.no_offsets(["Sprint"])
    printed = league.run("leaderboard", "--mode", "sprint")
    assert sentence in printed and rows[0]["name"] not in printed
    assert rows[0]["name"] in league.run("leaderboard", "--mode", "sprint", "--csv")
    assert rows[0]["name"] in league.run("leaderboard", "--mode", "standard")
    league.run("report", "--out", "site")
    mode, racer = (
        LexborHTMLParser(Path("site/leagues/main", name).read_text())
        for name in (addresses.mode_page("Sprint"), addresses.racer_page(PAIR[0]))
    )
    assert sentence in mode.text() and rows[0]["name"] not in mode.text()
    assert [each.text() for each in racer.css('td a[href*="modes/"]')] == ["Standard"]
    for said in (racer.text(), league.run("racer", PAIR[0])):
        assert "Sprint" in said.partition("Nobody can be told to be better or worse in")[2].partition(".")[0]


def test_a_forecast_names_its_mode_and_has_its_times(league):
    set_offsets(league, "Sprint")
    [sprint] = [row for row in league.json("racer", PAIR[0])["modes"] if row["mode"] == "Sprint"]
    alone = league.json("predict", PAIR[0], "--mode", " sPRINT")
    assert alone["mode"] == "Sprint"
    assert alone["racers"][0]["seconds_q50"] == pytest.approx(sprint["typical_seconds"], rel=0.02)
    assert text.duration(sprint["typical_seconds"]) in league.run("racer", PAIR[0])
    for options, words in [
        ([], "recent mix of modes"),
        (["--best-of", 3], "recent mix of modes"),
        (["--best-of", 3, "--mode", "sprint"], "(Sprint, Sprint, Sprint)"),
        (["--mode", "marathon"], "in Marathon, from"),
        (["--mode", "unraced"], "no race in this mode"),
        (["--race", COMMUNITY.races[1].name], f"in {COMMUNITY.races[1].mode}, from"),
        (["--race", NO_MODE], "with no mode, from"),
    ]:
        printed = league.run("predict", *PAIR, *options)
        assert words in printed and ("recent mix" in printed) == ("recent mix" in words)


def test_a_mode_that_cannot_be_used_gets_one_line(league):
    for command, words in [
        (["predict", *PAIR, "--mode", "sprnt"], "no mode 'sprnt'. Its modes are Sprint, Standard, Marathon"),
        (["leaderboard", "--mode", "x"], "Its modes are Standard, Sprint, Marathon"),
        (["leaderboard", "--mode", "unraced"], "has no race in Unraced"),
        (["leaderboard", "--mode", "sprint", "--fit", 1], "current fit alone"),
        (["predict", *PAIR, "--mode", "sprint", "--race", NO_MODE], "not both"),
        (["predict", *PAIR, "--mode", "sprint", "--mode", "marathon"], "needs --best-of"),
        (["predict", "--room", "smr/live", "--mode", "sprint"], "--room gives"),
    ]:
        assert words in league.call(*command).message


def test_a_room_is_forecast_in_its_own_mode(league, monkeypatch):
    sites = simulated_sites()
    room = sites.add_race("live", dict.fromkeys(PAIR))
    room |= {"status": {"value": "open"}, "started_at": None, "ended_at": None}
    for entrant in room["entrants"]:
        entrant["status"] = {"value": "ready"}
    with serving(sites.reply) as url:
        point_at(monkeypatch, url)
        for info, mode in (("MODE: SPRINT", "Sprint"), ("Anything goes", "")):
            room["info"] = info
            forecast = league.json("predict", "--room", "smr/live")
            assert forecast["mode"] == mode
            assert forecast["racers"] == league.json("predict", *PAIR, "--mode", mode)["racers"]
            assert forecast["racers"] != league.json("predict", *PAIR)["racers"]


def test_live_odds_say_when_they_rest_on_few_draws(league):
    usual = league.json("predict", *PAIR, "--mode", "sprint", "--elapsed", "0:20:00")
    assert usual["effective_draws"] > text.FEWEST_EFFECTIVE_DRAWS and text.forecast_cautions(usual) == []
    assert "rest on 49 effective draws" in text.forecast_cautions(usual | {"effective_draws": 49.5})[0]


def test_a_league_without_modes_stores_and_says_nothing_of_them(fitted):
    assert "mix" not in fitted.run("leaderboard")
    Path("seedrank.toml").write_text('[leagues.main]\nlearn_from = "none"')
    fitted.run("refit")
    assert not fitted.rows("SELECT FROM store.modes UNION ALL SELECT FROM store.mode_skills")
    assert "mix" not in fitted.run("predict", *PAIR) + fitted.run("leaderboard")
    assert "Its races have no modes" in fitted.call("leaderboard", "--mode", "open").message


def test_the_runner_up_to_an_excluded_winner_is_second_in_their_recent_form(league):
    recent = league.value("SELECT recent_results FROM dashboard.recent_form WHERE racer_id = %s", RUNNER_UP)
    assert recent.startswith(f"2/{len(COMMUNITY.races[-1].entries)}, ") and recent.count(",") == 4


def test_the_api_takes_a_mode(league):
    with website() as web:
        for path, parameters, command, schema in [
            ("leaderboard", {}, ["leaderboard"], schemas.ModeStanding),
            ("predict", {"racer": PAIR}, ["predict", *PAIR], schemas.Forecast),
        ]:
            for mode in ("sprint", "marathon"):
                answer = web.json(f"/api/v1/leagues/main/{path}", **parameters, mode=mode)
                assert answer == league.json(*command, "--mode", mode)
                schema.model_validate(answer[0] if isinstance(answer, list) else answer, extra="forbid")
            assert web.get(f"/api/v1/leagues/main/{path}", **parameters, mode="x").status_code == 400


def test_the_report_and_grafana_show_modes(league):
    set_offsets(league, "Sprint")
    league.run("report", "--out", "site")

    def page(name):
        return LexborHTMLParser(Path("site/leagues/main", name).read_text())

    rows = league.json("leaderboard", "--mode", "sprint")
    assert [each.text() for each in page(addresses.mode_page("Sprint")).css("table")[0].css("a")] == [
        row["name"] for row in rows
    ]
    assert page(addresses.mode_page(ODD)).css_first("h1 bdi").text() == ODD
    assert {each.text() for each in page("seeds.html").css("#modes a")} == {*MODES, ODD, text.mode(None)}
    first_sprint = next(race.name for race in COMMUNITY.races[1:] if race.mode == "Sprint")
    for name in ("index.html", addresses.racer_page(rows[0]["racer_id"]), addresses.race_page(first_sprint)):
        assert page(name).css(f'a[href$="{addresses.mode_page("Sprint")}"]')
    assert "recent mix of modes" in page("match.html").text()
    for board in (BOARDS["modes"], BOARDS["racer"]):
        check_panels(league.rows, with_panels(board, of_modes=True))


def test_the_demo_has_duels_that_are_conceded_after_the_finish():
    duels = [race.entries for race in COMMUNITY.races if len(race.entries) == 2]
    assert sum((lost.forfeit_seconds or 0) > (won.seconds or math.inf) for won, lost in duels) >= 5
