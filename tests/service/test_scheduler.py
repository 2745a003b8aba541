import threading
import time

import pytest

from seedrank.core.processes import stopping
from seedrank.service.scheduler import Scheduler
from tests.processes import eventually

HOUR = 3600


@pytest.fixture
def scheduler():
    started = Scheduler(lambda: None, {"pair": 2})
    started.start()
    yield started
    assert started.stop(10)


class HeldJob:
    """Counts its runs, none of which ends before `release` is set."""

    def __init__(self):
        self.runs, self.release = 0, threading.Event()

    def __call__(self):
        self.runs += 1
        self.release.wait(10)


def test_wake_ups_during_a_run_cause_exactly_one_more_run_after_it(scheduler):
    scheduler.every(HOUR, "job", job := HeldJob())
    eventually(lambda: job.runs, 10)
    for _ in range(5):
        scheduler.wake("job", "one that this service lacks")
    scheduler.wait_for("job", 0.05)
    assert job.runs == 1
    job.release.set()
    scheduler.wait_for("job", 10)
    assert job.runs == 2


def test_a_wake_up_just_as_a_run_ends_is_not_lost(scheduler):
    ran = threading.Semaphore(0)
    scheduler.every(HOUR, "job", ran.release)
    for _ in range(300):
        assert ran.acquire(timeout=10)
        scheduler.wake("job")


def test_a_failure_costs_one_turn_and_is_logged_once_while_it_repeats(scheduler, capsys):
    divisors = [0, 0, 1, 0]
    for _ in range(4):
        scheduler.request("job", lambda: 1 / divisors.pop(0))
        scheduler.wait_for("job", 10)
    assert not divisors and capsys.readouterr().err.count("failed") == 2


def test_a_full_pool_holds_up_only_its_own_jobs(scheduler):
    job, other = HeldJob(), threading.Event()
    for name in "abc":
        assert scheduler.request(name, job, pool="pair")
    eventually(lambda: job.runs == 2, 10)
    scheduler.request("other", other.set)
    assert other.wait(10) and job.runs == 2
    job.release.set()
    eventually(lambda: job.runs == 3, 10)


def test_stopping_waits_for_no_pending_job_and_starts_none(scheduler):
    runs = []
    for name in "abc":
        scheduler.request(name, lambda: (runs.append(1), stopping.requested.wait(60)), pool="pair")
    scheduler.request("waiting", lambda: scheduler.wait_for("c", 60))
    eventually(lambda: len(runs) == 2, 10)
    scheduler.request("a", lambda: runs.append(1), pool="pair")
    asked_at = time.monotonic()
    assert scheduler.stop(30) and time.monotonic() < asked_at + 5 and len(runs) == 2
