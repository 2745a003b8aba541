from dataclasses import dataclass, field, replace
from datetime import timedelta, timezone
from decimal import Decimal

import pytest
from pydantic import create_model

from seedrank.core.digests import digest, erased_id, name_digest
from seedrank.core.records import short_digest
from tests.factories import START, counted_race, room, seed

RESULTS = {"ann": 3600.0, "bob": None}


def test_stored_digests_never_change():
    assert [digest(room(RESULTS)), digest(counted_race(0, RESULTS))] == [
        "7b11b82be9250ee776018f7b",
        "a594fee2c12a71dd1977fa08",
    ]
    assert [erased_id("ann"), name_digest("Ann#1234"), short_digest("ann")] == [
        "erased/49915e0d7d4b402e3017d010bc1c0e83",
        "1e0943bb4a257a9f73993c4263abeea2",
        "2d7ed522aeca",
    ]


def test_a_mode_or_a_forfeit_time_changes_a_digest():
    for race in (room(RESULTS), counted_race(0, RESULTS)):
        timed = [(race.entries[0], replace(race.entries[1], forfeit_seconds=seconds)) for seconds in (0.0, 60.0)]
        variants = [race, replace(race, mode="Open"), *(replace(race, entries=entries) for entries in timed)]
        assert len(set(map(digest, variants))) == 4


def test_a_record_may_be_renamed_and_reordered_and_gain_fields_with_defaults():
    @dataclass
    class Before:
        name: str
        seconds: float

    @dataclass
    class After:
        seconds: float
        name: str = field(repr=False)
        mode: str | None = None
        tags: list[str] = field(default_factory=list)

    model = create_model("Model", name=str, seconds=float, mode=(str, "Open"))
    assert digest(Before("Ann", 1.5)) == digest(After(1.5, "Ann")) == digest(model(name="Ann", seconds=1.5))
    assert digest(After(1.5, "Ann", tags=["async"])) != digest(After(1.5, "Ann")) != digest(After(1.5, "Bob"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (3600, 3600.0),
        (START, START.astimezone(timezone(timedelta(hours=2)))),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ({8, 0}, frozenset([0, 8])),
        ((1, 2), [1, 2]),
    ],
)
def test_equal_content_has_one_digest(one, other):
    assert digest(one) == digest(other)


def test_different_content_has_different_digests():
    values = [None, "", 0, 0.5, False, "0", [], [1, 2], [2, 1], [[1], 2], b"\xff", b"\xfe", Decimal("1.5"), START]
    values += [START.date(), seed(), seed(Objectives="Bosses"), float("inf"), "\ud800"]
    assert len(set(map(digest, values))) == len(values)
