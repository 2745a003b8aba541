import csv
import io
import statistics
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seedrank.core.errors import InputError
from seedrank.leagues.config import parse_config

TABLE = "SELECT rank, name, points FROM dashboard.points WHERE league = 'cup' ORDER BY rank, name"
SEVEN = {
    "Ann": 2800,
    "Bob": 3900,
    "Cy": 4000,
    "Di": 4300,
    "Ed": 5000,
    "Flo": 6000,
    "Gus": 8400,
    "Hal": "dnf",
    "Ike": "dq",
}


def rule(*lines, league="cup"):
    Path("seedrank.toml").write_text("\n".join([f"[leagues.{league}.points]", *lines]))


def sheet(races, reveal_at=None):
    rows = ["race,started_at,racer,status,seconds,reveal_at"]
    for race, results in races.items():
        for racer, result in results.items():
            outcome = f"{result}," if isinstance(result, str) else f"done,{result}"
            rows.append(f"{race},2024-01-{int(race[1:]):02},{racer},{outcome},{reveal_at or ''}")
    Path("results.csv").write_text("\n".join(rows))
    return "results.csv"


def load(install, reveal_at=None, **races):
    install.run("import", sheet(races, reveal_at), "--league", "cup", "--force", "--replace")


def table(install):
    """The command's, which must be the view's."""
    rows = [(row["rank"], row["name"], row["points"]) for row in install.json("points", "--league", "cup")]
    assert rows == [tuple(row.values()) for row in install.rows(TABLE)]
    return rows


def test_par_is_the_mean_of_the_fastest_five_and_scores_keep_within_their_limits(empty):
    rule('kind = "par"')
    load(empty, q1=SEVEN)
    assert table(empty) == [
        (1, "Ann", 105),
        (2, "Bob", 102.5),
        (3, "Cy", 100),
        (4, "Di", 92.5),
        (5, "Ed", 75),
        (6, "Flo", 50),
        (7, "Gus", 0),
        (7, "Hal", 0),
        (7, "Ike", 0),
    ]
    assert [row["name"] for row in empty.json("points", "--top", "7")] == list(SEVEN)


def test_every_number_is_a_setting_and_an_edit_needs_no_other_command(empty):
    load(empty, q1=SEVEN)
    assert "Add [leagues.cup.points] to seedrank.toml" in empty.call("points").message
    rule("par_finishers = 1", "par_points = 1000", "zero_at = 3", "cap = 1000", "floor = 100", "forfeit = -5")
    points = {name: points for _, name, points in table(empty)}
    assert [points[name] for name in ("Ann", "Cy", "Gus", "Hal")] == pytest.approx([1000, 5500 / 7, 100, -5])
    assert "1000 x (3 - time / par) / 2, from 100 to 1000. Par is the winner's time" in empty.run("points")
    Path("seedrank.toml").write_text("[leagues.cup]")
    assert "has no points" in empty.call("points").message
    assert empty.rows(TABLE) == []


def test_a_season_inherits_points_and_other_leagues_have_none(empty):
    rule("best = 1", "[leagues.other]", "[leagues.season]", 'history_from = "cup"', "since = 2024-01-02")
    load(empty, q1={"Ann": 3000}, q2={"Ann": "dnf", "Bob": 3000})
    rows = empty.rows("SELECT league, name, points FROM dashboard.points ORDER BY 1, 2")
    assert [tuple(row.values()) for row in rows] == [
        ("cup", "Ann", 100),
        ("cup", "Bob", 100),
        ("season", "Ann", 0),
        ("season", "Bob", 100),
    ]


def test_only_the_points_of_an_edited_league_are_stored(empty):
    load(empty, q1=SEVEN)
    Path("seedrank.toml").write_text("[leagues.cup]\nsince = 2030-01-01\n[leagues.cup.points]")
    assert len(table(empty)) == len(SEVEN)
    assert empty.json("leagues")[0]["preview"]["races_lost"] == 1


def test_a_lone_finisher_is_par_and_forfeits_outweigh_one_fast_finish(empty):
    rule("best = 3", "min_races = 2")
    steady = {"Ann": "dnf", "Bob": 3000, "Cy": 3000}
    load(empty, q1={"Ann": 2000, "Bob": "dnf"}, q2=steady, q3=steady, q4={"Ann": "dnf", "Bob": 3300, "Di": 2700})
    assert table(empty) == [(1, "Cy", 100), (2, "Bob", pytest.approx(290 / 3)), (3, "Ann", pytest.approx(100 / 3))]
    parts = [(part["par_seconds"], part["score"], part["counted"]) for part in empty.json("points", "bob")]
    assert parts == [(2000, 0, False), (3000, 100, True), (3000, 100, True), (3000, pytest.approx(90), True)]
    assert "Di in cup: not listed, with 1 of the 2 scored races needed." in empty.run("points", "Di")
    shown = [line.split() for line in empty.run("points").splitlines()]
    assert ["1", "Cy", "100.00", "2", "-", "100.00", "100.00", "-"] in shown
    first = next(csv.DictReader(io.StringIO(empty.run("points", "--csv"))))
    assert [first[f"import/cup/q{n}"] for n in range(1, 5)] == ["", "100.0", "100.0", ""]


def test_equal_times_share_the_better_place(empty):
    rule('kind = "places"', "places = [10, 6, 3, 1]")
    load(empty, q1={"Ann": 3000, "Bob": 3100, "Cy": 3100, "Di": 3200, "Ed": 3300, "Flo": "dnf"})
    assert table(empty) == [(1, "Ann", 10), (2, "Bob", 6), (2, "Cy", 6), (4, "Di", 1), (5, "Ed", 0), (5, "Flo", 0)]


