from datetime import date, timedelta
from pathlib import Path

import pytest

from benchmarks.datasets import SHARED
from tests.people import small_league

fitted_template, sites = small_league.FIXTURES

STORED = """SELECT race, started_at, name, status, seconds, place
            FROM dashboard.results JOIN dashboard.races USING (race)
            WHERE source = 'import' ORDER BY race, place, name"""


def file_of(*rows, name="results.csv"):
    """Each row is `race,date,racer,time`."""
    Path(name).write_text("\n".join(["race,date,racer,time", *rows]), encoding="utf-8")
    return name


def race(name, day, **times):
    return [f"{name},{day},{racer},{time}" for racer, time in times.items()]


def imported(install, rows, *options):
    return install.run("import", file_of(*rows), "--league", "cup", *options)


def refused(install, rows, *options, league="cup"):
    before = install.rows(STORED)
    message = install.call("import", file_of(*rows), "--league", league, *options).message
    assert install.rows(STORED) == before
    return message


def entries(install):
    return [(row["name"], row["seconds"], row["place"]) for row in install.rows(STORED)]


def test_minutes_saved_as_hours_stop_until_forced(empty):
    rows = race("a", "2025-01-04", Ann="0:20:20", Bo="25:25:00")
    assert "row 3: the time '25:25:00' looks like minutes" in (message := refused(empty, rows))
    assert "0:25:25" in message and "--force" in message
    assert "Accepted: the time '25:25:00'" in imported(empty, rows, "--force")
    assert "1 race added, 0 replaced, 1 unchanged" in imported(empty, rows + race("b", "2025-01-11", Ann=1300, Bo=1400))


def test_a_reused_name_does_not_erase_the_earlier_race(empty):
    imported(empty, race("Final", "2024-04-13", Ann=637, Bo="dnf"))
    for rows in (race("final", "2024-10-19", Ann=598, Bo="dnf"), race("Final", "2024-10-19", Cy=598, Di="dnf")):
        assert "rows 2 and 3: a race" in refused(empty, rows) and "--replace" in refused(empty, rows, "--force")
    assert "runs on 2024-04-13 and then on 2024-10-19" in refused(empty, rows, "--add")
    assert "started_at from 2024-04-13" in imported(empty, race("Final", "2024-05-13", Ann=637, Bo="dnf"))
    assert "removed Bo (forfeit)" in imported(empty, rows, "--replace")
    assert entries(empty) == [("Cy", 598, 1), ("Di", None, None)]


def test_late_results_are_joined_only_when_asked(empty):
    early, late = race("Q", "2025-03-01", Ann=3600, Bo=3900), race("Q", "2025-03-02", Cy=3700, Di=3600)
    imported(empty, early)
    assert "erase 2 stored results of the race 'Q' (Ann, Bo)" in refused(empty, late)
    imported(empty, late, "--add")
    assert "1 unchanged" in imported(empty, late, "--add")
    assert "over 30 times the median" in refused(empty, race("Q", "2025-03-01", Ed=360001), "--add")
    assert "(Di, Cy)" in refused(empty, early)
    assert "Bo from 1:05:00 to 1:05:01" in imported(empty, race("Q", "2025-03-01", Bo=3901), "--add")
    assert entries(empty) == [("Ann", 3600, 1), ("Di", 3600, 1), ("Cy", 3700, 3), ("Bo", 3901, 4)]
    files = file_of(*early, name="1.csv"), file_of(*late, name="2.csv")
    assert "Bo from 1:05:01 to 1:05:00" in empty.run("import", *files, "--league", "cup")


def test_a_corrected_copy_replaces_its_race_and_a_dry_run_only_says_so(empty):
    first = race("Q", "2025-03-01", Ann=3600, Bo=3900, Cy=4000, Dii=4100)
    assert "added Ann (1:00:00), Bo (1:05:00)" in imported(empty, first, "--dry-run")
    assert empty.rows("SELECT * FROM dashboard.leagues") == empty.rows("SELECT * FROM dashboard.racers") == []
    imported(empty, first)
    empty.run("correct", "hide", "--racer", "Cy", "--reason", "asked")
    before, copy = entries(empty), race("Q", "2025-03-01", Ann=3601, Bo=3900, Cy="DNS", Di=4100)
    preview = imported(empty, copy, "--dry-run")
    assert entries(empty) == before
    done = imported(empty, copy)
    assert done.splitlines()[:-1] == preview.splitlines()[:-1]
    for change in ("removed Dii (1:08:20)", "removed a hidden or deleted racer", "added Di (1:08:20)", "to 1:00:01"):
        assert change in done
    assert entries(empty) == [("Ann", 3601, 1), ("Bo", 3900, 2), ("Di", 4100, 3)]


