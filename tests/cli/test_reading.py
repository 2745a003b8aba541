import re
import subprocess
import sys
from pathlib import Path

import pytest

from seedrank.core import text
from seedrank.db.queries import fits

pytestmark = pytest.mark.slow


def test_the_terminal_is_for_people(fitted):
    best = fitted.json("leaderboard")[0]
    row = rf"1  {best['name']} +\+\d+% +\+\d+% to \+\d+% +\d+% +\d:\d\d:\d\d +{best['race_count']}\n"
    assert re.search(row, fitted.run("leaderboard"))
    assert re.search(
        r"Pace +\d+% less time than average.*\nConsistency .*\nFinish rate .*\nTrend ",
        fitted.run("racer", best["name"].upper()),
    )
    assert "does not count in main, but informs skills. Its seed's Skill assumption is Expert, not Hard." in fitted.run(
        "race", "demo-race-0008"
    )
    assert fitted.json("race", "https://racetime.gg/smr/demo-race-0001")["included"]


@pytest.mark.parametrize(
    ("probability", "shown"), [(0, "0%"), (0.001, "<1%"), (0.5, "50%"), (0.999, ">99%"), (None, "-")]
)
def test_a_possibility_is_never_rounded_away(probability, shown):
    assert text.chance(probability) == shown


def test_forecasts_do_not_depend_on_the_order_of_asking(fitted):
    names = [row["name"] for row in fitted.json("leaderboard")[:13]]
    forward, backward = fitted.json("predict", *names), fitted.json("predict", *reversed(names))
    assert [racer["name"] for racer in forward["racers"]] == names
    assert forward["racers"] == backward["racers"][::-1]
    assert sum(racer["p_win"] for racer in forward["racers"]) + forward["p_no_finisher"] == pytest.approx(1)


def test_forecasts_on_a_version_or_a_past_seed(fitted):
    name = fitted.json("leaderboard")[0]["name"]
    easiest, *_, hardest = fitted.values("SELECT race FROM dashboard.race_difficulties ORDER BY difficulty")
    easy, usual, hard = (
        fitted.json("predict", name, "--under", "0:55:00", *options)["racers"][0]
        for options in (["--race", easiest], [], ["--race", hardest])
    )
    assert easy["seconds_q50"] < usual["seconds_q50"] < hard["seconds_q50"]
    assert easy["p_under"] > usual["p_under"] > hard["p_under"]
    assert usual["p_forfeit_easy"] < usual["p_forfeit_typical"] < usual["p_forfeit_hard"]
    assert fitted.json("predict", name, "--version", "112")["racers"][0]["seconds_q50"] > usual["seconds_q50"]


def test_one_connection_reads_a_fit_through_both_layers(fitted):
    database = fitted.context.database
    for snapshot in [database.snapshot] * 7 + [database.public_snapshot]:
        with snapshot() as connection:
            assert fits.shown_fit(connection, "main")["id"] == 1


def test_a_mistake_is_one_line_that_says_what_to_do(fitted):
    name = fitted.json("leaderboard")[0]["name"]
    for arguments, advice in [
        (["racer", name[:-1]], f"Did you mean {name}#"),
        (["predict", "nobody"], "--allow-new"),
        (["predict", name, name.lower()], "named twice"),
        (["predict"], "Name the racers"),
        (["predict", name, "--version", "7"], "Its versions are 112, 113, 119"),
        (["predict", name, "--race", "demo-race-0014"], "does not include"),
        (["predict", name, "--elapsed", "1:04"], "reads two ways"),
        (["predict", "--allow-new", *map(str, range(501))], "limit of 500"),
        (["leaderboard", "--league", "x"], "Choose one with --league: main"),
        (["refit", "--model", "elo"], "Choose one of"),
        (["import", "missing.csv", "--league", "x"], "Cannot read missing.csv"),
        (["sql", "SELECT nothing"], 'column "nothing" does not exist'),
    ]:
        result = fitted.call(*arguments)
        assert advice in result.message and len(result.err.splitlines()) == 1


@pytest.mark.parametrize(
    "query", ["DELETE FROM store.fits", "COMMIT; DELETE FROM store.fits", "SET TRANSACTION READ WRITE"]
)
def test_sql_cannot_write(fitted, query):
    assert fitted.call("sql", query).code == 1
    assert fitted.value("SELECT count(*) FROM dashboard.fits") == 1


def test_sql_gives_plain_json_and_safe_csv(empty):
    query = "SELECT 1.50 AS n, '100%:x' AS n, 'NaN'::float8 AS nan, '2024-01-01'::date AS day, '=1+1' AS f, -2 AS m"
    assert empty.json("sql", query) == [
        {"n": 1.5, "n_2": "100%:x", "nan": None, "day": "2024-01-01", "f": "=1+1", "m": -2}
    ]
    assert empty.run("sql", query, "--csv").splitlines()[1] == "1.5,100%:x,,2024-01-01,'=1+1,-2"


def test_a_name_cannot_drive_the_terminal(fitted):
    fitted.rows("UPDATE store.racers SET name = %s WHERE id = 'demo0001'", "[bold]\x1b[2J\u202e'\n\U0001f3c1")
    for command in (
        ["leaderboard"],
        ["racer", "demo0001"],
        ["predict", "demo0001"],
        ["sql", "TABLE racers"],
        ["leaderboard", "--csv"],
    ):
        assert "[bold]\ufffd[2J\ufffd' \U0001f3c1" in fitted.run(*command)


def test_reads_need_no_configuration_and_a_bad_one_stops_writes(fitted):
    Path("seedrank.toml").write_text("[leagues.main]\nskil = 1")
    fitted.run("leaderboard", "--league", "main")
    assert "unknown key leagues.main.skil" in fitted.call("refit").message


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        (["--help"], {"sqlalchemy", "pydantic", "numpy"}),
        (["leaderboard"], {"numpy", "structlog"}),
        (["status"], {"numpy", "structlog"}),
        (["predict", "demo0001", "demo0002"], {"structlog", "scipy.stats", "scipy.sparse", "scipy.optimize"}),
    ],
)
def test_a_command_imports_nothing_that_it_does_not_use(fitted, command, unused):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "seedrank", *command], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert (
        imported & {*unused, "alembic", "apscheduler", "arviz_stats", "httpx", "jinja2", "pandas", "rattler"} == set()
    )
