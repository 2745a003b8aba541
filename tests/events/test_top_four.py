"""Who goes through from pods that never met, and when a stored event keeps its top four."""

from itertools import combinations, compress

import numpy as np
import pytest

from benchmarks.datasets import SHARED
from seedrank.db import schema
from seedrank.events.pods.odds import TOP_FOUR, title_odds
from seedrank.events.pods.rules import run
from seedrank.events.pods.standings import ranking, standings
from tests.events.commands import race, seeded, write
from tests.events.test_pods import outcomes
from tests.events.test_standings import column, games
from tests.factories import needs_shared

# The pods are a, d, e, h and b, c, f, g. In each, the first two end 2-1 and the others 1-2.
EIGHT = "abcdefgh"
POD_GAMES = ["ad", "ae", "ha", "de", "dh", "eh", "bc", "bf", "gb", "cf", "cg", "fg"]
# With this game turned round, f ends 2-1 and c 1-2.
CORRECTED = [game.replace("cf", "fc") for game in POD_GAMES]
PODS = ("event", "pods", "--name", "Pods")


def results(*played):
    return "--results", write("results.csv", "winner,loser", *map(",".join, played))


def qualified(state):
    return "".join(racer["name"] for racer in state["qualified"])


def start(install, *options):
    return install.json(*PODS, *seeded(*EIGHT), "--allow-new", "--rounds", 1, *options)


def as_stored_before_the_upgrade(install, *first_games):
    """Leaves the tables as an earlier release would, with these seeds in the first games of the top four."""
    with install.context.database.transaction() as connection:
        schema.migrate(connection, "0022", down=True)
    install.rows("UPDATE store.event_matches SET slot = NULL, opponent_slot = NULL")
    for pod, seeds in enumerate(first_games, 1):
        statement = "UPDATE store.event_matches SET seed = %s, opponent_seed = %s WHERE round_order = 2 AND pod = %s"
        install.rows(statement, *seeds, pod)


def mark_first_game_played(install):
    played = "state = 'done', wins = 1, winner_seed = seed"
    install.rows(f"UPDATE store.event_matches SET {played} WHERE round_order = 2 AND pod = 1")


@needs_shared
def test_three_level_pods_each_send_a_winner(no_database):
    files = [part for name in ("entrants", "results") for part in (f"--{name}", SHARED / f"inputs/pods-{name}.csv")]
    printed = no_database.run("event", "pods", "--rounds", 1, *files)
    assert "Qualified, in order: P01, P02, P03, P07." in printed and "go by their own record" in printed


@pytest.mark.parametrize("count", [7, 8, 10, 12, 16, 23])
def test_after_one_round_nobody_goes_out_with_a_better_share_of_wins_than_a_qualifier(count):
    rng, seeding = np.random.default_rng(count), [f"{number:02}" for number in range(count)]
    for _ in range(20):
        progress = run(seeding, 1, lambda *pair: {racer: rng.random() for racer in pair})
        played = progress.stages[0].games
        share = {
            racer: np.mean([game.winner == racer for game in played if racer in (game.racer, game.opponent)])
            for racer in seeding
        }
        assert [share[racer] for racer in progress.qualified] == sorted(share.values(), reverse=True)[:4]


def test_level_shares_go_by_wins_less_losses_and_then_by_seed():
    assert ranking("abcdefgh", games("ab cd cd ef gh")) == list("caegbfhd")


def test_a_long_chain_of_wins_does_not_outrank_a_better_record_elsewhere():
    assert ranking("abcdef", games("ab bc cd ef ef"))[:3] == list("eab")


def test_standings_interleave_groups_that_never_met(no_database):
    rows = standings(games(" ".join(POD_GAMES)))
    assert [row["wins"] for row in rows] == [2] * 4 + [1] * 4
    assert all(row["best_rank"] <= row["rank"] <= row["worst_rank"] for row in rows)
    _, file = results("ab", "ab", "ab", "ba", "cd", "cd", "dc")
    assert [row["component"] for row in no_database.json("event", "standings", file)] == [1, 2, 2, 1]
    assert "within a group only" in no_database.run("event", "standings", file)


def test_no_record_lifts_a_racer_over_wins_that_link_them():
    rng = np.random.default_rng(0)
    for _ in range(30):
        contests = games(" ".join("".join(rng.permutation(list("abcdefghij"))[:2]) for _ in range(14)))
        rows = standings(contests)
        rank, group = column(rows, "rank"), column(rows, "component")
        assert all(
            rank[won] < rank[lost] and group[won] < group[lost] for won, lost in contests if group[won] != group[lost]
        )
        pairs = [pair for pair in combinations(rows, 2) if pair[0]["component"] == pair[1]["component"]]
        assert all(higher["elo"] > lower["elo"] - 0.001 for higher, lower in pairs)


