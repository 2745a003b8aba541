"""A service's daily backups, with the clock as an argument."""

import json
import os
from datetime import timedelta
from pathlib import Path

import pytest

from seedrank.core.clock import now
from seedrank.db import backups
from seedrank.service.jobs.backing_up import keep_backups

START, FOLDER = now().replace(microsecond=0), Path("home/backups")


@pytest.fixture
def turn(empty, monkeypatch):
    """Takes the service's turn some days from now, and returns the days of the backups that are then there."""
    monkeypatch.setenv("SEEDRANK_HOME", "home")
    context = empty.context

    def turn(days):
        keep_backups(context, START + timedelta(days=days))
        names = {f"daily-{START + timedelta(days=day):%Y-%m-%dT%H%M%SZ}.zip": day for day in range(-5, 40)}
        return [names[path.name] for path in sorted(FOLDER.glob("daily-2*"))]

    return turn


def add_race(install):
    Path("race.csv").write_text("race,date,racer,time\nOne,2024-01-01,Ann,3600")
    install.run("import", "race.csv", "--league", "cup")


def alarms(install):
    return {alarm["kind"]: alarm["message"] for alarm in json.loads(install.call("status", "--json").out)["alarms"]}


def test_one_is_written_each_day_for_its_owner_alone_and_lasts_seven(empty, turn):
    add_race(empty)
    assert turn(0) == turn(0.99) == [0]
    assert [path.stat().st_mode & 0o077 for path in (FOLDER, *FOLDER.iterdir())] == [0, 0]
    assert turn(1) == [0, 1]
    assert turn(6) == turn(6.99) == [0, 1, 6]
    assert turn(7) == [1, 6, 7]
    assert turn(30) == [30]
    # The clock has been put back.
    assert turn(2) == [2, 30]


def test_the_last_that_holds_races_stays_and_restores_with_no_alarm(empty, turn):
    add_race(empty)
    empty.run("correct", "hide", "--racer", "Ann", "--reason", "asked")
    assert turn(0) + turn(1) == [0, 0, 1]
    empty.run("drop", "--league", "cup", "--yes")
    assert turn(10) == [1, 10]
    assert turn(20) == [1, 20]
    empty.run("db", "restore", min(FOLDER.iterdir()))
    assert empty.rows("SELECT name, seconds FROM dashboard.results") == [{"name": None, "seconds": 3600}]
    assert not alarms(empty) and not empty.json("status")["recent_failures"]
    assert turn(21) == [20, 21]


def test_the_hosts_own_files_stay_and_what_a_killed_backup_left_goes(turn):
    (FOLDER / ".seedrank-killed").mkdir(parents=True)
    for name in ("mine.zip", "daily-copy.zip", ".seedrank-killed/backup"):
        (FOLDER / name).touch()
        os.utime(FOLDER / name, (0, 0))
    turn(0)
    assert (FOLDER / ".seedrank-killed").exists()
    assert turn(9) == [9]
    assert {path.name for path in FOLDER.iterdir() if "daily-2" not in path.name} == {"mine.zip", "daily-copy.zip"}


def test_a_failure_raises_an_alarm_and_spares_the_newest(empty, turn, monkeypatch):
    def fill_the_disk(connection, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    assert turn(0) + turn(1) == [0, 0, 1]
    newest = max(FOLDER.iterdir())
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(backups, "write_backup", fill_the_disk)
        turn(20)
    assert list(FOLDER.iterdir()) == [newest]
    assert alarms(empty) == {"backup_failing": "The daily backup failed: No space left on device."}
    assert turn(20) == [20] and not alarms(empty)
