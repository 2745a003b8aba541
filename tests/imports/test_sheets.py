"""A league's published sheet, and races that are held back."""

import json
import time
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from seedrank.core import http
from seedrank.core.clock import now
from seedrank.imports.files.sheet import serves_google_sheet
from seedrank.service.jobs.serving import Service
from tests.imports.sheets import WEEKS, results
from tests.people import small_league
from tests.people.scene import every_view
from tests.processes import eventually
from tests.sites import send

fitted_template, sites = small_league.FIXTURES


def test_edits_and_deleted_rows_follow_and_imported_races_are_left_alone(empty, sheet):
    sheet.rows = []
    assert "Nothing new" in empty.run("sync")
    Path("own.csv").write_text("race,date,racer,time\nOwn,2025-02-22,Ann,3000")
    empty.run("import", "own.csv", "--league", "cup")
    sheet.rows = WEEKS
    assert "sheet of cup: 2 new races" in empty.run("sync")
    assert sheet.requests[-1] == "/s3cret?output=csv"
    assert "Nothing new" in empty.run("sync")
    sheet.rows = ["W1,2025-03-01,Di,3601"]
    assert "1 changed, 1 withdrawn" in empty.run("sync")
    assert results(empty) == [("Own", "Ann", 3000), ("W1", "Di", 3601)]
    assert empty.values("SELECT name FROM dashboard.racers ORDER BY 1") == ["Ann", "Di"]

    Path("own.csv").write_text("race,date,racer,time\nW1,2025-03-01,Di,3000")
    assert "follows the league's sheet" in empty.call("import", "own.csv", "--league", "cup").message
    assert "Delete its rows there" in empty.call("drop", "--league", "cup", "--race", "W1", "--yes").message
    sheet.configure(path="next-season")
    sheet.rows = WEEKS[2:]
    empty.run("sync")
    assert {race for race, *_ in results(empty)} == {"Own", "W1", "W2"}


def test_an_address_in_a_variable_is_stored_nowhere(empty, sheet, monkeypatch):
    address, file = f"{sheet.url}/s3cret?output=csv", Path("seedrank.toml")
    empty.run("sync")
    file.write_text(file.read_text().replace(address, "$SEEDRANK_SHEET_CUP"))
    for wrong in ("", "s3cret"):
        monkeypatch.setenv("SEEDRANK_SHEET_CUP", wrong)
        failed = empty.call("sync")
        assert "Set SEEDRANK_SHEET_CUP to the link" in failed.message and "s3cret" not in failed.err
    assert "Set SEEDRANK_SHEET_CUP" in empty.call("status").out

    monkeypatch.setenv("SEEDRANK_SHEET_CUP", address)
    sheet.rows = [*WEEKS[:3], "W2,2025-03-08,Cy,3900"]
    assert "1 changed" in empty.run("sync")
    tables = empty.values("SELECT tablename FROM pg_tables WHERE schemaname = 'store'")
    stored = empty.values(" UNION ALL ".join(f"SELECT t::text FROM store.{table} t" for table in tables))
    assert "SEEDRANK_SHEET_CUP" in str(stored) and "s3cret" not in str(stored) + empty.run("leagues", "--json")

    # Another address is another sheet, and the races of the first stay.
    monkeypatch.setenv("SEEDRANK_SHEET_CUP", f"{sheet.url}/next-season")
    sheet.rows = ["W3,2025-03-15,Ann,3400"]
    empty.run("sync")
    assert {race for race, *_ in results(empty)} == {"W1", "W2", "W3"}
    file.write_text(file.read_text().replace("SHEET_CUP", "DATABASE_URL"))
    assert "must start with SEEDRANK_SHEET_" in empty.call("sync").message


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["W3,2025-03-15,Secret,9 past 9"], "Row 6: its seconds cannot be read"),
        (["W3,Secret,Ann,3600"], "Row 6: its started_at cannot be read"),
        (["W3,2025-03-15,Secret,3600", "W3,2025-03-15,SECRET,3601"], "Row 7: its racer is in its race twice"),
        (["W1,2025-03-01,Secret,59:59:00"], "Row 6: a time looks like minutes"),
        (["Secret,2025-03-01,Ann,3600", "Secret,2025-03-01,Bo,3700"], "Rows 2, 3, 6 and 7: a race repeats"),
        (None, "has a header but no results"),
    ],
)
def test_a_broken_sheet_changes_nothing_and_its_alarm_names_the_row_alone(empty, sheet, rows, cause):
    empty.run("sync")
    before, sheet.rows = results(empty), WEEKS + rows if rows else []
    failed = empty.call("sync")
    [alarm] = json.loads(empty.call("status", "--json").out)["alarms"]
    assert alarm["kind"] == "sheet_failing" and cause in alarm["message"] and cause in failed.message
    told = (failed.err + empty.call("status").out + every_view(empty)).lower()
    assert not [word for word in ("secret", "s3cret", "127.0.0.1", "past 9", "59:59") if word in told]
    assert results(empty) == before
    sheet.rows = WEEKS
    empty.run("sync")
    empty.run("status")


