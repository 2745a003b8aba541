"""A slip in a sheet, or in a corrected file, loses nothing."""

import json
import random
from pathlib import Path

import pytest

from seedrank.ratings.jobs.scoring import score_arrivals
from tests.imports.sheets import results
from tests.people import small_league
from tests.people.scene import dump, every_view, traces

fitted_template, sites = small_league.FIXTURES

RACERS = ("Ann", "Bo", "Edwina")
COUNTED = "SELECT split_part(race, '/', 3) FROM dashboard.race_selection WHERE included ORDER BY 1"
IDS = "SELECT name, racer_id FROM dashboard.racers"


def weeks(*numbers, racers=RACERS):
    return [
        f"W{n},2025-03-{3 * n:02},{racer},{3600 + 100 * place + n}"
        for n in numbers
        for place, racer in enumerate(racers)
    ]


def edited(rows, old, new):
    return [row.replace(old, new) for row in rows]


def ids(install):
    return {row["name"]: row["racer_id"] for row in install.rows(IDS)}


def correct(install, *arguments):
    return install.run("correct", *arguments, "--reason", "ruled")


def alarm(install):
    assert install.call("sync").code
    [raised] = json.loads(install.call("status", "--json").out)["alarms"]
    assert raised["kind"] == "sheet_failing"
    return raised["message"]


@pytest.fixture
def show(empty, sheet):
    """Put rows in the sheet, and sync unless told otherwise."""

    def show(rows, sync=True):
        sheet.rows = rows
        return empty.run("sync") if sync else None

    return show


def imported(install, rows, *options):
    Path("r.csv").write_text("\n".join(["race,date,racer,time", *rows]))
    return install.call("import", "r.csv", "--league", "club", *options)


def test_a_sheet_that_loses_most_of_its_races_is_broken_until_they_are_back_or_dropped(empty, show):
    show(everything := weeks(*range(1, 9)))
    before = results(empty)
    show(weeks(1, 2), sync=False)
    message = alarm(empty)
    assert "lost most of its races" in message and "drop --race" in message and "W3" not in message
    assert results(empty) == before
    assert "Nothing new" in show(everything)
    assert "Delete its rows there" in empty.call("drop", "--league", "cup", "--race", "W3", "--yes").message

    show(weeks(1, 2), sync=False)
    alarm(empty)
    assert "Delete its rows there" in empty.call("drop", "--league", "cup", "--race", "W1", "--yes").message
    assert "also lacks all or part of W4, W5, W6, W7, W8" in empty.run(
        "drop", "--league", "cup", "--race", "W3", "--yes"
    )
    for race in ("W4", "W5", "W6"):
        empty.run("drop", "--league", "cup", "--race", race, "--yes")
    assert "2 withdrawn" in empty.run("sync")
    empty.run("drop", "--league", "cup", "--race", "W7", "--yes")
    assert empty.values(COUNTED) == ["W1", "W2"]
    empty.run("status")


def test_a_run_of_small_losses_counts_as_one_for_a_day(empty, show):
    show(weeks(*range(1, 9)))
    show(weeks(*range(1, 6)))
    show(weeks(1, 2, 3), sync=False)
    assert "lost most of its races" in alarm(empty)
    empty.rows("UPDATE store.lost_entries SET lost_at = lost_at - interval '25 hours'")
    assert "2 withdrawn" in empty.run("sync")


def test_a_sheet_that_loses_most_of_its_rows_is_broken_unless_those_races_are_forced(empty, sheet, show):
    show(weeks(1, 2, 3))
    show(weeks(1, 2, 3, racers=["Ann"]), sync=False)
    assert "lost most of its rows" in alarm(empty) and len(results(empty)) == 9
    sheet.configure(sheet_keys='force = ["W1", "W2", "W3"]')
    assert "3 changed" in empty.run("sync")


def test_a_sheet_of_one_large_race_cannot_be_emptied_by_accident(empty, show):
    show(weeks(1, racers="ABCDEF"))
    show([], sync=False)
    assert "drop --race" in alarm(empty)
    empty.run("drop", "--league", "cup", "--race", "W1", "--yes")
    assert "Nothing new" in empty.run("sync")


