from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import genlogistic, kstest

from seedrank.core.records import Priors
from seedrank.model.dataset import Dataset
from seedrank.model.draws import PERIOD
from seedrank.model.forecasting.forecast import KEPT_DRAWS, forecast
from seedrank.model.interface import Lineup
from seedrank.model.models.form import FORM, form_without
from seedrank.model.models.form.baselines import SETTING, Baselines
from seedrank.model.models.form.noise import SkewLogistic
from seedrank.model.packing import Packed, pack, unpack
from tests.factories import counted_race, fitted, simulated_races

DAY = 86400


def changing_league():
    """`climber` goes from worst to best. Beam doors take 30% longer, and version 2 is 20% quicker than version 1."""
    rng, races = np.random.default_rng(0), []
    for number in range(60):
        doors, version = rng.choice(["Ammo", "Ammo", "Beam"]), "1" if number < 30 else "2"
        level = np.log(4000 * (1.3 if doors == "Beam" else 1) * (0.8 if version == "2" else 1)) + rng.normal(0, 0.08)
        skill = {"climber": 0.12 * np.log1p(number / 3) - 0.25} | {f"r{n}": 0.03 * (n - 2) for n in range(5)}
        results = {racer: float(np.exp(level - s + rng.normal(0, 0.05))) for racer, s in skill.items()}
        settings = {"Doors": str(doors), "Version": version, "Seed name": f"seed-{number}", "Map": "Tame"}
        races.append(counted_race(5 * number, results, version, settings=settings))
    return races


@pytest.fixture(scope="module")
def posterior():
    return fitted(FORM, changing_league())


def log_times(posterior, version="2", **lineup):
    lineup = Lineup.of_race(["r2"], version, posterior.dataset.as_of, **lineup)
    return FORM.outcomes(posterior.draws, lineup, np.random.default_rng(0)).times.location[:, 0]


@pytest.mark.slow
def test_the_skill_curve_follows_a_racer_who_improves(posterior):
    dataset = posterior.dataset
    first, last = (FORM.skills(posterior.draws, at, np.random.default_rng(0)) for at in dataset.race_at[[0, -1]])
    lead = [(skill[:, 0] - skill[:, 1:].mean(axis=1)).mean() for skill in (first, last)]
    assert not posterior.diagnostics.failures
    assert lead == pytest.approx([-0.25, 0.11], abs=0.06)


@pytest.mark.slow
def test_a_setting_that_the_league_mixes_has_its_effect(posterior):
    assert posterior.draws.keys[SETTING] == ("Doors: Beam",)
    usual, ammo, beam = (log_times(posterior, settings=s) for s in ({}, {"Doors": "Ammo"}, {"Doors": "Beam"}))
    assert np.array_equal(usual, ammo)
    assert (beam - usual).mean() == pytest.approx(np.log(1.3), abs=0.05)


@pytest.mark.slow
def test_an_unknown_version_starts_from_the_one_before_it(posterior):
    one, between, two, three = (log_times(posterior, v, seed_quantile=0.5) for v in ("1", "1.5", "2", "3"))
    assert one.mean() - two.mean() > 0.1
    assert [between.mean(), three.mean()] == pytest.approx([one.mean(), two.mean()], abs=0.01)
    assert three.std() > 1.5 * two.std()
    assert np.array_equal(log_times(posterior, "", seed_quantile=0.5), three)


@pytest.mark.slow
def test_seed_quantiles_order_the_times(posterior):
    easy, typical, hard = (log_times(posterior, seed_quantile=share) for share in (0.1, 0.5, 0.9))
    assert (easy < typical).all()
    assert (typical < hard).all()


@pytest.mark.slow
@pytest.mark.parametrize("racers", [["r3", "stranger", "climber"], ["stranger", "another"]])
def test_stored_draws_of_a_few_racers_forecast_as_the_whole_fit_does(posterior, racers):
    kept = posterior.draws.thinned(KEPT_DRAWS)
    packed = pack(kept, split_seeds=True)
    few = unpack(Packed(packed.shared, {racer: packed.racers[racer] for racer in racers if racer in packed.racers}, {}))
    lineup = Lineup.of_race(racers, "2", posterior.dataset.as_of + 40 * DAY)
    assert b"climber" not in packed.shared
    assert "climber".encode("utf-32-le") not in packed.shared
    assert forecast(FORM, few, lineup).p_beats == pytest.approx(forecast(FORM, kept, lineup).p_beats, abs=1e-4)


@pytest.mark.slow
def test_stored_draws_give_each_past_entry_its_own_period(posterior):
    kept, lineup = posterior.draws.thinned(50), Lineup.of_entries(posterior.dataset)
    whole, stored = (
        FORM.outcomes(draws, lineup, np.random.default_rng(seed)).times.location
        for seed, draws in enumerate([kept, unpack(pack(kept, split_seeds=True))])
    )
    assert stored == pytest.approx(whole, abs=1e-4)


