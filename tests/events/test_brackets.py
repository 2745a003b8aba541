"""Brackets, series and their odds, against plain enumeration."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seedrank.events.brackets.odds import bracket_odds
from seedrank.events.brackets.rules import draw_bracket, matches_of, play
from seedrank.model.forecasting.forecast import Forecast
from seedrank.model.forecasting.series import final_scores, game_chances, series_chance
from tests.events.test_pods import outcomes


def win(winner, loser):
    return {winner: 1, loser: 2}


def due(played):
    return [series.seeds for series in played.series.values() if all(series.seeds) and not series.winner]


def play_out(rounds, best_of, choose):
    results = []
    while pairs := due(played := play(rounds, best_of, results, starts=range(len(results)))):
        results += [choose(*pair) for pair in pairs]
    return played, results


def enumerated(rounds, chances, results=()):
    """Title chances, by playing out every way that the bracket can go."""
    played = play(rounds, 1, results)
    if played.champion:
        return np.eye(len(chances))[played.champion - 1]
    pair = due(played)[0]
    return sum(
        chances[a - 1, b - 1] * enumerated(rounds, chances, [*results, win(a, b)]) for a, b in (pair, pair[::-1])
    )


@given(st.integers(2, 64), st.booleans(), st.sampled_from([1, 3, 5]), st.randoms(use_true_random=True))
def test_a_bracket_ends_with_one_champion_and_everyone_else_out(entrants, double, best_of, random):
    def game(one, other):
        return random.choice([win(one, other), win(other, one)] * 4 + [{one: np.inf, other: np.inf}])

    played, _ = play_out(draw_bracket(entrants, double=double), best_of, game)
    decided = [series for series in played.series.values() if series.winner]
    losses = Counter(seed for series in decided for seed in series.seeds if seed != series.winner)
    assert losses.pop(played.champion, 0) <= double and not played.unused
    assert losses == {seed: 1 + double for seed in range(1, entrants + 1) if seed != played.champion}
    assert all(min(series.score) < max(series.score) == best_of // 2 + 1 for series in decided)


@pytest.mark.parametrize("entrants", [3, 5, 12, 33])
def test_the_top_seeds_get_the_byes_and_meet_last(entrants):
    rounds = draw_bracket(entrants, double=False)
    assert sorted(slot.number for slot in rounds[0].byes) == list(range(1, 2 ** len(rounds) - entrants + 1))
    played, _ = play_out(rounds, 1, lambda *pair: win(*sorted(pair)))
    assert [played.series[match.number].seeds for match in matches_of(rounds)][-1] == (1, 2)


@pytest.mark.parametrize("entrants", [8, 16, 64])
def test_nobody_drops_into_a_rematch_in_the_first_two_losers_rounds(entrants):
    rounds = draw_bracket(entrants, double=True)
    played, _ = play_out(rounds, 1, lambda *pair: win(*sorted(pair)))
    early = [frozenset(played.series[match.number].seeds) for match in matches_of(rounds[:4])]
    assert len(set(early)) == len(early)


def test_the_final_is_reset_only_if_the_unbeaten_racer_loses_it():
    rounds = draw_bracket(2, double=True)
    assert [each.name for each in rounds] == ["winners' final", "grand final", "reset"]
    swept, reset = (play(rounds, 1, [win(1, 2), final]) for final in (win(1, 2), win(2, 1)))
    assert (swept.champion, swept.series[3].needed, reset.champion, due(reset)) == (1, False, None, [(1, 2)])


def test_a_dated_game_from_before_its_match_does_not_count():
    rounds, results = draw_bracket(3, double=False), [win(2, 1), win(2, 3)]
    assert play(rounds, 1, results).champion == 2
    dated = play(rounds, 1, results, starts=range(len(results)))
    assert (dated.champion, dated.unused) == (None, [0])


@settings(max_examples=12)
@given(st.integers(2, 64), st.booleans())
def test_equal_racers_have_the_exact_chances(entrants, double):
    rounds = draw_bracket(entrants, double=double)
    leads_to = {slot: match for match in matches_of(rounds) if not match.reset for slot in match.slots}

    @cache
    def title_from(slot):
        if not (match := leads_to.get(slot)):
            return float(slot[0] == "winner")
        if double and match in rounds[-2].matches:
            return 0.75 if slot == match.slots[0] else 0.25
        return (title_from(("winner", match.number)) + title_from(("loser", match.number))) / 2

    odds = bracket_odds(rounds, play(rounds, 3, []), [np.full((1, entrants, entrants), 0.5)] * 3)
    assert odds.p_title == pytest.approx([title_from(("seed", seed + 1)) for seed in range(entrants)], abs=1e-12)


@settings(max_examples=12)
@given(st.integers(2, 64), st.booleans(), st.integers(0, 99))
def test_certain_winners_have_the_exact_chances(entrants, double, rng_seed):
    upper = np.triu(np.random.default_rng(rng_seed).random((entrants, entrants)) < 0.5, 1)
    beats, rounds = upper + np.tril(~upper.T, -1), draw_bracket(entrants, double=double)
    played, _ = play_out(rounds, 1, lambda a, b: win(a, b) if beats[a - 1, b - 1] else win(b, a))
    odds = bracket_odds(rounds, play(rounds, 1, []), [beats[None].astype(float)])
    assert odds.p_title == [seed + 1 == played.champion for seed in range(entrants)]


@pytest.mark.parametrize(("entrants", "double"), [(7, False), (5, True)])
def test_odds_match_enumeration_draw_by_draw_at_every_stage(entrants, double):
    strength = np.exp(np.random.default_rng(1).normal(size=(2, entrants)) * 1.5)
    chances = strength[:, :, None] / (strength[:, :, None] + strength[:, None])
    rounds = draw_bracket(entrants, double=double)
    _, results = play_out(rounds, 1, lambda one, other: win(other, one))
    for count in range(len(results) + 1):
        odds = bracket_odds(rounds, play(rounds, 1, results[:count]), [chances])
        exact = np.mean([enumerated(rounds, draw, results[:count]) for draw in chances], axis=0)
        assert odds.p_title == pytest.approx(exact, abs=0.006)
        assert [p == 0 for p in odds.p_title] == (exact == 0).tolist() and sum(odds.p_title) == pytest.approx(1)
        assert sum(odds.p_reach["grand final" if double else "final"]) == pytest.approx(2)


def test_a_series_is_forecast_from_any_score_with_a_chance_for_each_game():
    games = [np.array([p]) for p in (0.9, 0.5, 0.2)]
    ends = {score: chance.item() for score, chance in final_scores(games).items()}
    assert ends == pytest.approx({(2, 0): 0.45, (0, 2): 0.05, (2, 1): 0.1, (1, 2): 0.4})
    scores = [(1, 0), (0, 1), (1, 1), (2, 1), (0, 2)]
    assert [series_chance(games, score).item() for score in scores] == pytest.approx([0.6, 0.1, 0.2, 1, 0])


def test_the_games_of_a_series_share_a_draw():
    """Whoever is the better wins every game, so a longer series helps nobody. Mean odds would give 0.84."""
    games = np.array([[[0.5, p], [1 - p, 0.5]] for p in (1, 1, 1, 0)])
    rounds = draw_bracket(2, double=False)
    assert bracket_odds(rounds, play(rounds, 3, []), [games] * 3).p_win == {1: 0.75}


def test_a_games_chance_is_the_forecast_of_a_race_that_somebody_wins():
    fit = outcomes([0.3, 0.08, 0, -0.05], p_forfeit=np.array([0.3, 0.4, 0.1, 0]))
    beats, pairs = Forecast(fit).p_beats + np.eye(4), game_chances(fit).mean(axis=0)
    assert pairs == pytest.approx(beats / (beats + beats.T), abs=0.002)
