from dataclasses import replace

from seedrank.db.bulk import digest
from tests.factories import counted_race, room

RESULTS = {"ann": 3600.0, "bob": None}


def test_a_race_with_no_mode_or_forfeit_time_has_the_digest_that_the_first_release_stored():
    assert [digest(room(RESULTS)), digest(counted_race(0, RESULTS))] == [
        "78536a89a1639d25d9b5db86",
        "f860256968ef5e5a14aa8c45",
    ]


def test_a_mode_or_a_forfeit_time_changes_a_digest():
    for race in (room(RESULTS), counted_race(0, RESULTS)):
        timed = [(race.entries[0], replace(race.entries[1], forfeit_seconds=seconds)) for seconds in (0.0, 60.0)]
        variants = [race, replace(race, mode="Open"), *(replace(race, entries=entries) for entries in timed)]
        assert len(set(map(digest, variants))) == 4
