"""Processes die, disks fill and samplers hang. The last good fit stays, and nothing needs repair."""

import random
import resource

import psycopg
import pytest

from tests.processes import eventually, running

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_model")]
BOARD = "SELECT * FROM dashboard.leaderboard ORDER BY racer_id"
STILL_RUNNING = """SELECT 1 FROM dashboard.fits WHERE status = 'running'
                   UNION SELECT 1 FROM dashboard.job_runs WHERE status = 'running'"""


def test_kill_9_during_sync_fit_and_publish_loses_nothing(clone, fitted_template, empty_template, sites):
    clean = clone(fitted_template)
    # This selects again under the quick model, which no race informs.
    clean.run("sync")
    install, dice = clone(empty_template), random.Random(1)
    for requests in (1, dice.randint(2, 4), *(dice.randint(10, 35) for _ in range(2))):
        sites.requests.clear()
        with running("run"):
            eventually(lambda: len(sites.requests) >= requests)  # noqa: B023

    with running("run") as run:
        run.freeze_sampler()
    eventually(lambda: not run.descendants() and not list(run.scratch.iterdir()), 10)

    with psycopg.connect(install.url) as blocker, running("run"):
        blocker.execute("LOCK store.parameters IN SHARE MODE")
        eventually(lambda: install.rows("SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'relation'"))
    eventually(lambda: not install.rows(STILL_RUNNING))
    assert install.rows(BOARD) == install.rows("SELECT * FROM dashboard.skill_history") == []

    install.run("run")
    assert install.values("SELECT status FROM dashboard.fits ORDER BY fit_id") == ["failed", "failed", "published"]
    for view in ("races", "results", "racers", "seed_settings", "race_selection"):
        statement = f"SELECT * FROM dashboard.{view} v ORDER BY v::text"
        assert install.rows(statement) == clean.rows(statement)


def assert_one_cycle_was_lost(install, before, reason):
    assert install.rows(BOARD) == before
    assert reason in install.value("SELECT last_error FROM dashboard.freshness")
    assert install.json("refit")["outcome"] == "published"
    assert install.value("SELECT last_error FROM dashboard.freshness") is None


def test_a_hung_sampler_is_killed(fitted):
    before = fitted.rows(BOARD)
    # On a busy machine, the deadline must still leave time for a chain to start.
    with running("refit", fit_deadline_seconds=8) as refit:
        refit.freeze_sampler()
        assert refit.process.wait(60) == 1
    eventually(lambda: not refit.descendants(), 5)
    assert_one_cycle_was_lost(fitted, before, "sampler")


def test_a_full_scratch_disk(fitted):
    before = fitted.rows(BOARD)
    with running("refit", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))) as refit:
        assert refit.process.wait(120) == 1
    assert "Traceback" not in refit.output and list(refit.scratch.iterdir()) == []
    assert_one_cycle_was_lost(fitted, before, "Stan failed")


def test_a_database_that_runs_out_of_space_while_publishing(fitted):
    before = fitted.rows(BOARD)
    fitted.rows(
        """CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
           CREATE TRIGGER no_space BEFORE INSERT ON store.standings EXECUTE FUNCTION no_space()"""
    )
    assert "disk_full" in fitted.call("refit").message
    fitted.rows("DROP FUNCTION no_space CASCADE")
    assert_one_cycle_was_lost(fitted, before, "disk_full")