def history(install):
    """Return what is stored about races, with each race given by its day so that a rename changes nothing."""
    parts = {
        "dashboard.rating_changes": "racer_id, skill_before, skill_after, fit_id",
        "dashboard.scorecard_races": "metric, fit_id, seedrank",
        "dashboard.corrections": "correction_id",
        "store.result_messages": "message_id",
        "store.event_races": "event_id",
    }
    rows = {
        source: install.rows(
            f"SELECT r.started_at, {', '.join(f't.{c}' for c in columns.split(', '))} FROM {source} t"
            " JOIN store.races r ON r.name = t.race ORDER BY 1, 2"
        )
        for source, columns in parts.items()
    }
    return rows | {"matches": install.rows("SELECT wins, losses, state FROM dashboard.event_matches")}


@pytest.mark.slow
def test_a_race_that_goes_or_is_renamed_keeps_all_that_is_known_of_it(empty, quick_model, sheet, show):
    sheet.configure(keys='model = "inverse-gamma"')
    # Times in perfect step would leave the model no spread to find.
    rng = random.Random(0)
    rows = [f"{row[:-4]}{rng.randrange(3000, 4500)}" for row in weeks(*range(1, 9))]
    show(earlier := rows[:-3])
    empty.run("refit")
    empty.rows("UPDATE store.fits SET ended_at = '2025-03-22'")
    show(rows)
    empty.run("refit")
    correct(empty, "exclude", "--race", "W8", "--racer", "Edwina")
    Path("entrants.csv").write_text("seed,name\n1,Ann\n2,Bo")
    empty.run("event", "bracket", "--league", "cup", "--name", "Cup", "--entrants", "entrants.csv", "--race", "W8")
    empty.rows("INSERT INTO store.result_messages (webhook, race, message_id) VALUES ('hook', 'import/cup/W8', '7')")
    score_arrivals(empty.context)
    # Once its draws have expired, a lost score cannot be worked out again.
    empty.rows("DELETE FROM store.draws WHERE fit_id = 1")
    before = history(empty)
    assert all(before.values()) and before["matches"][0]["state"] == "done"

    show(earlier)
    assert history(empty)["matches"][0]["state"] == "due" and "W8" not in empty.values(COUNTED)
    assert empty.value("SELECT sheet IS NOT NULL FROM store.races WHERE NOT listed")
    empty.run("refit")
    assert "1 new race" in show(rows)
    empty.run("refit")
    assert history(empty) == before
    final = edited(rows, "W8", "Final")
    for steps in ([final], [earlier, rows], [[*rows[:-1], final[-1]], final], [edited(final, "Bo", "Bob")]):
        for step in steps:
            show(step)
        assert history(empty) == before


def test_a_correction_follows_its_results_through_a_renumbering_and_back(empty, show):
    show(rows := weeks(1, 2, 3))
    correct(empty, "exclude", "--race", "W2")
    show(edited(edited(rows, "W3", "W4"), "W2", "W3"))
    assert empty.values(COUNTED) == ["W1", "W4"]
    show(weeks(1) + edited(weeks(3), "W3", "W2"))
    assert empty.values(COUNTED) == ["W1", "W2"]
    show(rows)
    assert empty.values(COUNTED) == ["W1", "W3"]
    show(weeks(1) + edited(weeks(3), "W3", "W2"))
    assert empty.values(COUNTED) == ["W1", "W2"]
    show(rows)
    assert empty.values(COUNTED) == ["W1", "W3"] and empty.value("SELECT count(*) FROM store.races") == 3


def test_renaming_every_race_is_no_loss_and_keeps_a_secret(empty, show, sheet):
    show(rows := weeks(1, 2, 3))
    empty.rows("UPDATE store.races SET reveal_at = '2999-01-01' WHERE name LIKE '%%W3'")
    assert "3 changed" in show(edited(rows, "W", "Week "))
    assert empty.values(COUNTED) == ["Week 1", "Week 2"]
    show(weeks(1, 2))
    show(rows)
    assert empty.values(COUNTED) == ["W1", "W2"]


