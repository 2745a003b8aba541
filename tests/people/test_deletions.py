import pytest

from seedrank.people.jobs import correcting
from seedrank.scrape.jobs.room_pages import sync_with_pages
from seedrank.service.demo.server import serving
from tests.conftest import point_at
from tests.people.scene import SmallSite, correct, dump, entries, racers, results_file, traces
from tests.sites import send


@pytest.mark.parametrize("scope", [[], ["--race", "one"]])
def test_an_exclusion_outlasts_the_account_and_later_edits_and_can_be_undone(empty, small_site, scope):
    room = small_site.add_race("one", {"cheater": 3000, "ann": 4000, "leaver": 4100})
    empty.run("sync")
    correct(empty, "exclude", "--racer", "Cheater", *scope)
    small_site.delete("cheater")
    small_site.delete("leaver")
    empty.run("sync")
    assert entries(empty, "one") == [(None, 3000, False), ("Ann", 4000, True), (None, 4100, True)]
    room["entrants"][0]["finish_time"] = "PT5000S"
    empty.run("sync")
    assert entries(empty, "one") == [("Ann", 4000, True), (None, 4100, True), (None, 5000, False)]
    assert [(row["kind"], row["name"]) for row in empty.json("correct", "list")] == [("exclude", None)]
    assert traces(dump(empty), "cheater", "leaver") == []
    empty.run("correct", "undo", "1")
    assert entries(empty, "one")[-1] == (None, 5000, True)


def add_three_races(site):
    site.add_race("one", {"old": 3000, "ann": 4000})
    site.add_race("two", {"new": 3100, "ann": 4000})
    site.add_race("three", {"third": 3200, "ann": 4000})


@pytest.fixture(scope="module")
def merged_template(cluster, empty_template):
    def work(install, patch):
        add_three_races(site := SmallSite())
        with serving(site.reply) as url:
            point_at(patch, url)
            sync_with_pages(install.context, None, since=None, full=False)
        correcting.merge(install.context, "Old", "New", "Ruled so")

    return cluster.prepare(empty_template, work)


@pytest.fixture
def merged(clone, merged_template, small_site):
    add_three_races(small_site)
    return clone(merged_template)


def test_an_account_merged_into_a_deleted_one_is_anonymous_until_both_rulings_are_undone(merged, small_site):
    correct(merged, "hide", "--racer", "Old")
    small_site.delete("new")
    merged.run("sync")
    assert racers(merged) == ["Ann", "Third"]
    merged.run("correct", "undo", "1")
    assert racers(merged) == ["Ann", "Third"]
    merged.run("correct", "undo", "2")
    assert racers(merged) == ["Ann", "Old", "Third"]


def test_an_account_merged_into_a_deleted_one_is_named_nowhere_though_nobody_hid_it(merged, small_site):
    small_site.delete("new")
    merged.run("sync")
    assert merged.values("SELECT name FROM dashboard.corrections") == [None]
    assert "No racer is called" in merged.call("racer", "Old").message


def test_deleting_a_merged_account_leaves_its_results_with_the_racer(merged, small_site):
    small_site.delete("old")
    merged.run("sync")
    assert entries(merged, "one")[0] == ("New", 3000, True)


def test_undoing_a_merge_leaves_a_hiding_on_the_account_that_it_named(merged):
    correct(merged, "hide", "--racer", "Old")
    assert racers(merged) == ["Ann", "Third"]
    merged.run("correct", "undo", "1")
    assert racers(merged) == ["Ann", "New", "Third"]


@pytest.mark.parametrize("arguments", [["Old"], ["Old", "--race", "one"], ["New", "--race", "one"]])
def test_undoing_a_merge_leaves_an_exclusion_on_its_entry(merged, arguments):
    correct(merged, "exclude", "--racer", *arguments)
    merged.run("correct", "undo", "1")
    assert (entries(merged, "one")[0], entries(merged, "two")[0]) == (("Old", 3000, False), ("New", 3100, True))


