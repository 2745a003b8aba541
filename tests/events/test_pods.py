"""Pods, pairings and title odds. Letters stand for seeds, so that a pod reads as a word."""

import numpy as np
import pytest

from seedrank.events.pods.odds import TOP_FOUR, Events, qualifiers, recorded_places, title_odds
from seedrank.events.pods.pairings import StrengthPrior, pairings
from seedrank.events.pods.rules import Recorded, run
from seedrank.model.forecasting.forecast import Forecast
from seedrank.model.interface import Outcomes
from seedrank.model.times import LogGamma, LogTimes
from tests.events.test_standings import games

SIXTEEN = "abcdefghijklmnop"


def favourite_wins(one, other):
    return {min(one, other): 1, max(one, other): 2}


def outcomes(skills, p_forfeit=0.0, draws=200):
    location = 8 - np.tile(skills, (draws, 1)).astype(float)
    times = LogTimes(location, np.full((draws, 1), 0.1), LogGamma(np.full((draws, 1), 50.0), -1))
    return Outcomes(np.zeros_like(location) + p_forfeit, times, -location)


def pods(stage):
    return ["".join(pod) for pod in stage.pods]


def test_sixteen_are_snaked_regrouped_by_wins_and_cut_to_four():
    progress = run(SIXTEEN, 2, favourite_wins)
    assert [pods(stage) for stage in progress.stages[:2]] == [
        ["ahip", "bgjo", "cfkn", "delm"],
        ["abcd", "efgh", "ijkl", "mnop"],
    ]
    assert [pods(stage) for stage in progress.stages[2:]] == [["ad", "bc"], ["ab"]]
    assert progress.champion == "a"


def test_wins_outrank_seeding():
    progress = run(SIXTEEN[::-1], 2, favourite_wins)
    assert pods(progress.stages[1])[0] == "dcba"
    assert progress.champion == "a"


@pytest.mark.parametrize("count", [*range(2, 20), 101])
def test_any_number_of_entrants_all_play_and_the_best_wins(count):
    seeding = [f"{number:03}" for number in range(count)]
    progress = run(seeding, 3, favourite_wins)
    for stage in progress.stages[:3]:
        assert sorted(racer for pod in stage.pods for racer in pod) == seeding
        assert {len(pod) for pod in stage.pods} <= ({3, 4} if count > 5 else {count})
    assert progress.champion == "000"


def test_recorded_results_stop_at_the_first_unfinished_stage():
    referee = Recorded(games("ba ac ad bc bd cd ab"))
    progress = run("abcd", 2, referee)
    assert [stage.finished for stage in progress.stages] == [True, False]
    assert [game.winner for game in progress.stages[1].games if game.result] == ["a"]
    assert (progress.champion, referee.unused()) == (None, [])


def test_a_level_bracket_game_goes_to_the_higher_qualifier():
    assert run("ab", 1, Recorded([{"b": 1, "a": 2}, {"a": 1, "b": 1}])).champion == "b"


@pytest.mark.parametrize("count", [*range(2, 12), 16, 23, 70])
@pytest.mark.parametrize("rounds", [1, 2, 4])
def test_events_played_at_once_end_as_each_does_alone(count, rounds):
    """With ties, forfeits, and results on record for pairs that may meet once, twice or never."""
    rng, seeding = np.random.default_rng([count, rounds]), [f"{number:03}" for number in range(count)]
    places = [1, 2, 3, 4, 5, 6, 7, np.inf]
    times = rng.choice(places, (12, 4 * rounds + 2, count))
    played = [{str(racer): rng.choice(places) for racer in rng.permutation(seeding)[:3]} for _ in range(count // 2)]
    events = Events(times, recorded_places(seeding, played, rounds + 1))
    top = qualifiers(events.play_pods(rounds))
    for own, qualified, champion in zip(times, top, events.play_bracket(top), strict=True):
        runs, recorded = dict(zip(seeding, map(iter, own.T), strict=True)), Recorded(played)

        def referee(*pair, runs=runs, recorded=recorded):
            return recorded(*pair) or {racer: next(runs[racer]) for racer in pair}

        alone = run(seeding, rounds, referee)
        assert ([seeding[at] for at in qualified], seeding[champion]) == (alone.qualified, alone.champion)


def test_pairings_match_like_with_like():
    rows = pairings("abcde", StrengthPrior.of_ratings([2000, 1000, 1950, 1050, 100]), [])
    assert {row["racer"] + row["opponent"] for row in rows} == {"ac", "bd"}


def test_pairings_join_groups_that_never_met():
    rows = pairings("abcd", StrengthPrior.of_ratings([1000] * 4), games("ab ba cd dc " * 5))
    assert all(row["racer"] in "ab" and row["opponent"] in "cd" for row in rows)


def test_a_prior_from_a_fit_gives_its_own_win_chances():
    fit = outcomes([0.1, 0], draws=4000)
    lead = -np.diff(StrengthPrior.of_fit(fit).mean)[0]
    assert 1 / (1 + np.exp(-lead)) == pytest.approx(Forecast(fit).p_beats[0, 1], abs=0.015)


def test_title_odds_in_a_final_are_the_forecast_of_one_race():
    fit = outcomes([0.08, 0], p_forfeit=np.array([0.3, 0.1]))
    odds = title_odds("ab", fit, 1, games("ab"), 1500)
    assert odds.p_title[1] == pytest.approx(Forecast(fit).p_beats[1, 0], abs=0.035)


def test_title_odds_follow_skill_and_add_up():
    odds = title_odds("abcdef", outcomes([0, 0, 0, 0, 0.1, 0.25]), 2, [], 300)
    assert odds.p_title[5] > odds.p_title[4] > max(odds.p_title[:4])
    assert [sum(odds.p_title), sum(odds.p_reach[TOP_FOUR])] == pytest.approx([1, 4])
