import pytest

from tests.people.scene import correct, dump, entries, every_view, racers, results_file, traces

KEYS = (
    "SELECT substring(race FROM '^import/[^/]+/(.*)') FROM dashboard.races WHERE source = 'import' ORDER BY started_at"
)


def imported(install, *races, ids=False, league="cup", new=()):
    declared = [word for name in new for word in ("--new", name)]
    return install.json("import", results_file(*races, ids=ids), "--league", league, "--replace", "--force", *declared)


@pytest.mark.parametrize(("ruling", "shown"), [("hide", (None, 3000, True)), ("exclude", ("Cy", 3000, False))])
@pytest.mark.parametrize("ids", [False, True])
def test_a_ruling_waits_for_a_racer_with_no_race_left_and_holds_when_files_gain_ids(empty, ruling, shown, ids):
    imported(empty, ("one", {"Cy": 3500, "Ann": 4000}))
    correct(empty, ruling, "--racer", "Cy")
    imported(empty, ("one", {"Ann": 4000}))
    done = imported(empty, ("two", {("CY", 1): 3000, ("Ann", 2): 4000} if ids else {"CY": 3000, "Ann": 4000}), ids=ids)
    name, *result = entries(empty, "two")[0]
    assert (done["new_racers"], name and name.title(), *result) == ([], *shown)


def test_a_hidden_racer_stays_hidden_under_a_former_name_and_in_a_season(empty, tmp_path):
    imported(empty, ("Zedold vs Ann", {("Zedold", 1): 3500}, 0), ("two", {("Zednew", 1): 3500}, 1), ids=True)
    correct(empty, "hide", "--racer", "Zednew")
    imported(empty, ("three", {"Zedold": 3500}, 2))
    (tmp_path / "seedrank.toml").write_text('[leagues.season]\nhistory_from = "cup"\nsince = 2023-01-01')
    imported(empty, ("Zednew alone", {("Zednew", 1): 3500}, 3), ids=True, league="season")
    assert traces(every_view(empty), "Zedold", "Zednew") == []


def test_ids_differ_by_letter_case_and_never_match_a_name(empty):
    first = ("one", {("Ann", "aB3x"): 3000, ("Bob", "Ab3X"): 3100, ("7", ""): 3200, ("Cy", "7"): 3300})
    imported(empty, first, ids=True)
    assert imported(empty, first, ids=True)["unchanged"]
    imported(empty, ("two", {("Cyrus", "7"): 3000, ("7", ""): 3100}, 1), ids=True)
    assert racers(empty) == ["7", "Ann", "Bob", "Cyrus"]
    assert [row[0] for row in entries(empty, "one")] == ["Ann", "Bob", "7", "Cyrus"]


def test_only_races_that_name_a_hidden_racer_change_their_keys_and_only_while_hidden(empty):
    races = [
        ("R1 Ed vs Flo", {"Ed": 3000, "Flo": 3100}, 0),
        ("R1 Al vs Flo", {"Al": 3000, "Flo": 3100}, 1),
        ("Edge of Ed Lee", {"Ed Lee": 3000, "Ed": 3100}, 2),
        ("ed_no_show", {"Flo": 3100}, 3),
    ]
    imported(empty, *races)
    imported(empty, ("Ed at home", {"Ed": 3000}, 4), league="other")
    correct(empty, "exclude", "--race", "R1 Ed vs Flo")
    before = empty.values(KEYS)
    correct(empty, "hide", "--racer", "Ed", "--league", "cup")
    correct(empty, "hide", "--racer", "Al")
    masked = ["R1 (anonymous) vs Flo", "R1 (anonymous) vs Flo (2)", "Edge of Ed Lee", "(anonymous)_no_show"]
    assert empty.values(KEYS) == [*masked, "Ed at home"]
    assert imported(empty, *races)["unchanged"] == [f"import/cup/{name}" for name in masked]
    assert empty.json("race", masked[0], "--league", "cup")["reason_code"] == "excluded"
    for number in (2, 3):
        empty.run("correct", "undo", number)
    assert empty.values(KEYS) == before


def test_a_deleted_account_is_known_again_by_its_name_or_id_and_stays_nameless(empty, small_site):
    small_site.add_race("one", {"zedkin": 3000, "ann": 4000})
    empty.run("sync")
    small_site.delete("zedkin")
    empty.run("sync")
    imported(empty, ("Zedkin by name", {"ZEDKIN": 3000}), league="main", new=["Zedkin"])
    imported(empty, ("Zeddy by id", {("Zeddy", "zedkin"): 3000}, 1), league="main", ids=True)
    assert empty.values(KEYS) == ["(anonymous) by name", "(anonymous) by id"]
    assert traces(dump(empty), "zedkin", "zeddy") == []


def test_a_namesake_never_takes_over_a_deleted_accounts_results(empty, small_site):
    small_site.add_race("one", {"sam": 3000, "ann": 4000})
    empty.run("sync")
    imported(empty, ("async", {"Sam": 3000}), league="main")
    small_site.delete("sam")
    small_site.add_race("two", {"SAM": 3000})
    empty.run("sync")
    imported(empty, ("async", {"Sam": 3000}), league="main")
    assert entries(empty, "async") == [(None, 3000, True)]
    refused = empty.call("import", results_file(("later", {"Sam": 3000})), "--league", "main")
    assert "could be Sam (id SAM), a hidden or deleted racer" in refused.message


def test_a_hidden_racer_stays_hidden_when_their_league_is_dropped_and_imported_again(empty):
    imported(empty, ("Zedkin alone", {"Zedkin": 3000, "Ann": 3100}))
    correct(empty, "hide", "--racer", "Zedkin")
    empty.run("drop", "--league", "cup", "--yes")
    imported(empty, ("Zedkin alone", {"Zedkin": 3000, "Ann": 3100}), league="CUP")
    assert traces(every_view(empty), "Zedkin") == []
