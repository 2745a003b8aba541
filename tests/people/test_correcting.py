from pathlib import Path

import pytest

from tests.people import small_league

fitted_template, sites = small_league.FIXTURES

pytestmark = pytest.mark.slow
SELECTED = "SELECT race, racer_id, seconds, counted FROM dashboard.league_results ORDER BY 1, 2"
QUICK = '[leagues.main]\nmodel = "hierarchical"\n'


def test_after_an_exclusion_the_next_fit_is_one_made_without_the_race(clone, fitted_template, sites):
    Path("seedrank.toml").write_text(QUICK)
    without = clone(fitted_template)
    without.run("refit")
    voided = clone(fitted_template)
    sites.add_race("void", {"cheat": 1500, "demo0001": 9000}, seed="demoSeed3")
    voided.run("run")
    voided.run("correct", "exclude", "--race", "void", "--reason", "A stand-in played", "--public")
    voided.run("run")
    fingerprint = "SELECT fingerprint FROM store.fits WHERE is_current"
    assert voided.value(fingerprint) == without.value(fingerprint)
    for ours, theirs in zip(
        *(each.rows("SELECT * FROM dashboard.leaderboard ORDER BY racer_id") for each in (voided, without)), strict=True
    ):
        assert ours["skill"] == pytest.approx(theirs["skill"], abs=0.05 * (theirs["skill_q95"] - theirs["skill_q05"]))
    for view in (
        "leaderboard",
        "head_to_head",
        "league_results",
        "race_difficulties",
        "parameters",
        "skill_curves",
        "rankings",
    ):
        assert not voided.rows(f"SELECT 1 FROM dashboard.{view} v WHERE v::text ~ 'cheat|smr/void'")
    assert "A stand-in played" in voided.run("race", "void")
    assert "no race in the current fit" in voided.call("predict", "cheat").message


@pytest.mark.parametrize(
    "correction",
    [
        ["exclude", "--race", "demo-race-0001"],
        ["exclude", "--racer", "demo0001"],
        ["exclude", "--race", "extra", "--racer", "Alt"],
        ["include", "--race", "demo-race-0008"],
        ["merge", "--racer", "Alt", "--into", "demo0002"],
        ["seed", "--race", "seedless", "--seed", "https://maprando.com/seed/demoSeed3/"],
    ],
)
def test_a_correction_survives_a_sync_and_undoing_it_restores_the_selection(fitted, sites, correction):
    sites.add_race("extra", {"alt": 4000, "demo0001": 4200})
    sites.add_race("seedless", {"demo0001": 4000})["info"] = ""
    fitted.run("sync")
    before = fitted.rows(SELECTED)
    fitted.run("correct", *correction, "--reason", "Ruled so")
    corrected = fitted.rows(SELECTED)
    for room in sites.rooms.values():
        room["recorded"] = True
    fitted.run("sync", "--full")
    assert fitted.rows(SELECTED) == corrected != before
    assert [(row["kind"], row["reason"]) for row in fitted.json("correct", "list")] == [(correction[0], "Ruled so")]
    fitted.run("correct", "undo", "1")
    assert fitted.rows(SELECTED) == before


def test_merged_accounts_are_one_racer_under_either_name(fitted, sites):
    sites.add_race("extra", {"alt": 4000, "demo0001": 4200})
    fitted.run("sync")
    races = fitted.json("racer", "demo0002")["race_count"]
    fitted.run("correct", "merge", "--racer", "alt", "--into", "demo0002", "--reason", "A second account")
    fitted.run("refit", "--model", "inverse-gamma")
    merged = fitted.json("racer", "Alt")
    assert (merged["racer_id"], merged["race_count"]) == ("demo0002", races + 1)


def test_a_correction_that_cannot_be_made_names_the_cause_and_changes_nothing(fitted, sites):
    first, second = (entrant["user"]["name"] for entrant in sites.rooms["smr/demo-race-0001"]["entrants"][:2])
    for arguments, cause in [
        (["merge", "--racer", first, "--into", second], "met in smr/demo-race-0001"),
        (["merge", "--racer", first, "--into", first], "Both names mean"),
        (["exclude"], "Give --race"),
        (["exclude", "--race", "demo-race-9999"], "Did you mean"),
        (["exclude", "--race", "demo-race-0001", "--racer", "nobody"], "did not race in"),
        (["include", "--race", "demo-race-0001"], "already counts"),
        (["seed", "--race", "demo-race-0001", "--seed", "../x"], "not one seed"),
    ]:
        assert cause in fitted.call("correct", *arguments, "--reason", "x").message
    assert "No correction 4" in fitted.call("correct", "undo", "4").message
    assert fitted.json("correct", "list") == []
