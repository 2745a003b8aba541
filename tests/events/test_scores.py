"""Files of scores, as organisers and their tools write them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.errors import InputError
from seedrank.events.files.contests import read_grouped
from seedrank.events.records import WALKOVER
from tests.events.commands import write
from tests.factories import START

SIDES, NAMED = "Player 1,Player 2,Score", "Round,P1,P2,Score,Winner"


def winners(*lines, series=True):
    games = [game for row in read_grouped(Path(write("games.csv", *lines)), START, series=series) for game in row]
    return [min(game, key=game.get) + "!" * (WALKOVER in game.values()) for game in games]


@given(st.integers(0, 8), st.integers(0, 8), st.sampled_from(["-", " - ", ":", "\u2013"]), st.sampled_from(";\t,"))
def test_a_score_gives_each_racer_their_games_and_the_last_to_the_leader(first, second, dash, separator):
    rows = ("PLAYER 1", "player_2", "Score"), ("Ann", "Bo", f"{first}{dash}{second}")
    found = winners(*map(separator.join, rows))
    assert (found.count("Ann"), found.count("Bo")) == (first, second)
    assert first == second or found[-1] == ("Ann" if first > second else "Bo")


@pytest.mark.parametrize(
    ("header", "row", "games"),
    [
        *(
            (SIDES, f"Ann,Bo,{score}", ["Ann!"])
            for score in ("W/O", "w.o.", "DQ", "0--1", "0 - -1", "W-FF", "walkover")
        ),
        *((SIDES, f"Ann,Bo,{score}", ["Bo!"]) for score in ("-1-0", "\u22121\u20130", "DQ-0")),
        *(("winner,loser,score", f"Ann,Bo,{score}", ["Ann!"]) for score in ("W/O", "dq", "0--1")),
        *((SIDES, row, []) for row in ("Ann,Bo,", "Ann,BYE,W/O", "Ann,,1-0", "TBD,TBD,")),
        ("Player 1,Score 1,Player 2,Score 2", "Ann,1,Bo,2", ["Ann", "Bo", "Bo"]),
        ("P1,P1 score,P2,P2 score", "Ann,-1,Bo,0", ["Bo!"]),
        ("Player 1,Score 1,Player 2,Score 2", "Ann,,Bo,", []),
        ("Racer A,Racer B,Result", "Ann,Bo,0-1", ["Bo"]),
        ("Player 1,Player 2,Winner", "Ann,Bo,Bo", ["Bo"]),
        (f"{SIDES},Result", "Ann,Bo,,pending", []),
        (f"{SIDES},PB", "Ann,Bo,0-1,55:00", ["Bo"]),
        ("Date,Player 1,Result 1,Player 2,Result 2,Winner", "2020-01-01,Ann,1:10:00,Bo,1:05:00,", ["Bo"]),
        (NAMED, "1,Ann,Bo,W/O,bo", ["Bo!"]),
        (NAMED, "1,Ann,Bo,,Bo", ["Bo"]),
        (NAMED, "1,Ann,Bo,1-2,Bo", ["Ann", "Bo", "Bo"]),
        ("Date,Player 1,Time 1,Player 2,Time 2,Score", "2020-01-01,Ann,1:10:00,Bo,1:05:00,0-1", ["Bo"]),
    ],
)
def test_walkovers_byes_and_winners_are_read(header, row, games):
    assert winners(header, row) == games


def test_outside_a_bracket_a_row_is_one_game():
    assert winners(SIDES, "Ann,Bo,1-2", "Ann,Bo,W/O", series=False) == ["Bo", "Ann"]


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        (SIDES, "Ann,Bo,-1--1", "puts both racers out"),
        (SIDES, "Ann,ann,1-0", "both the winner and the loser"),
        ("Player 1,Score 1,Player 2,Score 2", "Ann,,Bo,DQ", "one side of its score is empty"),
        (SIDES, "Ann,Bo,won", "not two numbers of games"),
        (NAMED, "1,Ann,Bo,2-1,Bo", "no win for 'Bo'"),
        (NAMED, "1,Ann,Bo,2-1,Cy", "neither 'Ann' nor 'Bo'"),
        ("winner,loser,score", "Ann,Bo,-1-0", "not the winner's games and then the loser's"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(header, row, cause):
    with pytest.raises(InputError, match=f"row 2: .*{cause}"):
        winners(header, row)


def test_the_error_for_an_unknown_header_offers_that_of_scores():
    with pytest.raises(InputError, match=SIDES):
        winners("Player 1,Player 2,Notes", "Ann,Bo,close")
