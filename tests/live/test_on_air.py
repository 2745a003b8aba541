"""Which room an overlay that follows shows."""

from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.records import Racer
from seedrank.live.on_air import room_on_air
from seedrank.live.records import Attendance, Roster
from tests.factories import START


def moment(seconds):
    return START + timedelta(seconds=seconds)


def room(opened, *changes):
    """Each change is a second, a state, and the racers, of whom those in capitals have a result."""
    rosters = [
        Roster(
            moment(at),
            state,
            tuple(Racer(each, each) for each in racers.lower()),
            len(racers),
            frozenset(each.lower() for each in racers if each.isupper()),
        )
        for at, state, racers in changes
    ]
    return Attendance(moment(opened), tuple(rosters))


def shown(rooms, followed, *seconds):
    return [room_on_air(rooms, lambda _, roster: set(followed) <= roster.ids, moment(at), followed) for at in seconds]


def test_a_racer_is_followed_into_a_room_then_to_its_result_then_nowhere_until_the_next():
    rooms = {
        "one": room(0, (0, "open", "b"), (10, "open", "ab"), (20, "in_progress", "ab"), (100, "finished", "AB")),
        "two": room(300, (400, "open", "ac")),
    }
    assert shown(rooms, "a", 5, 10, 99, 100, 219, 220, 399, 400) == [None, *["one"] * 4, None, None, "two"]
    assert shown(rooms, "ac", 50, 100, 400) == [None, None, "two"]


def test_a_result_gives_way_at_once_to_a_room_that_is_entered_after_it():
    rooms = {"one": room(0, (0, "in_progress", "ab"), (100, "finished", "AB")), "two": room(0, (105, "open", "a"))}
    assert shown(rooms, "a", 104, 105) == ["one", "two"]


def test_the_room_that_opened_first_stays_and_its_result_is_seen_before_the_next():
    rooms = {
        "a-brief": room(5, (5, "in_progress", "ef"), (50, "finished", "EF")),
        "b-later": room(9, (9, "in_progress", "cd"), (160, "finished", "CD")),
        "c-first": room(0, (9, "in_progress", "ab"), (100, "finished", "AB")),
    }
    assert shown(rooms, "", 9, 50, 100, 119, 120, 170, 280) == [*["c-first"] * 4, "b-later", "b-later", None]


def test_a_racer_who_has_finished_is_followed_on_and_not_called_back_for_the_result():
    rooms = {
        "big": room(0, (0, "in_progress", "abc"), (50, "in_progress", "Abc"), (100, "finished", "ABC")),
        "next": room(60, (70, "open", "a")),
    }
    assert shown(rooms, "a", 60, 70, 100) == ["big", "next", "next"]


def test_a_room_that_is_left_or_cancelled_has_no_result():
    rooms = {
        "left": room(0, (0, "open", "ab"), (10, "in_progress", "bc"), (20, "finished", "BC")),
        "cancelled": room(30, (30, "open", "ab"), (40, "cancelled", "ab")),
    }
    assert shown(rooms, "a", 9, 10, 20, 30, 40) == ["left", None, None, "cancelled", None]


_changes = st.lists(
    st.tuples(
        st.integers(0, 300), st.sampled_from(["open", "in_progress", "finished"]), st.sampled_from(["ab", "Ab", "bc"])
    ),
    unique_by=lambda change: change[0],
    max_size=4,
).map(sorted)


@given(st.lists(st.tuples(st.integers(0, 300), _changes), max_size=4), st.integers(0, 400))
def test_nothing_later_than_the_moment_bears_on_the_choice(played, at):
    whole = {str(n): room(opened, *changes) for n, (opened, changes) in enumerate(played)}
    past = {str(n): room(opened, *(c for c in changes if c[0] <= at)) for n, (opened, changes) in enumerate(played)}
    assert shown(whole, "a", at) == shown({name: each for name, each in past.items() if each.rosters}, "a", at)
