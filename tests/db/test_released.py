"""What each release stored opens whole.

In `released/`, each `.zip` is a backup that a release wrote, and each `-views.sql.gz` holds the views that it made.
The release at 0008 synced a simulated community, imported a file, made three corrections and fitted. The one at 0022
also erased an account, kept a race secret, ran events and posted to Discord. Each `.json` holds what it showed then.
"""

import hashlib
import json
from pathlib import Path

import psycopg
import pytest

from seedrank.db.roles import ensure_role
from seedrank.ratings.jobs.scoring import score_arrivals
from seedrank.service.jobs.serving import Service
from tests.db.releases import OWN_VIEW, RELEASED, database_of

BACKUP = RELEASED / "0008.zip"
ANSWERS, SHOWN_AT_0022 = (json.loads((RELEASED / f"{revision}.json").read_text()) for revision in ("0008", "0022"))
VIEWS = "SELECT oid::regclass::text AS name, relacl::text FROM pg_class WHERE relkind = 'v' AND oid > 16383 ORDER BY 1"


@pytest.fixture(scope="module")
def released_template(cluster):
    return database_of(cluster, "0008")


@pytest.fixture(scope="module")
def template_at_0022(cluster):
    return database_of(cluster, "0022")


@pytest.fixture(params=["database", "backup"])
def upgraded_from_0022(request, clone, template_at_0022, empty_template):
    Path("seedrank.toml").write_text(SHOWN_AT_0022["configuration"])
    install = clone(template_at_0022 if request.param == "database" else empty_template)
    install.run("db", *(["upgrade"] if request.param == "database" else ["restore", RELEASED / "0022.zip"]))
    return install


def assert_whole(install, dashboard_url):
    with psycopg.connect(dashboard_url) as reader:
        assert {query: [line for (line,) in reader.execute(query)] for query in ANSWERS} == ANSWERS
    assert len(install.rows("TABLE public.mine")) == len(install.json("leaderboard")) > 0
    assert [row["reason"] for row in install.json("correct", "list") if row["kind"] != "hide"] == ["renamed", "void"]


def test_its_database_is_upgraded(clone, released_template):
    install = clone(released_template)
    with install.context.unmigrated.transaction() as connection:
        login = ensure_role(connection, "dashboard")
    assert install.run("db", "upgrade").startswith("Upgraded")
    assert_whole(install, psycopg.conninfo.make_conninfo(install.url, user=login.role, password=login.password))


def test_its_backup_is_restored_under_a_users_views_and_grants(empty):
    url = empty.run("db", "url", "--dashboard").strip()
    empty.rows(OWN_VIEW)
    views = empty.rows(VIEWS)
    empty.run("db", "restore", BACKUP)
    assert empty.rows(VIEWS) == views
    assert_whole(empty, url)
    assert "correction 4" in empty.run("correct", "hide", "--racer", "demo0001", "--reason", "asked")


@pytest.mark.slow
def test_its_draws_say_that_they_cannot_forecast_until_a_service_refits_unasked(clone, released_template):
    install = clone(released_template)
    Path("seedrank.toml").write_text('[leagues.main]\nschedule = "0 0 1 1 *"')
    first, second = (row["racer_id"] for row in install.json("leaderboard")[:2])
    for command in (["predict"], ["event", "pairings"]):
        assert "earlier version of form" in install.call(*command, first, second).message
    install.rows("UPDATE store.fits SET ended_at = '2001-01-01Z', as_of = '2001-01-01Z'")
    score_arrivals(install.context)
    install.rows("UPDATE store.fits SET ended_at = now()")
    Service(install.context).refit_due_leagues()
    assert install.call("predict", first, second).code == 0


def test_every_view_shows_what_it_did_at_0022(upgraded_from_0022):
    for view, was in SHOWN_AT_0022["views"].items():
        # That release gave a trend of zero where there is none.
        names = was["columns"].split()
        columns = ", ".join(f"coalesce({name}, 0)" if name.startswith("trend") else f'"{name}"' for name in names)
        lines = sorted(upgraded_from_0022.values(f"SELECT ({columns})::text FROM dashboard.{view}"))
        found = len(lines), hashlib.sha256("\n".join(lines).encode()).hexdigest()
        assert found == (was["rows"], was["sha256"]), view


def test_every_page_keeps_its_address_from_0022(upgraded_from_0022):
    upgraded_from_0022.run("report", "--out", "site")
    assert [address for address in SHOWN_AT_0022["addresses"] if not Path("site", address).is_file()] == []
