from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from seedrank.scrape.jobs.room_pages import sync_with_pages
from seedrank.scrape.jobs.sync import seed_retry_wait, sync_holding_lock
from seedrank.service.demo.community import simulate
from seedrank.service.demo.server import serving
from tests.conftest import NOWHERE, point_at
from tests.factories import START
from tests.people import small_league
from tests.sites import Sites, send

LISTED = "SELECT race FROM dashboard.races WHERE listed"
UNREAD = "SELECT race FROM dashboard.race_selection WHERE reason_code = 'seed_unread'"


def as_duels(community):
    """Keep one seed, and two finishes of each race, since a forfeit would have its room's page read too."""
    finishes = ([entry for entry in race.entries if entry.seconds] for race in community.races)
    races = [replace(race, entries=tuple(own[:2])) for race, own in zip(community.races, finishes, strict=True)]
    return replace(community, races=races, seeds=community.seeds[:1])


ARCHIVE = as_duels(simulate(START, race_count=330, racer_count=12))


@contextmanager
def serving_archive(patch):
    """Serves four pages of races, which link few seeds so that they sync quickly."""
    sites = Sites(ARCHIVE)
    for room in sites.rooms.values():
        room["info"] = "https://maprando.com/seed/demoSeed0/"
    with serving(sites.reply) as url:
        point_at(patch, url)
        yield sites


@pytest.fixture
def archive(monkeypatch):
    with serving_archive(monkeypatch) as sites:
        yield sites


@pytest.fixture(scope="module")
def synced_template(cluster, empty_template):
    def work(install, patch):
        with serving_archive(patch):
            sync_with_pages(install.context, None, since=None, full=False)

    return cluster.prepare(empty_template, work)


@pytest.fixture
def synced(clone, synced_template):
    """An install that has synced the archive once."""
    return clone(synced_template)


def pages(sites):
    return [int(path.rpartition("=")[2]) for path in sites.requests if "/races/data" in path]


def poll(install):
    return sync_holding_lock(install.context, "smr", 0, poll=True)


def test_it_goes_newest_first_says_how_long_and_fetches_each_seed_once(empty, sites):
    assert "120 races and about 120 seed pages will take" in empty.call("sync").err
    assert [path for path in sites.requests if "/seed/" in path] == [f"/seed/demoSeed{n}/" for n in range(119, -1, -1)]
    sites.requests.clear()
    empty.run("sync", "--full")
    assert (pages(sites), len(sites.requests)) == ([1, 2], 2)


def test_with_nothing_new_a_sync_reads_one_page_and_a_poll_a_small_one(synced, archive):
    assert synced.run("sync") == "smr: Nothing new.\n"
    poll(synced)
    assert [path.partition("per_page=")[2] for path in archive.requests] == ["100&page=1", "10&page=1"]


def test_a_full_crawl_with_nothing_changed_rewrites_nothing(synced, archive):
    versions = " UNION ".join(
        f"SELECT xmin::text FROM store.{table}" for table in ("races", "entries", "racers", "race_selection")
    )
    before = set(synced.values(versions))
    synced.run("sync", "--full")
    assert set(synced.values(versions)) == before


def test_an_interrupted_crawl_resumes_even_if_the_listing_moved(empty, archive):
    archive.interfere = lambda request: request.path.endswith("page=4") and send(request, 500)
    assert "500" in empty.call("sync").message
    assert len(empty.values(LISTED)) == 300
    assert empty.value("SELECT backfilling FROM dashboard.freshness")
    archive.interfere, archive.requests = lambda request: False, []
    archive.add_race("new", {"demo0001": 4000})
    for room in archive.listed("smr")[150:155]:
        room["unlisted"] = True
    empty.run("sync")
    assert 2 not in pages(archive)
    assert set(empty.values(LISTED)) >= {room["name"] for room in archive.listed("smr")}
    assert not empty.value("SELECT backfilling FROM dashboard.freshness")


def test_since_shortens_a_sync_and_a_later_one_fills_in_the_rest(empty, archive):
    since = START - timedelta(days=100)
    empty.run("sync", "--since", f"{since:%Y-%m-%d}")
    assert pages(archive) == [1, 2]
    assert 105 <= len(empty.values(LISTED)) <= 115
    empty.run("sync")
    assert len(empty.values(LISTED)) == 330


