from datetime import timedelta

from seedrank.service.collapse import collapse
from tests.factories import START

VERDICTS = {
    ".": {"included": True, "reason": None, "admitted_by": None},
    "o": {"included": False, "reason": "Its goal is Other.", "admitted_by": 'goal = "Other"'},
    "n": {"included": False, "reason": "Its goal is MR 6.", "admitted_by": 'goal = "MR 6"'},
}


def timeline(days, revision=0):
    """A character a day, oldest first; a space is a day without a race."""
    races = [
        VERDICTS[c] | {"started_at": START + timedelta(days=n), "revision": revision}
        for n, c in enumerate(days)
        if c != " "
    ]
    return races[::-1]


def test_a_renamed_goal_is_named_with_the_setting_that_admits_it():
    assert 'goal = "MR 6"' in collapse(timeline("..o" * 30 + "nno" * 6))


def test_a_straggler_does_not_silence_the_alarm_and_neither_does_time():
    assert collapse(timeline("..o" * 30 + "nno" * 6 + ".nn"))
    assert collapse(timeline("..o" * 30 + "nno" * 300))


def test_a_rename_that_takes_every_old_race_raises_it_too():
    assert 'goal = "MR 6"' in collapse(timeline("n" * 30, revision=2))


def test_ordinary_and_quiet_leagues_raise_nothing():
    assert collapse(timeline("..o" * 30 + "nnnn")) is None
    assert collapse(timeline("..o" * 30 + "  o" * 40)) is None
    assert collapse(timeline("o" * 30)) is None
    assert collapse(timeline("..o" * 30 + "n" * 12 + "..o" * 5)) is None