def test_a_vanished_race_blocks_nothing_and_is_forgotten_in_time(empty, show):
    show(weeks(1, 2, 3, 4) + weeks(5, 6, 7, racers=["Ann", "Passerby"]))
    correct(empty, "exclude", "--race", "W5")
    correct(empty, "exclude", "--race", "W6")
    show(weeks(1, 2, 3, 4))
    assert "Passerby" not in dump(empty)
    Path("r.csv").write_text("race,date,racer,time\nW5,2025-04-01,Ann,4000")
    assert "1 race added" in empty.run("import", "r.csv", "--league", "cup")
    assert "W5" in empty.values(COUNTED)
    for table in ("lost_entries", "lost_names"):
        empty.rows(f"UPDATE store.{table} SET lost_at = lost_at - interval '31 days'")
    empty.run("sync")
    assert not empty.rows("SELECT 1 FROM store.lost_entries UNION ALL SELECT 1 FROM store.lost_names")
    assert not empty.rows("SELECT 1 FROM store.races WHERE name LIKE '%%W7'")
    show(weeks(1, 2, 3, 4, 6, 7))
    assert empty.values(COUNTED) == ["W1", "W2", "W3", "W4", "W5", "W7"]


def test_a_racer_respelt_in_every_row_stays_who_they_were(empty, show):
    show(rows := weeks(1, 2))
    before = ids(empty)
    correct(empty, "exclude", "--race", "W1", "--racer", "Bo")
    assert "1 new race, 2 changed" in show(edited(rows + weeks(3), "Bo", "Bob"))
    assert ids(empty) == {"Ann": before["Ann"], "Bob": before["Bo"], "Edwina": before["Edwina"]}
    correct(empty, "exclude", "--race", "W2", "--racer", "Bo")
    assert empty.values("SELECT name FROM dashboard.league_results WHERE NOT counted") == ["Bob", "Bob"]
    assert (
        "Both names mean" in empty.call("correct", "merge", "--racer", "Bo", "--into", "Bob", "--reason", "x").message
    )
    show(weeks(1, 2, 3, 4))
    assert ids(empty) == before
    correct(empty, "hide", "--racer", "Bob")
    assert "Bo" not in ids(empty)


def test_a_spelling_that_was_not_followed_can_be_merged_and_its_matches_come_back(empty, show):
    show(rows := weeks(1, racers=["Ann", "Bo"]))
    Path("entrants.csv").write_text("seed,name\n1,Ann\n2,Bo")
    empty.run("event", "bracket", "--league", "cup", "--name", "Cup", "--entrants", "entrants.csv", "--race", "W1")
    show(edited(rows, "Bo", "Bob"))
    assert ids(empty)["Bob"].endswith("/Bob") and empty.value("SELECT state FROM dashboard.event_matches") == "due"
    correct(empty, "merge", "--racer", "Bo", "--into", "Bob")
    assert empty.value("SELECT state FROM dashboard.event_matches") == "done"


ROWS = weeks(1, 2, 3)
RESPELT = edited(ROWS, "Edwina", "Eddie")


@pytest.mark.parametrize(
    "steps",
    [
        [RESPELT],
        [RESPELT[:3] + ROWS[3:], RESPELT],
        [edited(RESPELT, "3801", "3809")],
        [edited(RESPELT[:3], "3801", "3809") + ROWS[3:]],
        [ROWS[:-1], RESPELT[-3:] + ROWS[:-3]],
        [ROWS[:-3], ROWS[:-3] + edited(RESPELT[-3:], "W3", "Eddie's last")],
        [edited(RESPELT, "W", "Week ")],
        [ROWS + edited(weeks(4), "Edwina", "Édwina")],
    ],
)
def test_a_hidden_racer_is_not_published_by_any_respelling(empty, show, steps):
    show(ROWS)
    correct(empty, "hide", "--racer", "Edwina")
    database = empty.context.database
    for rows in steps:
        show(rows)
        assert len(results(empty)) == len(rows) and ids(empty).keys() == {"Ann", "Bo"}
        assert traces(every_view(empty, database), "Eddie", "dwina") == []


def test_a_racer_hidden_in_doubt_can_be_shown_or_merged(empty, show):
    show(ROWS)
    correct(empty, "hide", "--racer", "Edwina")
    show(RESPELT[:3] + ROWS[3:])
    empty.run("correct", "undo", 2)
    show(RESPELT[:3] + ROWS[3:] + weeks(4))
    assert "Eddie" in ids(empty)
    correct(empty, "merge", "--racer", "Edwina", "--into", "Eddie")
    assert ids(empty).keys() == {"Ann", "Bo"}


