import csv
import io
import json
import math
import random
import statistics
from fractions import Fraction
from pathlib import Path

import pytest

from seedrank.core.errors import InputError
from seedrank.leagues.config import parse_config
from tests.events.commands import write
from tests.people.scene import results_file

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


def test_a_time_that_is_too_fast_to_count_is_named_until_it_is_ruled_on(empty):
    rule('kind = "par"')
    doubt = "Ann's 0:01:04 in q1 does not count."
    assert doubt in empty.call("import", sheet({"q1": SEVEN | {"Ann": 64}}), "--league", "cup").err
    assert doubt in empty.call("points").err
    assert doubt not in empty.call("import", sheet({"q2": SEVEN}), "--league", "cup").err
    empty.run("correct", "exclude", "--race", "q1", "--racer", "Ann", "--league", "cup", "--reason", "timer")
    assert "does not count" not in empty.call("points").err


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


def test_a_named_race_still_counts_once_its_name_masks_a_hidden_racer(empty):
    Path("seedrank.toml").write_text('[leagues.cup]\nraces = ["Edwina vs Bob"]\npoints.entrants = ["Bob", "Edwina"]')
    races = [("Edwina vs Bob", {"Edwina": 2700, "Bob": 3300}), ("Practice", {"Bob": 3000})]
    empty.run("import", results_file(*races), "--league", "cup")
    empty.run("correct", "hide", "--racer", "Edwina", "--reason", "Asked")
    assert table(empty) == [(1, "Bob", 90)] and empty.call("points").err == ""


def test_a_rule_that_was_stored_without_the_later_settings_gives_its_table(empty):
    rule("best = 1")
    load(empty, q1={"Ann": 2700, "Bob": 3300}, q2={"Bob": 3000})
    empty.rows("UPDATE store.leagues SET definition = definition #- '{points,total}' #- '{points,drop_best}'")
    assert table(empty) == [(1, "Ann", 105), (2, "Bob", 100)]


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
        ("first = 0", "leagues.cup.points.first"),
        ("drop_best = true", "leagues.cup.points.drop_best"),
        ("first = 2\ndrop_best = 2", "drop_best (2) leaves none of a racer's first 2 races"),
        ('total = "average"', "leagues.cup.points.total: Input should be 'mean' or 'sum'"),
        *((f"par_share = {bad}", "from 0.001 to 1") for bad in ("6", "0", "nan", "true", '"1/0"', '"a sixth"')),
        ("par_share = 0.2\npar_finishers = 3", "Keep one of them"),
        ('par_rounding = "up"', "par_rounding needs par_share"),
        ('kind = "adjusted"\npar_share = 0.2', 'par_share is a setting of kind = "par"'),
        ('entrants = "entrants.csv"', "leagues.cup.points.entrants: it must be a list of names"),
        ('entrants = ["Ann", " "]', "each name must be in quotes"),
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


ROUNDINGS = {"down": math.floor, "up": math.ceil, "nearest": lambda share: math.floor(share + Fraction(1, 2))}


def plain_points(races, rule):
    scores = {}
    for results in races:
        times, setters = sorted(each for each in results.values() if not isinstance(each, str)), 5
        if "par_share" in rule:
            setters = max(1, ROUNDINGS[rule["par_rounding"]](Fraction(rule["par_share"]) * len(results)))
        for racer, result in results.items():
            if isinstance(result, str):
                score = 0
            elif "places" in rule:
                score = [*rule["places"], *[0] * len(times)][times.index(result)]
            else:
                score = min(105, max(0, 100 * (2 - result / statistics.mean(times[:setters]))))
            scores.setdefault(racer, []).append(score)
    points, total = {}, sum if rule.get("total") == "sum" else statistics.mean
    for racer, own in scores.items():
        if len(own) >= rule.get("min_races", 1) and racer in rule.get("entrants", SEVEN):
            kept = sorted(own[: rule.get("first")], reverse=True)[rule.get("drop_best", 0) :][: rule.get("best")]
            points[racer] = total(kept or [0])
    return points


