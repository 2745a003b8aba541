"""A service backtests its leagues unasked."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from seedrank.core.errors import FitError
from seedrank.ratings.jobs import backtesting
from seedrank.service.jobs.proving import backtest_if_due
from tests.people.scene import results_file
from tests.processes import eventually, serving

RUNS = "SELECT status FROM dashboard.job_runs WHERE job = 'backtest' ORDER BY run_id"
TESTED = """INSERT INTO store.backtest_fits (league, model, races_fitted, races_forecast, cpu_seconds, tested_at)
            VALUES ('main', 'hierarchical', 1, 1, 1, now() - %s * interval '1 day')"""


@pytest.fixture
def tries(monkeypatch):
    """Stands in for the backtest with one that fails, and lists the leagues that it was asked for."""
    asked = []

    def fail(context, league, *options):
        asked.append(league)
        raise FitError("No luck.")

    monkeypatch.setenv("SEEDRANK_BACKTEST_INTERVAL_DAYS", "30")
    monkeypatch.setattr(backtesting, "backtest", fail)
    return asked


def test_a_recent_backtest_counts_and_a_failure_is_followed_by_a_wait(fitted, tries):
    fitted.rows(TESTED, 29)
    assert not backtest_if_due(fitted.context, "main")
    fitted.rows("UPDATE store.backtest_fits SET tested_at = now() - interval '31 days'")
    for _ in range(2):
        with pytest.raises(FitError):
            backtest_if_due(fitted.context, "main")
        assert not backtest_if_due(fitted.context, "main")
        fitted.rows("UPDATE store.job_runs SET started_at = now() - interval '8h', ended_at = now() - interval '7h'")
    assert fitted.values(RUNS) == ["failed", "failed"]
    assert fitted.json("status")["healthy"]


def test_it_waits_for_another_backtest_a_good_configuration_and_the_first_crawl(fitted, tries):
    for lock in ("backtest", "study of main"):
        with fitted.context.database.lock(lock):
            assert not backtest_if_due(fitted.context, "main")
    Path("seedrank.toml").write_text("[leagues.main]\nskil = 1")
    assert not backtest_if_due(fitted.context, "main")
    Path("seedrank.toml").unlink()
    fitted.rows("UPDATE store.crawls SET backfilled = false")
    assert not backtest_if_due(fitted.context, "main")
    assert tries == fitted.values(RUNS) == []


def test_a_league_with_too_little_is_skipped_quietly(empty, tries):
    empty.run("import", results_file(("only", {"Ann": 4000, "Bob": 4200}, 1)), "--league", "cup")
    empty.run("refit", "--league", "cup", "--model", "inverse-gamma")
    assert not backtest_if_due(empty.context, "cup")
    assert tries == empty.values(RUNS) == []


def lift_sessions(service, lifted):
    """Note each process whose session has the lowest priority, and raise that, or other tests would starve it."""
    for process in service.descendants():
        with suppress(OSError):
            if (session := Path(f"/proc/{process}/autogroup")).read_text().endswith("nice 19\n"):
                lifted.append(process)
                session.write_text("0")


def freeze_chain_of_lowest_priority(service):
    for chain in service.descendants("method=sample"):
        with suppress(ProcessLookupError):
            if os.getpriority(os.PRIO_PROCESS, chain) == 19:
                os.kill(chain, signal.SIGSTOP)
                return True
    return False


@pytest.mark.slow
@pytest.mark.usefixtures("quick_model")
def test_a_service_backtests_once_at_low_priority_without_holding_up_a_refit_or_its_stop(empty, sites):
    def forecasts_say(words):
        page = Path("site/leagues/main/forecasts.html")
        return page.exists() and words in page.read_text()

    options, lifted = {"backtest_interval_days": 30, "report_dir": "site"}, []
    with serving(**options) as service:
        eventually(lambda: lift_sessions(service, lifted) or freeze_chain_of_lowest_priority(service))
        assert lifted or not Path("/proc/self/autogroup").exists()
        eventually(lambda: forecasts_say("A backtest is coming."))
        sites.add_race("next", {"demo0001": 4000, "demo0002": 4400})
        eventually(lambda: empty.values("SELECT 1 FROM dashboard.fits WHERE is_current AND race_count = 109"))
        service.process.terminate()
        assert service.process.wait(30) == 0
    eventually(lambda: not service.descendants(), 5)
    with serving(**options) as service:
        eventually(lambda: lift_sessions(service, lifted) or forecasts_say("forecast from earlier ones alone"), 300)
        eventually(lambda: empty.values(RUNS) == ["stopped", "ok"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEEDRANK_BACKTEST_INTERVAL_DAYS", "30")
        assert not backtest_if_due(empty.context, "main")
