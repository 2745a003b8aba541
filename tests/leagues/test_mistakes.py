import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.leagues.mistakes import too_fast

USUAL = {(f"long {n}", 0): 7200.0 for n in range(30)}


def left_out(times, share=0.25, mode=None, of_mode=()):
    finishes = USUAL | {("r", n): seconds for n, seconds in enumerate(times)}
    finishes |= {("same mode", n): seconds for n, seconds in enumerate(of_mode)}
    modes = {race: None if race.startswith("long") else mode for race, _ in finishes}
    return [finishes[key] for key in too_fast(finishes, modes, share)]


@pytest.mark.parametrize(
    ("times", "mistakes"),
    [
        ([1400, 1500, 1900, 7000], []),
        ([12, 1500, 1900], [12]),
        ([12, 13, 7000, 7100], [12, 13]),
        ([1500], [1500]),
        ([0, 12], [0, 12]),
        ([2000, 90000], []),
    ],
)
def test_a_time_must_be_far_under_both_the_league_and_its_race(times, mistakes):
    assert left_out(times) == mistakes


def test_a_lone_finisher_is_held_against_their_mode():
    assert left_out([1500], mode="Blitz", of_mode=[1400, 1600, 1700, 1800]) == []


def test_zero_is_a_mistake_at_any_share():
    assert left_out([0, 12], share=0) == [0]


@given(st.floats(5, 10**5), st.lists(st.floats(1, 3.9), min_size=2, max_size=9))
def test_finishers_near_one_another_always_count(scale, ratios):
    assert left_out([scale * ratio for ratio in ratios]) == []