def drawn_rule(rng):
    share = {"par_share": rng.choice(["1/6", "1/3", "2/3", "0.5", "1"]), "par_rounding": rng.choice(list(ROUNDINGS))}
    optional = {
        "first": rng.randint(3, 5),
        "drop_best": rng.randint(0, 2),
        "best": rng.randint(1, 4),
        "total": rng.choice(["sum", "sum", "mean"]),
        "min_races": rng.randint(0, 4),
        "entrants": rng.sample(list(SEVEN), 5),
    }
    scoring = rng.choice([{}, share, share, {"kind": "places", "places": [9, 4, 4, 1]}])
    return scoring | {key: value for key, value in optional.items() if rng.random() < 0.6}


def test_points_equal_a_plain_reckoning(empty):
    """Each draw of races is scored by many leagues at once, since a season takes its parent's imported races."""
    rng, results = random.Random(0), [3000, 3001, 3333, 4100, 9000, "dnf", "dq"]
    rules = {f"s{n}": drawn_rule(rng) for n in range(20)}
    lines = ["[leagues.cup]"]
    for league, drawn in rules.items():
        lines += [f"[leagues.{league}]", 'history_from = "cup"', "since = 2024-01-01"]
        lines += [f"points.{key} = {json.dumps(value)}" for key, value in drawn.items()]
    Path("seedrank.toml").write_text("\n".join(lines))
    for _ in range(3):
        races = [{who: rng.choice(results) for who in rng.sample(list(SEVEN), size)} for size in (1, 3, 6, 7, 8, 9)]
        rng.shuffle(races)
        load(empty, **{f"q{n}": each for n, each in enumerate(races, 1)})
        found = empty.rows("SELECT * FROM dashboard.points ORDER BY position")
        for league, drawn in rules.items():
            wanted, rows = plain_points(races, drawn), [row for row in found if row["league"] == league]
            assert {row["name"]: row["points"] for row in rows} == pytest.approx(wanted), drawn
            ranks = [(1 + sum(other > own + 1e-7 for other in wanted.values()), name) for name, own in wanted.items()]
            assert [(row["rank"], row["name"]) for row in rows] == sorted(ranks)


def test_races_that_share_a_start_count_and_are_shown_in_their_files_order(empty):
    rule("first = 1", "par_finishers = 1")
    rows = {"Zeta": ["Ann,4000", "Bob,5000"], "Alpha": ["Ann,6000", "Bob,4000"]}
    for order, totals in ((["Zeta", "Alpha"], {"Ann": 100, "Bob": 75}), (["Alpha", "Zeta"], {"Bob": 100, "Ann": 50})):
        lines = [f"{race},2024-01-01,{entry}" for race in order for entry in rows[race]]
        empty.run("import", write("day.csv", "race,started_at,racer,seconds", *lines), "--league", "cup")
        races, standings = [f"import/cup/{race}" for race in order], empty.json("points")
        assert {row["name"]: row["points"] for row in standings} == totals
        assert standings[0]["races"] == races == empty.run("points", "--csv").splitlines()[0].split(",")[-2:]
        parts = [(part["race"], part["dropped"]) for part in empty.json("points", "Ann")]
        assert parts == [(races[0], None), (races[1], "first")]


def test_a_misspelt_race_or_entrant_is_named_by_each_command_that_it_would_mislead(empty):
    rule('entrants = ["Ann", "Bobb"]', "[leagues.cup]", 'races = ["q1", "q2"]')
    for command in (
        ("import", sheet({"q1": SEVEN}), "--league", "cup"),
        ("points", "Bob"),
        ("event", "bracket", "Ann", "Bob", "--seeding", "points"),
        ("event", "bracket", "Ann", "Bob", "--seeding", "points", "--name", "Cup"),
    ):
        said = empty.call(*command).err
        assert "'q2' is not among the stored races" in said and "'Bobb' yet. Did you mean Bob?" in said
