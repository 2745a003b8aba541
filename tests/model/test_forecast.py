from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from seedrank.model.dataset import Dataset
from seedrank.model.forecasting.finishes import Finishes
from seedrank.model.forecasting.forecast import forecast
from seedrank.model.forecasting.live import Progress, live_odds
from seedrank.model.forecasting.matches import Matches
from seedrank.model.forecasting.odds import odds_of
from seedrank.model.interface import Lineup
from tests.factories import counted_race
from tests.model.drifting import DRIFTING, simulate_times, synthetic_draws

DATASET = Dataset.of([counted_race(100, {f"r{n}": 4000 for n in range(150)})])
DRAWS = synthetic_draws(DATASET, None, 1000, np.random.default_rng(0))
NAN = np.nan


def lineup_of(racers):
    return Lineup.of_race(racers, "1", DATASET.as_of)


def assert_agrees_with(odds, seconds, tolerance):
    """`seconds` is races x starters, and infinite for a forfeit."""
    starters, finished = seconds.shape[1], np.isfinite(seconds)
    place = np.where(finished, seconds.argsort(axis=1).argsort(axis=1), starters)
    places = np.array([np.bincount(column, minlength=starters + 1)[:-1] for column in place.T]) / len(seconds)
    assert odds.p_places == pytest.approx(places, abs=tolerance)
    assert odds.columns["p_forfeit"] == pytest.approx(1 - finished.mean(axis=0), abs=tolerance)
    assert odds.columns["p_under"] == pytest.approx((seconds < 4200).mean(axis=0), abs=tolerance)
    for racer in range(min(starters, 13)):
        assert odds.p_beats[racer] == pytest.approx((seconds[:, [racer]] < seconds).mean(axis=0), abs=tolerance)
        own = seconds[finished[:, racer], racer]
        if len(own) and np.ptp(own):
            reached = [(own < odds.columns[f"seconds_q{percent:02}"][racer]).mean() for percent in (5, 50, 95)]
            assert reached == pytest.approx([0.05, 0.5, 0.95], abs=tolerance)
            assert (seconds[:, racer] < odds.columns["line_seconds"][racer]).mean() == pytest.approx(0.5, abs=tolerance)


@pytest.mark.parametrize("size", [1, 2, 13, 150])
def test_chances_add_up_and_agree_with_brute_force(size):
    lineup = lineup_of(DATASET.racers[-size:])
    predicted = forecast(DRIFTING, DRAWS, lineup)
    odds = odds_of(predicted, 4200)
    assert odds.columns["p_win"].sum() + odds.p_no_finisher == pytest.approx(1)
    assert odds.p_places.sum(axis=1) + odds.columns["p_forfeit"] == pytest.approx(np.ones(size))
    assert (odds.p_places.sum(axis=0) <= 1 + 1e-4).all()
    assert (odds.p_beats + odds.p_beats.T + predicted.p_both_forfeit)[~np.eye(size, dtype=bool)] == pytest.approx(1)
    seconds, finishes, _ = simulate_times(DRAWS, lineup, 60, np.random.default_rng(1))
    assert_agrees_with(odds, np.where(finishes, seconds, np.inf), tolerance=0.01)


def test_matches_at_once_are_what_each_pairs_own_forecast_gives():
    racers = ["r0", "r8", "r30", "r149"]
    matches = Matches(forecast(DRIFTING, DRAWS, lineup_of(racers)).outcomes)
    low, typical, line = matches.seconds([0.05, 0.5])
    for one, other in permutations(range(len(racers)), 2):
        own = forecast(DRIFTING, DRAWS, lineup_of([racers[one], racers[other]]))
        assert matches.played_out.p_beats[one, other] == pytest.approx(own.p_win[0], abs=0.002)
        assert matches.p_forfeit[one, other] == pytest.approx(own.p_forfeit[0], abs=0.002)
        assert [each[one, other] for each in (low, typical, line)] == pytest.approx(
            [own.seconds_at(0.05)[0], own.seconds_at(0.5)[0], own.line_seconds[0]], rel=0.015
        )
    assert line[0, 3] > 1.05 * line[0, 1]


