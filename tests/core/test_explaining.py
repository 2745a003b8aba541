"""The figures of a rating change add up as they are displayed."""

from hypothesis import given
from hypothesis import strategies as st

from seedrank.core import explaining, text

skills = st.floats(-1, 1)


def shown(words):
    return round(10 * float(words.removesuffix("%")))


@given(skills, skills, st.lists(st.floats(-0.1, 0.1), max_size=4))
def test_effects_and_the_rest_make_the_move_which_is_the_gap_between_the_skills(before, after, effects):
    change = {"skill_before": before, "skill_after": after}
    move = shown(explaining.skill_move(change))
    assert move == shown(text.time_saved(after, 1)) - shown(text.time_saved(before, 1))
    own = sum(shown(text.time_saved(effect, 1)) for effect in effects)
    assert own == shown(explaining.joint_effect(effects))
    assert own + shown(explaining.rest_of_move(change, [*effects, None])) == move


def test_later_updates_lead_from_the_last_change_to_todays_rank():
    change = {"skill_before": 0.11, "skill_after": 0.1, "rank_before": 28, "rank_after": 31}
    assert explaining.drift_in_words(change, {"skill": 0.10001, "rank": 31}) == ""
    assert explaining.drift_in_words(change, {"skill": 0.105, "rank": 29}).endswith("+9.5% to +10.0%, rank 31 to 29.")