def test_since_leaves_no_hole_behind_a_long_absence(synced, archive):
    added = [archive.add_race(f"new-{n}", {"demo0001": 4000}) for n in range(150)]
    synced.run("sync", "--since", added[140]["ended_at"][:10])
    synced.run("sync")
    assert len(synced.values(LISTED)) == 480


def test_a_poll_finds_a_race_that_appears_or_leaves_deep_in_the_listing(empty, archive):
    late, leaving = archive.rooms["smr/demo-race-0005"], archive.rooms["smr/demo-race-0010"]
    late["unlisted"] = True
    empty.run("sync")
    late["unlisted"] = False
    assert poll(empty).added == 1
    leaving["status"]["value"] = "cancelled"
    assert poll(empty).withdrawn == 1
    assert empty.json("race", "demo-race-0010")["reason_code"] == "unlisted"


def test_an_old_edit_is_found_by_the_daily_crawl(empty, archive):
    entrant = archive.rooms["smr/demo-race-0001"]["entrants"][0]
    entrant["finish_time"] = "P0DT00H12M00S"
    empty.run("sync")
    entrant["finish_time"] = "P0DT01H12M00S"
    assert poll(empty).changed == 0
    empty.rows("UPDATE store.crawls SET last_full_at = now() - interval '25 hours'")
    assert poll(empty).changed == 1
    result = "SELECT seconds FROM dashboard.results WHERE race = 'smr/demo-race-0001' AND racer_id = %s"
    assert empty.values(result, entrant["user"]["id"]) == [4320]


def test_a_race_skipped_by_shifting_pages_is_not_withdrawn(synced, archive):
    newest = archive.listed("smr")[0]
    archive.interfere = lambda request: request.path.endswith("page=2") and newest.update(unlisted=True)
    synced.run("sync", "--full")
    assert any(path.startswith("/smr/demo-race-") for path in archive.requests)
    assert len(synced.values(LISTED)) == 330


def test_a_missing_race_whose_room_gives_no_answer_stays_and_is_listed_as_a_problem(synced, archive):
    del archive.rooms["smr/demo-race-0300"]
    synced.run("sync")
    assert len(synced.values(LISTED)) == 330
    assert synced.values("SELECT subject FROM dashboard.sync_problems") == ["smr/demo-race-0300"]


@pytest.mark.parametrize("kept", [0, 5, 300])
def test_an_empty_or_short_listing_withdraws_nothing(synced, archive, kept):
    whole = archive.listed("smr")
    archive.listed = lambda category: whole[:kept]
    assert (synced.call("sync", "--full").code == 0) == bool(kept)
    assert len(synced.values(LISTED)) == 330


def test_one_account_under_two_names_keeps_the_newer(empty, archive):
    newest = archive.listed("smr")[0]["entrants"][0]["user"]
    newest["name"] = "Renamed"
    for arguments in (["sync"], ["sync", "--full"]):
        empty.run(*arguments)
        assert empty.values("SELECT name FROM dashboard.racers WHERE racer_id = %s", newest["id"]) == ["Renamed"]


def test_one_bad_race_or_seed_is_recorded_and_all_else_is_kept(empty, sites):
    sites.__init__(small_league.COMMUNITY)
    sites.rooms["smr/demo-race-0005"]["entrants"][0]["finish_time"] = "soon"
    page, sites.seeds["demoSeed6"] = (
        sites.seeds["demoSeed6"],
        sites.seeds["demoSeed6"].replace("Skill assumption", "x"),
    )
    assert "1 unreadable and skipped, 18 seeds read, 1 seed to try again" in empty.run("sync")
    assert empty.values("SELECT subject FROM dashboard.sync_problems ORDER BY kind") == [
        "smr/demo-race-0005",
        "demoSeed6",
    ]
    assert not empty.rows("SELECT 1 FROM dashboard.seed_settings WHERE seed = 'demoSeed6'")
    sites.rooms["smr/demo-race-0005"]["entrants"][0]["finish_time"], sites.seeds["demoSeed6"] = "P0DT01H00M00S", page
    empty.run("sync")
    assert empty.rows("SELECT * FROM dashboard.sync_problems") == empty.rows(UNREAD) == []


