import numpy as np
import pytest

from seedrank.studies.careers import chains
from seedrank.studies.careers import jobs as careers
from tests.events.commands import club_from, leaders, write
from tests.factories import simulated_races

RACER_VIEWS = {
    "event_standings": "racer_id",
    "event_games": "racer_id, opponent_id",
    "event_pairings": "racer_id, opponent_id",
    "event_odds": "racer_id",
    "gauntlet_survival": "racer_id",
    "audits": "racer_id",
    "audit_posteriors": "racer_id",
}


@pytest.fixture
def quick(monkeypatch):
    """A plan with short chains, for tests that are about the answer's way out and not about sampling."""
    monkeypatch.setattr(chains, "KEPT_PER_CHAIN", 50)
    return careers.Plan(None, "complete", chains.Effort(components=4, warmup=100, max_sweeps=200, held_out_draws=30))


def results_file():
    rows = [
        f"{race.name},{race.started_at},{entry.racer_id},{entry.status},{round(entry.seconds or 0) or ''}"
        for race in simulated_races(100, racers=14)
        for entry in race.entries
    ]
    return write("results.csv", "race,started_at,racer,status,seconds", *rows)


@pytest.fixture(scope="module")
def imported_template(cluster, empty_template):
    return club_from(cluster, empty_template, results_file)


@pytest.fixture
def imported(clone, imported_template):
    return clone(imported_template)


def test_standings_of_a_file_need_no_database_and_keep_names_as_text(no_database):
    file = write("games.csv", "winner,loser", "[b]A\x1b[2J,Bo", "Bo,Cy", "Cy,bo", "Bo,Cy")
    rows = no_database.json("event", "standings", file)
    assert [(row["name"], row["component"]) for row in rows] == [("[b]A\x1b[2J", 1), ("Bo", 2), ("Cy", 2)]
    assert rows[1]["elo"] - rows[2]["elo"] == pytest.approx(400 * np.log10(2))
    assert "[b]A\ufffd[2J" in no_database.run("event", "standings", file)
    assert len(no_database.json("event", "standings", file, "--min-races", 2)) == 2


def test_an_event_is_run_to_its_end_from_files(no_database):
    entrants = write("entrants.csv", "name,rating", *(f"p{number},{1000 + number}" for number in range(7)))
    played, options, stages = ["winner,loser"], ["--entrants", entrants], []
    assert len(no_database.json("event", "pairings", *options)) == 3
    while not (state := no_database.json("event", "pods", *options))["champion"]:
        stages.append(state["stage"])
        due = [sorted([game["name"], game["opponent_name"]]) for game in state["games"] if not game["result"]]
        played += map(",".join, due)
        options[2:] = ["--results", write("played.csv", *played)]
    assert stages == ["round 1", "round 2", "semifinals", "final"]
    assert state["entrants"][0]["name"] == "p6"
    assert "p0 is the champion" in no_database.run("event", "pods", *options)
    write("played.csv", *played, "p1,Zed")
    assert "'Zed' has a result in played.csv" in no_database.call("event", "pods", *options).message


def test_a_gauntlet_of_a_file_reports_what_it_left_out(no_database):
    file = write("lives.csv", "lives_before,lives_after", *["9,10"] * 60, *["9,8"] * 40, "98,90", "5,50")
    answer = no_database.json("gauntlet", file, "--start", 5, "--cap", 99, "--rounds", 1000)
    assert answer["low"] < answer["p_survive"] < answer["high"]
    assert answer["p_survive"] == pytest.approx(1 - (40 / 60) ** 5)
    assert "row 103, 5 to 50: it gains more than 3" in no_database.run("gauntlet", file)


def test_an_audit_of_a_file_takes_a_claim_and_favourites(no_database):
    file, favoured = write("draws.txt", "ABC" * 20, "BCA" * 5), write("favoured.csv", "context,symbol", "A,B")
    answer = no_database.json("audit", file, "--claim", "A=1/2,B=1/4,C=1/4", "--favoured", favoured)
    assert (answer["supported_order"], answer["claim"]["verdict"]) == (1, "contradicted")
    assert [answer["signal"][name] for name in ("visits", "hits", "baseline")] == [24, 24, 0.25]
    assert "Supported order: 1" in no_database.run("audit", file)
    assert "+0.387 +- 0.028" in no_database.run("audit", "--visits", 188, "--hits", 156, "--share", "3/7")


def test_careers_of_a_file_are_printed(no_database, quick, monkeypatch):
    monkeypatch.setattr(careers, "Plan", lambda *_: quick)
    printed = no_database.run("careers", results_file())
    assert "14 careers from 2024-01 to 2024-04" in printed
    assert "joins in 2024-04" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["event", "standings", "missing.csv"], "Cannot read"),
        (["event", "standings", "wrong.csv"], "winner,loser or Player 1,Player 2,Score or race,racer,place"),
        (["event", "pods"], "Name the entrants"),
        (["gauntlet", "wrong.csv"], "no column lives_before"),
        (["gauntlet"], "Give a FILE"),
        (["audit", "wrong.csv"], "An audit needs 8 draws"),
        (["audit", "--visits", "3", "--hits", "4"], "4 hits in 3 visits"),
        (["audit", "--hits", "4"], "go together"),
        (["careers", "wrong.csv"], "racer,period,pace"),
    ],
)
def test_a_mistake_gets_one_line(no_database, arguments, cause):
    write("wrong.csv", "a,b", "1,2")
    assert cause in no_database.call(*arguments).message


