import json
from dataclasses import replace

import numpy as np
import pytest
import scoringrules

from benchmarks.datasets import timed_races
from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.processes.programs import executable
from seedrank.core.records import Entry
from seedrank.core.settings import load_settings
from seedrank.model.interface import Outcomes
from seedrank.model.models.form import FORM
from seedrank.model.sampling.fitting import FitOptions
from seedrank.model.times import LogGamma, LogTimes
from seedrank.ratings.evaluation import baselines
from seedrank.ratings.evaluation.backtest import backtest, blocks
from seedrank.ratings.evaluation.backtest_rows import difference_rows
from seedrank.ratings.evaluation.race_scores import RaceScore, score_order, score_race
from tests.factories import counted_race, needs_shared, room, simulated_races

RACES = simulated_races(races=24, racers=8, field=4)


def value(result, forecaster, metric):
    return next(row["value"] for row in result.scores if (row["forecaster"], row["metric"]) == (forecaster, metric))


def test_blocks_follow_the_protocol():
    races = simulated_races(races=146, field=2)
    assert [(block[0], len(block)) for block in blocks(races)] == [(54 + 16 * n, 16) for n in range(5)] + [(134, 12)]
    assert blocks(races, None) == [[n] for n in range(54, 146)]


def test_races_that_inform_are_never_scored_and_every_baseline_learns_from_them():
    others = [replace(race, name=f"other-{n}", role="informs") for n, race in enumerate(simulated_races(24, 8, 4, 1))]
    alone, informed = backtest(RACES, []), backtest([*RACES, *others], [])

    def scored(result):
        scores = (score for own in result.races.values() for score in own)
        return [(score.race, count) for score in scores for _, count in score.totals.values()]

    assert scored(informed) == scored(alone)
    for baseline in ("openskill", "racetime.gg"):
        assert value(informed, baseline, "pair_log_loss") != value(alone, baseline, "pair_log_loss")


def test_the_first_fit_waits_for_a_finish():
    races = [counted_race(day, {"a": 4000 if day > 3 else None, "b": None}) for day in range(8)]
    assert blocks(races, 1) == [[5, 6, 7]]
    for too_few in (races[:5], []):
        with pytest.raises(TooLittleDataError):
            blocks(too_few)
    with pytest.raises(InputError):
        blocks(races, 0)


def test_ties_and_double_forfeits_are_not_scored():
    race = counted_race(0, {"a": 100, "b": 100, "c": None, "d": None})
    p_beats = np.array([[0, 0.5, 0.6, 0.2], [0.4, 0, 0.45, 0.8], [0.2, 0.45, 0, 0.1], [0.6, 0.2, 0.1, 0]])
    totals = score_order(race, p_beats, np.array([0.3, 0.1, 0.2, 0.2])).totals
    assert totals["pair_log_loss"] == pytest.approx((-np.log(0.75 * 0.25 * 0.5 * 0.8), 4))
    assert totals["pair_wrong_order"] == (1.5, 4)
    assert totals["winner_log_loss"] == pytest.approx((np.log(2), 1))


def lognormal_model(p_forfeit):
    """Everyone's times are lognormal, with a median of 4,000 s and a deviation of 0.1."""

    def outcomes(draws, lineup, rng):
        size = (4000, len(lineup.racers))
        noise = LogGamma(np.full((size[0], 1), 1e7), 1)
        times = LogTimes(np.full(size, np.log(4000)), np.full(size, 0.1), noise)
        return Outcomes(p_forfeit and np.full(size, p_forfeit), times, np.zeros(size))

    return replace(FORM, outcomes=outcomes)


def test_times_and_forfeits_get_their_textbook_scores():
    scores = score_race(lognormal_model(0.2), None, counted_race(0, {"a": 4100, "b": 5000, "c": None})).values
    low, high = 4000 * np.exp(0.1 * 1.645 * np.array([-1, 1]))
    exact = scoringrules.crps_lognormal(np.array([4100, 5000]), np.log(4000), 0.1)
    assert scores["time_crps"] == pytest.approx(exact, rel=0.03)
    assert scores["time_interval_score"] == pytest.approx(high - low + np.array([0, 20 * (5000 - high)]), rel=0.01)
    assert list(scores["time_coverage"]) == [1, 0]
    assert scores["forfeit_log_loss"] == pytest.approx(-np.log([0.8, 0.8, 0.2]))


