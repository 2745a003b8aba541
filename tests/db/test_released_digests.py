"""Nothing that a release stored looks changed after the upgrade.

`test_released.py` describes two of the backups. For `0022-events.zip`, the release at 0022 synced rooms with modes and
forfeit times into a league and a season, made three corrections, followed a sheet, scored a race and ran a bracket.
"""

import json
from pathlib import Path

import pytest

from seedrank.db import schema
from seedrank.db.bulk import query
from seedrank.discord.jobs.posting import post_results
from seedrank.discord.queries.webhooks import load_failure
from seedrank.discord.webhook import Webhook
from seedrank.leagues.jobs.selecting import refresh_selections
from seedrank.leagues.sheet import Sheet
from seedrank.scrape.jobs.room_modes import ModeRules
from seedrank.service.demo.community import simulate
from seedrank.service.demo.ladder import with_modes_and_duels
from seedrank.service.demo.server import serving
from tests.conftest import point_at
from tests.db.releases import RELEASED, database_of
from tests.discord.channel import TOKEN, Channel
from tests.factories import START
from tests.sites import Sites

EVENTS = json.loads((RELEASED / "0022-events.json").read_text())
REVISIONS = """
    SELECT league, race, l.revision, s.revision AS own_revision, changed_at
    FROM store.race_selection s JOIN store.leagues l ON l.name = s.league ORDER BY 1, 2"""
WAITING = "SELECT league, races_waiting FROM dashboard.freshness ORDER BY 1"
AS_A_FILE = """
    SELECT concat_ws(',', split_part(race, '/', 3), started_at::date, p.name, status, coalesce(seconds::text, ''),
      CASE WHEN file_id IS NULL THEN '' ELSE split_part(p.id, '/', 3) END, coalesce(reveal_at::date::text, ''))
    FROM store.entries e JOIN store.races r ON r.name = e.race JOIN store.racers p ON p.id = e.racer_id
    WHERE imported_into = 'cup' ORDER BY started_at, position"""


@pytest.fixture(scope="module")
def templates(cluster):
    return {name: database_of(cluster, name) for name in ("0008", "0022", "0022-events")}


def select_again(install):
    install.run("db", "upgrade")
    install.rows("UPDATE store.leagues SET stale = true")
    with install.context.database.changing() as connection:
        refresh_selections(connection)


def site_of(backup):
    community = simulate(START, race_count=14, racer_count=8 if backup == "0008" else 6)
    site = Sites(with_modes_and_duels(community) if backup == "0022-events" else community)
    if backup == "0008":
        # That release read no room's page, so the forfeit times there would be news.
        site.chats.clear()
    if backup == "0022":
        grudge = site.add_race("grudge", {"zedkin": 4000, "demo0001": 4100}, goal="Zedkin2 against the world")
        grudge["goal"]["custom"] = True
        site.add_race("leaving", {"leaver": 4000, "demo0002": 4100})["entrants"][0]["user"] = None
    if backup == "0022-events":
        site.add_race("alone", {"demo0001": 4000}, seed="demoSeed1")
        site.add_race("second-account", {"other": 4100, "demo0002": None, "demo0003": 30})
    return site


