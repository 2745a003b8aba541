"""A stored event keeps an entrant whose account goes, and nothing that says who they were."""

from tests.events.test_events import CUP, scores, seeded, write
from tests.people.scene import correct, dump, traces


def test_erased_entrants_keep_their_games_as_anonymous_and_can_return(empty, small_site):
    small_site.add_race("qualifier", {"leaver": 3000, "ann": 4000, "other": 4100})
    empty.run("sync")
    empty.run(*CUP, *seeded("Leaver", "Latecomer"), "--allow-new", "--best-of", 3, "--since", "2000-01-01")
    filed = ["event", "bracket", "--name", "Filed", "--results", write("games.csv", "winner,loser", "Leaver,Ann")]
    empty.run(*filed, *seeded("Leaver", "Ann"))
    small_site.add_race("game", {"latecomer": 3000, "leaver": 4000})
    empty.run("sync")
    assert scores(empty) == ["Leaver 0-1 Latecomer", "Leaver 1-0 Ann"]

    returns = [small_site.delete(racer) for racer in ("leaver", "latecomer")]
    empty.run("sync")
    assert scores(empty) == ["Anonymous 0-1 Anonymous", "Anonymous 1-0 Ann"]
    assert traces(empty.run(*filed) + dump(empty), "leaver", "latecomer") == []
    for take_back in returns:
        take_back()
    empty.run("sync")
    assert scores(empty) == ["Leaver 0-1 Latecomer", "Leaver 1-0 Ann"]


def test_a_replaced_newcomer_is_erased_with_the_account_that_comes_to_bear_their_name(empty, small_site):
    small_site.add_race("qualifier", {"ann": 4000, "bo": 4100})
    empty.run("sync")
    empty.run(*CUP, *seeded("Ann", "Leaver"), "--allow-new")
    empty.run("event", "replace", "Cup", "Leaver", "Bo")
    small_site.add_race("debut", {"leaver": 4000, "bo": 4100})
    empty.run("sync")
    small_site.delete("leaver")
    empty.run("sync")
    assert traces(dump(empty) + empty.run("event", "undo", "Cup"), "leaver") == []
    assert scores(empty) == ["Ann 0-0 Anonymous"]


def test_an_entrant_races_under_a_merged_account_or_a_new_name(empty, small_site):
    small_site.add_race("one", {"old": 3000, "ann": 4000})
    empty.run("sync")
    empty.run(*CUP, *seeded("Old", "Ann"), "--best-of", 5, "--since", "2000-01-01")
    small_site.add_race("two", {"new": 3000, "ann": 4000})
    small_site.rename("ann", "Anna")
    empty.run("sync")
    correct(empty, "merge", "--racer", "Old", "--into", "New")
    empty.run(*CUP, "--entrants", "entrants.csv")
    assert scores(empty) == ["New 2-0 Anna"]
