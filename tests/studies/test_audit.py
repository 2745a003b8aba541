import re
from itertools import product

import numpy as np
import pytest
from scipy import stats

from benchmarks.datasets import SHARED
from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.studies.audit.draws import Draws
from seedrank.studies.audit.posteriors import bias_signal, highest_density
from seedrank.studies.audit.study import audit, log_bayes_factors, supported_order
from tests.factories import needs_shared


def tetris(console):
    text = (SHARED / "seeds" / "randomizer-audit.txt").read_text()
    return re.findall(r"^[IJLOSTZ|]{100,}$", text, re.MULTILINE)[["nes", "game boy"].index(console)].split("|")


def posterior(answer, context, symbol):
    return next(row for row in answer["posteriors"] if (row["context"], row["symbol"]) == (list(context), symbol))


def sticky(length, stay, rng_seed=0):
    flips = np.random.default_rng(rng_seed).random(length) > stay
    return ["AB"[side] for side in flips.cumsum() % 2]


@needs_shared
@pytest.mark.parametrize(("console", "order"), [("nes", 1), ("game boy", 2)])
def test_real_tetris_has_its_known_order_and_its_shuffles_have_none(console, order):
    games, rng = tetris(console), np.random.default_rng(0)
    assert audit(games)["supported_order"] == order
    shuffles = ([rng.permutation(list(game)).tolist() for game in games] for _ in range(200))
    assert np.mean([supported_order(log_bayes_factors(Draws.of(each))) == 0 for each in shuffles]) >= 0.98


@needs_shared
def test_the_game_boy_favours_o_and_shows_its_published_signal():
    # It rerolls a piece if that and the last piece add no bits to the piece before them.
    bits = {piece: number for number, piece in enumerate("LJIOZST")}
    favourites = {
        (older, last): {piece for piece in bits if bits[piece] & ~bits[older]}
        for older, last in product("OST", bits)
        if not bits[last] & ~bits[older]
    }
    answer = audit(tetris("game boy"), favourites=favourites)
    assert posterior(answer, "", "O")["mean"] == pytest.approx(0.19, abs=0.005)
    assert not posterior(answer, "", "O")["claim_inside"]
    # The published counts run the games together, which adds four visits that span two of them.
    joined = audit(["".join(tetris("game boy"))], favourites=favourites)["signal"]
    assert (joined["visits"], joined["hits"], round(joined["mean"], 3)) == (188, 156, 0.387)
    assert (answer["signal"]["visits"], answer["signal"]["hits"]) == (184, 154)


def test_the_published_counts_give_the_published_signal():
    signal = bias_signal(visits=188, hits=156, baseline=3 / 7, prior_weight=7)
    assert (round(signal["mean"], 3), round(signal["sd"], 3)) == (0.387, 0.028)


def test_transitions_never_cross_sequences():
    answer = audit(["AAAAAAAA", "BBBBBBBB"])
    assert posterior(answer, "A", "B")["count"] == posterior(answer, "AA", "B")["count"] == 0
    assert posterior(answer, "A", "A")["count"] == 7
    assert answer["signal"]["by_sequence"] == [{"visits": 7, "hits": 7}] * 2


@pytest.mark.parametrize(("a", "b"), [(3, 40), (40, 3), (1, 9), (9, 1), (200, 300), (1.5, 1.2)])
def test_intervals_are_the_shortest_with_their_mass(a, b):
    (low,), (high,) = highest_density(np.array([a], float), np.array([b], float))
    beta, tails = stats.beta(a, b), np.linspace(0, 0.11, 2001)
    assert beta.cdf(high) - beta.cdf(low) == pytest.approx(0.89, abs=1e-6)
    assert high - low <= (beta.isf(0.11 - tails) - beta.ppf(tails)).min() + 1e-6


def test_streaks_are_found_but_a_common_symbol_is_no_streak():
    streaky = audit([sticky(300, stay=0.8)])
    assert (streaky["supported_order"], streaky["signal"]["low"] > 0) == (1, True)
    lopsided = audit([np.random.default_rng(0).choice(["A", "B"], 2000, p=[0.9, 0.1]).tolist()])
    assert lopsided["supported_order"] == 0
    assert lopsided["signal"]["low"] < 0 < lopsided["signal"]["high"]


@pytest.mark.parametrize(("stay", "verdict"), [(0.8, "supported"), (0.5, "contradicted"), (1, "contradicted")])
def test_a_markov_claim_is_judged(stay, verdict):
    claim = {("A",): {"A": stay, "B": 1 - stay}, ("B",): {"A": 1 - stay, "B": stay}}
    answer = audit([sticky(1000, stay=0.8)], claim)
    assert answer["claim"]["verdict"] == verdict
    assert [posterior(answer, context, "A")["claimed"] for context in ("", "A", "BA")] == [None, stay, stay]


def test_a_claimed_symbol_that_never_comes_up_counts_against_the_claim():
    assert audit(["A" * 30], {(): {"A": 0.5, "B": 0.5}})["claim"]["verdict"] == "contradicted"


@pytest.mark.parametrize(("sequences", "cause"), [([], "are 0"), (["AB"] * 50, "are 0"), (["A" * 50], "two different")])
def test_too_little_data_names_its_cause(sequences, cause):
    with pytest.raises(TooLittleDataError, match=cause):
        audit(sequences)


def test_a_claim_must_cover_every_context_that_occurs():
    with pytest.raises(InputError, match="what follows 'B'"):
        audit([sticky(50, 0.5)], {("A",): {"A": 0.5, "B": 0.5}})