def test_a_league_and_its_file_give_the_same_answers(imported):
    results = results_file()
    stored, filed = (imported.json("event", "standings", *source) for source in ([], [results]))
    assert [row["name"] for row in stored] == [row["name"] for row in filed]
    viewed = imported.values("SELECT elo FROM dashboard.event_standings ORDER BY rank")
    assert viewed == pytest.approx([row["elo"] for row in filed])
    options = ["--racer", "R3", "--start", 3, "--rounds", 20, "--resamples", 100]
    stored, filed = (imported.json("gauntlet", *source, *options) for source in ([], [results]))
    assert stored["curve"] == filed["curve"]
    viewed = imported.values("SELECT p_survive FROM dashboard.gauntlet_survival ORDER BY rounds")
    assert viewed == [row["p_survive"] for row in filed["curve"]]


def test_a_new_answer_replaces_the_last_and_a_failure_leaves_it(imported):
    imported.run("event", "standings")
    imported.run("event", "standings", "--race", "race-3")
    assert "no counted race in those dates" in imported.call("event", "standings", "--since", "2025-01-01").message
    assert "has the setting 'Doors'" in imported.call("audit", "--setting", "Doors").message
    assert "in 3 periods" in imported.call("careers", "--period", "year").message
    counts = [f"(SELECT count(*) FROM dashboard.{view})" for view in ("event_standings", "audits", "career_fits")]
    assert imported.value(f"SELECT ARRAY[{', '.join(counts)}]") == [5, 0, 0]


def test_careers_of_a_league_fill_their_views(imported, quick):
    answer = careers.of_leagues(imported.context, ["club"], quick)
    for view in ("variants", "clusters", "trajectories", "members"):
        assert imported.value(f"SELECT count(*) FROM dashboard.career_{view}") == len(answer[view]) > 0
    assert imported.value("SELECT count(*) FROM dashboard.career_what_ifs") == len(answer["what_if"])
    assert imported.value("SELECT max_rhat FROM dashboard.career_fits") == answer["convergence"]["max_rhat"]
    imported.rows("UPDATE store.racers SET hidden = true WHERE name = 'r3'")
    assert imported.value("SELECT count(*) FROM dashboard.career_members") == 13


@pytest.mark.slow
def test_odds_come_from_the_current_fit_and_take_newcomers(fitted):
    names = leaders(fitted, 30)[::-6]
    assert "--allow-new" in fitted.call("event", "odds", *names, "Zed").message
    rows = fitted.json("event", "odds", *names, "Zed", "--allow-new", "--simulations", 300)
    assert [row["name" if row["seeding"] == 6 else "racer_id"] for row in sorted(rows, key=lambda r: r["seeding"])] == [
        *names[::-1],
        "Zed",
    ]
    assert rows[0]["seeding"] == 1
    stored = {row["racer_id"]: row["p_title"] for row in fitted.rows("SELECT * FROM dashboard.event_odds")}
    assert stored == {row["racer_id"]: row["p_title"] for row in rows}


@pytest.mark.slow
def test_a_stored_race_or_a_file_of_names_settles_a_pods_games(fitted):
    finishes = "FROM dashboard.league_results WHERE counted AND status = 'done' AND racer_id IS NOT NULL"
    race = fitted.value(f"SELECT race {finishes} GROUP BY race HAVING count(*) > 4 ORDER BY race LIMIT 1")
    order = fitted.values(f"SELECT racer_id {finishes} AND race = %s ORDER BY seconds LIMIT 4", race)
    file = write("pod.csv", "race,racer,place", *(f"1,{racer},{place}" for place, racer in enumerate(order, 1)))
    for results in (["--race", race], ["--results", file]):
        state = fitted.json("event", "pods", *order, "--rounds", 1, *results)
        assert (state["stage"], [racer["racer_id"] for racer in state["qualified"]]) == ("semifinals", order)
    assert fitted.value("SELECT count(*) FROM dashboard.event_games WHERE result IS NULL") == 2


@pytest.mark.slow
def test_a_seed_setting_is_audited_from_race_to_race(fitted):
    answer = fitted.json("audit", "--setting", "version")
    assert answer["supported_order"] == fitted.value("SELECT supported_order FROM dashboard.audits") == 1
    assert answer["symbols"] == fitted.values("SELECT version FROM dashboard.version_difficulties ORDER BY 1")
    fitted.rows("INSERT INTO store.seed_settings SELECT name, 'Map', 'Side', ascii(md5(name)) % 2 FROM store.seeds")
    assert fitted.json("audit", "--setting", "side")["supported_order"] == 0
    assert fitted.values("SELECT setting FROM dashboard.audits ORDER BY 1") == ["Map: Side", "Version"]


@pytest.mark.slow
@pytest.mark.parametrize("removal", ["UPDATE store.racers SET hidden = true", "DELETE FROM store.racers"])
def test_a_hidden_or_deleted_racer_leaves_every_view_at_once(fitted, removal):
    racer = fitted.value("SELECT racer_id FROM dashboard.leaderboard ORDER BY forfeit_count DESC LIMIT 1")
    field = [racer, *(other for other in leaders(fitted, 4) if other != racer)][:4]
    for command in (["standings"], ["pods", *field], ["pairings", *field], ["odds", *field, "--simulations", 20]):
        fitted.run("event", *command)
    fitted.run("gauntlet", "--racer", racer, "--rounds", 5)
    assert "forfeit streaks" in fitted.run("audit", "--racer", racer)

    def views_with_racer():
        statements = {view: f"SELECT 1 FROM dashboard.{view} WHERE %s IN ({ids})" for view, ids in RACER_VIEWS.items()}
        return [view for view, statement in statements.items() if fitted.rows(statement, racer)]

    assert views_with_racer() == list(RACER_VIEWS)
    fitted.rows(f"{removal} WHERE id = %s", racer)
    assert views_with_racer() == []
    ranks = fitted.values("SELECT rank FROM dashboard.event_standings ORDER BY 1")
    assert ranks == list(range(1, len(ranks) + 1))
