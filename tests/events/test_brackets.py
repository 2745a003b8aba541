"""Brackets, series and their odds, against plain enumeration."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seedrank.core.errors import InputError
from seedrank.events.brackets import odds as odds_module
from seedrank.events.brackets import play as playing
from seedrank.events.brackets import rules as drawing
from seedrank.events.brackets.lengths import lengths_by_round
from seedrank.events.brackets.odds import bracket_odds
from seedrank.events.brackets.progress import bracket_progress, replay
from seedrank.events.brackets.rules import matches_of
from seedrank.events.decisions import as_of, in_force, withdrawn
from seedrank.events.outlook import next_matches, placings
from seedrank.events.records import WALKOVER, Decision, Entrant, Event, Game, Rules, Source
from seedrank.model.forecasting.forecast import Forecast
from seedrank.model.forecasting.series import final_scores, game_chances, series_chance
from tests.events.test_pods import outcomes
from tests.factories import START


def win(winner, loser):
    return {winner: 1, loser: 2}


def minute(number):
    return START + timedelta(minutes=number)


def draw_bracket(entrants, *, double):
    return drawing.draw_bracket(entrants, Rules("double" if double else "single"))


def play(rounds, best_of, results, *, dated=False, decisions=()):
    games = [Game(result, started_at=minute(at) if dated else None) for at, result in enumerate(results)]
    return playing.play(rounds, Rules("single", best_of), games, decisions)


def due(played):
    return [series.seeds for series in played.series.values() if series.state == "due"]


def play_out(rounds, best_of, choose):
    results = []
    while pairs := due(played := play(rounds, best_of, results, dated=True)):
        results += [choose(*pair) for pair in pairs]
    return played, results


def enumerated(rounds, chances, results=(), decisions=()):
    """Title chances, by playing out every way that the bracket can go."""
    played = play(rounds, 1, results, decisions=decisions)
    if played.champion:
        return np.eye(len(chances))[played.champion - 1]
    pair = due(played)[0]
    ways = ((chances[a - 1, b - 1], [*results, win(a, b)]) for a, b in (pair, pair[::-1]))
    return sum(chance * enumerated(rounds, chances, after, decisions) for chance, after in ways)


def event_with(entrants, rules):
    return Event(None, None, rules, [Entrant(str(seed)) for seed in range(entrants)], "list", Source("rooms"))


class Tournament:
    """A bracket that is run one step a minute, and remembers how it stood after each."""

    def __init__(self, entrants, rules):
        self.event, self.games, self.history = event_with(entrants, rules), [], []
        self.settle()

    def settle(self):
        self.progress = bracket_progress(self.event, self.games)
        self.history.append(self.progress.matches)
        self.now = minute(len(self.history))

    def race(self, result):
        self.games.append(Game(result, started_at=self.now, known_at=self.now))

    def enter(self, kind, **facts):
        decision = Decision(len(self.event.decisions) + 1, kind, self.now, **facts)
        self.event = replace(self.event, decisions=[*self.event.decisions, decision])

    def withdraw(self, *seeds):
        reached = {seed: match.match for match in self.progress.matches for seed in match.seeds}
        for seed in set(seeds) - set(withdrawn(self.event)):
            self.enter("withdrawal", seed=seed, match=reached[seed])

    def undo(self, decision):
        kept = [replace(each, undone_at=self.now) if each == decision else each for each in self.event.decisions]
        self.event = replace(self.event, decisions=kept)

    def take_a_step(self, match, random, mishaps):
        one, other = random.sample(match.seeds, 2)
        by_hand = {"seed": one, "opponent_seed": other, "match": match.match}
        by_hand["game_count"] = len(self.progress.games_of(match.match))
        step = random.choice(["walkover", "hand", "file", "withdraw", "both", "undo"] if mishaps else ["game", "level"])
        if step == "game":
            self.race(win(one, other))
        elif step in ("level", "file"):
            self.race({one: WALKOVER if step == "file" else np.inf, other: np.inf})
        elif step in ("walkover", "hand"):
            wins = self.event.rules.length_of(match.round) // 2 + 1
            self.enter("result", **by_hand, **({"wins": wins, "losses": 0} if step == "hand" else {}))
        elif step != "undo":
            self.withdraw(*([one, other] if step == "both" else [random.choice(self.event.seeds)]))
        elif standing := in_force(self.event):
            self.undo(random.choice(standing))
        self.settle()
        return step


def finished(progress):
    return {
        (m.match, *m.seeds, m.winner_seed) for m in progress.matches if m.winner_seed and m.decided_by != "withdrawal"
    }


@given(st.integers(2, 12), st.booleans(), st.sampled_from([0, 0.15, 0.6]), st.randoms(use_true_random=True))
def test_whatever_happens_a_bracket_ends_with_full_placings_and_chances_that_add_up(entrants, double, rate, random):
    rules = Rules("double" if double else "single", third_place=not double and entrants > 3 and random.random() < 0.5)
    names = [each.name for each in drawing.draw_bracket(entrants, rules)]
    typed = [f"{name}={random.choice([1, 3, 5])}" for name in random.sample(names, random.randint(0, 1))]
    best_of, lengths = lengths_by_round(typed, names, random.choice([1, 3]))
    cup = Tournament(entrants, rules := replace(rules, best_of=best_of, lengths=lengths))
    strength = np.exp([random.gauss(0, 1) for _ in range(entrants)])
    chances = [(strength[:, None] / (strength[:, None] + strength))[None]] * rules.longest

    def title_chances():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(odds_module, "SIMULATIONS", 50)
            return bracket_odds(*replay(cup.event, cup.games), chances).p_title

    while matches := [match for match in cup.progress.matches if match.state == "due"]:
        before, upcoming = finished(cup.progress), next_matches(cup.progress.matches, withdrawn(cup.event))
        assert all(upcoming[seed].match == match for match in matches for seed in match.seeds)
        step = cup.take_a_step(random.choice(matches), random, random.random() < rate)
        assert step == "undo" or before <= finished(cup.progress)
        if step not in ("game", "level") and not placings(cup.progress.matches):
            p_title = title_chances()
            assert sum(p_title) == pytest.approx(1) and not any(p_title[seed - 1] for seed in withdrawn(cup.event))

    champion, places = cup.progress.champion, placings(cup.progress.matches)
    decided = [match for match in cup.progress.matches if match.state == "done"]
    losses = Counter(seed for m in decided if m.side != "third" for seed in m.seeds if seed != m.winner_seed)
    assert losses.pop(champion, 0) <= double and title_chances() == [seed == champion for seed in cup.event.seeds]
    assert all(losses[seed] == 1 + double for seed in set(cup.event.seeds) - {champion, *withdrawn(cup.event)})
    assert sorted(places) == list(cup.event.seeds) and (rate or not cup.progress.unused)
    assert [seed for seed, place in places.items() if place == 1] == ([champion] if champion else [])
    assert all(place in (2, 1 + sum(other < place for other in places.values())) for place in places.values())
    for match in (each for each in decided if each.decided_by in (None, "hand")):
        assert min(match.wins, match.losses) < max(match.wins, match.losses) == rules.length_of(match.round) // 2 + 1
    at = random.randrange(len(cup.history))
    assert bracket_progress(*as_of(cup.event, cup.games, minute(at))).matches == cup.history[at]


@pytest.mark.parametrize(
    ("rules", "places"),
    [
        (Rules("single"), [1, 2, 3, 3, 5, 5, 5, 5]),
        (Rules("single", third_place=True), [1, 2, 3, 4, 5, 5, 5, 5]),
        (Rules("double"), [1, 2, 3, 4, 5, 5, 7, 7]),
    ],
)
def test_racers_who_go_out_in_one_round_share_a_place(rules, places):
    _, results = play_out(drawing.draw_bracket(8, rules), 1, lambda *pair: win(*sorted(pair)))
    progress = bracket_progress(event_with(8, rules), list(map(Game, results)))
    assert placings(progress.matches) == dict(enumerate(places, 1))


@pytest.mark.parametrize("kind", ["single", "double"])
@pytest.mark.parametrize("together", [True, False])
def test_if_everyone_withdraws_there_is_no_champion(kind, together):
    cup = Tournament(5, Rules(kind))
    for seeds in [range(1, 6)] if together else zip(range(1, 6)):
        cup.withdraw(*seeds)
        cup.settle()
    assert (
        cup.progress.champion is None
        and len(places := placings(cup.progress.matches)) == 5
        and 1 not in places.values()
    )


def test_a_withdrawn_racers_game_counts_only_if_it_started_before_they_withdrew():
    rounds, games = draw_bracket(4, double=False), [Game(win(4, 1), started_at=minute(1))]
    for at, winner in ((0, 1), (2, 4)):
        played = playing.play(rounds, Rules("single"), games, [Decision(1, "withdrawal", minute(at), seed=4, match=1)])
        assert played.series[1].winner == winner


def test_the_games_of_a_match_with_a_result_by_hand_are_kept_out_of_the_rematch():
    walkover = Decision(1, "result", minute(0), seed=1, opponent_seed=2, match=2, game_count=0)
    results = [win(2, 3), win(1, 2), win(2, 3)]
    assert due(play(draw_bracket(3, double=True), 1, results, decisions=[walkover])) == [(1, 2)]
    assert play(draw_bracket(3, double=True), 1, [*results, win(1, 2)], decisions=[walkover]).champion == 1


def test_on_one_day_a_race_that_a_file_lists_before_its_match_gives_way_to_one_after():
    games = [Game(each, None, START, at) for at, each in enumerate([win(2, 1), win(2, 3), win(1, 2)], 1)]
    champions = [playing.play(draw_bracket(3, double=False), Rules("single"), games[:n]).champion for n in (2, 3)]
    assert champions == [2, 1]


@pytest.mark.parametrize(
    ("kind", "typed", "lengths", "words"),
    [
        ("single", ["Semi-Finals = 3"], [1, 3, 3, 3], "1, best of 3 from the semifinals, with a best of 3 for third"),
        ("single", ["final=5", "3"], [3, 3, 3, 5], "3, best of 5 in the final, with a best of 3 for third"),
        ("single", ["3", "third_place=1"], [3, 3, 1, 3], "best of 3, with a best of 1 for third"),
        ("single", ["quarters=3"], [], "best of 3, with a match for third"),
        ("double", ["semifinals=3", "grand final=5"], [1, 1, 3, 3, 3, 3, 3, 5, 5], "5 from the grand final"),
        ("double", ["losers\u2019 final=3"], [1, 1, 1, 1, 1, 1, 3, 3, 3], "3 from the losers' final"),
    ],
)
def test_a_length_holds_from_its_round_on(kind, typed, lengths, words):
    rules = Rules(kind, third_place=kind == "single")
    best_of, found = lengths_by_round(typed, [each.name for each in drawing.draw_bracket(8, rules)], 1)
    assert list(found.values()) == lengths and words in replace(rules, best_of=best_of, lengths=found).in_words


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (["final=3"], "could be winners' final or losers' final or grand final"),
        (["round 9=3"], "no round 'round 9'. It has winners' semifinals, "),
        (["=3"], "no round ''"),
        (["semifinals"], "or ROUND=N, not 'semifinals'"),
        (["reset=2"], "must be an odd number"),
        (["1", "3"], "every match two lengths"),
    ],
)
def test_a_bad_length_names_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        lengths_by_round(typed, [each.name for each in draw_bracket(4, double=True)], 1)


@given(st.integers(13, 64), st.booleans(), st.sampled_from([1, 3, 5]), st.randoms(use_true_random=True))
@settings(max_examples=12)
def test_a_large_bracket_ends_with_one_champion_and_everyone_else_out(entrants, double, best_of, random):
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
    dated = play(rounds, 1, results, dated=True)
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


@pytest.mark.parametrize("gone", [[1], [4, 5], [2, 4]])
def test_odds_after_withdrawals_match_enumeration(gone):
    strength, rounds = np.array([5, 4, 3, 2, 1]), draw_bracket(5, double=True)
    chances = strength[:, None] / (strength[:, None] + strength)
    decisions = [Decision(seed, "withdrawal", START, seed=seed, match=1) for seed in gone]
    odds = bracket_odds(rounds, play(rounds, 1, [], decisions=decisions), [chances[None]])
    assert odds.p_title == pytest.approx(enumerated(rounds, chances, (), decisions), abs=0.006)


def test_each_round_is_forecast_at_its_own_length():
    rules, rounds = Rules("single", 1, lengths={"semifinals": 1, "final": 3}), draw_bracket(3, double=False)
    chances = np.array([[[0.5, 0.8, 0.8], [0.2, 0.5, 0.7], [0.2, 0.3, 0.5]]])
    odds = bracket_odds(rounds, playing.play(rounds, rules, []), [chances] * 3)
    assert odds.p_title == pytest.approx([0.896, 0.7 * 0.104, 0.3 * 0.104])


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


def test_chances_add_up_even_where_the_simulated_rates_are_far_off():
    there, rates = np.array([[0.9, 0.1, 0], [0, 0, 1]]), np.array([[0.99, 0.98, 0.5], [0.5, 0.5, 0.9]])
    won = odds_module._balanced(there, rates)
    assert won.sum() == pytest.approx(1) and (won >= 0).all() and (won <= there).all()


def test_a_racer_who_was_passed_through_after_an_undo_keeps_their_wins_when_they_withdraw():
    cup = Tournament(8, Rules("single"))
    for step in (lambda: cup.withdraw(8), lambda: cup.withdraw(1), lambda: cup.undo(cup.event.decisions[0])):
        step()
        cup.settle()
    for result in (win(4, 5), win(8, 4)):
        cup.race(result)
        cup.settle()
    before = finished(cup.progress)
    cup.withdraw(8)
    cup.settle()
    assert len(before) == 2 and finished(cup.progress) == before