@pytest.mark.parametrize(("wild_draws", "factor"), [(1, 1e9), (200, 30)])
def test_draws_with_a_wild_scale_leave_the_quantiles_right(wild_draws, factor):
    outcomes = forecast(DRIFTING, DRAWS, lineup_of(["r0", "r8"])).outcomes
    scale = outcomes.times.scale * np.where(np.arange(DRAWS.count) < wild_draws, factor, 1)[:, None]
    finishes = Finishes(replace(outcomes, times=replace(outcomes.times, scale=scale)))
    for share in (0.05, 0.5, 0.95):
        assert finishes.share_by(np.log(finishes.seconds_at(share))) == pytest.approx(share, abs=0.001)


def test_there_is_no_line_where_a_forfeit_is_likelier():
    hopeless = DRAWS.adding("racer", level=DRAWS["level"] - 1)
    assert np.isnan(forecast(DRIFTING, hopeless, lineup_of(["r0"])).line_seconds).all()


def live(racers, seconds, forfeited, elapsed):
    progress = Progress(np.array(seconds, dtype=float), np.array(forfeited, dtype=bool), elapsed)
    return live_odds(DRIFTING, DRAWS, lineup_of(racers), progress, 4200)


def test_live_odds_start_where_the_forecast_stands():
    field = ["r0", "r5", "r9"]
    before = odds_of(forecast(DRIFTING, DRAWS, lineup_of(field)))
    assert (live(field, [NAN] * 3, [0] * 3, 0).p_places == before.p_places).all()
    assert live(field, [NAN] * 3, [0] * 3, 1).p_places == pytest.approx(before.p_places, abs=0.015)


@pytest.mark.parametrize(("first_finish", "clock"), [(3700, 3900), (NAN, 3900)])
def test_live_odds_agree_with_rejection_sampling(first_finish, clock):
    field, rng = ["r9", "r0", "r5", "newcomer", "r2"], np.random.default_rng(2)
    seconds, finishes, ends = simulate_times(DRAWS, lineup_of(field), 200 if np.isnan(first_finish) else 3000, rng)
    first = (
        ends[:, 0] > clock
        if np.isnan(first_finish)
        else finishes[:, 0] & (abs(seconds[:, 0] / first_finish - 1) < 0.03)
    )
    matches = first & (ends[:, 1:4] > clock).all(axis=1) & ~finishes[:, 4] & (ends[:, 4] < clock)
    assert matches.sum() > 5000
    results = np.where(finishes, seconds, np.inf)[matches]
    if not np.isnan(first_finish):
        results[:, 0] = first_finish
    assert_agrees_with(
        live(field, [first_finish, NAN, NAN, NAN, NAN], [0, 0, 0, 0, 1], clock), results, tolerance=0.025
    )


def test_nothing_goes_to_someone_already_beaten():
    odds = live(["r0", "r9", "r5"], [5000, NAN, NAN], [0, 0, 1], 0)
    assert odds.columns["p_win"].tolist() == [1, 0, 0]
    assert odds.columns["seconds_q05"][1] > 5000


@pytest.mark.parametrize("clock", [10**5, 10**8])
def test_a_clock_far_past_every_likely_finish_still_gives_odds(clock):
    odds = live(["r0", "r9"], [NAN, NAN], [0, 0], clock)
    assert odds.columns["p_win"].sum() + odds.p_no_finisher == pytest.approx(1)
    assert (odds.columns["seconds_q50"] > clock).all()


def test_a_race_that_is_over_has_its_result_with_ties_shared():
    assert live(["r0", "r1", "r2"], [60, 60, NAN], [0, 0, 1], 0).columns["p_win"].tolist() == [0.5, 0.5, 0]
    assert live(["r0", "r1"], [NAN, NAN], [1, 1], 100).p_no_finisher == 1