@pytest.mark.parametrize(
    ("results", "pairs"), [({"a": 4100, "b": None}, 1), ({"a": None, "b": None}, 0), ({"a": 9}, 0)]
)
def test_a_model_without_forfeits_is_scored_on_the_rest(results, pairs):
    totals = score_race(lognormal_model(None), None, counted_race(0, results)).totals
    assert "forfeit_log_loss" not in totals
    assert totals["pair_log_loss"] == pytest.approx((pairs * np.log(2), pairs), abs=1e-3)
    assert totals["time_crps"][1] == sum(map(bool, results.values()))


def test_intervals_resample_whole_races():
    gaps = np.random.default_rng(0).normal(0.1, 1, 100)

    def scored(values):
        return [RaceScore(str(n), {"pair_log_loss": np.full(50, v)}, np.empty(0)) for n, v in enumerate(values)]

    row = difference_rows({"one": scored(gaps), "other": scored(0 * gaps)})[0]
    assert row["difference"] == pytest.approx(gaps.mean())
    assert row["high"] - row["low"] == pytest.approx(2 * 1.645 * gaps.std() / 10, rel=0.1)


def test_without_trueskill_the_site_is_left_out_with_a_reason(monkeypatch):
    monkeypatch.setattr(baselines, "find_spec", lambda name: None)
    result = backtest(RACES, [])
    assert {row["forecaster"] for row in result.scores} == {"openskill"}
    assert "seedrank[trueskill]" in result.left_out["racetime.gg"]


def test_the_sites_own_scores_need_no_trueskill_and_are_frozen_like_any_rating(monkeypatch):
    monkeypatch.setattr(baselines, "find_spec", lambda name: None)

    races = simulated_races(races=120, racers=8, field=4)

    def loss(points):
        """`points` gives a racer's score after a day's race."""
        rooms = [
            replace(
                room(day=day),
                entries=tuple(
                    Entry(f"r{n}", "dnf", site_score=900, site_score_change=points(day, n) - 900) for n in range(8)
                ),
            )
            for day in range(len(races))
        ]
        result = backtest(races, [], 1, further_baselines=baselines.reported_baselines(rooms))
        assert not result.left_out
        return value(result, "racetime.gg", "pair_log_loss")

    assert loss(lambda day, n: 1000) == pytest.approx(np.log(2), abs=0.01)
    assert loss(lambda day, n: 800 + 50 * n) < 0.67
    assert loss(lambda day, n: 800 + 50 * n * (day < 45)) == loss(lambda day, n: 800 + 50 * n)
    assert baselines.reported_baselines([room()]) == []


def test_baselines_start_at_even_odds_where_no_pair_has_met():
    races = [counted_race(0, {"a": 4000}), counted_race(1, {"a": 4000, "b": 4100})]
    assert value(backtest(races, []), "openskill", "pair_log_loss") == pytest.approx(np.log(2))


@needs_shared
@pytest.mark.parametrize(
    ("name", "updates", "loss"), [("case_study", 6, 0.4932), ("case_study", None, 0.4800), ("alttpr", 6, 0.5911)]
)
def test_the_site_baseline_matches_an_independent_computation(name, updates, loss):
    result = backtest(timed_races(name), [], updates)
    assert value(result, "racetime.gg", "pair_log_loss") == pytest.approx(loss, abs=1e-4)


@pytest.mark.slow
def test_changing_a_later_race_changes_no_earlier_forecast():
    models = [(FORM, FitOptions(executable(FORM.program, load_settings())))]
    changed = [*RACES[:16], counted_race(16, {"r0": 1500, "r7": 9000, "new": None}, "2"), *RACES[17:]]
    one, other = (backtest(races, models, 2) for races in (RACES, changed))

    def rows(result, days):
        names = {f"race-{day}" for day in days}
        return [(who, each.totals) for who, scores in result.races.items() for each in scores if each.race in names]

    assert blocks(RACES, 2) == [list(range(9, 17)), list(range(17, 24))]
    assert {who for who, _ in rows(one, range(9, 16))} == {"form", "racetime.gg", "openskill"}
    assert rows(one, range(9, 16)) == rows(other, range(9, 16))
    assert rows(one, [17]) != rows(other, [17])
    assert len(one.fits + other.fits) == 4
    assert not any(row["gate_failures"] for row in one.fits)
    json.dumps(vars(one) | {"races": rows(one, range(24))}, allow_nan=False)