def test_a_hidden_racers_results_do_not_pass_to_a_shown_racer_unasked(empty, show):
    other = weeks(4, racers=["Ann", "Eddie"])
    show(ROWS + other)
    correct(empty, "hide", "--racer", "Edwina")
    show(RESPELT + other, sync=False)
    assert "Rows 4, 7 and 10: a result has passed to another racer" in alarm(empty)
    correct(empty, "merge", "--racer", "Edwina", "--into", "Eddie")
    empty.run("sync")
    assert "Eddie" not in every_view(empty)


def test_an_account_of_the_site_is_never_renamed_and_an_erased_one_gains_no_name(empty, sites, sheet):
    room = sites.add_race("last", {"vanisher": 4000, "stayer": 4100})
    sync = ("sync", "--full", "--since", room["started_at"][:10])
    sheet.rows = weeks(1, 2, racers=["Vanisher", "Stayer"])
    sheet.configure("main", sheet_keys='new = ["Stays"]')
    empty.run(*sync)
    room["entrants"][0]["user"] = None
    empty.run(*sync)
    sheet.rows = weeks(1, 2, racers=["Vanished", "Stays"])
    empty.run(*sync)
    assert ids(empty) == {"Stayer": "stayer", "Stays": "import/main/Stays"}
    assert "vanishe" not in dump(empty).lower()


def test_an_import_follows_a_respelling_only_with_all_of_the_racers_races(empty):
    imported(empty, weeks(1, 2, 3))
    before = ids(empty)
    done = json.loads(imported(empty, edited(weeks(1, 2, 3), "Bo", "Bob"), "--json").out)
    assert done["renamed_racers"] == {"Bo": "Bob"} and done["new_racers"] == [] and ids(empty)["Bob"] == before["Bo"]
    assert "1 new racer" in imported(empty, edited(weeks(1, 2), "Bo", "Rob"), "--replace").out
    assert ids(empty)["Bob"] == before["Bo"] != ids(empty)["Rob"]


def test_an_import_renames_a_race_only_with_replace(empty):
    imported(empty, weeks(1, 2))
    correct(empty, "exclude", "--race", "W2", "--racer", "Bo")
    final = edited(weeks(2), "W2", "Final")
    assert "repeats the results" in imported(empty, final).message
    done = json.loads(imported(empty, final, "--replace", "--json").out)
    assert done["renamed_races"] == {"import/club/W2": "import/club/Final"}
    assert empty.value("SELECT race FROM dashboard.league_results WHERE NOT counted") == "import/club/Final"
    imported(empty, weeks(2), "--replace", "--force")
    assert empty.values(COUNTED) == ["Final", "W1", "W2"]


def test_only_a_declared_and_forced_newcomer_is_shown_in_a_hidden_racers_place(empty):
    imported(empty, weeks(1, 2))
    correct(empty, "hide", "--racer", "Edwina")
    assert "Eddie" not in imported(empty, RESPELT[:3], "--replace", "--force").out + every_view(empty)
    assert "Accepted" in imported(empty, edited(weeks(2), "Edwina", "Flo"), "--force", "--new", "Flo").out
    assert ids(empty).keys() == {"Ann", "Bo", "Flo"}


def test_results_typed_before_their_room_is_scraped_count_once_through_any_slip(empty, sites, sheet):
    first = sites.add_race("first", {"ann": 4000, "bo": 4100})
    sync = ("sync", "--since", first["started_at"][:10])
    room = sites.rooms.pop(sites.add_race("later", {"ann": 4200.6, "cy": 4300.2})["name"])
    typed = [f"Weekly,{room['started_at'][:10]},{result}" for result in ("Ann,4200", "Cy,4300")]
    sheet.configure("main", sheet_keys='new = ["Cy"]')
    sheet.rows = typed
    empty.run(*sync)
    assert "Weekly" in empty.values(COUNTED)
    sites.rooms[room["name"]] = room
    for sheet.rows in (typed, [], typed):
        empty.run(*sync)
        assert "Weekly" not in empty.values(COUNTED)
    assert "count already, as those of smr/later" in empty.run("race", "Weekly")
    correct(empty, "include", "--race", "Weekly")
    assert "Weekly" in empty.values(COUNTED)
