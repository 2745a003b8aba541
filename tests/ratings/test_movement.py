"""What each race did to a rating, and what a week did to a rank."""

from pathlib import Path

import pytest

from seedrank.core import explaining
from seedrank.db import schema
from seedrank.imports.jobs.importing import import_results
from seedrank.ratings.jobs.refit import refit
from tests.people.scene import correct, results_file

pytestmark = pytest.mark.slow
CHANGES = "SELECT * FROM dashboard.rating_changes ORDER BY race, name"
FIRST = [(f"r{day}", {"Ann": 3500 + day, "Bo": 3800 - day, "Cy": 3830 + 9 * day, "Di": 4500}, day) for day in range(5)]
SECOND = [("solo", {"Cy": 3000, "Ann": 3500, "Eve": 4000}, 6), ("duel", {"Cy": 3100, "Di": 4600}, 7)]


def rate(install, *races):
    import_results(install.context, Path(results_file(*races)), "club", ["Eve", "Fay"], force=True)
    refit(install.context, "club", model="inverse-gamma", force=True)


@pytest.fixture(scope="module")
def moved_template(cluster, empty_template):
    return cluster.prepare(empty_template, lambda install, patch: (rate(install, *FIRST), rate(install, *SECOND)))


@pytest.fixture
def moved(clone, moved_template):
    return clone(moved_template)


def ranks(install):
    rows = install.rows(CHANGES)
    return {(row["race"].rpartition("/")[2], row["name"]): (row["rank_before"], row["rank_after"]) for row in rows}


def test_a_change_is_between_two_fits_and_races_of_one_fit_share_it(moved):
    assert ranks(moved) == {
        ("duel", "Cy"): (3, 2),
        ("duel", "Di"): (4, 4),
        ("solo", "Ann"): (1, 1),
        ("solo", "Cy"): (3, 2),
        ("solo", "Eve"): (None, None),
    }
    for row in moved.rows(CHANGES):
        history = "SELECT skill FROM dashboard.skill_history WHERE racer_id = %s ORDER BY fit_id"
        assert [None, *moved.values(history, row["racer_id"])][-2:] == [row["skill_before"], row["skill_after"]]
        assert row["joint_race_count"] == (2 if row["name"] == "Cy" else 1)


def test_later_fits_edits_and_exclusions_leave_it_as_it_was(moved):
    before = moved.rows(CHANGES)
    correct(moved, "exclude", "--race", "duel")
    correct(moved, "exclude", "--race", "r1")
    moved.run("refit", "--model", "inverse-gamma")
    for number in (1, 2):
        moved.run("correct", "undo", number)
    edited = results_file(("solo", {"Cy": 3900, "Ann": 3500, "Eve": 4000}, 6))
    import_results(moved.context, Path(edited), "club", stored="replace", force=True)
    moved.run("refit", "--model", "inverse-gamma")
    assert moved.rows(CHANGES) == before


def test_hiding_closes_up_the_ranks_and_can_be_undone(moved):
    before = moved.rows(CHANGES)
    correct(moved, "hide", "--racer", "Ann")
    assert ranks(moved)["solo", "Cy"] == (2, 1) and ("solo", "Ann") not in ranks(moved)
    moved.run("correct", "undo", 1)
    assert moved.rows(CHANGES) == before


def test_a_merge_hands_changes_over_and_its_undoing_takes_back_what_rested_on_it(moved):
    import_results(moved.context, Path(results_file(("last", {"Fay": 4100, "Di": 4400}, 8))), "club", ["Fay"])
    correct(moved, "merge", "--racer", "Eve", "--into", "Fay")
    moved.run("refit", "--model", "inverse-gamma")
    last, solo = (row for row in moved.rows(CHANGES) if row["name"] in ("Eve", "Fay"))
    assert (last["name"], solo["name"]) == ("Fay", "Fay")
    assert last["skill_before"] == solo["skill_after"] is not None
    moved.run("correct", "undo", 1)
    assert [(r["name"], r["skill_before"]) for r in moved.rows(CHANGES) if r["name"] in ("Eve", "Fay")] == [
        ("Fay", None),
        ("Eve", None),
    ]


def test_races_from_before_the_upgrade_have_none(moved):
    correct(moved, "exclude", "--race", "duel")
    moved.run("refit", "--model", "inverse-gamma")
    with moved.context.database.transaction() as connection:
        schema.migrate(connection, "0015", down=True)
    moved.run("db", "upgrade")
    moved.run("correct", "undo", 1)
    rate(moved, ("new", {"Bo": 3700, "Di": 4400}, 9))
    assert set(ranks(moved)) == {("new", "Bo"), ("new", "Di")}


def test_commands_tell_what_moved(moved):
    assert "Down from rank 2 to 3 since" in moved.run("racer", "Bo")
    assert "without a counted race: passed by Cy." in moved.run("racer", "Bo")
    [change] = [row for row in moved.rows(CHANGES) if row["race"].endswith("duel") and row["name"] == "Cy"]
    cell = f"{explaining.skill_move(change)}, rank 3 to 2, over 2 races"
    assert (moved.run("racer", "Cy").count(cell), moved.run("race", "duel").count(cell)) == (2, 1)
    assert "debut" in moved.run("race", "solo")
    assert [line.split()[-1] for line in moved.run("leaderboard").splitlines() if line[3:4] in ("2", "3")] == [
        "+1",
        "-1",
    ]


def test_a_past_leaderboard_needs_no_list_of_racers(moved):
    moved.rows("UPDATE store.fits SET ended_at = '2024-03-01 12:00Z' WHERE id = 1")
    for asked in (["--as-of", "2024-03-01"], ["--fit", 1]):
        assert [(row["rank"], row["name"]) for row in moved.json("leaderboard", *asked)] == list(
            enumerate(["Ann", "Bo", "Cy", "Di"], 1)
        )
    assert "and 2 more" in moved.run("leaderboard", "--as-of", "2024-03-01", "--top", 2)
    assert "no fit published by" in moved.call("leaderboard", "--as-of", "2024-02-29").message


def test_a_week_is_measured_from_the_fit_of_seven_days_ago(moved):
    week = "SELECT name, rank_before, rank, raced, passed_by FROM dashboard.weekly_movement WHERE name IN ('Bo', 'Cy')"

    def rows():
        return sorted(tuple(row.values()) for row in moved.rows(week))

    cy = moved.value("SELECT racer_id FROM dashboard.racers WHERE name = 'Cy'")
    for days_ago in ((0, 0), (30, 6)):
        for fit_id, days in enumerate(days_ago, 1):
            moved.rows("UPDATE store.fits SET ended_at = now() - %s * interval '1 day' WHERE id = %s", days, fit_id)
        assert rows() == [("Bo", 2, 3, False, [cy]), ("Cy", 3, 2, True, [])]
    moved.rows("UPDATE store.fits SET ended_at = now() - interval '9 days' WHERE id = 2")
    assert rows() == [("Bo", 3, 3, False, []), ("Cy", 2, 2, False, [])]
