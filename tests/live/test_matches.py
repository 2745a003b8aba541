"""Which match of an event a room or a pair is playing."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.events.records import Decision, Entrant, Event, Game, Rules, Source
from seedrank.live.matches import NOBODY_SHOWN, Side, chance_during_game, history_of, scores_of, standing_at
from seedrank.model.forecasting.series import series_chance
from seedrank.public.events import EventRecord
from tests.live.test_on_air import moment

A, B, C, D = SIDES = [Side(name, name.upper()) for name in "abcd"]
CUP = Event(
    "main",
    "Cup",
    Rules("single", 3, modes=("Open", "Keys", "Open")),
    [Entrant(each.racer_id) for each in SIDES],
    "list",
    Source("rooms", since=moment(0)),
)


def game(race, winner, loser, ended):
    return Game({winner: 1, loser: 2}, race, race and moment(ended - 50), known_at=moment(ended))


def at(seconds, *games, **changes):
    record = EventRecord(replace(CUP, **changes), games, dict(SIDES))
    return standing_at(history_of(record, moment(0)), moment(seconds))


def test_the_score_and_the_next_opponent_are_those_of_the_moment():
    games = [game("one", 2, 3, 100), game("two", 2, 3, 200)]
    walkover = Decision(1, "result", moment(300), seed=4, opponent_seed=1, match=1, game_count=0)

    def coming(seconds, *racers):
        match = at(seconds, *games, decisions=[walkover]).match_to_come(racers)
        return match and (match.sides, match.row.wins, match.next_mode)

    assert [coming(each, B) for each in (99, 102, 202, 299, 302)] == [
        ((B, C), 0, "Open"),
        ((B, C), 1, "Keys"),
        None,
        None,
        ((D, B), 0, "Open"),
    ]
    assert [coming(each)[0] for each in (99, 102, 202)] == [(A, D), (B, C), (A, D)]


def test_a_room_is_a_match_only_if_the_event_would_take_it():
    standing = at(500, game("one", 2, 3, 100), game("two", 2, 3, 200), game("practice", 3, 2, 300))
    rooms = {"two": [C, B], "next": [D, A], "practice": [B, C], "again": [B, C], "others": [A, B], "crowd": [A, D, B]}
    assert [room for room, racers in rooms.items() if standing.match_in(room, racers, moment(400))] == ["two", "next"]
    assert not standing.match_in("early", [A, D], moment(-1))
    aside = Decision(1, "set aside", moment(10), race="warm-up")
    assert not at(500, decisions=[aside]).match_in("warm-up", [A, D], moment(5))


def test_a_newcomer_is_matched_by_name_and_a_hidden_racer_gets_no_card():
    standing = at(0, entrants=[Entrant("a"), Entrant("b"), Entrant(None), Entrant(None, "fresh#1234")])
    assert standing.match_in("one", [Side("f", "Fresh"), A], moment(0)).places_among([Side("f", "Fresh"), A]) == (1, 0)
    assert standing.match_in("two", [B, NOBODY_SHOWN], moment(0)) and not standing.match_in("two", [B, C], moment(0))
    assert standing.match_to_come([B]) is None


def test_a_pod_keeps_its_room_once_it_is_stored():
    rules, played = Rules("pods", pod_rounds=1), Game({1: 1, 2: 2, 3: 3, 4: 4}, "pod", moment(10), known_at=moment(99))
    assert all(at(seconds, played, rules=rules).match_in("pod", SIDES, moment(10)) for seconds in (50, 200))


@pytest.mark.parametrize("race", ["two", None])
def test_a_rooms_game_is_not_counted_twice_whether_it_was_stored_or_typed_in(race):
    standing = at(500, game(race and "one", 2, 3, 100), game(race, 3, 2, 200))
    assert standing.match_in("two", [B, C], moment(150)).score_without("two", moment(190)) == (1, 0)


@given(st.sampled_from([1, 3, 5, 7]), st.floats(0, 1), st.floats(0.01, 1))
def test_a_game_that_goes_as_forecast_leaves_the_series_odds_as_they_were(best_of, p_game, p_decided):
    odds = {score: series_chance([np.array([p_game])] * best_of, score).mean() for score in scores_of(best_of)}
    for score, before in odds.items():
        during = chance_during_game(odds, score, p_game * p_decided, (1 - p_game) * p_decided)
        assert during == pytest.approx(before, abs=1e-9)
