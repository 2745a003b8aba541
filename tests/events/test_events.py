"""Brackets and stored events, through the commands."""

import pytest

from seedrank.events.files.contests import Listed
from seedrank.events.jobs.forecasting import forecast_events
from seedrank.events.records import Entrant
from seedrank.events.seeding import seed_entrants
from seedrank.ratings.jobs import games, refit
from tests.events.commands import CLUB, CUP, everything_stored, leaders, race, scores, seeded, write


def test_a_file_of_ratings_gives_a_bracket_with_no_database(no_database):
    entrants = write("entrants.csv", "name,rating", "Cy,1000", "Ann,1400", "Bo,1000")
    command = ["event", "bracket", "--entrants", entrants, "--best-of", 3]
    bracket = no_database.json(*command)
    series = (10 / 11) ** 2 * (1 + 2 / 11)
    assert [(row["name"], row["seed"], row["order_determined"]) for row in bracket["entrants"]] == [
        ("Ann", 1, True),
        ("Cy", 2, False),
        ("Bo", 3, False),
    ]
    assert [row["p_title"] for row in bracket["entrants"]] == pytest.approx([series, *[(1 - series) / 2] * 2])
    assert [row["p_reach"] for row in bracket["entrants"][:2]] == [
        {"semifinals": 1, "final": 1},
        {"semifinals": 1, "final": 0.5},
    ]
    command += ["--results", write("results.csv", "winner;loser;score", "ann;bo;", "Bo;Cy;2-1")]
    final = no_database.json(*command)["matches"][-1]
    assert (final["opponent_name"], final["wins"], final["p_win"]) == ("Bo", 1, pytest.approx(1 - 1 / 11**2))
    write("results.csv", "winner,loser,score", "Bo,Cy,2-1", "Bo,Ann,2:0")
    assert "Bo is the champion" in no_database.run(*command)


def test_with_no_league_a_list_is_seeded_as_given_with_even_games(empty):
    rows = empty.json("event", "bracket", "--entrants", write("entrants.txt", "Cy", "Ann", "Bo"))["entrants"]
    assert [(row["name"], row["p_title"]) for row in rows] == [("Cy", 0.5), ("Ann", 0.25), ("Bo", 0.25)]


@pytest.mark.parametrize("leagues", [["club"], ["club", "other"]])
def test_files_need_no_league_whichever_are_stored(empty, leagues):
    for league in leagues:
        race(empty, "qualifier", 1, *CLUB, league=league)
    bracket = empty.json("event", "bracket", *seeded("Zed", "Ann", "Yan"))
    assert [(row["name"], row["p_title"]) for row in bracket["entrants"]] == [
        ("Zed", 0.5),
        ("Ann", 0.25),
        ("Yan", 0.25),
    ]
    assert empty.json("event", "bracket", "--entrants", write("list.txt", "Zed", "Yan"))["seeded_by"] == "list"
    assert empty.json("event", "pods", *seeded("Zed", "Ann"))["stage"] == "round 1"
    assert len(empty.json("event", "pairings", *seeded("Zed", "Ann"))) == 1


def test_a_file_of_seeds_gives_a_bracket_with_no_database(no_database):
    result = no_database.call("event", "bracket", *seeded(*CLUB))
    assert result.code == 0 and "Ann (1)" in result.out and "drawn from the file alone" in result.err


def test_a_file_of_the_default_leagues_racers_still_takes_that_league(club):
    assert club.json("event", "bracket", *seeded(*CLUB))["league"] == "club"
    assert (
        "No racer is called 'Zed'" in club.call("event", "bracket", *seeded("Ann", "Zed"), "--league", "club").message
    )
    race(club, "qualifier", 1, *CLUB, league="other")
    assert club.json("event", "bracket", *seeded(*CLUB))["league"] is None


def test_a_stored_event_is_found_by_its_name_among_several_leagues(club):
    race(club, "qualifier", 1, *CLUB, league="other")
    for league in ("club", "other"):
        club.run(*CUP, *seeded(*CLUB), "--league", league)
    assert "Choose one with --league: club, other" in club.call(*CUP).message
    club.run("event", "drop", "Cup", "--league", "club")
    assert club.json(*CUP)["league"] == club.json(*CUP, *seeded(*CLUB))["league"] == "other"
    club.run("event", "drop", "Cup")
    assert club.rows("TABLE dashboard.events") == []


