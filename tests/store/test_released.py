"""What release 0.1.0 stored opens whole.

It wrote `released/0008.zip` after a sync of a simulated community, an import, three corrections and a fit.
`released/0008.json` holds its answers to some queries.
"""

import json
import zipfile
from pathlib import Path

import psycopg
import pytest
from seedrank.migrations.views import views_set_aside

from seedrank.jobs.fits.scoring import score_arrivals
from seedrank.jobs.service.serving import Service
from seedrank.store import schema
from seedrank.store.bulk import driver
from seedrank.store.roles import ensure_dashboard_role

BACKUP = Path(__file__).with_name("released") / "0008.zip"
ANSWERS = json.loads(BACKUP.with_suffix(".json").read_text())
VIEWS = "SELECT oid::regclass::text AS name, relacl::text FROM pg_class WHERE relkind = 'v' AND oid > 16383 ORDER BY 1"
OWN_VIEW = (
    "CREATE VIEW public.mine AS SELECT * FROM dashboard.leaderboard JOIN (SELECT 1 FROM dashboard.fits) f ON true"
)


@pytest.fixture(scope="module")
def released_template(cluster):
    def load(install, patch):
        with install.context.unmigrated.transaction() as connection, zipfile.ZipFile(BACKUP) as backup:
            schema.migrate(connection, "0008")
            for table, columns in json.loads(backup.read("seedrank-backup.json"))["tables"].items():
                names = ", ".join(f'"{column}"' for column in columns)
                with driver(connection).cursor().copy(f"COPY store.{table} ({names}) FROM STDIN") as rows:
                    rows.write(backup.read(table))
            for table in ("fits", "job_runs"):
                connection.exec_driver_sql(f"SELECT setval('store.{table}_id_seq', max(id)) FROM store.{table}")
            connection.exec_driver_sql(OWN_VIEW)

    return cluster.prepare("template0", load)


def assert_whole(install, dashboard_url):
    with psycopg.connect(dashboard_url) as reader:
        assert {query: [line for (line,) in reader.execute(query)] for query in ANSWERS} == ANSWERS
    assert len(install.rows("TABLE public.mine")) == len(install.json("leaderboard")) > 0
    assert [row["reason"] for row in install.json("correct", "list") if row["kind"] != "hide"] == ["renamed", "void"]


def test_its_database_is_upgraded(clone, released_template):
    install = clone(released_template)
    with install.context.unmigrated.transaction() as connection:
        login = ensure_dashboard_role(connection)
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


def test_a_restore_leaves_every_view_meaning_what_it_did(empty):
    def plans():
        return {view["name"]: empty.values(f"EXPLAIN (VERBOSE, COSTS OFF) TABLE {view['name']}") for view in views}

    views = empty.rows(VIEWS)
    before = plans()
    with empty.context.database.transaction() as connection, views_set_aside(connection):
        pass
    assert plans() == before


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
