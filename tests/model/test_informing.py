"""Races that inform a fit without counting."""

from dataclasses import replace

import numpy as np
import pytest

from seedrank.core.errors import TooLittleDataError
from seedrank.core.records import Eligibility
from seedrank.model.dataset import Dataset
from seedrank.model.forecasting.forecast import KEPT_DRAWS, forecast
from seedrank.model.interface import Lineup
from seedrank.model.models.form import FORM
from seedrank.model.models.form.baselines import Baselines
from seedrank.model.models.ladder import INVERSE_GAMMA
from seedrank.model.sampling.fitting import FitOptions
from seedrank.ratings.evaluation.comparison import comparison_rows, estimate_rows, leave_one_out
from seedrank.ratings.jobs.sampling import summarise
from tests.factories import counted_race, fitted

RNG = np.random.default_rng(0)
SKILL = {f"r{n}": 0.04 * n for n in range(8)} | {"visitor": 0.5, "guest": 0.45}


def race(day, racers, seconds, p_forfeit, **fields):
    level = seconds * RNG.lognormal(0, 0.1)
    times = {racer: level * RNG.lognormal(-SKILL[racer], 0.07) for racer in racers}
    return counted_race(day, {r: None if RNG.random() < p_forfeit else t for r, t in times.items()}, **fields)


def regulars():
    return [f"r{n}" for n in RNG.choice(8, 5, replace=False)]


# The others take twice as long, are forfeited far more, and go on after the league's last race, on a new version.
# `visitor` has only those, and `guest` has one counted race besides.
OWN = [race(day, regulars() + ["guest"] * (day == 3), 4000, 0.02) for day in range(30)]
OTHERS = [
    race(
        day + 0.5,
        [*regulars(), "visitor", "guest"],
        8000,
        0.35,
        version=str(1 + day // 28),
        role="informs",
        mode="Long",
    )
    for day in range(45)
]


@pytest.fixture(scope="module")
def posterior():
    return fitted(FORM, OWN + OTHERS)


@pytest.fixture(scope="module")
def findings(posterior):
    return summarise(posterior, FitOptions(None))


def by_racer(findings, table):
    return {row["racer_id"]: row for row in findings.tables[table]}


@pytest.mark.slow
def test_what_is_published_of_the_league_comes_from_counted_races(findings):
    skills, profiles = by_racer(findings, "skills"), by_racer(findings, "profiles")
    assert (findings.fit["version"], findings.fit["as_of"]) == ("1", OWN[-1].started_at)
    assert np.mean([skills[f"r{n}"]["skill"] for n in range(8)]) == pytest.approx(0, abs=1e-4)
    assert [(skills[who]["race_count"], skills[who]["provisional"]) for who in ("visitor", "guest")] == [
        (0, True),
        (1, True),
    ]
    assert not skills["visitor"]["active"] and profiles["guest"]["last_raced_at"] == OWN[3].started_at
    assert "visitor" not in by_racer(findings, "pairs") and not findings.tables["mode_skills"]
    assert [(row["version"], row["race_count"]) for row in findings.tables["version_difficulties"]] == [("1", 30)]
    own = [row["difficulty"] for row in findings.tables["race_difficulties"] if row["race"] in {r.name for r in OWN}]
    assert np.mean(own) == pytest.approx(0, abs=1e-4)
    modes = [(row["mode"], row["race_count"], row["informing_race_count"]) for row in findings.tables["modes"]]
    assert modes == [("", 30, 0), ("Long", 0, 45)]


@pytest.mark.slow
def test_the_others_tell_the_skill_of_a_racer_with_one_counted_race(findings):
    guest = by_racer(findings, "skills")["guest"]
    assert guest["skill"] == pytest.approx(SKILL["guest"] - 0.14, abs=0.06)
    assert guest["skill_q95"] - guest["skill_q05"] < 0.2


@pytest.mark.slow
def test_the_others_times_and_forfeits_stay_in_their_mode(posterior):
    def of(mode):
        lineup = Lineup.of_race([f"r{n}" for n in range(1, 7)], "1", np.nan, field_size=6, mode=mode)
        predicted = forecast(FORM, posterior.draws.thinned(KEPT_DRAWS), lineup)
        return predicted.seconds_at(0.5).mean(), predicted.p_forfeit.mean()

    (usual_seconds, usual_forfeits), (long_seconds, long_forfeits) = of(None), of("Long")
    assert (usual_seconds, long_seconds) == pytest.approx(np.exp(-0.14) * np.array([4000, 8000]), rel=0.07)
    assert usual_forfeits < 0.06 and long_forfeits > 0.3


@pytest.mark.slow
def test_typical_is_skill_as_a_time(findings):
    skills, profiles = by_racer(findings, "skills"), by_racer(findings, "profiles")
    at_zero = [profiles[racer]["typical_seconds"] * np.exp(row["skill"]) for racer, row in skills.items()]
    assert at_zero == pytest.approx([at_zero[0]] * len(SKILL), rel=1e-9)
    assert at_zero[0] == pytest.approx(4000 * np.exp(-0.14), rel=0.05)


@pytest.mark.slow
def test_the_case_studys_models_keep_to_counted_races_and_are_compared_on_those(posterior):
    plain = fitted(INVERSE_GAMMA, OWN + OTHERS)
    assert plain.dataset.races == Dataset.of(OWN).races
    rows = comparison_rows({each.model.name: leave_one_out(each) for each in (posterior, plain)})
    assert {row["observations"] for row in rows if row["outcome"] == "finish_time"} == {plain.dataset.finished.sum()}
    assert "visitor" not in {row["racer_id"] for row in estimate_rows(posterior)}


def test_races_that_only_inform_are_nothing_to_fit():
    with pytest.raises(TooLittleDataError, match="No race counts"):
        fitted(FORM, OTHERS)


def test_history_makes_a_racer_established_and_a_race_that_informs_does_not():
    roles = ["history"] * 3 + ["informs"] * 4 + ["counts"] * 2
    dataset = Dataset.of([counted_race(day, {"a": 60}, role=role) for day, role in enumerate(roles)])
    assert (dataset.own_finishes.tolist(), dataset.racer_races.tolist()) == ([Eligibility().min_finishes], [2])


def test_a_setting_that_names_a_mode_is_left_to_the_mode():
    races = [
        replace(race, mode=(skill := ["Hard", "Very Hard"][n % 2]), settings={"Skill": skill, "Doors": str(n % 3 == 0)})
        for n, race in enumerate(OWN)
    ]
    assert Baselines.of(Dataset.of(races)).settings == ("Doors: True",)