def duels():
    """One against one, from one to twelve hours, with a quarter forfeits."""
    rng, races = np.random.default_rng(2), []
    for day in range(50):
        level = np.log(3.5 * 3600) + rng.normal(0, 0.45)
        times = {f"r{n}": float(np.exp(level - 0.06 * n + rng.normal(0.2, 0.15))) for n in rng.choice(8, 2, False)}
        races.append(counted_race(day, {racer: None if rng.random() < 0.25 else t for racer, t in times.items()}))
    return races


AWKWARD = {
    "one finish": [counted_race(0, {"r0": 4000})],
    "one race": [counted_race(0, {"r0": 4000, "r1": 4300, "r2": None})],
    "one racer": [counted_race(day, {"r0": seconds}) for day, seconds in enumerate([4000, 5100, None, 3700])],
    "a quitter and an unfinished race": [
        counted_race(0, {"r0": 4000, "r1": 4300, "quitter": None}),
        counted_race(1, {"r0": None, "r1": None, "quitter": None}, "2"),
        counted_race(2, {"r0": 5200, "r1": 5000, "quitter": None}),
    ],
    "groups that never met": [
        counted_race(day, {f"{group}0": seconds * luck, f"{group}1": seconds * 1.1}, name=f"{group}-{day}")
        for day, luck in enumerate([0.85, 1.2, 1])
        for group, seconds in (("r", 4000), ("s", 4400))
    ],
    "long duels": duels(),
}


@pytest.mark.slow
@pytest.mark.parametrize("races", AWKWARD.values(), ids=AWKWARD)
def test_an_awkward_league_passes_the_gates_with_a_wide_forecast(races):
    posterior = fitted(FORM, races)
    odds = forecast(FORM, posterior.draws, Lineup.of_race(["r0", "stranger"], "1", posterior.dataset.as_of + DAY))
    assert not posterior.diagnostics.failures
    assert 0.15 < odds.p_beats[0, 1] < 0.85
    assert (odds.seconds_at(0.95) / odds.seconds_at(0.05) > 1.4).all()


def test_priors_set_the_scales():
    dataset, rng = Dataset.of(simulated_races(races=6)), np.random.default_rng(0)
    usual = FORM.prior(dataset, Priors((1800, 5400)), 4000, rng)
    wide = FORM.prior(dataset, Priors((18000, 54000), skill_factor=4, difficulty_factor=8), 4000, rng)
    ratios = [np.median(wide[name]) / np.median(usual[name]) for name in ("talent_spread", "seed_spread")]
    assert ratios == pytest.approx([2, 3], rel=0.06)
    assert np.exp(np.quantile(wide["era_difficulty"][:, 0], [0.01, 0.99])) == pytest.approx([18000, 54000], rel=0.06)


def test_a_part_that_is_switched_off_has_no_effect():
    model = form_without("learning", "learning_spread", "drift")
    draws = model.prior(Dataset.of(simulated_races()), Priors(), 20, np.random.default_rng(0))
    own = [column for column, key in enumerate(draws.keys[PERIOD]) if key.endswith(":r3")]
    assert len(own) > 3
    assert np.ptp(draws["period_skill"][:, own], axis=1).max() < 0.002


def test_an_option_that_most_seeds_lack_is_a_setting():
    races = simulated_races(races=10)
    described = [replace(r, settings={"Map": "Tame"} | ({"Extra": "On"} if n < 3 else {})) for n, r in enumerate(races)]
    assert Baselines.of(Dataset.of(described)).settings == ("Extra: On",)


@pytest.mark.parametrize("skew", [-3, 0, 0.9])
def test_the_skew_logistic_is_scipys_with_mean_0_and_sd_1(skew):
    noise, plain = SkewLogistic(np.array([[skew]])), genlogistic(0.25 + 0.75 * np.exp(skew))
    z = np.array([[-300, -4, -0.5, 0, 2, 30]])
    x = plain.mean() + plain.std() * z
    assert noise.logpdf(z) == pytest.approx(plain.logpdf(x) + np.log(plain.std()))
    assert noise.cdf(z.astype(np.float32)) == pytest.approx(plain.cdf(x), abs=1e-6)
    assert noise.cdf(noise.quantile(np.array([[0.1, 0.9]]))) == pytest.approx(np.array([[0.1, 0.9]]))
    assert kstest(noise.cdf(noise.sample(np.random.default_rng(0), (1, 20000)))[0], "uniform").pvalue > 0.01


def test_a_time_is_left_out_only_if_it_is_wild_for_its_seed_and_for_its_racer():
    races = [counted_race(day, {"a": 3000 + day, "b": 3300 + day, "beginner": 20_000 + day}) for day in range(4)]
    races += [counted_race(5, {"a": 72_000, "b": 3300}), counted_race(6, {"b": 72_000})]
    races.append(counted_race(7, {"a": 30_000, "b": 31_000}))
    dataset = Dataset.of(races)
    assert dataset.seconds[FORM.build(dataset, Priors()).untimed].tolist() == [72_000, 72_000]
