"""Failures that were reported against other rating systems, as small cases that `form` must get right."""

from dataclasses import replace

import numpy as np
import pytest

from seedrank.core.records import Eligibility, Entry
from seedrank.model.draws import RACER
from seedrank.model.forecasting.forecast import KEPT_DRAWS, forecast
from seedrank.model.interface import Lineup
from seedrank.model.models.form import FORM
from seedrank.model.summaries.entries import entry_rows
from seedrank.model.summaries.racers import skill_rows
from tests.factories import counted_race, fitted, simulated_races

pytestmark = pytest.mark.slow

YEAR = 365 * 86400
# Three Monte Carlo errors of a difference between two newcomers, whose skills have a deviation near 0.15.
SAMPLING_ERROR = 0.02
HISTORY = [
    *simulated_races(races=60),
    counted_race(20.5, {"little-known": 3500, "r5": 3500, "r6": 3330}),
    *(counted_race(day + 0.25, {"leader": 2100 + day, "r11": 2600, "r9": 2870}) for day in range(0, 28, 4)),
]
DISQUALIFIED = counted_race(61, {"r3": 3870, "r7": 3170}, "2")
LATER = [
    replace(DISQUALIFIED, entries=(*DISQUALIFIED.entries, *(Entry(f"dq{n}", "dq") for n in range(3)))),
    counted_race(62, {"r10": 2730, "r9": 2870, "little-known": 3560}, "2"),
    counted_race(63, {"r8": 2750, "r0": 4500}, "2"),
    counted_race(64, {"tie0": 3600, "first": 3200, "tie1": 3600, "last": 4100, "tie2": 3600}, "2"),
    counted_race(65, {"one-hit": 1900, "r4": 3680, "r6": 3330}, "2"),
]


@pytest.fixture(scope="module")
def before():
    return fitted(FORM, HISTORY)


@pytest.fixture(scope="module")
def after():
    return fitted(FORM, HISTORY + LATER)


def table(posterior):
    assert not posterior.diagnostics.failures
    return {row["racer_id"]: row for row in skill_rows(posterior, Eligibility())}


def skills(posterior, *racers):
    return np.array([table(posterior)[racer]["skill"] for racer in racers])


def odds(posterior, racers, later=0):
    lineup = Lineup.of_race(racers, "2", posterior.dataset.as_of + later)
    return forecast(FORM, posterior.draws.thinned(KEPT_DRAWS), lineup)


def test_disqualified_newcomers_are_equal_and_look_no_better_than_a_stranger(after):
    racers = ["dq0", "dq1", "dq2"]
    assert np.ptp(skills(after, *racers)) < SAMPLING_ERROR
    chances = odds(after, [*racers, "stranger"])
    assert (chances.p_beats[:3, 3] < chances.p_beats[3, :3]).all()
    talent = after.draws["talent"][:, after.draws.locate(RACER, racers).columns]
    assert talent.mean() < 0


def test_coming_last_as_expected_narrows_the_interval_and_does_not_lift_the_rating(before, after):
    old, new = table(before)["little-known"], table(after)["little-known"]
    assert new["skill_q95"] - new["skill_q05"] < old["skill_q95"] - old["skill_q05"]
    assert new["skill"] < old["skill"] + SAMPLING_ERROR / 2


def test_beating_a_weak_racer_in_a_good_time_does_not_lower_the_rating(before, after):
    assert skills(after, "r8") > skills(before, "r8")


def test_newcomers_with_one_time_get_one_estimate(after):
    tied = skills(after, "tie0", "tie1", "tie2")
    assert np.ptp(tied) < SAMPLING_ERROR
    assert skills(after, "last") < tied.min() < tied.max() < skills(after, "first")


def test_win_chances_in_a_field_of_thirteen_add_up(after):
    chances = odds(after, [*(f"r{n}" for n in range(12)), "stranger"])
    assert chances.p_win.shape == (13,)
    assert (chances.p_win > 0).all()
    assert chances.p_win.sum() + chances.p_no_finisher == pytest.approx(1, abs=1e-3)


