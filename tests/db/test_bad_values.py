"""One bad value costs only itself."""

import csv

from benchmarks.datasets import SHARED
from seedrank.db import schema
from tests.factories import needs_shared
from tests.scrape.test_room_pages import (
    counted,
    site,  # noqa: F401
)


def test_a_time_of_zero_is_stored_and_left_out_and_the_rest_count(empty, site):  # noqa: F811
    room = site.add_race("zero", {"ann": 1, "bob": 4000, "cy": 4100})
    room["entrants"][0] |= {"finish_time": "P0DT00H00M00S", "comment": "gg \ud83d"}
    empty.run("sync")
    results = empty.json("race", "zero")["results"]
    assert {row["racer_id"]: (row["seconds"], row["reason_code"]) for row in results} == {
        "ann": (0, "too_fast"),
        "bob": (4000, None),
        "cy": (4100, None),
    }
    assert [entry.racer_id for entry in counted(empty)["smr/zero"].entries] == ["bob", "cy"]
    assert "time of zero" in empty.run("race", "zero")


def test_a_race_in_the_future_is_a_sync_problem_even_if_an_earlier_release_stored_it(empty, site):  # noqa: F811
    room = site.add_race("typo", {"ann": 4000})
    empty.run("sync")
    with empty.context.database.transaction() as connection:
        schema.migrate(connection, "0008", down=True)
    empty.rows("UPDATE store.races SET started_at = '2099-01-01' WHERE name = 'smr/typo'")
    true_start, room["started_at"] = room["started_at"], "2099-01-01T00:00:00Z"
    empty.run("sync")
    assert "smr/typo" not in counted(empty)
    assert "in the future" in empty.call("status").out
    room["started_at"] = true_start
    empty.run("sync")
    assert "smr/typo" in counted(empty) and not empty.rows("SELECT FROM dashboard.sync_problems")


@needs_shared
def test_short_races_among_long_ones_all_count(empty):
    file = SHARED / "inputs" / "two-lengths.csv"
    empty.run("import", file, "--league", "two")
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert empty.value("SELECT count(*) FROM dashboard.league_results WHERE counted") == len(rows)
