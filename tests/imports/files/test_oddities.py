from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seedrank.imports.files.results.oddities import slow_times, split_races, stray_dates
from seedrank.imports.files.results.races import read_results

NOW = datetime(2030, 1, 1, tzinfo=UTC)
in_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(rows):
    Path("in.csv").write_text(
        "race,date,racer,time\n" + "".join(f"{r},{d},p{n},{t}\n" for n, (r, d, t) in enumerate(rows))
    )
    return read_results([Path("in.csv")], NOW)


@pytest.mark.parametrize(
    ("times", "usual", "odd"),
    [
        ("3600 3700 3800 3900 118000", None, [4]),
        ("1:00:00 1:00:00 1:05:00 12:00:00 29:00:00", None, []),
        ("0:20:20 25:25:00", None, [1]),
        ("0:20:20 25:25:00 26:09:00 27:35:00", None, [1, 2, 3]),
        ("25:25:00 26:09:00", None, [0, 1]),
        ("5:25:00 6:09:00", 330, [0, 1]),
        ("25:25:00 26:09:00", 90000, []),
        ("25:25:10 26:09:44", None, []),
        ("5 3600", 3500, []),
    ],
)
def test_times_far_over_their_races_median(times, usual, odd):
    found = slow_times(read(("a", "2025-01-01", time) for time in times.split()), usual)
    assert [place.line - 2 for each in found for place in each.places] == odd


@pytest.mark.parametrize(
    ("days", "odd"), [([0, 3, 6, 20], False), ([0, 0, 1, 1], False), ([0, 0, 7, 7], True), ([0, 1, 365], True)]
)
def test_runs_of_one_race_may_start_apart_within_reason(days, odd):
    races = read(("a", date(2025, 1, 1) + timedelta(days=day), 100) for day in days)
    assert bool(list(split_races(races, {}))) == odd


def strays(days, now=NOW):
    races = read((f"{n}th race", date(2022, 1, 1) + timedelta(days=day), 100) for n, day in enumerate(days))
    return [each.places[0].line - 2 for each in stray_dates(races, {}, now)]


@in_a_folder
@given(st.integers(4, 20), st.sampled_from([1, 7, 14]), st.sampled_from([-365, 365]), st.booleans(), st.data())
def test_any_one_race_a_year_out_is_found(count, step, error, newest_first, data):
    days, wrong = [n * step for n in range(count)], data.draw(st.integers(0, count - 1))
    days = days[::-1] if newest_first else days
    assert strays(days) == []
    days[wrong] += error
    assert strays(days) == [wrong]


@in_a_folder
@given(st.lists(st.tuples(st.integers(60, 700), st.integers(2, 6)), min_size=1, max_size=3))
def test_seasons_after_any_break_are_no_mistake(seasons):
    days = [0, 7]
    for pause, count in seasons:
        days += [days[-1] + pause + 7 * week for week in range(count)]
    assert strays(days) == strays(days[::-1]) == []


def test_a_seasons_first_race_and_yearly_events_are_no_mistake():
    assert strays([0, 7, 14, 21, 365]) == strays([0, 7, 14, 600]) == strays([0, 365, 730, 1095]) == []
    assert strays([0, 7, 14, 386]) == [3]
    assert strays([0, 7, 14, 386], datetime(2023, 1, 25, tzinfo=UTC)) == []
