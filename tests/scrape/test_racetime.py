import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.errors import InputError, SiteError
from seedrank.core.records import Racer
from seedrank.live.jobs.rooms import refusal
from seedrank.scrape.sites.racetime import parse_page, parse_room, room_name
from seedrank.service.demo.pages import room_json
from tests.factories import room

RACERS = {name: Racer(name, name.title()) for name in ("ann", "bob", "cy", "di")}
times = st.none() | st.integers(5 * 10**6, 72 * 3600 * 10**6).map(lambda microseconds: microseconds / 1e6)
junk = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), lambda inner: st.lists(inner), max_leaves=3)


def page_of(*rooms):
    return parse_page(json.dumps({"count": len(rooms), "num_pages": 1, "races": rooms}).encode(), "smr")


@given(st.dictionaries(st.sampled_from(list(RACERS)), times, min_size=1), st.randoms())
def test_results_are_read_exactly_in_whatever_order_they_come(results, random):
    written = room_json(room(results), RACERS)
    [race] = page_of(written).races
    assert {entry.racer_id: entry.seconds for entry in race.entries} == results
    random.shuffle(written["entrants"])
    assert page_of(written).races == [race]


@given(st.data())
def test_one_damaged_race_never_costs_another(data):
    good, damaged = room_json(room(day=1), RACERS), room_json(room(day=2), RACERS)
    part = data.draw(
        st.sampled_from([damaged, damaged["goal"], damaged["entrants"][0], damaged["entrants"][0]["user"]])
    )
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(junk)
    page = page_of(damaged, good)
    assert page.races[-1] == page_of(good).races[0]
    assert len(page.races) + len(page.unreadable) == 2


def test_a_disqualified_time_is_no_finish():
    written = room_json(room(), RACERS)
    written["entrants"][0] |= {"status": {"value": "dq"}, "place": None}
    entries = page_of(written).races[0].entries
    assert [(entry.racer_id, entry.status, entry.seconds) for entry in entries] == [
        ("bob", "done", 4000),
        ("ann", "dq", None),
    ]


def test_a_fault_never_quotes_a_name():
    written = room_json(room(), RACERS)
    written["entrants"][0]["user"]["name"] = ["Secret Name"]
    assert "Secret" not in page_of(written).unreadable["smr/race-0"]


def test_nul_is_stripped():
    assert page_of(room_json(room({"ann": 60}), {"ann": Racer("ann", "A\0nn")})).racers[0].name == "Ann"


@pytest.mark.parametrize("field", ["comment", "place", "score", "score_change"])
@pytest.mark.parametrize("value", ["gg \ud83d", 10**30, float("nan"), []])
def test_a_bad_value_that_a_result_can_do_without_costs_nothing(field, value):
    written = room_json(room(), RACERS)
    written["entrants"][0][field] = value
    assert page_of(written).races == page_of(room_json(room(), RACERS)).races


def test_half_a_surrogate_pair_is_replaced_wherever_it_stands():
    written = room_json(room(goal="Go\udc00"), {**RACERS, "ann": Racer("ann", "Ann \ud83d")})
    written["info"] += " \ud83d"
    page = page_of(written)
    assert (page.racers[0].name, page.races[0].goal, page.races[0].seeds) == ("Ann ?", "Go?", ("s",))


@pytest.mark.parametrize("moment", ["started_at", "ended_at"])
def test_a_race_in_the_future_is_a_problem(moment):
    page = page_of(room_json(room(), RACERS) | {moment: "2099-01-01T20:00:00Z"}, room_json(room(day=1), RACERS))
    assert page.unreadable == {"smr/race-0": "it is dated 2099-01-01, which is in the future"}
    assert len(page.races) == 1


def test_a_disguise_is_never_taken_for_a_deleted_account():
    written = room_json(room(), RACERS)
    written["entrants"][0]["user"]["id"] = ""
    page = page_of(written)
    assert (page.races, page.racers, list(page.unreadable)) == ([], [], ["smr/race-0"])


def hiding_room(state, **changes):
    written = room_json(room(), RACERS) | {"status": {"value": state}, "hide_entrants": True} | changes
    return parse_room(json.dumps(written).encode())


@pytest.mark.parametrize("state", ["open", "invitational", "pending", "in_progress"])
@pytest.mark.parametrize("changes", [{}, {"entrants": []}])
def test_a_room_that_hides_its_entrants_names_nobody_even_if_they_have_ids(state, changes):
    found = hiding_room(state, **changes)
    assert (found.hides_entrants, found.starters, found.race) == (True, [], None)
    assert "hidden until it ends" in refusal(found)


@pytest.mark.parametrize("state", ["finished", "cancelled"])
def test_entrants_are_revealed_when_their_room_ends(state):
    found, plain = hiding_room(state), hiding_room(state, hide_entrants=False)
    assert (found.hides_entrants, found.disguises, plain.disguises) == (False, True, False)
    assert found.race and (found.race, found.starters) == (plain.race, plain.starters)


def test_deep_nesting_is_refused():
    with pytest.raises(SiteError, match="nested"):
        parse_page(b'{"count": 1, "num_pages": 1, "races": ' + b"[" * 100_000, "smr")


@pytest.mark.parametrize(
    "address",
    [
        "https://racetime.gg/smr/a-b-1",
        "racetime.gg/smr/a-b-1/spectate?x=1",
        " smr/a-b-1/",
        "racetime.gg:443/smr/a-b-1",
        "localhost:8000/smr/a-b-1",
        "http://[::1]:8000/smr/a-b-1#chat",
    ],
)
def test_room_addresses(address):
    assert room_name(address) == "smr/a-b-1"


@pytest.mark.parametrize(
    "address", ["a-b-1", "http://[", "//]", "http://[x]/smr/a-b-1", "http://a\u2100b/smr/a-b-1", "[:1/"]
)
def test_a_bare_word_or_a_broken_address_is_no_room(address):
    with pytest.raises(InputError, match="not a room"):
        room_name(address)