def test_corrections_and_edits_change_points_at_once(empty):
    rule('kind = "places"', "places = [10, 6, 3]")
    load(empty, q1={"Ann": 3000, "Bob": 3100, "Cy": 3200}, q2={"Bob": 3000, "Zed": 3100})
    assert table(empty) == [(1, "Ann", 10), (2, "Bob", 8), (3, "Zed", 6), (4, "Cy", 3)]
    empty.run("correct", "merge", "--racer", "Zed", "--into", "Cy", "--reason", "One person")
    assert table(empty) == [(1, "Ann", 10), (2, "Bob", 8), (3, "Cy", 4.5)]
    empty.run("correct", "exclude", "--race", "q1", "--racer", "Ann", "--reason", "Wrong seed")
    assert table(empty) == [(1, "Bob", 10), (2, "Cy", 6)]
    load(empty, q2={"Bob": 3200, "Zed": 3100})
    assert table(empty) == [(1, "Bob", 8), (1, "Cy", 8)]
    empty.run("correct", "exclude", "--race", "q1", "--reason", "Void")
    assert table(empty) == [(1, "Cy", 10), (2, "Bob", 6)]


def test_a_hidden_racer_still_sets_par_and_an_unrevealed_race_scores_nothing(empty):
    rule()
    load(empty, q1={"Ann": 2700, "Bob": 3300})
    load(empty, "2999-01-01", q2={"Bob": 2000, "Cy": 4000})
    empty.run("correct", "hide", "--racer", "Ann", "--reason", "Asked")
    assert table(empty) == [(1, "Bob", 90)]
    parts = empty.rows("SELECT name, place FROM dashboard.race_points ORDER BY place")
    assert parts == [{"name": None, "place": 1}, {"name": "Bob", "place": 2}]
    assert "q2" not in empty.run("points") + empty.run("points", "--csv")


@pytest.mark.slow
def test_adjusted_takes_par_from_the_fit_and_a_newer_race_waits_whole(fitted, sites):
    rule('kind = "adjusted"', league="main")
    before = fitted.json("points")
    scored = fitted.rows("SELECT * FROM dashboard.race_points JOIN dashboard.race_difficulties USING (league, race)")
    assert len(scored) == fitted.value("SELECT count(*) FROM dashboard.league_results WHERE counted")
    for row in scored:
        wanted = min(105, max(0, 100 * (2 - row["seconds"] / row["typical_seconds"]))) if row["seconds"] else 0
        assert row["score"] == pytest.approx(wanted)
    sites.add_race("late", {"demo0001": 4000, "demo0002": None})
    fitted.run("sync")
    assert fitted.values("SELECT score FROM dashboard.race_points WHERE race = 'smr/late'") == [None, None]
    assert fitted.json("points") == before
    assert "Not scored until the next fit: 1 race" in fitted.call("points").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bset = 3", "unknown key leagues.cup.points.bset. Did you mean best?"),
        ('kind = "elo"', "leagues.cup.points.kind: Input should be 'par', 'adjusted' or 'places'"),
        ("best = 0", "leagues.cup.points.best"),
        ("best = true", "leagues.cup.points.best"),
        ("cap = nan", "leagues.cup.points.cap"),
        ("zero_at = 1", "leagues.cup.points.zero_at"),
        ("par_points = 1000", "cap (105) is below par_points (1000)"),
        ("places = [3, 2]", 'places is a setting of kind = "places", and this is "par"'),
        ('kind = "places"', "needs the points for each place"),
        ('kind = "places"\nplaces = [1, 2]', "never rise"),
    ],
)
def test_a_bad_key_is_named(line, cause):
    with pytest.raises(InputError) as error:
        parse_config(f"[leagues.cup.points]\n{line}", "seedrank.toml")
    assert cause in str(error.value)


def test_a_bad_key_stores_nothing(empty):
    rule()
    load(empty, q1=SEVEN)
    before = empty.rows(TABLE)
    rule("cap = 110", "bset = 1")
    assert "bset" in empty.call("points").message
    assert empty.rows(TABLE) == before


def plain_points(races, kind, best, min_races):
    scores = {}
    for results in races:
        times = sorted(each for each in results.values() if not isinstance(each, str))
        for racer, result in results.items():
            if isinstance(result, str):
                score = 0
            elif kind == "places":
                score = [9, 4, 4, 1, 0, 0, 0][times.index(result)]
            else:
                score = min(105, max(0, 100 * (2 - result / statistics.mean(times[:5]))))
            scores.setdefault(racer, []).append(score)
    listed = {racer: sorted(each, reverse=True) for racer, each in scores.items() if len(each) >= min_races}
    return {racer: statistics.mean(each[:best]) for racer, each in listed.items()}


RESULTS = st.dictionaries(
    st.sampled_from(list(SEVEN)[:7]), st.sampled_from([3000, 3001, 3333, 4100, 9000, "dnf", "dq"]), min_size=1
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(RESULTS, min_size=4, max_size=4), st.sampled_from(["par", "places"]), *[st.integers(1, 4)] * 2)
def test_points_equal_a_plain_reckoning(empty, races, kind, best, min_races):
    places = "places = [9, 4, 4, 1]" if kind == "places" else ""
    rule(f'kind = "{kind}"', places, f"best = {best}", f"min_races = {min_races}")
    load(empty, **{f"q{n}": results for n, results in enumerate(races, 1)})
    wanted, rows = plain_points(races, kind, best, min_races), table(empty)
    assert {name: points for _, name, points in rows} == pytest.approx(wanted)
    for rank, name, _ in rows:
        assert rank == 1 + sum(other > wanted[name] + 1e-7 for other in wanted.values())
