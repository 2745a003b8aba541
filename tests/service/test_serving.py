import json
import shutil
import threading
import time
from pathlib import Path

import psycopg
import pytest

from seedrank.core.errors import FitError
from seedrank.core.processes import stopping
from seedrank.core.settings import load_settings
from seedrank.db.embedded import EmbeddedPostgres
from seedrank.live.jobs.following import Follower
from seedrank.ratings.jobs import refit
from seedrank.service.demo.server import serving as serving_http
from seedrank.service.jobs.serving import Service
from seedrank.service.scheduler import Scheduler
from tests.conftest import Install, open_folder
from tests.processes import QUICK_MODEL, eventually, running, serving
from tests.sites import send

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_model")]
PUBLISHED = "SELECT race_count FROM dashboard.fits WHERE status = 'published' ORDER BY fit_id"


def current_race_count(install, league="main"):
    return install.values("SELECT race_count FROM dashboard.fits WHERE is_current AND league = %s", league)


def test_it_works_at_once_follows_the_site_and_the_configuration_and_stops_cleanly(empty, sites):
    with serving(home="home") as service:
        eventually(lambda: current_race_count(empty) == [108])
        sites.add_race("next", {"demo0001": 4000, "demo0002": 4400})
        eventually(lambda: current_race_count(empty) == [109])
        assert len(list(Path("home/backups").glob("daily-*.zip"))) == 1

        Path("seedrank.toml").write_text(QUICK_MODEL + "skil = 1")
        eventually(lambda: any("skil" in event.get("detail", "") for event in service.events("configuration")))
        Path("seedrank.toml").write_text(QUICK_MODEL + "versions = [113]")
        service.freeze_sampler()
        service.process.terminate()
        assert service.process.wait(30) == 0
    eventually(lambda: not service.descendants(), 5)
    assert list(service.scratch.iterdir()) == []
    assert empty.values("SELECT status FROM dashboard.fits ORDER BY fit_id DESC LIMIT 2") == ["stopped", "published"]
    for job in ("sync", "refit"):
        assert len(service.events(job)) == empty.value("SELECT count(*) FROM dashboard.job_runs WHERE job = %s", job)


def test_two_services_on_one_database_do_each_job_once(fitted, sites):
    # No sync is due, however long ago the shared database was made.
    fitted.rows("UPDATE store.crawls SET last_attempt_at = now()")
    with serving(sync_interval_seconds=600) as first, serving(sync_interval_seconds=600) as second:
        sites.add_race("next", {"demo0001": 4000, "demo0002": 4400})
        eventually(lambda: first.events("serving") and second.events("serving") and len(fitted.values(PUBLISHED)) == 2)
        time.sleep(3)
    assert fitted.value("SELECT count(*) FROM dashboard.fits") == 2
    fitted.rows("UPDATE store.crawls SET last_attempt_at = now() - interval '1 hour'")
    sites.requests.clear()
    for service in (Service(fitted.context), Service(fitted.context)):
        service.poll("smr")
    assert sum("per_page=10&" in path for path in sites.requests) == 1


@pytest.mark.parametrize(("command", "lock"), [("sync", "sync of smr"), ("refit", "fit of main")])
def test_a_second_caller_waits_with_a_message(fitted, sites, command, lock):
    with running(command) as caller:
        with fitted.context.database.lock(lock):
            eventually(lambda: f"Waiting for another seedrank to finish its {lock}" in caller.output)
            assert fitted.value("SELECT count(*) FROM dashboard.job_runs") == 2
        assert caller.process.wait(120) == 0


def test_it_carries_on_after_postgres_has_been_away(sites):
    home = open_folder()
    server = EmbeddedPostgres(home, load_settings().cache)
    install = Install(server.url(), None)
    try:
        with serving(database_url=install.url) as service:
            eventually(lambda: service.events("sync") and current_race_count(install) == [108])
            server.stop()
            sites.add_race("next", {"demo0001": 4000, "demo0002": 4400})
            eventually(lambda: "Cannot connect to Postgres" in service.output)
            failed = {"refit", "watch", "events", "rooms", "sync smr", "pages smr"}
            eventually(lambda: all("failed" in [each.get("status") for each in service.events(job)] for job in failed))
            assert server.url() == install.url
            eventually(lambda: current_race_count(install) == [109])
    finally:
        server.stop()
        shutil.rmtree(home)


def test_a_schedule_holds_a_change_back_until_its_turn(fitted, sites):
    Path("seedrank.toml").write_text(QUICK_MODEL + 'schedule = "0 0 1 1 *"')
    service = Service(fitted.context)
    sites.add_race("next", {"demo0001": 4000})
    fitted.run("sync")
    fitted.rows("UPDATE store.race_selection SET changed_at = date_trunc('year', now()) + '1 s'")
    service.refit_due_leagues()
    assert fitted.values(PUBLISHED) == [108]
    fitted.run("status")
    fitted.rows("UPDATE store.race_selection SET changed_at = now() - interval '2 years'")
    assert "Waiting for a fit since" in fitted.call("status").out
    service.refit_due_leagues()
    assert fitted.values(PUBLISHED) == [108, 109]
    fitted.run("status")


def test_a_failed_fit_costs_one_cycle_and_repeated_ones_back_off(fitted, monkeypatch):
    def fail(*arguments):
        raise FitError("The sampler was stopped.")

    service = Service(fitted.context)
    with monkeypatch.context() as patch:
        patch.setattr(refit, "in_child", fail)
        for _ in range(4):
            service.refit_due_leagues()
    assert fitted.values("SELECT status FROM dashboard.fits ORDER BY fit_id") == ["published", "failed", "failed"]
    fitted.rows("UPDATE store.fits SET ended_at = ended_at - interval '61 s'")
    service.refit_due_leagues()
    assert fitted.values(PUBLISHED) == [108, 108]