def test_undoing_a_merge_leaves_a_later_one_on_the_accounts_that_it_named(merged):
    correct(merged, "merge", "--racer", "Third", "--into", "Old")
    assert entries(merged, "three")[0][0] == "New"
    merged.run("correct", "undo", "1")
    assert entries(merged, "three")[0][0] == "Old"


@pytest.mark.parametrize("league", ["main", "cup"])
def test_an_imported_name_goes_with_the_account_it_was_merged_into_and_no_file_brings_it_back(
    merged, small_site, league
):
    again = [
        "import",
        results_file(("Zedkin vs Ann", {"Zedkin": 3300, "Ann": 4000})),
        "--league",
        league,
        "--new",
        "Zedkin",
    ]
    merged.run(*again)
    correct(merged, "merge", "--racer", "Zedkin", "--into", "Third")
    small_site.delete("third")
    merged.run("sync")
    merged.run(*again)
    assert merged.json(*again)["unchanged"] == [f"import/{league}/(anonymous) vs Ann"]
    assert entries(merged, "(anonymous) vs Ann") == [(None, 3300, True), ("Ann", 4000, True)]
    assert traces(dump(merged), "Zedkin") == []


@pytest.mark.parametrize("other_races_of", [["leaver", "stayer"], ["stayer"], ["leaver"], []])
def test_a_forfeiter_whom_staff_remove_is_not_taken_for_one_who_deletes_their_account(
    empty, small_site, other_races_of
):
    for racer in other_races_of:
        small_site.add_race(f"of-{racer}", {racer: 3500, "ann": 4000})
    # They put the other races on another page, which an ordinary sync does not read.
    for number in range(200 if other_races_of else 0):
        small_site.add_race(f"between-{number}", {"ann": 4000})
    small_site.add_race("both", {"ann": 4000, "leaver": None, "stayer": None})
    empty.run("sync")
    correct(empty, "exclude", "--racer", "Leaver")
    small_site.remove("stayer", "both")
    small_site.delete("leaver")
    empty.run("sync")
    assert racers(empty) == ["Ann", *["Stayer"] * ("stayer" in other_races_of)]
    assert entries(empty, "both") == [("Ann", 4000, True), (None, None, False)]
    small_site.add_race("later", {"stayer": 3500})
    empty.run("sync", "--full")
    assert empty.json("racer", "Stayer")["results"][-1]["race"] == (
        "smr/of-stayer" if "stayer" in other_races_of else "smr/later"
    )


def test_nobody_is_erased_on_a_guess_when_their_other_rooms_do_not_answer(empty, small_site):
    small_site.add_race("early", {"leaver": 3500, "stayer": 3600})
    for number in range(200):
        small_site.add_race(f"between-{number}", {"ann": 4000})
    small_site.add_race("both", {"ann": 4000, "leaver": None, "stayer": None})
    empty.run("sync")
    small_site.remove("stayer", "both")
    small_site.delete("leaver")
    small_site.interfere = lambda request: "early" in request.path and send(request, 404)
    empty.run("sync")
    assert racers(empty) == ["Ann", "Leaver", "Stayer"]
    empty.run("sync", "--full")
    assert racers(empty) == ["Ann", "Stayer"]


@pytest.mark.parametrize("fate", [{"unlisted": True}, {"status": {"value": "cancelled"}, "started_at": None}])
@pytest.mark.parametrize("syncs_between", [True, False])
def test_a_deletion_is_seen_in_a_withdrawn_race(empty, small_site, fate, syncs_between):
    room = small_site.add_race("only", {"leaver": 3500, "ann": 4000})
    empty.run("sync")
    room.update(fate)
    if syncs_between:
        empty.run("sync")
    small_site.delete("leaver")
    empty.run("sync", "--full")
    assert racers(empty) == ["Ann"]
    assert traces(dump(empty), "leaver") == []
