from itertools import combinations

import choix
import numpy as np
import pytest

from benchmarks.datasets import SHARED
from seedrank.core.clock import now
from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import NO_FINISH
from seedrank.events.files.contests import read_contests
from seedrank.events.pods.standings import standings
from seedrank.events.pods.strengths import ELO_PER_LOGIT
from tests.factories import needs_shared


def games(text):
    """`ab` is a win of a over b."""
    return [{winner: 1, loser: 2} for winner, loser in text.split()]


def column(rows, name):
    return {row["racer"]: row[name] for row in rows}


def races(strength, count, field, rng):
    entrants = (rng.choice(len(strength), field, replace=False) for _ in range(count))
    return [{str(racer): -strength[racer] - rng.gumbel() for racer in each} for each in entrants]


@pytest.mark.parametrize("field", [2, 5])
def test_strengths_agree_with_choix(field):
    rng = np.random.default_rng(0)
    contests = races(rng.normal(size=12), 300, field, rng)
    pairs = [pair for each in contests for pair in combinations(map(int, sorted(each, key=each.get)), 2)]
    expected = choix.ilsr_pairwise(12, pairs, tol=1e-12)
    elo = column(standings(contests), "elo")
    assert [elo[str(racer)] for racer in range(12)] == pytest.approx(1000 + ELO_PER_LOGIT * expected, abs=1e-4)


def test_ten_to_one_is_400_elo_with_the_binomial_standard_error():
    first, second = standings(games("ab " * 10 + "ba"))
    assert first["elo"] - second["elo"] == pytest.approx(400)
    assert first["elo_se"] == pytest.approx(ELO_PER_LOGIT * np.sqrt(1 + 1 / 10) / 2)


def test_standard_errors_allow_for_pairs_that_share_a_race():
    rng, strength = np.random.default_rng(0), np.linspace(-1, 1, 8)
    tables = [standings(races(strength, 40, 7, rng)) for _ in range(120)]
    errors = [
        (row["elo"] - 1000 - ELO_PER_LOGIT * strength[int(row["racer"])]) / row["elo_se"]
        for rows in tables
        for row in rows
    ]
    assert np.std(errors) == pytest.approx(1, abs=0.08)


def test_an_unbeaten_player_leads_in_a_component_of_their_own():
    rows = standings(games("bc cd db bc ab"))
    assert [(row["racer"], row["component"]) for row in rows] == [("a", 1), ("b", 2), ("d", 2), ("c", 2)]
    assert rows[0]["elo_se"] is None
    assert all(row["order_determined"] for row in rows)


def test_groups_that_never_met_are_said_to_be_unordered():
    rows = standings(games("ab ab ba cd cd dc ea ec"))
    assert column(rows, "order_determined") == {"e": True, "a": False, "b": False, "c": False, "d": False}
    spans = [(row["racer"], row["best_rank"], row["worst_rank"]) for row in rows]
    assert spans == [("e", 1, 1), ("a", 2, 4), ("c", 2, 4), ("b", 3, 5), ("d", 3, 5)]


def test_no_loser_of_a_knockout_stands_above_their_winner():
    contests = games("hg fe dc ba hf db hd")
    rank = column(standings(contests), "rank")
    assert all(rank[winner] < rank[loser] for winner, loser in contests)


def test_a_tie_is_half_a_win_and_two_forfeits_are_nothing():
    rows = standings([{"a": 1, "b": 1, "c": NO_FINISH, "d": NO_FINISH}])
    assert column(rows, "wins") == {"a": 2.5, "b": 2.5, "c": 0, "d": 0}
    assert column(rows, "losses") == {"a": 0.5, "b": 0.5, "c": 2, "d": 2}


def test_a_long_lopsided_ladder_settles():
    ladder = [{str(at + up): 1, str(at + 1 - up): 2} for at in range(40) for up in [0] * 100 + [1]]
    assert np.diff([row["elo"] for row in standings(ladder)]) == pytest.approx(-800)


@needs_shared
def test_three_real_seasons_get_standings():
    rows = standings(read_contests(SHARED / "realdata" / "smr_s1_s3_places.csv", now()))
    assert len(rows) == 293 + 168
    assert np.isfinite([row["elo"] for row in rows]).all()


def test_too_little_and_too_much_are_refused():
    with pytest.raises(TooLittleDataError, match="between two racers"):
        standings([{"a": NO_FINISH, "b": NO_FINISH}, {"a": 1}])
    with pytest.raises(InputError, match="limit of 3000"):
        standings([{f"a{number}": 1, f"b{number}": 2} for number in range(1501)])
