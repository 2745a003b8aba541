from pathlib import Path

import pytest

from seedrank.imports.queries import stored
from tests.people import small_league
from tests.sites import send

fitted_template, sites = small_league.FIXTURES

HEADER = "race,started_at,racer,status,seconds"
RESULTS = (
    "SELECT race, name, seconds, place FROM dashboard.results WHERE race LIKE 'import/%' ORDER BY race, place, name"
)


def file_of(*rows, header=HEADER):
    Path("results.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return "results.csv"


def results(install):
    return [tuple(row.values()) for row in install.rows(RESULTS)]


def test_importing_again_replaces_the_races_it_names_and_keeps_the_others(empty):
    first = ["One,2024-01-01,Ann,done,1:04:09", "One,2024-01-01,Bob,done,3849", "Two,2024-01-02,Ann,dnf,"]
    assert "2 races added, 0 replaced, 0 unchanged; 2 new racers" in empty.run(
        "import", file_of(*first), "--league", "cup"
    )
    assert "0 races added, 0 replaced, 2 unchanged" in empty.run("import", file_of(*reversed(first)), "--league", "Cup")
    changed = empty.json("import", file_of("ONE,2024-01-01, ANN ,done,4000"), "--league", "cup")
    assert (changed["replaced"], changed["new_racers"]) == (["import/cup/One"], [])
    assert results(empty) == [("import/cup/One", "Ann", 4000, 1), ("import/cup/Two", "Ann", None, None)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,2024-01-01,ANN,done,4100", "row 3: 'ANN' is in the race 'a' twice"),
        ("b,2999-01-01,Bob,done,4100", "row 3: the date"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(empty, row, cause):
    assert cause in empty.call("import", file_of("a,2024-01-01,Ann,done,4000", row), "--league", "cup").message
    assert empty.rows("SELECT * FROM dashboard.leagues") == empty.rows("SELECT * FROM dashboard.racers") == []


def test_the_same_name_in_another_league_is_someone_else(empty):
    for league in ("a", "b"):
        empty.run("import", file_of("r,2024-01-01,Ann,done,4000"), "--league", league)
    assert empty.values("SELECT racer_id FROM dashboard.racers ORDER BY 1") == ["import/a/Ann", "import/b/Ann"]
    assert "Choose one with --league: a, b" in empty.call("leaderboard").message


def test_an_id_joins_two_names_and_parts_namesakes(empty):
    rows = ["b,2024-02-01,New,done,4000,7", "a,2024-01-01,Old,done,4000,7", "b,2024-02-01,New,done,4100,8"]
    empty.run("import", file_of(*rows, header=f"{HEADER},racer_id"), "--league", "cup")
    empty.run("import", file_of(rows[1], header=f"{HEADER},racer_id"), "--league", "cup")
    assert empty.values("SELECT name FROM dashboard.racers") == ["New", "New"]
    assert "could be New (id import/cup/7), New (id import/cup/8)" in empty.call("racer", "new").message


def test_a_league_where_nobody_finished_gets_a_plain_reason(empty):
    empty.run("import", file_of("a,2024-01-01,Ann,dnf,"), "--league", "cup")
    assert "Nobody has finished" in empty.call("refit").message
    assert "no fit yet" in empty.call("leaderboard").message


@pytest.mark.slow
def test_asynchronous_races_join_a_scraped_league_by_exact_names(fitted):
    known, other = fitted.rows("SELECT * FROM dashboard.leaderboard ORDER BY rank LIMIT 2")
    rows = [
        f"async,2024-01-01,{name},done,4000,https://maprando.com/seed/demoSeed3/"
        for name in (known["name"].upper(), other["name"][:-1])
    ]
    arguments = ["import", file_of(*rows, header=f"{HEADER},seed"), "--league", "main"]
    assert (
        f"row 3: no racer is called '{other['name'][:-1]}'. Did you mean {other['name']}#"
        in fitted.call(*arguments).message
    )
    assert results(fitted) == []
    fitted.run(*arguments, "--new", other["name"][:-1])
    assert fitted.json(*arguments)["unchanged"] == ["import/main/async"]
    fitted.run("refit", "--model", "inverse-gamma")
    assert fitted.json("racer", known["name"])["race_count"] == known["race_count"] + 1
    joined, room = (fitted.json("race", name) for name in ("async", "demo-race-0004"))
    assert (joined["difficulty"], joined["version"]) == (room["difficulty"], room["version"])


def test_a_name_that_two_racers_share_stops_an_import(empty, sites):
    sites.add_race("namesakes", {"sam": 4000, "SAM": 4100})
    empty.run("sync")
    message = empty.call("import", file_of("async,2024-01-01,Sam,done,4000"), "--league", "main").message
    assert "row 2: 'Sam' could be Sam (id SAM), Sam (id sam)" in message


def test_a_room_may_yet_count_while_its_seed_is_pending_whatever_its_reason_says(empty, small_site):
    small_site.add_race("pending", {"ann": 4000}, seed="pending")
    small_site.add_race("missing", {"ann": 4100}, seed="missing")
    small_site.interfere = lambda request: "/seed/pending" in request.path and send(request, 503)
    empty.run("sync")
    assert (
        empty.values("UPDATE store.race_selection SET reason = 'Reworded.' RETURNING reason_code").count("seed_unread")
        == 2
    )
    with empty.context.database.snapshot() as connection:
        assert stored.left_out(connection, "main") == {"smr/missing"}
