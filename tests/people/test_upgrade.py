"""Corrections that release 0.1.0 stored.

It synced `site_at_release`; merged Old into New, excluded Old's entry and undid the merge; imported two races,
excluded one and hid Zedkin; and took Stayer for deleted when staff removed them from the race that Leaver's deletion
changed. Then it wrote the backup.
"""

from pathlib import Path

import pytest

from tests.people.scene import entries, every_view, racers, results_file, traces

BACKUP = Path(__file__).parents[1] / "db" / "released" / "0008-corrections.zip"


def site_at_release(site):
    site.add_race("one", {"old": 3000, "ann": 4000})
    site.add_race("two", {"new": 3100, "ann": 4000})
    site.add_race("early", {"stayer": 3200, "ann": 4000})
    for number in range(200):
        site.add_race(f"between-{number}", {"ann": 4000})
    site.add_race("both", {"ann": 4000, "leaver": None, "stayer": None})


@pytest.fixture
def upgraded(empty):
    empty.run("db", "restore", BACKUP)
    return empty


def test_reasons_become_private_and_hidden_names_are_masked_at_once(upgraded):
    assert traces(every_view(upgraded), "Zedkin", "splicing", "spoiler") == []
    assert [(row["race"], row["name"], row["reason"]) for row in upgraded.json("correct", "list")] == [
        (None, "Old", "A second account"),
        ("smr/one", "Old", "Suspected splicing"),
        ("import/cup/R1 (anonymous) vs Flo", None, "(anonymous) saw the spoiler"),
        (None, None, None),
    ]
    upgraded.run("correct", "undo", "4")
    assert upgraded.json("race", "R1 Zedkin vs Flo", "--league", "cup")["reason_code"] == "excluded"


def test_imported_racers_and_races_keep_their_keys(upgraded):
    races = [
        ("R1 Zedkin vs Flo", {("Zedkin", ""): 3000, ("Flo", "aB3x"): 3100}, 0),
        ("R2 Al vs Flo", {("Al", ""): 3300, ("Florence", "aB3x"): 3150}, 1),
    ]
    done = upgraded.json("import", results_file(*races, ids=True), "--league", "cup")
    assert done["unchanged"] == ["import/cup/R1 (anonymous) vs Flo", "import/cup/R2 Al vs Flo"]
    assert upgraded.value("SELECT racer_id FROM dashboard.racers WHERE name = 'Florence'") == "import/cup/aB3x"


def test_the_next_sync_mends_what_that_release_lost(upgraded, small_site):
    site_at_release(small_site)
    small_site.remove("stayer", "both")
    small_site.delete("leaver")
    assert entries(upgraded, "early")[0] == (None, 3200, True)
    upgraded.run("sync")
    assert entries(upgraded, "early")[0] == ("Stayer", 3200, True)
    assert entries(upgraded, "one")[0] == ("Old", 3000, False)
    assert "Leaver" not in racers(upgraded)
