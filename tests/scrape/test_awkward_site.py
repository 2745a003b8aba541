"""Recordings of racetime.gg's own code, before and after it rewrites its past."""

import json
from collections import Counter

import pytest

from benchmarks.datasets import SHARED
from tests.conftest import point_at
from tests.factories import needs_shared
from tests.sites import replaying

pytestmark = needs_shared
RECORDINGS = SHARED / "racetime" / "awkward"
SELECTED = (
    "SELECT race, racer_id, name, status, seconds, counted, reason_code FROM dashboard.league_results ORDER BY 1, 2, 5"
)


def synced(install, monkeypatch, *recordings, faults=0.0):
    with replaying(f"awkward/{recordings[0]}", faults) as (site, url):
        point_at(monkeypatch, url)
        for recording in recordings:
            site.load(RECORDINGS / recording)
            install.run("sync")
    return install


def test_the_database_converges_on_the_sites_truth(clone, empty_template, monkeypatch):
    expected = json.loads((RECORDINGS / "expected.json").read_text())
    install = synced(clone(empty_template), monkeypatch, "before", "after")
    stored = {row["race"]: row for row in install.rows("SELECT * FROM dashboard.races")}
    for slug, race in expected["races"].items():
        truth, row = race["after"], stored.get(f"smr/{slug}")
        assert bool(row) == (race["listing_change"] != "never_listed"), slug
        if row:
            facts = ("listed", "goal", "custom_goal", "team_race", "recorded")
            assert [row[fact] for fact in facts] == [truth[fact] for fact in facts], slug
            assert row["linked_seeds"] == [url.split("/")[-2] for url in race["seed_urls"]]
            results = install.rows(
                "SELECT racer_id, status, place, seconds FROM dashboard.results WHERE race = %s", row["race"]
            )
            true_results = [(e["user_id"], e["status"], e["place"], e["finish_seconds"]) for e in truth["entrants"]]
            assert Counter(tuple(result.values()) for result in results) == Counter(true_results), slug
    names = {
        row["racer_id"]: f"{row['name']}#{row['discriminator']}"
        for row in install.rows("SELECT * FROM dashboard.racers")
    }
    assert names[expected["renamed_user"]["user_id"]] == expected["renamed_user"]["after"]
    assert expected["deleted_user"]["user_id"] not in names
    assert install.rows(SELECTED) == synced(clone(empty_template), monkeypatch, "after").rows(SELECTED)


def test_a_fifth_of_replies_failing_changes_no_row(clone, empty_template, monkeypatch):
    clean = synced(clone(empty_template), monkeypatch, "after")
    faulty = synced(clone(empty_template), monkeypatch, "after", faults=0.2)
    for view in ("races", "results", "racers", "seed_settings", "race_selection", "sync_problems"):
        statement = f"SELECT * FROM dashboard.{view} v ORDER BY v::text"
        assert faulty.rows(statement) == clean.rows(statement)


@pytest.mark.slow
def test_odd_races_are_fitted_as_the_rules_say(empty, monkeypatch):
    synced(empty, monkeypatch, "after").run("refit", "--model", "hierarchical")
    ladder = empty.values("SELECT difficulty FROM dashboard.race_difficulties WHERE race LIKE 'smr/ladder-room%'")
    assert len(ladder) == 2 and ladder[0] == ladder[1]
    assert [row["name"] for row in empty.json("race", "deleted-users-5011")["results"]].count(None) == 2
    assert all(row["racer_id"] for row in empty.json("leaderboard"))
    assert [row["reason_code"] for row in empty.json("race", "twelve-seconds-5021")["results"]][:2] == [
        "too_fast",
        None,
    ]
    winner, *_, disqualified = empty.json("race", "dq-with-time-5009")["results"]
    assert (winner["place"], disqualified["status"], disqualified["seconds"]) == (1, "dq", None)
