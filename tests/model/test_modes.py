from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ladders import MODES, ladder
from seedrank.core.records import Priors
from seedrank.model.dataset import MOST_MODES, Dataset
from seedrank.model.forecasting.forecast import KEPT_DRAWS, forecast
from seedrank.model.interface import Lineup
from seedrank.model.models.form import FORM
from seedrank.model.packing import Packed, pack, unpack
from tests.factories import counted_race, fitted


def in_modes(*modes):
    return Dataset.of([replace(counted_race(day, {"a": 60, "b": 70}), mode=mode) for day, mode in enumerate(modes)])


def test_one_mode_is_none_and_adds_no_parameter():
    assert in_modes("open", "open").modes == ()
    assert in_modes("open", "").modes == ("", "open")
    data = FORM.build(in_modes("open", "open"), Priors()).data
    assert data["mode_count"] == data["offset_count"] == 0


def test_the_rarest_of_too_many_modes_count_as_none():
    dataset = in_modes(*map(str, range(MOST_MODES + 5)), "304")
    assert len(dataset.modes) == MOST_MODES + 1
    assert [dataset.modes[mode] for mode in dataset.seed_mode[-3:]] == ["", "304", "304"]


@pytest.fixture(scope="module")
def league():
    return ladder(racers=10, duels=300, rng_seed=2, with_modes=True)


@pytest.fixture(scope="module")
def draws(league):
    posterior = fitted(FORM, league.conceded)
    assert not posterior.diagnostics.failures
    return posterior.draws.thinned(KEPT_DRAWS)


def match(draws, league, racers, mode):
    at = league.conceded[-1].started_at.timestamp()
    return forecast(FORM, draws, Lineup.of_race(racers, "", at, field_size=2, mode=mode))


@pytest.mark.slow
def test_each_mode_has_its_own_times_and_an_unknown_one_spans_them(draws, league):
    def interval(mode):
        predicted = match(draws, league, ["newcomer", "another"], mode)
        return [predicted.seconds_at(share)[0] for share in (0.05, 0.5, 0.95)]

    assert [interval(mode)[1] for mode in MODES] == pytest.approx([mode.seconds for mode in MODES.values()], rel=0.15)
    for mode in (None, "never raced"):
        assert interval(mode)[2] / interval(mode)[0] > 1.5 * interval("open")[2] / interval("open")[0]


@pytest.mark.slow
def test_a_specialist_has_better_odds_in_their_mode(draws, league):
    racer, mode = max(league.offset, key=league.offset.get)
    worst = min(MODES, key=lambda other: league.offset[racer, other])
    at_best, at_worst = (match(draws, league, [racer, "newcomer"], each).p_win[0] for each in (mode, worst))
    assert at_best > at_worst + 0.1


@pytest.mark.slow
def test_stored_pieces_forecast_a_mode_as_the_whole_fit_does(draws, league):
    racers, packed = sorted(league.skill)[3:5], pack(draws, split_seeds=True)
    part = unpack(Packed(packed.shared, {racer: packed.racers[racer] for racer in racers}, {}))
    assert not any(racer.encode("utf-32-le") in packed.shared for racer in racers)
    for mode in (*MODES, None):
        assert match(part, league, racers, mode).p_win == pytest.approx(
            match(draws, league, racers, mode).p_win, abs=1e-4
        )
    nobody = unpack(Packed(packed.shared, {}, {}))
    assert match(nobody, league, ["x", "y"], "open").p_win[0] == pytest.approx(0.5, abs=0.06)
    assert np.isfinite(part["mode_offset"]).all()