def test_a_sheet_is_held_to_the_limits_of_any_reply(empty, sheet, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_MEBIBYTES", 1)
    for answer, cause in [
        (lambda request: send(request, 200, b"," * (2**20 + 1)), "over the limit of 1 MiB"),
        (lambda request: send(request, 404), "answered 404"),
        (lambda request: send(request, 200, b"<!DOCTYPE html><p>Sign in"), "a web page"),
        (lambda request: send(request, 307, Location=sheet.url.replace("127.0.0.1", "localhost")), "not followed"),
        (lambda request: send(request, 429, Retry_After=3600), "no requests until"),
    ]:
        sheet.answer = answer
        message = empty.call("sync").message
        assert cause in message and "127.0.0.1" not in message and "s3cret" not in message
    asked = len(sheet.requests)
    assert "no requests until" in empty.call("sync").message and len(sheet.requests) == asked


def test_only_googles_own_content_hosts_are_followed():
    def followed(asked, target):
        return serves_google_sheet(httpx.URL(asked), httpx.URL(target))

    assert followed("https://docs.google.com", "https://doc-0g-sheets.googleusercontent.com/pub/x")
    assert not followed("https://docs.google.com", "http://doc-0g-sheets.googleusercontent.com/pub/x")
    assert not followed("https://docs.google.com", "https://googleusercontent.com.example.invalid/")
    assert not followed("https://example.invalid", "https://doc-0g-sheets.googleusercontent.com/pub/x")


def test_an_odd_race_is_accepted_by_name(empty, sheet):
    sheet.rows = [*WEEKS, "W1,2025-03-01,Di,59:59:00"]
    sheet.configure(sheet_keys='force = ["w1"]')
    empty.run("sync")
    assert ("W1", "Di", 215940) in results(empty)


def test_a_correction_outlasts_a_cut_and_paste_and_a_rename(empty, sheet):
    counted = "SELECT race FROM dashboard.race_selection WHERE included"
    empty.run("sync")
    empty.run("correct", "exclude", "--race", "W1", "--reason", "void")
    for rows in (WEEKS[2:], WEEKS, [row.replace("W1", "Week one") for row in WEEKS]):
        sheet.rows = rows
        empty.run("sync")
        assert len(results(empty)) == len(rows) and empty.values(counted) == ["import/cup/W2"]


def test_a_poll_never_brings_back_an_erased_name(empty, sites, sheet):
    sheet.configure("main", sheet_keys='new = ["Vanisher"]')
    room = sites.add_race("last", {"vanisher": 4000, "stayer": 4100})
    sheet.rows = []
    empty.run("sync", "--since", room["started_at"][:10])
    sheet.configure("main")
    sheet.rows = ["Vanisher v Stayer,2025-03-01,Vanisher,3600", "Vanisher v Stayer,2025-03-01,Stayer,3700"]
    empty.run("sync", "--since", room["started_at"][:10])
    assert "Vanisher" in every_view(empty)
    room["entrants"][0]["user"] = None
    sheet.configure("main", sheet_keys='new = ["Vanisher"]')
    sheet.rows = [*sheet.rows, "B,2025-03-08,vanisher,3500", "B,2025-03-08,Stayer,3400"]
    empty.run("sync", "--full", "--since", room["started_at"][:10])
    assert [name for _, name, _ in results(empty)] == ["Stayer", None] * 2
    assert "vanisher" not in every_view(empty).lower()


def test_an_unrevealed_race_shows_nowhere_and_moves_nothing(fitted):
    known = fitted.value("SELECT name FROM dashboard.leaderboard WHERE rank = 1")
    before, later = every_view(fitted), (now() + timedelta(days=1)).isoformat()
    rows = [f"Spoiler,2024-01-01,{name},4321,https://maprando.com/seed/spoiler/,{later}" for name in (known, "Spoilt")]
    Path("q.csv").write_text("\n".join(["race,date,racer,time,seed,reveal_at", *rows]))
    assert "1 race will show nowhere until" in fitted.run("import", "q.csv", "--league", "main", "--new", "Spoilt")
    assert sorted(every_view(fitted).splitlines()) == sorted(before.splitlines())
    assert "Spoil" not in fitted.call("race", "spoile").message + fitted.call("racer", "spoil").message

    Path("q.csv").write_text(f"race,date,racer,time\nSpoiler,2024-01-01,{known},4322\nSpoiler,2024-01-01,Spoilt,4321")
    fitted.run("import", "q.csv", "--league", "main")
    fitted.run("correct", "exclude", "--race", "Spoiler", "--racer", "Spoilt", "--reason", "Spoiler", "--public")
    assert "spoil" not in every_view(fitted).lower()
    assert fitted.json("refit")["outcome"] == "unchanged"


def test_under_serve_a_sheet_is_polled_and_its_races_appear_when_their_time_comes(empty, sheet, monkeypatch):
    monkeypatch.setenv("SEEDRANK_SYNC_INTERVAL_SECONDS", "0.2")
    monkeypatch.setenv("SEEDRANK_REFIT_INTERVAL_SECONDS", "0.2")
    # With no finish there is nothing to fit.
    sheet.rows = ["W1,2025-03-01,Ann,FF"]
    sheet.configure(keys="reveal_at = 2999-01-01")
    service = Service(empty.context)
    service.start()
    try:
        eventually(lambda: empty.values("SELECT name FROM store.races"))
        assert "W1" not in every_view(empty) and "Ann" not in every_view(empty)
        sheet.configure(keys=f"reveal_at = {(now() + timedelta(seconds=2)).isoformat()}")
        eventually(lambda: empty.values("SELECT name FROM dashboard.league_results") == ["Ann"])
    finally:
        service.stop()


def test_results_appear_by_the_clock_alone(empty):
    soon = now() + timedelta(seconds=1)
    Path("q.csv").write_text(f"race,date,racer,time,reveal_at\nQ,2025-03-01,Ann,3600,{soon.isoformat()}")
    empty.run("import", "q.csv", "--league", "cup")
    time.sleep(max(0, (soon - now()).total_seconds()))
    assert results(empty) == [("Q", "Ann", 3600)]