BAD_INPUT = [
    ([], ["Ann,Zed"], "'Zed' has a result in results.csv but is not an entrant"),
    ([], ["Ann,Dí"], "is not an entrant. Did you mean Di?"),
    ([], ["Ann,Di,02-Jan"], "If a spreadsheet made it a date"),
    (["--best-of", "quarterfinals=3"], [], "no round 'quarterfinals'. It has semifinals, final"),
    (["--third-place", "--format", "double"], [], "can have no match for third place"),
    ([], ["Ann,Bo"], "'Ann' and 'Bo', fits no match: the results before it"),
    ([], ["Ann,Di", "Di,Ann"], "fits no match: their match is already decided"),
    (["--best-of", 3], ["Ann,Di,3-0"], "already decided"),
    ([], ["Ann,Di,1-2"], "row 2: its score '1-2'"),
    (["--best-of", 4], [], "--best-of must be an odd number"),
    (["--mode", "Open"], [], "club has no mode 'Open'"),
    (["--seeding", "points"], [], "club has none"),
    (["--race", "qualifier"], [], "import/club/qualifier fits no match"),
    (["--name", "a/b"], [], "cannot name an event"),
]


def test_bad_input_names_its_cause_and_stores_nothing(club):
    before = everything_stored(club)
    for options, results, cause in BAD_INPUT:
        file = ["--results", write("results.csv", "winner,loser,score", *results)] if results else []
        assert cause in club.call(*CUP, *seeded(*CLUB), *options, *file).message
    assert everything_stored(club) == before


def test_a_file_gives_a_level_series_and_a_misspelling_names_no_hidden_entrant(club):
    level = write("results.csv", "winner,loser,score", "Di,Ann,1-1", "Bo,Cy,0-0")
    assert "give --results again" in club.run(*CUP, *seeded(*CLUB), "--best-of", 3, "--results", level)
    assert scores(club)[:2] == ["Ann 1-1 Di", "Bo 0-0 Cy"]
    club.run("correct", "hide", "--racer", "Ann", "--reason", "asked")
    refusal = club.call(*CUP, "--results", write("results.csv", "winner,loser", "Anne,Di")).message
    assert refusal.strip().endswith("is not an entrant.")


def test_a_started_event_keeps_its_entrants_rules_and_results(club):
    assert "No racer is called 'Zed'" in club.call(*CUP, *seeded("Ann", "Zed")).message
    assert (
        "seed 1 is already in row 2" in club.call(*CUP, "--entrants", write("e.csv", "name,seed\nAnn,1\nBo,1")).message
    )
    start = [*CUP, *seeded(*CLUB), "--results", write("results.csv", "winner,loser", "Di,Ann")]
    assert club.json(*start) == club.json(*start) == club.json("event", "bracket", "--name", "cup")
    before = everything_stored(club)
    assert "with other seeds" in club.call(*CUP, *seeded(*CLUB[::-1])).message
    assert "with 4 entrants" in club.call(*CUP, *seeded(*CLUB[:3])).message
    assert "as single elimination, best of 1" in club.call(*CUP, "--format", "double").message
    assert "Use `seedrank event bracket`" in club.call("event", "pods", "--name", "Cup").message
    assert (
        "fits no match" in club.call(*CUP, "--results", write("more.csv", "winner,loser", "Di,Ann", "Ann,Bo")).message
    )
    assert everything_stored(club) == before and scores(club) == ["Ann 0-1 Di", "Bo 0-0 Cy", "Di 0-0"]
    club.run("event", "drop", "Cup")
    assert "club has no event 'Cup'" in club.call(*CUP).message