def test_a_seed_that_is_not_found_is_asked_for_less_and_less_often(empty, small_site):
    page = small_site.seeds.pop("demoSeed0")
    empty.run("sync")
    small_site.seeds["demoSeed0"] = page
    empty.run("sync")
    assert small_site.requests.count("/seed/demoSeed0/") == 1
    empty.rows("UPDATE store.seeds SET retry_at = now()")
    empty.run("sync")
    assert empty.rows(UNREAD) == []
    waits = [seed_retry_wait(failures, not_found=True) for failures in range(400)]
    assert waits == sorted(waits) and waits[0] < timedelta(hours=1) and waits[-1] == timedelta(weeks=1)


def test_a_seed_site_that_is_down_ends_the_sync_soon_with_the_races_kept(empty, sites):
    sites.interfere = lambda request: "/seed/" in request.path and send(request, 503)
    assert "Seed pages keep failing" in empty.call("sync").message
    assert len({path for path in sites.requests if "/seed/" in path}) == 3
    assert len(empty.values(UNREAD)) > 100


def test_a_long_pause_is_honoured_by_later_syncs(empty, small_site):
    small_site.interfere = lambda request: send(request, 429, Retry_After=7200)
    assert all("asked for no requests until" in empty.call("sync").message for _ in range(2))
    assert len(small_site.requests) == 1


def test_a_failing_sync_is_one_line_and_an_alarm_until_it_recovers(empty, small_site, monkeypatch):
    with monkeypatch.context() as patch:
        point_at(patch, NOWHERE)
        assert "Cannot reach" in empty.call("sync").message
    status = empty.call("status")
    assert status.code == 1 and "Sync is failing: Cannot reach" in status.out
    empty.run("sync")
    empty.run("status")
    assert empty.values("SELECT status FROM dashboard.job_runs ORDER BY run_id") == ["failed", "ok"]


def test_another_game_needs_no_league_option_and_never_asks_for_map_rando(empty, small_site):
    for n in range(5):
        small_site.add_race(
            f"room-{n}", {"link": 7000 + n, "zelda": 6000}, "Beat the game" if n else "Glitched", category="alttpr"
        )
    assert empty.json("init", "https://racetime.gg/ALTTPR/")["goals"] == {"Beat the game": 4, "Glitched": 1}
    assert "exists" in empty.call("init", "alttpr").message
    empty.run("sync")
    assert not empty.json("race", "room-0")["included"]
    assert all(path.startswith("/alttpr/") for path in small_site.requests)
    assert [(row["league"], row["race_count"]) for row in empty.json("leagues")] == [("alttpr", 4)]


@pytest.mark.slow
def test_an_edited_league_is_previewed_and_then_needs_no_request(fitted, sites):
    Path("seedrank.toml").write_text('[leagues.main]\nprogression = "Tricky"')
    [league] = fitted.json("leagues")
    assert (league["race_count"], league["preview"]["race_count"], league["preview"]["races_lost"]) == (108, 72, 36)
    assert "Would count 72 races" in fitted.run("leagues")
    assert fitted.value("SELECT race_count FROM dashboard.leagues") == 108
    sites.requests.clear()
    fitted.run("sync")
    assert (fitted.value("SELECT race_count FROM dashboard.leagues"), len(sites.requests)) == (72, 1)


@pytest.mark.slow
def test_a_mode_of_rows_applies_with_no_crawl(fitted, sites):
    Path("seedrank.toml").write_text("[leagues.main.modes]\nExpert.skill = 'Expert'\nHard.'Skill assumption' = 'Hard'")
    fitted.run("sync")
    assert not [path for path in sites.requests if "page=2" in path]

    def verdict(race):
        [row] = fitted.rows("SELECT included, informs, mode FROM store.race_selection WHERE race = %s", race)
        return tuple(row.values())

    assert verdict("smr/demo-race-0008") == (False, True, "Expert")
    assert verdict("smr/demo-race-0001") == (True, False, "Hard")
