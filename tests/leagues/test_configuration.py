"""What holds when the configuration file is missing, replaced or broken, and when the report cannot be written."""

import errno
from pathlib import Path

import pytest

from seedrank.service.jobs.serving import Service
from seedrank.site.report import folder
from tests.people import small_league
from tests.people.scene import correct, every_page, results_file
from tests.processes import eventually
from tests.site.web.conftest import website

fitted_template, sites = small_league.FIXTURES

FILE = Path("seedrank.toml")
SECRET = "[leagues.main]\nreveal_at = 2099-01-01T00:00:00Z\nmin_finishes = 3\n"
DEFINITIONS = "SELECT definition FROM store.leagues ORDER BY name"
IMPORTED = "SELECT race FROM dashboard.races WHERE source = 'import'"


@pytest.fixture
def with_a_secret(empty):
    FILE.write_text(SECRET)
    empty.run("import", results_file(("Final", {"Ann": 3000})), "--league", "main", "--new", "Ann")
    return empty


@pytest.mark.parametrize("command", [["sync"], ["refit"], ["leagues"], ["import", "results.csv", "--league", "main"]])
def test_with_no_file_a_command_uses_what_is_stored(with_a_secret, small_site, command):
    stored = with_a_secret.values(DEFINITIONS)
    FILE.unlink()
    assert "seedrank.toml" not in with_a_secret.call(*command).err
    assert with_a_secret.values(DEFINITIONS) == stored and not with_a_secret.rows(IMPORTED)


def test_with_no_file_the_stored_leagues_are_synced_and_the_default_holds(empty, small_site):
    FILE.write_text('default_league = "b"\n[leagues.a]\ncategory = "smr"\n[leagues.b]\ncategory = "smr"')
    empty.run("sync")
    FILE.unlink()
    small_site.add_race("later", {"ann": 4000})
    empty.run("sync")
    assert empty.json("race", "later")["league"] == "b"
    assert empty.values("SELECT league FROM dashboard.leagues ORDER BY 1") == ["a", "b"]


def test_a_file_that_is_emptied_brings_back_the_built_in_rule_and_reveals_nothing(with_a_secret, small_site):
    FILE.write_text("")
    with_a_secret.run("sync")
    assert "min_finishes" not in with_a_secret.value(DEFINITIONS) and not with_a_secret.rows(IMPORTED)


@pytest.mark.parametrize("meanwhile", [SECRET, SECRET + "typo = 1"])
def test_a_service_stores_its_own_leagues_again(with_a_secret, small_site, meanwhile):
    service = Service(with_a_secret.context)
    FILE.write_text("[leagues.main]")
    with_a_secret.run("sync")
    assert with_a_secret.rows(IMPORTED)
    FILE.write_text(meanwhile)
    service.watch()
    assert not with_a_secret.rows(IMPORTED)


@pytest.mark.slow
def test_with_a_typo_hiding_reaches_the_site_while_syncs_stop_and_an_alarm_says_why(fitted, sites):
    name = fitted.json("racer", "demo0001")["name"]
    with website(report_dir="site") as web:
        assert name in web.once("/").text
        FILE.write_text("[leagues.main]\nskil = 1")
        correct(fitted, "hide", "--racer", name)
        eventually(lambda: name not in web.once("/").text)
        assert name not in every_page("site")
        assert {web.get(path).status_code for path in ("/api/v1/leagues", "/overlay")} == {200}
        assert web.once("/healthz", 503).json()["alarms"] == [{"kind": "configuration_invalid", "subject": "main"}]
    fitted.run("report", "--out", "elsewhere")
    for command in (["sync"], ["import", results_file(("R1", {"Ann": 3000})), "--league", "cup"]):
        assert "unknown key leagues.main.skil" in fitted.call(*command).message
    assert "unknown key leagues.main.skil" in fitted.call("status").out


@pytest.mark.slow
def test_on_a_full_disk_a_report_that_names_a_hidden_racer_is_deleted_and_an_alarm_is_raised(fitted, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    def keep_on_a_full_disk():
        with monkeypatch.context() as patch, pytest.raises(OSError):
            patch.setattr(folder, "_write", fail)
            fitted.keep_report_current()
        status = fitted.call("status")
        assert status.code == 1 and "The report cannot be written: No space left" in status.out

    monkeypatch.setenv("SEEDRANK_REPORT_DIR", "site")
    name = fitted.json("racer", "demo0001")["name"]
    fitted.keep_report_current()
    fitted.rows("UPDATE store.racers SET name = 'Renamed' WHERE id = 'demo0002'")
    keep_on_a_full_disk()
    assert name in every_page("site")
    correct(fitted, "hide", "--racer", name)
    keep_on_a_full_disk()
    assert name not in every_page("site")
    fitted.keep_report_current()
    assert Path("site/index.html").is_file() and fitted.call("status").code == 0
