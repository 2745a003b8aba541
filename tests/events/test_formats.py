"""Real formats, run from a site's rooms or imported races to the champion."""

from pathlib import Path

import pytest

from seedrank.db import schema
from tests.db.releases import database_of
from tests.events.commands import CLUB, CUP, leaders, scores, seeded, write
from tests.people.scene import correct

# Races on this seed inform `main`, and do not count.
OTHER_SETTINGS = "demoSeed7"
EIGHT = [f"racer{n}" for n in range(1, 9)]


def duels(site, *pairs, **facts):
    """Add a room for each pair, which the first of them wins."""
    rooms = []
    for winner, loser in pairs:
        number = len(site.rooms)
        rooms.append(site.add_race(f"duel-{number}", {winner: 4000 + 3 * number, loser: 4500 + 3 * number}, **facts))
    return rooms


def imported(install, *games, options=()):
    """Import games that share a day. Each is its name, its winner and its loser."""
    rows = [
        f"{name},2024-01-02,{racer},{4000 + 300 * place + 7 * sum(map(ord, name)) % 290}"
        for name, *order in games
        for place, racer in enumerate(order)
    ]
    install.run("import", write("day.csv", "race,started_at,racer,seconds", *rows), "--league", "club", *options)


def champion(install):
    return install.value("SELECT champion_name FROM dashboard.events")


def test_a_top_eight_from_a_finished_season_runs_on_its_parents_rooms(empty, small_site):
    qualifier = small_site.add_race("qualifier", {racer: 4000 + 50 * at for at, racer in enumerate(EIGHT)})
    day = qualifier["started_at"][:10]
    season = f'[leagues.main]\n[leagues.season]\nhistory_from = "main"\nsince = {day}\nuntil = {day}\n'
    Path("seedrank.toml").write_text(f'{season}points = {{ kind = "par" }}')
    empty.run("sync")
    lengths = ("--best-of", 1, "--best-of", "semifinals=3")
    empty.run(*CUP, *EIGHT[::-1], "--league", "season", "--seeding", "points", "--since", day, *lengths)
    one, two, three, four, five, six, seven, eight = EIGHT
    duels(small_site, (one, eight), (five, four), (two, seven), (three, six))
    duels(small_site, (five, one), (one, five), (one, five), (three, two), (three, two), (one, three))
    empty.run("sync")
    assert (champion(empty), scores(empty)[-3:]) == (
        None,
        ["Racer1 2-1 Racer5", "Racer2 0-2 Racer3", "Racer1 1-0 Racer3"],
    )
    duels(small_site, (three, one), (three, one))
    empty.run("sync")
    assert champion(empty) == "Racer3"
    placings = [(row["place"], row["seed"]) for row in empty.json(*CUP)["placings"]]
    assert placings == [(1, 3), (2, 1), (3, 2), (3, 5), (5, 4), (5, 6), (5, 7), (5, 8)]


def test_series_outside_the_league_count_but_no_excluded_team_or_unlisted_room(empty, small_site):
    small_site.add_race("weekly", {name.lower(): 4000 + 50 * at for at, name in enumerate(CLUB)})
    empty.run("sync")
    empty.run(*CUP, *seeded(*CLUB), "--best-of", 3, "--best-of", "final=5", "--since", "2000-01-01")
    team, unlisted, excluded, practice = duels(small_site, *[("di", "ann")] * 4, goal="Tournament")
    team["team_race"] = True
    [typed_in] = duels(small_site, ("ann", "di"), seed=OTHER_SETTINGS)
    [custom] = duels(small_site, ("ann", "di"), goal="Semifinal, game 2")
    custom["goal"]["custom"] = True
    duels(small_site, ("cy", "bo"), ("cy", "bo"), ("ann", "cy"), goal="Tournament", seed=OTHER_SETTINGS)
    empty.run("sync")
    unlisted["unlisted"] = True
    empty.run("sync", "--full")
    correct(empty, "exclude", "--race", excluded["name"])
    assert scores(empty) == ["Ann 2-1 Di", "Bo 0-2 Cy", "Ann 1-0 Cy"]
    semifinal = empty.json("event", "set-aside", "Cup", practice["name"])["matches"][0]
    assert (semifinal["losses"], semifinal["races"]) == (0, [typed_in["name"], custom["name"]])
    assert "it is a team race" in empty.call(*CUP, "--race", team["name"]).message
    correct(empty, "exclude", "--race", custom["name"], "--racer", "Ann")
    rows = [f"typed,{typed_in['started_at'][:10]},{name},{seconds}" for name, seconds in (("Ann", 4018), ("Di", 4518))]
    empty.run("import", write("typed.csv", "race,started_at,racer,seconds", *rows), "--league", "main")
    assert scores(empty)[0] == "Ann 1-0 Di"
    empty.run("correct", "undo", 2)
    duels(small_site, ("cy", "ann"), ("ann", "cy"), ("ann", "cy"), goal="Tournament", seed=OTHER_SETTINGS)
    empty.run("sync")
    assert (champion(empty), scores(empty)[-1]) == ("Ann", "Ann 3-1 Cy")