def test_one_days_results_do_not_count_twice(empty):
    times = {"Ann": 3600, "Bo": 3900, "Cy": "dnf"}
    assert "rows 2, 3, 4, 5, 6 and 7" in refused(
        empty, race("a", "2025-03-01", **times) + race("b", "2025-03-01", **times)
    )
    imported(empty, race("a", "2025-03-01", **times))
    again = race("b", "2025-03-01 19:00", **{"Ann#1042": 3600.4, "Bo": 3900, "Di": 5000})
    assert "repeats the results of the race 'a' of 2025-03-01" in refused(empty, again)
    imported(empty, race("rematch", "2025-03-01", Ann=3600, Bo=3800) + race("next week", "2025-03-08", **times))
    empty.run("correct", "exclude", "--race", "a", "--reason", "void")
    imported(empty, again)


def test_a_scraped_room_is_not_imported_beside_itself(fitted):
    room = fitted.value("SELECT race FROM dashboard.league_results GROUP BY 1 ORDER BY count(seconds) DESC, 1 LIMIT 1")
    rows = fitted.rows("SELECT * FROM dashboard.league_results WHERE race = %s AND seconds > 0 AND name > ''", room)
    typed = race("weekly", rows[0]["started_at"].date(), **{row["name"]: int(row["seconds"]) for row in rows})
    assert f"repeats the results of the room '{room}'" in refused(fitted, typed, league="main")


def weekly(numbers, first):
    days = {number: first + timedelta(weeks=week) for week, number in enumerate(numbers)}
    return [row for n, day in days.items() for row in race(f"Week {n}", day, Ann=3600 + n, Bo=3700 + 2 * n)]


def test_a_wrong_year_stops_and_a_new_season_does_not(empty):
    imported(empty, weekly(range(1, 6), date(2022, 12, 3)))
    assert "rows 2 and 3: the race 'Week 6' is dated 2022-01-07" in refused(empty, weekly([6], date(2022, 1, 7)))
    imported(empty, weekly([6], date(2024, 6, 1)))
    imported(empty, weekly([7, 8], date(2025, 6, 7)))


def test_another_spelling_is_suggested_and_never_merged(empty):
    known = ["Jérôme", "Strauß", "Michał", "O\u2019Neil", "Wren#1042"]
    imported(empty, race("a", "2025-03-01", **dict.fromkeys(known, 3600)))
    typed = ["Jerome", "Straus", "MICHAL", "O'Neil", "Wren"]
    for name, meant in zip(typed, known, strict=True):
        assert f"Did you mean {meant}?" in empty.call("racer", name).message
    done = empty.json("import", file_of(*race("b", "2025-03-08", **dict.fromkeys(typed, 3700))), "--league", "cup")
    assert done["lookalikes"] == {name: [meant] for name, meant in zip(typed, known, strict=True) if name != "Straus"}
    assert len(empty.rows("SELECT * FROM dashboard.racers")) == 10


def test_short_times_follow_the_league_and_options_reach_the_file(empty):
    Path("form.csv").write_text("When,Who,Took\n01/03/2025,Ann,55:12\n01/03/2025,Bo,FF")
    named = ["form.csv", "--league", "cup", "--column", "racer=who", "--column", "time=Took", "--column", "date=When"]
    assert "--short-times" in empty.call("import", *named).message
    empty.run("import", *named, "--short-times", "minutes", "--date-order", "day-first", "--race", "Q")
    imported(empty, race("R", "2025-03-08", Ann="1:04"))
    assert entries(empty) == [("Ann", 3312, 1), ("Bo", None, None), ("Ann", 3840, 1)]
    assert "no column 'who' to name" in refused(empty, [], "--column", "who=racer")


def test_modes_and_forfeit_times_are_stored(empty):
    Path("r.csv").write_text("race,date,racer,time,mode,forfeit_seconds\na,2025-03-01,A,3600,Open,\na,,B,dnf,,2710.5")
    empty.run("import", "r.csv", "--league", "cup")
    assert empty.values("SELECT mode FROM store.races") == ["Open"]
    assert empty.values("SELECT forfeit_seconds FROM store.entries ORDER BY position") == [None, 2710.5]


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")
@pytest.mark.parametrize(
    "name", ["realdata/pkmncrystal", "realdata/ff4fe", "inputs/time-limit-ties", "inputs/exact-steps"]
)
def test_true_results_raise_no_doubt(empty, name):
    empty.run("import", SHARED / f"{name}.csv", "--league", "cup")
    assert len(empty.rows(STORED)) == len((SHARED / f"{name}.csv").read_text().splitlines()) - 1


def test_a_rooms_export_gives_way_when_the_room_is_scraped_later(empty, sites):
    room = sites.add_race("later", {"ann": 4000, "bo": 4100})
    rows = race("smr/later", room["started_at"], Ann=4000, Bo=4100)
    empty.run("import", file_of(*rows), "--league", "main", "--new", "Ann", "--new", "Bo")
    empty.run("sync", "--since", room["started_at"][:10])
    verdicts = "SELECT reason_code FROM dashboard.race_selection WHERE race LIKE '%%smr/later' ORDER BY race"
    assert empty.values(verdicts) == ["scraped", None]