@pytest.mark.parametrize("backup", ["0008", "0022", "0022-events"])
def test_the_same_races_change_nothing_and_none_starts_to_wait(clone, templates, monkeypatch, backup):
    install = clone(templates[backup])
    released = install.rows(REVISIONS)
    install.run("db", "upgrade")
    waiting = install.rows(WAITING)
    select_again(install)
    before = install.rows(REVISIONS)
    # Races that begin to inform are the one change. They raise their league's revision, and do not count as waiting.
    informing = {
        tuple(row.values()) for row in install.rows("SELECT league, race FROM store.race_selection WHERE informs")
    }
    for was, row in zip(released, before, strict=True):
        if (row["league"], row["race"]) not in informing:
            assert row == was | {"revision": was["revision"] + (row["league"] in dict(informing))}
    assert install.rows(WAITING) == waiting
    with serving(site_of(backup).reply) as url:
        point_at(monkeypatch, url)
        synced = install.json("sync", "--full", "--league", "main")["smr"]
    assert (synced["added"], synced["changed"]) == (0, 0)
    lines = ["race,started_at,racer,status,seconds,racer_id,reveal_at", *install.values(AS_A_FILE)]
    Path("results.csv").write_text(EVENTS["sheet"] if backup == "0022-events" else "\n".join(lines))
    if backup == "0022-events":
        install.rows("UPDATE store.races SET sheet = NULL; UPDATE store.leagues SET definition = definition - 'sheet'")
    imported = install.json("import", "results.csv", "--league", "cup")
    assert imported["unchanged"] and imported["added"] == imported["replaced"] == []
    assert install.rows(REVISIONS) == before


def test_analyses_stay_current(clone, templates):
    install = clone(templates["0022"])
    select_again(install)
    assert set(install.values("SELECT out_of_date FROM dashboard.analyses")) == {False}


def test_what_had_changed_before_the_upgrade_still_looks_changed(clone, templates):
    install = clone(templates["0022"])
    install.rows("UPDATE store.entries SET seconds = seconds + 1 WHERE race = 'import/cup/R1'")
    select_again(install)
    assert install.value("SELECT races_waiting FROM dashboard.freshness WHERE league = 'cup'") == 1
    assert set(install.values("SELECT out_of_date FROM dashboard.analyses")) == {True}


def test_odds_scores_modes_and_a_sheets_races_stay(clone, templates):
    install = clone(templates["0022-events"])
    odds = install.values("SELECT p_title FROM store.event_entrants ORDER BY seed")
    select_again(install)
    assert install.values("SELECT p_title FROM dashboard.event_entrants ORDER BY seed") == odds and all(odds)
    scored = "SELECT c.digest = s.digest FROM store.scorecard c JOIN store.race_selection s USING (league, race)"
    assert set(install.values(scored)) == {True}
    with install.context.database.transaction() as connection:
        assert ModeRules.for_crawl(connection, "smr").edited == []
    keys = install.values("SELECT DISTINCT sheet FROM store.races WHERE imported_into = 'cup'")
    assert keys == [Sheet(url=EVENTS["sheet_url"]).key]


def test_no_message_is_edited_or_posted_again(clone, templates, monkeypatch):
    install, channel = clone(templates["0022"]), Channel()
    select_again(install)
    stored = install.rows("SELECT * FROM store.result_messages WHERE message_id IS NOT NULL")
    with serving(channel.reply) as url:
        monkeypatch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", address := f"{url}/api/webhooks/1/{TOKEN}")
        post_results(install.context)
    assert channel.take() == []
    assert [message["webhook"] for message in stored] == [Webhook(address).key]


def test_a_deleted_webhook_is_still_known(empty):
    url = "http://127.0.0.1:9/api/webhooks/1/token"
    empty.rows("INSERT INTO store.webhook_failures VALUES ('827ede3eaef0d5fb428504d8', 'Deleted.', 1, NULL)")
    with empty.context.database.transaction() as connection:
        assert load_failure(connection, url).error == "Deleted."


@pytest.mark.parametrize("was", [True, False, None])
def test_a_fit_still_says_whether_it_was_warm_started(clone, templates, was):
    install = clone(templates["0008"])
    install.rows("UPDATE store.fits SET warm_started = %s, sampler_cpu_seconds = %s", was, None if was is None else 1)
    install.run("db", "upgrade")
    assert install.value("SELECT warm_started FROM dashboard.fits") is was
    with install.context.database.transaction() as connection:
        schema.migrate(connection, "0026", down=True)
        assert query(connection, "SELECT warm_started FROM store.fits") == [{"warm_started": was}]