def test_a_slow_fit_holds_up_no_other_league_now_or_later(fitted, monkeypatch):
    started, give_up = [], threading.Event()

    def fit(context, description, work):
        started.append(description.split()[-1])
        if started[-1] == "doomed":
            give_up.wait(60)
        raise FitError("The sampler was stopped.")

    monkeypatch.setattr(refit, "in_child", fit)
    monkeypatch.setattr("seedrank.service.jobs.serving.HEAD_START_SECONDS", 0.1)
    # The head start counts from when the sampler begins, however long a busy machine takes to get there.
    wait_for = Scheduler.wait_for
    monkeypatch.setattr(Scheduler, "wait_for", lambda *given: eventually(lambda: started) and wait_for(*given))
    monkeypatch.setattr(Service, "_schedule_polls", lambda self: None)
    monkeypatch.setenv("SEEDRANK_REFIT_INTERVAL_SECONDS", "0.2")
    Path("seedrank.toml").write_text('default_league = "doomed"\n[leagues.doomed]\ncategory = "smr"\n' + QUICK_MODEL)
    service = Service(fitted.context)
    service.start()
    try:
        eventually(lambda: started.count("main") == 2, 30)
        assert started.count("doomed") == 1 and started[0] == "doomed"
    finally:
        give_up.set()
        service.stop()


def test_a_renamed_goal_raises_one_alarm_and_one_recovery(fitted, sites, monkeypatch):
    posts, is_up = [], False

    def webhook(request):
        content = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        posts.extend([content] * is_up)
        send(request, 204 if is_up else 400)

    for n in range(15):
        sites.add_race(f"new-{n}", {"demo0001": 4000}, goal="MR *Six* @everyone")
    fitted.run("sync")
    status = fitted.call("status")
    assert status.code == 1 and 'goal = "MR *Six* @everyone"' in status.out
    with serving_http(webhook) as url:
        monkeypatch.setenv("SEEDRANK_WEBHOOK_URL", f"{url}/hook")
        service = Service(fitted.context)
        service.watch()
        is_up = True
        for _ in range(2):
            service.watch()
        assert fitted.values("SELECT kind FROM dashboard.alarms") == ["share_collapsed"]
        Path("seedrank.toml").write_text(QUICK_MODEL + 'goal = ["Map Rando", "MR *Six* @everyone"]')
        for _ in range(2):
            service.watch()
    alarm, recovery = posts
    assert r"MR \*Six\* \@everyone" in alarm["content"] and alarm["allowed_mentions"] == {"parse": []}
    assert "Recovered" in recovery["content"]


def test_a_finished_league_is_healthy(fitted, sites):
    for n in range(15):
        sites.add_race(f"new-{n}", {"demo0001": 4000}, goal="MR Six")
    Path("seedrank.toml").write_text("[leagues.main]\nuntil = 2024-01-01")
    fitted.run("sync")
    assert fitted.json("status")["healthy"]


def test_the_dashboard_role_reads_every_view_later_ones_too_and_nothing_else(fitted):
    url = fitted.run("db", "url", "--dashboard").strip()
    assert url == fitted.run("db", "url", "--dashboard").strip()
    fitted.rows("CREATE VIEW dashboard.later AS SELECT count(*) FROM store.fits")
    views = fitted.values("SELECT table_name FROM information_schema.views WHERE table_schema = 'dashboard'")
    with psycopg.connect(url, autocommit=True) as connection:
        assert all(connection.execute(f"SELECT * FROM dashboard.{view}").description for view in views)
        connection.execute("SET default_transaction_read_only = off")
        for statement in (
            "TABLE store.racers",
            "DELETE FROM dashboard.seed_settings",
            "CREATE TABLE public.t ()",
            "CREATE TABLE dashboard.t ()",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)


def test_no_job_or_thread_outlives_the_service(empty, monkeypatch):
    following, ended, before = threading.Event(), threading.Event(), set(threading.enumerate())

    def turn(*arguments):
        following.set()
        stopping.requested.wait(60)
        time.sleep(0.1)
        ended.set()

    monkeypatch.setattr(Follower, "turn", turn)
    Path("seedrank.toml").write_text("[leagues.cup]")
    service = Service(empty.context)
    service.start()
    try:
        assert following.wait(60)
    finally:
        service.stop()
    assert ended.is_set()
    eventually(lambda: set(threading.enumerate()) <= before, 10)


def test_a_race_that_arrives_during_a_fit_is_fitted_next_with_no_timer(fitted, sites, monkeypatch):
    started, go_on = [], threading.Event()

    def fit(context, description, work):
        started.append(description)
        go_on.wait(60)
        raise stopping.Stopped

    monkeypatch.setattr(refit, "in_child", fit)
    monkeypatch.setattr("seedrank.service.jobs.serving.HEAD_START_SECONDS", 0)
    for job in ("SYNC", "REFIT"):
        monkeypatch.setenv(f"SEEDRANK_{job}_INTERVAL_SECONDS", "3600")
    service = Service(fitted.context)
    service.start()
    try:
        eventually(lambda: started)
        sites.add_race("next", {"demo0001": 4000, "demo0002": 4400})
        service.sync_at_once("smr")
        service._scheduler.wait_for("refit", 60)
        go_on.set()
        eventually(lambda: len(started) == 2, 30)
    finally:
        go_on.set()
        service.stop()
    assert "108 races" in started[0] and "109 races" in started[1]
