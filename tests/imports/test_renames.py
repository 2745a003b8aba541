"""The rules by which a renamed race or a respelt racer is recognised."""

from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from seedrank.imports.renames import RaceResults, Result, renamed_racers, renamed_races, stand_ins
from tests.factories import START

OLD, NEW, SITE = ["ann", "bo", "cy"], ["new 1", "new 2"], "site account"
# So few results make ties and equal records common.
TIMES = st.sampled_from([None, 3600, 3700])
TABLES = st.lists(st.dictionaries(st.sampled_from([*OLD, SITE]), TIMES, min_size=1), min_size=1, max_size=3)


def as_races(table):
    return {
        f"W{week}": RaceResults(
            START + timedelta(weeks=week), [Result(who, "done" if t else "dnf", t) for who, t in race.items()]
        )
        for week, race in enumerate(table)
    }


@st.composite
def edits(draw):
    """Draw a table and a copy in which racers are respelt in every row, after which a few cells may slip."""
    before = draw(TABLES)
    leaving = draw(st.lists(st.sampled_from([*OLD, SITE]), unique=True, min_size=1, max_size=2))
    spelling = dict(zip(leaving, NEW, strict=False))
    after = [{spelling.get(who, who): seconds for who, seconds in race.items()} for race in before]
    slips = st.tuples(st.sampled_from(range(len(after))), st.sampled_from(OLD + NEW), TIMES | st.just("deleted"))
    for week, who, seconds in draw(st.lists(slips, max_size=2)):
        after[week] = {k: v for k, v in (after[week] | {who: seconds}).items() if v != "deleted"}
    return before, after


def record(table, racer):
    return {week: race[racer] for week, race in enumerate(table) if racer in race}


@settings(max_examples=500)
@given(edits())
def test_a_racer_is_followed_exactly_where_the_plain_rule_says(edit):
    before, after = edit
    fitting = [
        (old, new)
        for old in OLD
        for new in NEW
        if not record(after, old) and len(record(before, old)) >= 2 and record(before, old) == record(after, new)
    ]
    certain = {old: new for old, new in fitting if sum(old == a or new == b for a, b in fitting) == 1}
    assert renamed_racers(as_races(before), as_races(after), set(OLD), set(NEW)) == certain


@settings(max_examples=500)
@given(edits(), st.sampled_from([*OLD, SITE]))
def test_whoever_takes_over_a_hidden_racers_result_is_suspected(edit, hidden):
    before, after = edit
    takers = {
        who
        for was, now in zip(before, after, strict=True)
        for who, seconds in now.items()
        if hidden in was and hidden not in now and who not in was and seconds == was[hidden]
    }
    suspects = {each.racer for each in stand_ins(as_races(before), as_races(after), {hidden}, set(NEW))}
    assert takers <= suspects <= takers | set(NEW)


@given(st.permutations(range(5)))
def test_races_follow_their_results_through_any_renumbering(order):
    stored = as_races([{"ann": 3600 + week, "bo": 3700 + week, "cy": None} for week in range(4)])
    new_names = {name: f"W{week}" for name, week in zip(stored, order, strict=False)}
    found = {new_names[name]: race for name, race in stored.items()}
    assert renamed_races(stored, found, set()) == {old: new for old, new in new_names.items() if old != new}


def test_an_equal_time_or_the_same_forfeits_on_another_day_are_no_rename():
    for results in ({"ann": 3600, "bo": None}, {"ann": None, "bo": None}):
        first, second = as_races([results, results]).values()
        assert renamed_races({"A": first}, {"B": second}, set()) == {}
        assert renamed_races({"A": first}, {"B": first}, set()) == {"A": "B"}