def test_rooms_move_a_bracket_and_an_exclusion_or_edit_takes_it_back_at_once(club):
    club.run(*CUP, *seeded(*CLUB), "--since", "2024-01-02")
    race(club, "practice", 2, "Bo", "Ann")
    race(club, "weekly", 3, "Di", "Ann", "Ed")
    race(club, "semi 1", 4, "Ann", "Di")
    race(club, "semi 2", 5, "Bo", "Cy")
    assert scores(club) == ["Ann 1-0 Di", "Bo 1-0 Cy", "Ann 0-0 Bo"]
    race(club, "last", 6, "Ann", "Bo")
    assert club.value("SELECT champion_name FROM dashboard.events") == "Ann"
    race(club, "earlier", 1, "Cy", "Bo")
    assert club.json(*CUP, "--until", "2024-01-31")["unused_races"] == ["import/club/practice"]
    club.run("correct", "exclude", "--race", "semi 2", "--reason", "wrong settings")
    assert scores(club) == ["Ann 1-0 Di", "Bo 0-0 Cy", "Ann 0-0"]
    assert club.value("SELECT champion_name FROM dashboard.events") is None
    club.run("correct", "undo", 1)
    write("race.csv", "race,started_at,racer,seconds", "last,2024-01-06,Ann,4500", "last,2024-01-06,Bo,4100")
    club.run("import", "race.csv", "--league", "club", "--replace")
    assert club.value("SELECT champion_name FROM dashboard.events") == "Bo"


def test_games_dated_by_their_day_alone_count_whatever_their_names(club):
    club.run(*CUP, *seeded(*CLUB), "--since", "2024-01-02")
    for name, *order in [("semi 1", "Ann", "Di"), ("semi 2", "Bo", "Cy"), ("final", "Bo", "Ann")]:
        race(club, name, 2, *order)
    assert club.value("SELECT champion_name FROM dashboard.events") == "Bo"


def test_pods_take_a_room_only_for_a_game_that_is_due(club):
    club.run("event", "pods", "--name", "Pods", *seeded(*CLUB), "--rounds", 1, "--since", "2024-01-02")
    race(club, "early", 2, "Ann", "Di")
    race(club, "practice", 3, "Di", "Ann")
    race(club, "pod", 4, *CLUB)
    state = club.json("event", "pods", "--name", "Pods")
    assert (state["stage"], [game["result"] for game in state["games"][-2:]]) == ("semifinals", [None, None])
    assert len(state["unused_results"]) == 1


def test_a_newcomer_is_linked_to_their_first_race_and_hidden_with_it(club):
    club.run(*CUP, *seeded("Ann", "Zed"), "--allow-new", "--best-of", 3, "--since", "2024-01-02")
    race(club, "game 1", 2, "zed", "Ann")
    assert scores(club) == ["Ann 0-1 zed"]
    club.run("drop", "--league", "club", "--race", "game 1", "--yes")
    assert scores(club) == ["Ann 0-0 zed"]
    race(club, "game 1", 2, "Zed", "Ann")
    club.run("correct", "hide", "--racer", "Zed", "--reason", "asked")
    race(club, "game 2", 3, "Zed", "Ann")
    assert scores(club) == ["Ann 0-2 Anonymous"]
    assert club.json(*CUP)["champion"] == {"seed": 2, "racer_id": None, "name": "Anonymous"}
    results = write("results.csv", "winner,loser", "Zed,Bo")
    again = club.run("event", "bracket", "--name", "Again", *seeded("Zed", "Bo"), "--allow-new", "--results", results)
    assert "Anonymous is the champion" in again and "zed" not in again.casefold()
    assert club.values("SELECT newcomer FROM store.event_entrants") == [None] * 4


def test_an_entrant_keeps_their_name_when_a_corrected_file_takes_their_only_result(club):
    club.run(*CUP, *seeded("Ann", "Cy"), "--since", "2024-01-02")
    race(club, "qualifier", 1, "Ann", "Bo", "Di")
    assert not club.rows("SELECT FROM store.racers WHERE name = 'Cy'")
    assert club.values("SELECT name FROM dashboard.event_entrants ORDER BY seed") == ["Ann", "Cy"]


def test_points_seed_whom_the_file_does_not_and_ties_are_marked(club):
    race(club, "second", 2, "Bo", "Ann", "Cy", "Di")
    write("seedrank.toml", "[leagues.club.points]", 'kind = "places"', "places = [3, 2, 1]")
    entrants = write("entrants.csv", "name,seed", "Cy,", "Bo,", "Ann,", "Di,1")
    rows = club.json(*CUP, "--entrants", entrants, "--seeding", "points")["entrants"]
    assert [(row["name"], row["order_determined"]) for row in rows] == [
        ("Di", True),
        ("Ann", False),
        ("Bo", False),
        ("Cy", True),
    ]