def test_a_far_better_racer_is_a_heavy_favourite_in_either_order():
    rng = np.random.default_rng(1)
    times = np.exp(rng.normal(0, 0.15, (40, 1)) + rng.normal(0, 0.1, (40, 2))) * [3000, 4500]
    posterior = fitted(FORM, [counted_race(day, {"a": a, "b": b}, "2") for day, (a, b) in enumerate(times)])
    one_way, other_way = odds(posterior, ["a", "b"]), odds(posterior, ["b", "a"])
    assert not posterior.diagnostics.failures
    assert one_way.p_beats[0, 1] > 0.95
    assert one_way.p_beats[0, 1] + other_way.p_beats[0, 1] + one_way.p_no_finisher == pytest.approx(1, abs=1e-3)


def test_one_fast_win_is_provisional_and_shrunk(after):
    rows = table(after)
    assert rows["one-hit"]["provisional"]
    assert not rows["leader"]["provisional"]
    assert rows["r6"]["skill"] < rows["one-hit"]["skill"] < rows["leader"]["skill"]


def test_an_idle_leader_keeps_their_history_while_their_interval_widens(after):
    leader, as_of = after.dataset.racers.index("leader"), after.dataset.as_of
    now, one_year, five_years = (
        FORM.skills(after.draws, as_of + years * YEAR, np.random.default_rng(0))[:, leader] for years in (0, 1, 5)
    )
    assert now.std() * 1.03 < one_year.std() < five_years.std() / 1.1
    assert five_years.mean() == pytest.approx(now.mean(), abs=0.005)

    carried_on = [counted_race(70 + 30 * month, {"r11": 2600, "r9": 2870, "r5": 3500}, "2") for month in range(12)]
    row = table(fitted(FORM, HISTORY + LATER + carried_on))["leader"]
    assert not row["active"]
    assert row["race_count"] == 7
    assert row["skill"] == pytest.approx(table(after)["leader"]["skill"], abs=0.04)


@pytest.mark.parametrize(
    "results",
    [
        {"r11": 18 * 3600, "r5": 3500, "r6": 3330, "r2": 4070},
        {"little-known": 20 * 3600, "r5": 3500},
        {"little-known": 20 * 3600},
    ],
)
def test_a_finish_after_a_nights_sleep_moves_no_rating(before, results):
    racers = before.dataset.racers
    assert skills(fitted(FORM, [*HISTORY, counted_race(59.5, results, "2")]), *racers) == pytest.approx(
        skills(before, *racers), abs=SAMPLING_ERROR
    )


def test_an_effect_has_the_sign_of_its_result(after):
    results = {(race.name, entry.racer_id): entry.seconds for race in after.dataset.races for entry in race.entries}
    rows = entry_rows(after)
    signs = np.array(
        [np.sign(row["expected_seconds"] - (results[row["race"], row["racer_id"]] or np.inf)) for row in rows]
    )
    effects = np.array([row["skill_effect"] for row in rows])
    assert (signs * effects >= 0).all()
    assert (effects != 0).mean() > 0.85


def test_the_effect_of_a_racers_latest_entry_is_what_a_fit_without_it_shows():
    others = {"r4": 3680, "r6": 3330, "r5": 3500}
    without = fitted(FORM, [*HISTORY, counted_race(60, others, "2")])
    posterior = fitted(FORM, [*HISTORY, counted_race(60, others | {"leader": 1800}, "2")])
    effect = {(row["race"], row["racer_id"]): row["skill_effect"] for row in entry_rows(posterior)}
    [moved] = skills(posterior, "leader") - skills(without, "leader")
    assert moved > 0.01
    assert effect["race-60", "leader"] == pytest.approx(moved, rel=0.4)


def test_the_effect_of_a_time_that_may_be_a_breakthrough_is_about_what_it_moved(before):
    others = {"r4": 3680, "r6": 3330, "r5": 3500}
    posterior = fitted(FORM, [*HISTORY, counted_race(100, others | {"r2": 2035}, "2")])
    [effect] = [
        row["skill_effect"] for row in entry_rows(posterior) if (row["race"], row["racer_id"]) == ("race-100", "r2")
    ]
    moved = skills(posterior, "r2", "r4") - skills(before, "r2", "r4")
    assert effect == pytest.approx(moved[0] - moved[1], rel=0.5)