def test_odds_are_of_the_four_that_are_kept():
    played = games(" ".join([*POD_GAMES, "ah"]))
    odds = title_odds(EIGHT, outcomes([0] * 8), 1, played, 200, "adeh")
    assert set(compress(EIGHT, odds.p_reach[TOP_FOUR])) == set("adeh")
    assert set(compress(EIGHT, odds.p_title)) == set("ade")


def test_a_corrected_pod_changes_the_four_only_until_they_have_played(club):
    assert qualified(start(club, *results(*CORRECTED))) == "abdf"
    assert qualified(club.json(*PODS, *results(*POD_GAMES, "ad"))) == "abcd"
    state = club.json(*PODS, *results(*CORRECTED, "ad"))
    assert qualified(state) == "abcd" and "are kept" in state["qualified_by"]
    assert "first give the pods alone" in club.call(*PODS, *results(*CORRECTED, "ad", "ce")).message
    state = club.json(*PODS, *results(*CORRECTED))
    assert qualified(state) == "abdf" and "own record" in state["qualified_by"]


def test_a_four_that_was_let_go_does_not_return_with_a_game_that_both_fours_have(club):
    start(club, *results(*POD_GAMES, "bc"))
    corrected = [game.replace("de", "ed") for game in POD_GAMES]
    assert qualified(club.json(*PODS, *results(*corrected))) == "abce"
    assert qualified(club.json(*PODS, *results(*corrected, "bc"))) == "abce"


@pytest.mark.parametrize("through_a_backup", [False, True])
def test_an_upgrade_keeps_the_four_that_an_event_has_played_on_from(club, through_a_backup):
    start(club, *results(*POD_GAMES))
    as_stored_before_the_upgrade(club, (1, 8), (4, 5))
    mark_first_game_played(club)
    club.rows("INSERT INTO store.event_results SELECT id, 12, s, s FROM store.events, unnest('{1,8}'::int[]) s")
    if through_a_backup:
        club.run("db", "backup", "file")
        club.run("db", "restore", "file", "--overwrite")
    assert qualified(club.json(*PODS)) == "adeh"
    assert "are kept" in club.run(*PODS, *results(*POD_GAMES, "ah", "ed", "ea"))
    assert club.value("SELECT champion_name FROM dashboard.events") == "e"


def test_an_upgrade_chooses_again_for_an_event_that_has_not_played_on(club):
    start(club, *results(*POD_GAMES))
    as_stored_before_the_upgrade(club, (1, 8), (4, 5))
    race(club, "unrelated", 2, "Ann", "Bo", league="other")
    semifinals = "SELECT name || opponent_name FROM dashboard.event_matches WHERE round_order = 2 ORDER BY match"
    assert club.values(semifinals) == ["ad", "bc"]


@pytest.mark.parametrize(("names", "first_game", "kept"), [("ab", (2, 1), [2, 1]), ("abc", (3, 1), [2, 3, 1])])
def test_an_upgrade_keeps_the_order_of_fewer_than_four(club, names, first_game, kept):
    club.run(*PODS, *seeded(*names), "--allow-new", "--rounds", 1, *results(*combinations(names, 2)))
    as_stored_before_the_upgrade(club, first_game)
    mark_first_game_played(club)
    club.run("db", "upgrade")
    assert club.value("SELECT top_four FROM store.events") == kept


def test_a_kept_four_outlasts_races_that_go_and_come_back(club):
    start(club, "--since", "2024-01-02")
    rows = [f"{game},2024-01-02,{racer},{4000 + at}" for game in POD_GAMES for at, racer in enumerate(game)]
    club.run("import", write("pods.csv", "race,started_at,racer,seconds", *rows), "--league", "club")
    as_stored_before_the_upgrade(club, (1, 8), (4, 5))
    mark_first_game_played(club)
    race(club, "semi", 3, "a", "h")
    for number, (name, meanwhile) in enumerate([("bc", ""), ("semi", "adeh")], 1):
        club.run("correct", "exclude", "--race", name, "--reason", "in doubt")
        assert qualified(club.json(*PODS)) == meanwhile
        club.run("correct", "undo", number)
        state = club.json(*PODS)
        assert (qualified(state), state["games"][-2]["winner_name"]) == ("adeh", "a")