def test_racers_level_on_points_keep_their_seeds_whatever_their_skills():
    entered = {Entrant(name): Listed(name) for name in ("z", "y", "x", "w")}
    skills = {name: {"skill": at, "skill_q05": 0, "skill_q95": 1} for at, name in enumerate("yxzw")}
    for fit in ({}, skills):
        seeding = seed_entrants(entered, {"y": 1, "x": 1, "z": 1}, fit)
        assert [each.racer_id for each in seeding.entrants] == ["y", "x", "z", "w"]


def test_standings_say_which_races_they_cover(club):
    race(club, "second", 9, "Bo", "Ann")
    assert "From 2 races, 2024-01-01 to 2024-01-09." in club.run("event", "standings")
    assert set(club.values("SELECT race_count FROM dashboard.event_standings")) == {2}


@pytest.mark.slow
def test_a_seeding_list_is_kept_and_a_forced_refit_changes_no_seeding(fitted, monkeypatch):
    def seedings():
        listed = fitted.json("leaderboard", "--racers", "entrants.txt")
        return [listed, fitted.json("event", "pods", *field)["entrants"]]

    write("entrants.txt", *(field := leaders(fitted, 30)))
    write("seeds.csv", fitted.run("leaderboard", "--racers", "entrants.txt", "--csv"))
    listed, by_skill = before = seedings()
    odds = sorted(
        fitted.json("event", "odds", "--entrants", "seeds.csv", "--simulations", 2), key=lambda r: r["seeding"]
    )
    assert [row["name"] for row in odds] == [row["name"] for row in listed] != [row["name"] for row in by_skill]
    assert {row["order_determined"] for row in by_skill} == {row["order_determined"] for row in listed} == {True, False}
    # The shared fit is lent again, and its skills are then moved further than sampling afresh would move them.
    first, options = fitted.value("SELECT id FROM store.fits"), refit.fit_options
    monkeypatch.setattr(refit, "fit_options", lambda *given, rng_seed: options(*given, first))
    fitted.run("refit", "--force")
    assert fitted.rows(
        "UPDATE store.skills SET skill = -skill, skill_q05 = -skill_q95 WHERE fit_id > %s RETURNING 1", first
    )
    assert seedings() == before


@pytest.mark.slow
def test_played_pods_are_not_dealt_again_when_skills_change(fitted):
    start = ["event", "pods", *leaders(fitted, 8), "--rounds", 1, "--name", "Pods"]
    played = [f"{game['racer_id']},{game['opponent_id']}" for game in fitted.json(*start)["games"]]
    state = fitted.json(*start, "--results", write("results.csv", "winner,loser", *played))
    fitted.rows("UPDATE store.skills SET skill = random()")
    assert fitted.json(*start) == state and state["stage"] == "semifinals"
    odds = fitted.json("event", "odds", "--name", "Pods")
    assert [row["p_title"] for row in odds] == fitted.values(
        "SELECT p_title FROM dashboard.event_entrants ORDER BY 1 DESC"
    )
    assert sum(row["p_title"] for row in odds[:4]) == pytest.approx(1)


@pytest.mark.slow
def test_newcomers_and_hidden_racers_stay_in_the_latest_games_and_odds(fitted):
    field = [*leaders(fitted, 6), "Zed", "Yan", "--allow-new"]
    fitted.run("event", "pods", *field)
    fitted.run("event", "odds", *field, "--simulations", 50)
    fitted.run("correct", "hide", "--racer", field[0], "--reason", "asked")
    assert fitted.value("SELECT count(*) FROM dashboard.event_games") == 12
    assert fitted.value("SELECT sum(p_title) FROM dashboard.event_odds") == pytest.approx(1)
    unlinked = fitted.values("SELECT name FROM dashboard.event_odds WHERE racer_id IS NULL ORDER BY seeding")
    assert unlinked == ["Anonymous", "Zed", "Yan"]


@pytest.mark.slow
def test_stored_odds_are_the_commands_and_follow_the_fit(fitted):
    field = [*leaders(fitted, 30)[::6], "Zed", "--allow-new", "--format", "double", "--best-of", 3]
    stored, unnamed = fitted.json(*CUP, *field), fitted.json("event", "bracket", *field)
    assert (stored["entrants"], stored["matches"]) == (unnamed["entrants"], unnamed["matches"])
    titles = fitted.values("SELECT p_title FROM dashboard.event_entrants ORDER BY seed")
    assert titles == [row["p_title"] for row in stored["entrants"]] and sum(titles) == pytest.approx(1)
    assert titles[0] > titles[2] > titles[4] > 0
    finalists = "SELECT sum(p_reach) FROM dashboard.event_rounds WHERE round = 'grand final'"
    assert fitted.value(finalists) == pytest.approx(2)
    assert not forecast_events(fitted.context)
    fitted.rows("UPDATE store.events SET fit_id = 0")
    assert forecast_events(fitted.context) and fitted.value("SELECT fit_id FROM dashboard.events") == stored["fit_id"]


