"""A match has one set of figures, wherever it is asked for."""

import pytest

from seedrank.core.records import Eligibility
from seedrank.db import schema
from seedrank.leagues.context import stored_leagues
from seedrank.model.dataset import Dataset
from seedrank.model.summaries.racers import paired
from seedrank.ratings.jobs.refit import fingerprint_of
from tests.factories import counted_race

pytestmark = pytest.mark.slow
TIMES = ("line_seconds", "seconds_q05", "seconds_q95")
CARDS = "SELECT * FROM dashboard.match_cards WHERE rank IN (1, 9) AND opponent_rank IN (2, 15)"


def figures_of_card(card):
    sides = [card[side + name] for side in ("", "opponent_") for name in ("typical_seconds", *TIMES)]
    return [card[name] for name in ("p_beats", "p_beaten", "p_both_forfeit", "p_forfeit", "opponent_p_forfeit")], sides


def figures_of_predict(install, card, tolerance=0):
    forecast = install.json("predict", card["racer_id"], card["opponent_id"])
    racers = forecast["racers"]
    wins = [racer["p_win"] for racer in racers]
    assert wins == pytest.approx([forecast["p_beats"][0][1], forecast["p_beats"][1][0]], abs=tolerance, rel=0)
    assert [sum(racer["p_places"]) + racer["p_forfeit"] for racer in racers] == pytest.approx([1, 1], abs=1e-5)
    chances = [*wins, forecast["p_no_finisher"], *(racer["p_forfeit"] for racer in racers)]
    return chances, [racer[name] for racer in racers for name in ("seconds_q50", *TIMES)]


def test_the_card_the_pair_and_predict_give_the_same_figures(fitted):
    cards = fitted.rows(CARDS)
    assert len(cards) == 4
    for card in cards:
        assert figures_of_predict(fitted, card) == figures_of_card(card)
    assert not fitted.rows(
        """SELECT FROM dashboard.match_cards c JOIN dashboard.head_to_head h USING (league, racer_id, opponent_id)
           WHERE (c.p_beats, c.p_both_forfeit) <> (h.p_beats, h.p_both_forfeit)"""
    )


def test_stored_figures_are_those_that_predict_works_out_for_a_field_of_two(fitted):
    cards = fitted.rows(CARDS)
    assert len(cards) == 4
    fitted.rows("DELETE FROM store.match_sides")
    for card in cards:
        (chances, times), (stored_chances, stored_times) = (
            figures_of_predict(fitted, card, 0.002),
            figures_of_card(card),
        )
        assert chances[:2] == pytest.approx(stored_chances[:2], abs=0.01)
        assert chances[2:] == pytest.approx(stored_chances[2:], abs=0.002)
        assert times == pytest.approx(stored_times, rel=0.005)


def test_a_race_under_way_is_not_answered_from_the_stored_match(fitted):
    card = fitted.rows(CARDS)[0]
    forecast = fitted.json("predict", card["racer_id"], "--finished", f"{card['opponent_id']}=1:00:00")
    assert [racer["p_win"] for racer in forecast["racers"]] == [0, 1]


def test_a_fit_from_the_first_release_says_what_its_odds_are_for_and_is_due_again(fitted):
    with fitted.context.database.transaction() as connection:
        schema.migrate(connection, "0008", down=True)
    fitted.run("db", "upgrade")
    cards = fitted.rows(CARDS)
    assert len(cards) == 4
    for card in cards:
        assert "usual field" in card["note"]
        assert card["p_beats"] + card["p_beaten"] + card["p_both_forfeit"] == pytest.approx(1, abs=1e-5)
    with fitted.context.database.snapshot() as connection:
        wanted = fingerprint_of(
            stored_leagues(connection)["main"], fitted.value("SELECT counted_digest FROM store.leagues"), "form"
        )
    assert fitted.value("SELECT fingerprint FROM store.fits WHERE is_current") != wanted


@pytest.mark.parametrize(("active", "idle", "count"), [(40, 400, 300), (420, 50, 420), (1100, 10, 1000)])
def test_active_racers_are_paired_before_idle_regulars(active, idle, count):
    old = [counted_race(day, {f"idle{n}": 4000 + n for n in range(idle)}) for day in range(8)]
    new = [counted_race(400 + day, {f"new{n}": 4000 + n for n in range(active)}) for day in range(2)]
    dataset = Dataset.of(old + new)
    chosen = [dataset.racers[racer] for racer in paired(dataset, Eligibility())]
    assert (len(chosen), sum(name.startswith("new") for name in chosen)) == (count, min(active, count))


def test_rows_of_a_thousand_opponents_can_be_stored(fitted):
    wide = "array_cat({0}, ARRAY(SELECT random()::real FROM generate_series(1, 1000)))"
    before = fitted.rows(CARDS)
    assert len(before) == 4
    for table, names in (
        ("pairs", ["p_beats", "p_both_forfeit", "p_more_skilled"]),
        ("match_sides", ["typical_seconds", "line_seconds", "seconds_q05"]),
    ):
        fitted.rows(f"UPDATE store.{table} SET " + ", ".join(f"{name} = {wide.format(name)}" for name in names))
    assert sorted(map(str, fitted.rows(CARDS))) == sorted(map(str, before))
