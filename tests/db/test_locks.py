"""Readers cannot hold the service up, and every wait says what it waits for, and ends."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

from seedrank.core.errors import SetupError
from seedrank.core.processes import packages
from seedrank.db import database, waits
from seedrank.db.queries.fits import shown_fit
from seedrank.db.runs import recorded
from seedrank.service.jobs.administering import restore
from tests.processes import eventually

RESULTS = "race,started_at,racer,status,seconds\nR1,2025-03-01,Ann,done,3600\nR1,2025-03-01,Bob,done,3700\n"
WAITING = "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'relation'"


@pytest.fixture
def cup(empty, monkeypatch):
    monkeypatch.setattr(waits, "SECONDS_BETWEEN_LOOKS", 0.1)
    Path("cup.csv").write_text(RESULTS)
    empty.run("import", "cup.csv", "--league", "cup")
    return empty


def test_one_of_many_rivals_gets_a_lock_and_it_holds_no_snapshot(empty):
    shared, all_tried = empty.context.database, threading.Barrier(6)

    def attempt(_):
        with shared.lock("sync of smr", wait=False) as pid:
            all_tried.wait()
            return pid and empty.rows("SELECT backend_xid, backend_xmin FROM pg_stat_activity WHERE pid = %s", pid)

    with ThreadPoolExecutor(6) as threads:
        for _ in range(2):
            assert list(filter(None, threads.map(attempt, range(6)))) == [[{"backend_xid": None, "backend_xmin": None}]]


def test_the_dashboard_role_cannot_take_a_lock_of_ours(cup):
    ours = cup.context.database
    with psycopg.connect(cup.run("db", "url", "--dashboard").strip(), autocommit=True) as reader:
        for name in ("data", "schema", "report"):
            reader.execute("SELECT pg_advisory_lock(hashtextextended('seedrank:' || %s, 0))", [name])
        with ours.lock("report") as pid:
            key = cup.value("SELECT key FROM store.locks")
            cup.rows("SELECT pg_terminate_backend(%s)", pid)
            reader.execute("SELECT pg_advisory_lock(%s)", [key])
            with ours.lock("report", wait=False) as successor:
                assert successor
        cup.run("import", "cup.csv", "--league", "other")
        assert reader.execute("SELECT count(*) FROM leagues").fetchone() == (2,)


@pytest.mark.parametrize("command", [("restore", "file", "--overwrite"), ("upgrade",)])
def test_a_dashboards_open_transaction_is_ended_for_a_restore_or_an_upgrade(cup, command):
    url = cup.run("db", "url", "--dashboard").strip()
    cup.run("db", "backup", "file")
    if "upgrade" in command:
        cup.rows("COMMENT ON SCHEMA store IS 'The views of another release.'")
    reader = psycopg.connect(url)
    reader.execute("TABLE races; TABLE alarms")
    result = cup.call("db", *command)
    assert result.code == 0 and "Ended the session of" in result.err
    with pytest.raises(psycopg.OperationalError):
        reader.execute("TABLE races")


def test_anyone_elses_transaction_is_named_left_alone_and_given_up_on(cup, monkeypatch):
    monkeypatch.setattr(database, "SCHEMA_WAIT_SECONDS", 1)
    cup.run("db", "backup", "file")
    with psycopg.connect(cup.url) as owner:
        owner.execute("TABLE dashboard.races")
        result = cup.call("db", "restore", "file", "--overwrite")
        holder = f"a lock of a session of seedrank (Postgres process {owner.info.backend_pid})"
        assert f"Waiting for {holder}" in result.err and f"Gave up waiting for {holder}" in result.message
        assert owner.execute("SELECT count(*) FROM dashboard.races").fetchone() == (1,)


def test_waits_for_another_writer_job_or_installer_end(cup, monkeypatch):
    monkeypatch.setattr(database, "WRITER_WAIT_SECONDS", 1)
    monkeypatch.setattr(database, "JOB_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(packages, "_LONGEST_WAIT_SECONDS", 0)
    with cup.context.database.changing():
        assert (
            "Gave up waiting for a lock of another seedrank" in cup.call("import", "cup.csv", "--league", "x").message
        )
        cup.run("leagues")
    with cup.context.database.lock("fit of cup"):
        assert "Gave up waiting for another seedrank to finish its fit of cup" in cup.call("refit").message
    with (
        packages.locked(Path("x"), "install x"),
        pytest.raises(SetupError, match=r"Gave up .* install x"),
        packages.locked(Path("x"), "install x"),
    ):
        pass


def test_a_snapshot_that_waited_for_a_restore_sees_what_was_restored(cup):
    ours = cup.context.database

    def count():
        with ours.snapshot() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM store.races").scalar()

    cup.run("db", "backup", "file")
    with ThreadPoolExecutor(2) as threads, psycopg.connect(cup.url) as delay:
        delay.execute("TABLE store.races")
        with Path("file").open("rb") as file:
            restored = threads.submit(restore, cup.context, file, overwrite=True)
            eventually(lambda: cup.rows(WAITING))
            counted = threads.submit(count)
            eventually(lambda: len(cup.rows(WAITING)) == 2)
            delay.commit()
            assert restored.result() and counted.result() == 1


def test_a_job_that_ends_while_it_is_being_read_is_not_taken_for_a_killed_one(empty):
    database, status = empty.context.database, "SELECT status FROM dashboard.job_runs"
    with ExitStack() as reading:
        with database.lock("report") as pid, recorded(database, "report", "main", pid):
            connection = reading.enter_context(database.snapshot())
            assert connection.exec_driver_sql(status).scalar() == "running"
        eventually(lambda: not empty.rows("SELECT FROM store.lock_holders"))
        assert connection.exec_driver_sql(status).scalar() == "running"
    assert empty.value(status) == "ok"


def test_one_query_can_be_asked_of_both_layers_again_and_again(empty):
    database = empty.context.database
    for snapshot in [database.snapshot] * 8 + [database.public_snapshot] * 8:
        with snapshot() as connection:
            assert shown_fit(connection, "main") is None