@pytest.mark.slow
def test_predict_gives_a_series_from_any_score(fitted):
    def first(*arguments):
        return fitted.json("predict", *arguments)["racers"][0]

    pair = leaders(fitted, 12)[::11]
    race = fitted.json("predict", *pair)
    game = first(*pair, "--best-of", 1)["p_win"]
    assert game == pytest.approx(race["racers"][0]["p_win"] / (1 - race["p_no_finisher"]), abs=0.01)
    behind, level, ahead = (first(*pair, "--best-of", 3, "--score", score) for score in ("0-1", "1-1", "1-0"))
    assert level["p_win"] == pytest.approx(game) and behind["p_win"] > game**2 + 0.001
    assert ahead["p_win"] == pytest.approx(1 - first(*pair[::-1], "--best-of", 3, "--score", "0-1")["p_win"])
    assert first(*pair, "--best-of", 3, "--score", "2-1")["p_win"] == 1
    final = fitted.json("event", "bracket", *pair, "--best-of", 3)["matches"][0]
    assert final["p_win"] == pytest.approx(first(*pair, "--best-of", 3)["p_win"], abs=0.01)
    assert "Best of 3 at 1-0" in fitted.run("predict", *pair, "--best-of", 3, "--score", "1-0")
    for options, cause in {
        ("--best-of", 3, "--score", "2-2"): "cannot stand at 2-2",
        ("--best-of", 3, "--score", "one"): "such as 1-0",
        ("--best-of", 3, "--mode", "a", "--mode", "b"): "one for each game",
        ("--best-of", 3, "Zed"): "between two racers",
        ("--score", "1-0"): "needs --best-of",
    }.items():
        assert cause in fitted.call("predict", *pair, *options).message


@pytest.mark.slow
def test_each_game_is_forecast_under_its_own_mode(fitted, monkeypatch):
    """The two racers change places under Swapped, so that its games can be told from the others."""
    real, pair = games.lineup_of, leaders(fitted, 12)[::11]

    def lineup(fit, racers, conditions, field_size):
        return real(fit, racers[::-1] if conditions.mode == "Swapped" else racers, conditions, field_size)

    monkeypatch.setattr(games, "lineup_of", lineup)
    fitted.rows("UPDATE store.race_selection SET mode = CASE WHEN race LIKE '%%1' THEN 'Swapped' ELSE 'Open' END")
    series = ["--best-of", 3, "--mode", "open", "--mode", "SWAPPED", "--mode", "open"]
    answers = [fitted.json("predict", *pair, *series, "--score", score) for score in ("0-0", "1-0", "1-1")]
    first, second, third = (answer["racers"][0]["p_next_game"] for answer in answers)
    assert first == third > 0.55 and second == pytest.approx(1 - first, abs=0.015)
    bracket = fitted.json(*CUP, *pair, *series)
    assert bracket["modes"] == ["Open", "Swapped", "Open"]
    assert bracket["matches"][0]["p_win"] == pytest.approx(answers[0]["racers"][0]["p_win"], abs=0.01)


@pytest.mark.slow
def test_odds_follow_an_import_and_an_exclusion_at_once(fitted):
    def title():
        return fitted.value("SELECT p_title FROM dashboard.event_entrants WHERE seed = 1")

    pair = leaders(fitted, 2)
    before = fitted.json(*CUP, *pair, "--best-of", 3, "--since", "2026-01-01")["entrants"][0]["p_title"]
    rows = [f"game,2026-01-02,{racer},{4000 + place}" for place, racer in enumerate(pair)]
    fitted.run("import", write("game.csv", "race,started_at,racer,seconds", *rows), "--league", "main")
    assert title() > before + 0.1
    fitted.run("correct", "exclude", "--race", "game", "--reason", "replayed")
    assert title() == before
