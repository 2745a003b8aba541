"""What the builder makes of a form, with no website."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.public.addresses import race_page
from seedrank.public.jobs import RatedLeague
from seedrank.site.web.builder import Form, address_of
from seedrank.site.web.overlay_options import parse_delay

ROOM = "smr/calm-ridley-1234"


def address(**typed):
    return address_of(Form(**typed), RatedLeague("main", {}, {}, [], [], []), [ROOM, "smr/wild-kraid-0007"])


@pytest.mark.parametrize("typed", ["600", "10m", "10:00", " 10 Min ", "0:10:00", "600s", "9m 60s", "10 minutes"])
def test_ten_minutes_is_ten_minutes_however_it_is_typed(typed):
    made = address(room=ROOM, delay=typed)
    assert (made.path, made.delay) == (f"/overlay/{ROOM}?delay=600", "Delayed by 10 minutes.")


@given(st.integers(0, 3600))
def test_every_way_to_write_a_delay_agrees(seconds):
    minutes, rest = divmod(seconds, 60)
    assert {parse_delay(each) for each in (seconds, f"{minutes}:{rest:02}", f"{minutes}m{rest}s")} == {seconds}


@pytest.mark.parametrize("typed", ["ten", "-1", "nan", "inf", "1,200", "10:0", "61m", "90:00", "10mm"])
def test_a_delay_that_cannot_be_used_gives_no_address(typed):
    made = address(room=ROOM, delay=typed)
    assert made.path is None and "delay" in made.fault


def test_the_delay_is_stated_even_when_there_is_none():
    stated = [address(room=ROOM, delay=each).delay for each in ("", "1", "90")]
    assert stated == [
        "Not delayed: results show as they happen.",
        "Delayed by 1 second.",
        "Delayed by 1 minute 30 seconds.",
    ]


@pytest.mark.parametrize(
    "typed",
    [
        ROOM,
        "Calm-Ridley-1234",
        f" <https://racetime.gg/{ROOM.upper()}> ",
        f"racetime.gg/{ROOM}/spectate",
        f"https://ratings.example.org/live/{ROOM}",
        f"localhost:8000/live/{ROOM}/?league=main",
        f"/overlay/{ROOM}?top=3",
        f"http://127.0.0.1:8000/api/v1/live/{ROOM}",
        "http://127.0.0.1:8000/overlay?league=main&room=smr%2Fcalm-ridley-1234&top=3",
        f"https://ratings.example.org/leagues/main/{race_page(ROOM)}",
    ],
)
def test_any_address_of_a_room_is_taken(typed):
    made = address(room=typed)
    assert (made.path, made.fault, made.caution) == (f"/overlay/{ROOM}", None, None)


def test_an_overlay_that_is_pasted_keeps_its_delay():
    assert address(room=f"http://localhost/overlay/{ROOM}?delay=600").path == f"/overlay/{ROOM}?delay=600"


@pytest.mark.parametrize("typed", ["smr/calm-ridly-1234", "https://racetime.gg/smr/calm-ridley-1243", "ridley"])
def test_a_room_that_is_not_open_is_said_not_to_be_and_close_ones_are_offered(typed):
    made = address(room=typed)
    assert made.close == [ROOM] and (made.fault or "is not open" in made.caution)


def test_racers_are_not_dropped_for_a_room_that_is_still_filled_in():
    made = address(room=ROOM, racer=["Ann#1234", " ", "Bo"], mode="Expert Tricky")
    assert made.path == "/overlay/main?racer=Ann%231234&racer=Bo&mode=Expert+Tricky"
    assert "room is left out" in made.caution


def test_racers_and_events_can_be_followed():
    assert address(racer=["Ann"], following=True, delay="1m").path == "/overlay/main?follow=Ann&delay=60"
    assert address(event="Cup", top="2").path == "/overlay/main?event=Cup&top=2"
    assert address(event="Cup", racer=["Ann"]).path == "/overlay/main?event=Cup&follow=Ann"