@pytest.mark.slow
def test_a_bracket_in_a_mode_that_only_informs_has_odds_that_follow_rooms_and_withdrawals(fitted, sites):
    first, second, third = field = leaders(fitted, 3)
    [room] = duels(sites, (third, second), seed=OTHER_SETTINGS)
    fitted.run("sync")
    [verdict] = fitted.rows("SELECT informs, mode FROM dashboard.race_selection WHERE race = %s", room["name"])
    rules = ("--best-of", 1, "--best-of", "final=3", "--mode", verdict["mode"], "--since", room["started_at"])
    before = fitted.json(*CUP, *seeded(*field), *rules)
    assert verdict["informs"] and before["modes"] == [verdict["mode"]] * 3
    series = fitted.json("predict", first, third, "--best-of", 3, "--mode", verdict["mode"])["racers"][0]["p_win"]
    assert [row["p_title"] for row in before["entrants"]] == pytest.approx([series, 0, 1 - series], abs=0.01)
    assert fitted.json("event", "next", "Cup", third)[0]["next"]["p_win"] == pytest.approx(1 - series, abs=0.01)
    assert [row["p_title"] for row in fitted.json("event", "withdraw", "Cup", first)["entrants"]] == [0, 0, 1]
    assert fitted.json("event", "undo", "Cup") == before


def test_a_final_that_was_longer_is_pointed_out_and_can_be_lengthened(club):
    final = [("Final 1", "Ann", "Bo"), ("Final 2", "Bo", "Ann"), ("Final 3", "Bo", "Ann")]
    imported(club, ("Semi 1", "Ann", "Di"), ("Semi 2", "Bo", "Cy"), *final)
    doubt = "The finalists have 2 later games, so the final's length may be wrong"
    assert doubt in club.call(*CUP, *seeded(*CLUB), "--results", "day.csv").message
    assert doubt in club.run(*CUP, *seeded(*CLUB), "--since", "2024-01-02")
    assert "add --force" in club.call(*CUP, "--best-of", "final=3").message
    bracket = club.json(*CUP, "--best-of", "final=3", "--force")
    assert (champion(club), bracket["warnings"], bracket["unused_races"]) == ("Bo", [], [])
    assert club.values("SELECT best_of FROM dashboard.event_matches ORDER BY match") == [1, 1, 3]


def test_a_bracket_of_a_league_that_has_ended_says_why_it_waits(club):
    write("seedrank.toml", "[leagues.club]", "until = 2024-01-01")
    imported(club, ("Final", "Bo", "Ann"))
    assert "club ended on 2024-01-01" in club.run(*CUP, *seeded("Ann", "Bo"), "--since", "2024-01-02")
    assert "ended" not in club.run(*CUP, "--race", "Final") and champion(club) == "Bo"


def test_races_of_one_day_keep_their_files_order_through_corrections(club):
    club.run(*CUP, *seeded(*CLUB), "--format", "double", "--since", "2024-01-02")
    games = [("W1", "Ann", "Di"), ("W2", "Bo", "Cy"), ("L1", "Cy", "Di"), ("WF", "Ann", "Bo"), ("LF", "Bo", "Cy")]
    imported(club, *games)
    imported(club, ("GF", "Bo", "Ann"), ("A reset", "Bo", "Ann"))
    played = ["Ann 1-0 Di", "Bo 1-0 Cy", "Di 0-1 Cy", "Ann 1-0 Bo", "Bo 1-0 Cy", "Ann 0-1 Bo", "Ann 0-1 Bo"]
    imported(club, games[3])
    correct(club, "exclude", "--race", "W1", "--racer", "Di")
    correct(club, "exclude", "--racer", "Cy")
    assert scores(club) == played
    imported(club, ("GF", "Bo", "Ann"), games[3])
    assert scores(club)[3] == "Ann 0-1 Bo"
    correct(club, "exclude", "--race", "W1", "--racer", "Ann")
    assert scores(club)[0] == "Ann 0-0 Di"


def test_an_upgrade_keeps_finished_matches_and_lets_open_ones_take_any_room(empty, small_site):
    small_site.add_race("weekly", {name.lower(): 4000 + 50 * at for at, name in enumerate(CLUB)})
    [practice], [voided] = duels(small_site, ("di", "ann"), goal="Practice"), duels(small_site, ("cy", "bo"))
    duels(small_site, ("ann", "di"), ("bo", "cy"))
    duels(small_site, ("bo", "ann"), goal="Tournament")
    empty.run("sync")
    correct(empty, "exclude", "--race", voided["name"], "--racer", "Bo")
    empty.run(*CUP, *seeded(*CLUB), "--since", "2000-01-01")
    with empty.context.database.transaction() as connection:
        schema.migrate(connection, "0029", down=True)
    empty.run("db", "upgrade")
    bracket = empty.json(*CUP)
    assert [row["summary"].split()[0] for row in bracket["decisions"]] == [practice["name"], voided["name"]]
    assert scores(empty) == ["Ann 1-0 Di", "Bo 1-0 Cy", "Ann 0-1 Bo"]


def test_events_that_the_release_stored_open_with_their_matches(cluster, clone):
    install = clone(database_of(cluster, "0022-events"))
    matches = "SELECT event, match, state, seed, opponent_seed, wins, losses, winner_seed FROM dashboard.event_matches"
    before, stored = install.rows(f"{matches} ORDER BY 1, 2"), install.rows("TABLE dashboard.events")
    install.run("db", "upgrade")
    for event in stored:
        command = "pods" if event["format"] == "pods" else "bracket"
        answer = install.json("event", command, "--name", event["event"], "--league", event["league"])
        assert bool(answer["placings"]) == bool(event["champion_seed"])
    assert install.rows(f"{matches} ORDER BY 1, 2") == before != []
