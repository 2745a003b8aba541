"""A job that was stopped on purpose has not failed."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from seedrank.core.errors import FitError, SetupError
from seedrank.core.processes import stopping
from seedrank.db import schema
from seedrank.db.runs import recorded, stop_runs_under_way
from seedrank.ratings.jobs import refit
from seedrank.service.jobs.serving import Service
from tests.processes import eventually, running, serving

FITS = "SELECT status FROM dashboard.fits WHERE NOT is_current ORDER BY fit_id"
LAST_RUN = "SELECT status FROM dashboard.job_runs WHERE job = %s ORDER BY run_id DESC LIMIT 1"


def assert_nothing_failed(install):
    status = install.json("status")
    assert (status["alarms"], status["recent_failures"]) == ([], [])
    assert not any(league["last_error"] for league in status["leagues"])


def while_unwinding():
    error = SetupError("Postgres: another command is already in progress.")
    error.__context__ = KeyboardInterrupt()
    return error


@pytest.mark.parametrize("job", ["sync", "sheet", "report"])
@pytest.mark.parametrize(
    "stop", [stopping.Stopped(), KeyboardInterrupt(), BaseExceptionGroup("", [KeyboardInterrupt()]), while_unwinding()]
)
def test_a_stop_is_recorded_as_one_however_it_arrives(empty, job, stop):
    with pytest.raises(type(stop)), recorded(empty.context.database, job, "main", 1):
        raise stop
    assert empty.value(LAST_RUN, job) == "stopped"
    assert_nothing_failed(empty)


@pytest.mark.slow
def test_stopped_fits_neither_delay_the_next_nor_lengthen_its_wait(fitted, quick_model, monkeypatch):
    endings = [stopping.Stopped(), stopping.Stopped(), stopping.Stopped(), FitError("No."), FitError("No.")]

    def end(*arguments):
        raise endings.pop(0)

    monkeypatch.setattr(refit, "in_child", end)
    service = Service(fitted.context)
    for _ in range(3):
        service.refit_due_leagues()
    assert_nothing_failed(fitted)
    for _ in range(3):
        service.refit_due_leagues()
    assert fitted.values(FITS) == ["stopped"] * 3 + ["failed"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(("command", "number"), [("serve", signal.SIGTERM), ("refit", signal.SIGINT)])
def test_a_signal_during_a_fit(fitted, sites, quick_model, command, number):
    # A test run in the background would hand down a SIGINT that is ignored.
    with running(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as started:
        started.freeze_sampler()
        started.process.send_signal(number)
        started.process.wait(30)
    assert (fitted.values(FITS), fitted.value(LAST_RUN, "refit")) == (["stopped"], "stopped")
    assert_nothing_failed(fitted)


@pytest.mark.slow
def test_a_sync_that_hangs_as_the_service_stops_is_made_again_at_once(fitted, sites):
    asked, release = threading.Event(), threading.Event()
    sites.interfere = lambda request: "/races/data" in request.path and (asked.set() or release.wait(60))
    with serving() as service:
        eventually(asked.is_set)
        service.process.terminate()
        assert service.process.wait(30) == 0
    release.set()
    sites.interfere = lambda request: False
    assert fitted.value(LAST_RUN, "sync") == "stopped"
    assert_nothing_failed(fitted)
    assert fitted.value("SELECT last_attempt_at <= last_sync_at FROM store.crawls")


def test_a_run_that_the_service_left_behind_stays_stopped(empty):
    with pytest.raises(FitError), recorded(empty.context.database, "refit", "main", 1):
        stop_runs_under_way(empty.context.database)
        raise FitError("The fit was dropped.")
    assert empty.value(LAST_RUN, "refit") == "stopped"


def test_a_child_that_gets_the_signal_before_its_service_has_not_failed():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, start_new_session=True) as child:
        os.kill(child.pid, signal.SIGTERM)
        child.wait()
        threading.Timer(0.1, stopping.requested.set).start()
        with pytest.raises(stopping.Stopped):
            stopping.wait_then_kill_group(child, 10)


@pytest.mark.slow
def test_an_upgrade_tells_earlier_stops_from_failures(fitted):
    fitted.rows(
        """UPDATE store.fits SET status = 'stopped', is_current = false;
           UPDATE store.job_runs SET status = 'failed',
             detail = CASE job WHEN 'refit' THEN 'It was stopped.' ELSE 'The site is down.' END"""
    )
    with fitted.context.database.transaction() as connection:
        schema.migrate(connection, "0022", down=True)
    assert fitted.values("SELECT status FROM store.fits") == ["failed"]
    assert [failure["job"] for failure in fitted.json("status")["recent_failures"]] == ["sync"]
    assert fitted.values(FITS) == ["stopped"]
