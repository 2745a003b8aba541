from pathlib import Path

import numpy as np
import pytest
import xarray
from arviz_stats.base import array_stats

from seedrank.model.models import model_named
from tests.people.scene import correct, traces

pytestmark = pytest.mark.slow


def exported(install, *options):
    install.run("export", "--out", "posterior.nc", *options)
    return xarray.load_dataset("posterior.nc", group="posterior")


def assert_leave_one_out_works(install, model):
    observed, pointwise = (
        xarray.load_dataset("posterior.nc", group=group) for group in ("observed_data", "log_likelihood")
    )
    for row in install.rows("SELECT race, name, seconds FROM dashboard.results WHERE seconds > 0 LIMIT 20"):
        own = observed.seconds[(observed.race == row["race"]) & (observed.racer == row["name"])]
        assert own.values.tolist() == [row["seconds"]]
    assert (observed.status != "done").any() == (model == "form")
    elpd, pareto_k, _ = array_stats.loo(pointwise.seconds.values.astype(float), chain_axis=0, draw_axis=1)
    assert np.mean(pareto_k < 0.7) > 0.9
    # Times vary by about 13% around what is expected, and such a normal has a mean log density of 0.6.
    assert 0.1 < elpd[observed.status == "done"].mean() < 0.9


@pytest.mark.filterwarnings("ignore:Estimated shape")
@pytest.mark.parametrize("model", ["form", "inverse-gamma"])
def test_the_export_holds_every_parameter_and_agrees_with_the_views(fitted, model):
    if model != "form":
        fitted.run("refit", "--model", model)
    posterior = exported(fitted)
    assert {name.removeprefix("model_") for name in posterior} == {
        "skill",
        "difficulty",
        *model_named(model).parameters,
    }
    assert_leave_one_out_works(fitted, model)
    assert (posterior.sizes["chain"], posterior.sizes["draw"], posterior.attrs["model"]) == (4, 250, model)
    means = posterior.mean(["chain", "draw"])
    for row in fitted.rows("SELECT name, skill FROM dashboard.leaderboard"):
        assert means.skill.sel(racer=row["name"]) == pytest.approx(row["skill"], abs=0.015)
    for row in fitted.rows("SELECT race, difficulty FROM dashboard.race_difficulties"):
        assert means.difficulty.sel(race=row["race"]) == pytest.approx(row["difficulty"], abs=0.015)
    own = "SELECT name, label, mean, sd FROM store.parameters WHERE axis = 'seed' AND sd > 0"
    for row in fitted.rows(own):
        values = means.get(f"model_{row['name']}", means.get(row["name"]))
        assert values.sel(race=row["label"]) == pytest.approx(row["mean"], abs=0.3 * row["sd"])


def test_a_hidden_racer_and_an_unlisted_race_are_not_exported(fitted, sites):
    [hidden] = fitted.rows("SELECT * FROM dashboard.leaderboard WHERE rank = 1")
    secrets, before = (hidden["name"], hidden["racer_id"], "demo-race-0002"), exported(fitted)
    assert len(traces(Path("posterior.nc").read_text("latin-1"), *secrets)) == 3
    correct(fitted, "hide", "--racer", hidden["name"])
    sites.rooms["smr/demo-race-0002"]["unlisted"] = True
    fitted.run("sync", "--full")
    assert "exists" in fitted.call("export", "--out", "posterior.nc").message
    after = exported(fitted, "--overwrite")
    assert traces(Path("posterior.nc").read_text("latin-1"), *secrets) == []
    assert after.skill.equals(before.skill.drop_sel(racer=hidden["name"]))


def test_the_export_holds_the_results_that_were_fitted_or_is_refused(fitted, sites):
    def observed():
        exported(fitted, "--overwrite")
        return xarray.load_dataset("posterior.nc", group="observed_data")

    before = observed()
    race, racer = before.race.values[0], before.racer.values[0]
    of_racer = "racer_id IN (SELECT id FROM store.racers WHERE name = %s)"
    fitted.rows(f"UPDATE store.entry_fits SET untimed = true WHERE race = %s AND {of_racer}", race, racer)
    assert np.array_equal(observed().seconds, before.seconds[1:], equal_nan=True)

    winner = next(each for each in sites.rooms[race]["entrants"] if each["place"] == 1)
    winner["finish_time"] = "P0DT00H40M00S"
    fitted.run("sync", "--full")
    assert f"{race} has changed since fit 1. Run `seedrank refit`" in fitted.call("export", "--out", "new.nc").message
    assert not Path("new.nc").exists()


def test_draws_of_an_earlier_model_are_refused(fitted):
    fitted.rows("UPDATE store.fits SET draws_version = 0")
    assert "seedrank refit" in fitted.call("export", "--out", "posterior.nc").message


def test_it_says_what_is_missing_and_writes_nothing(empty):
    assert "folder" in empty.call("export", "--out", "nowhere/posterior.nc").message
    assert "seedrank run" in empty.call("export", "--out", "posterior.nc").message
    assert list(Path().iterdir()) == []
