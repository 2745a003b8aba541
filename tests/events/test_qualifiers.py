"""Two real qualifiers, run from a stand-in site's rooms. The figures are worked out in the comments."""

from pathlib import Path

import pytest

from tests.people.scene import correct, dump, traces

DNF = None
SPEEDGAMING = """
[leagues.sgl]
category = "smr"
races = ["q1", "smr/q2", "https://racetime.gg/smr/q3", "racetime.gg/smr/q4/log", "Q5", " q6 "]

[leagues.sgl.points]
par_share = "1/6"
first = 3
best = 2
total = "sum"
entrants = ["Ann", "bob", "Cy", "Di", "Ed", "Flo", "Gus"]
"""
# Each race has its number of entrants and the minutes of those who matter. The others take 100 minutes, or forfeit.
SIX_RACES = {
    # Twelve entrants make par the mean of two, 60: Ann 103.33, Bob 96.67, Cy 90, Di 75 and Ed 0.
    "q1": (12, {"ann": 58, "bob": 62, "cy": 66, "di": 75, "ed": DNF}),
    # Eleven make it the winner's time, 50: Bob 100, Ann 90 and Cy 80.
    "q2": (11, {"bob": 50, "ann": 55, "cy": 60}),
    # Eighteen make it the mean of three, 80: Cy 105 by the cap, Ann 100, Di 87.5 and Bob 0.
    "q3": (18, {"cy": 70, "ann": 80, "di": 90, "bob": DNF}),
    # It is the fourth race of Ann and of Bob, and Ann still helps to set par, 50: Ed 90 and Di 80.
    "q4": (12, {"ann": 45, "ed": 55, "bob": 56, "di": 60}),
    # Five entrants leave the winner, 64: Ed 100 and Flo 75.
    "q5": (5, {"ed": 64, "flo": 80}),
    # It is Ed's fourth, since a forfeit uses one up. Par is 40: Flo 95 and Gus 90.
    "q6": (6, {"ed": 40, "flo": 42, "gus": 44}),
}
SPEEDGAMING_TABLE = [
    ("Ann", 103.333333 + 100),
    ("Bob", 100 + 96.666667),
    ("Cy", 105 + 90),
    ("Ed", 100 + 90),
    ("Flo", 95 + 75),
    ("Di", 87.5 + 80),
    ("Gus", 90),
]

OCARINA = r"""
[leagues.s9]
category = "smr"
info = '^S9 qualifier \d'

[leagues.s9.points]
par_finishers = 7
par_points = 1000
floor = 100
cap = 1100
first = 8
drop_best = 1
best = 4
total = "sum"
min_races = 5
"""
# Seven more racers take 100 minutes in all nine races, so a finish scores 2000 less 10 a minute. In the first race
# alone Ann is among the fastest seven, and par is (86 + 600) / 7 = 98.
NINE_RACES = {
    # Her first eight score 1100 by the cap, 950, 900, 0, 800, 980, 700 and 850. The ninth, 1000, comes too late.
    "ann": dict(enumerate([86, 105, 110, DNF, 120, 102, 130, 115, 100], 1)),
    # He scores 500, 990, 990, 970, and 100 by the floor.
    "bob": {1: 147, 2: 101, 3: 101, 4: 103, 9: 195},
    # The ninth race is his eighth. He scores 900 four times, 0, 0, 960 and 990.
    "cy": dict(enumerate([110, 110, 110, 110, DNF, DNF, 104, 101], 2)),
    "di": {2: 100, 3: 100, 4: 100, 5: 100},
}
OCARINA_TABLE = [
    *((1, f"Pacer{n}", 4 * 1000) for n in range(7)),
    (8, "Ann", 980 + 950 + 900 + 850),
    (9, "Cy", 960 + 900 + 900 + 900),
    (10, "Bob", 990 + 970 + 500 + 100),
]


def add(site, slug, minutes, info="", **room):
    added = site.add_race(slug, {racer: each and 60 * each for racer, each in minutes.items()}, **room)
    added["info"] += f"\n{info}"
    return added


def names(install):
    return [row["name"] for row in install.json("points")]


def counted(install, league):
    return install.values("SELECT race FROM dashboard.race_selection WHERE league = %s AND included ORDER BY 1", league)


def test_speedgaming_live_2021(empty, small_site):
    Path("seedrank.toml").write_text(SPEEDGAMING)
    for slug, (entrants, minutes) in SIX_RACES.items():
        others = {f"other{n}": 100 if n % 2 else DNF for n in range(entrants - len(minutes))}
        add(small_site, f"practice-{slug}", {"gus": 30, "flo": 70})
        add(small_site, slug, minutes | others, goal="SGL qualifier")["goal"]["custom"] = True
    empty.run("sync")
    shown = empty.call("points")
    assert "1/6 of its field, rounded down" in shown.out and shown.err == ""
    table = empty.json("points")
    assert [(row["name"], row["points"]) for row in table] == [(n, pytest.approx(p)) for n, p in SPEEDGAMING_TABLE]
    pars = empty.values("SELECT min(par_seconds) / 60 FROM dashboard.race_points GROUP BY race ORDER BY race")
    assert pars == [60, 50, 80, 50, 64, 40]
    assert [part["dropped"] for part in empty.json("points", "Ann")] == [None, "best", None, "first"]
    assert "extra race" in empty.run("points", "Ann")
    assert "not listed, as they are not a registered entrant" in empty.run("points", "Other1")
    assert "not listed, with no result that counts" in empty.run("points", "demo0001")
    [league] = empty.json("leagues")
    assert (league["rule"], league["left_out"]) == ("category smr; 6 races by name", {"not_picked": 7})


def test_ocarina_of_time_season_9(empty, small_site):
    for number in range(1, 10):
        minutes = {racer: own[number] for racer, own in NINE_RACES.items() if number in own}
        add(small_site, f"q{number}", minutes | {f"pacer{n}": 100 for n in range(7)}, f"s9 Qualifier {number}, GLHF")
    practice = add(small_site, "practice", {"di": 90, "bob": 95}, "Practice for S9 qualifier 3")
    empty.run("sync")
    Path("seedrank.toml").write_text(OCARINA)
    empty.run("sync")
    table = empty.json("points", "--league", "s9")
    assert [(row["rank"], row["name"], row["points"]) for row in table] == OCARINA_TABLE
    assert "not listed, with 4 of the 5 scored races needed" in empty.run("points", "Di", "--league", "s9")
    assert not traces(dump(empty), "GLHF", "Practice for")

    practice["info"], small_site.rooms["smr/q1"]["info"] = "S9 qualifier 10", "Void"
    empty.run("sync")
    assert counted(empty, "s9") == ["smr/practice", *(f"smr/q{n}" for n in range(2, 10))]
    Path("seedrank.toml").write_text(OCARINA.replace(r"\d'", "[23]'\nraces = 'q1'"))
    assert "Edits to the league beyond its points are not in this table" in empty.call("points").err
    empty.run("sync")
    assert counted(empty, "s9") == ["smr/q1", "smr/q2", "smr/q3"]


def test_an_entrant_stays_registered_through_all_that_befalls_an_account_and_no_name_is_stored(empty, small_site):
    config = '[leagues.cup]\ncategory = "smr"\nraces = ["q1", "q2"]\npoints.entrants = '
    Path("seedrank.toml").write_text(config + '["Annabel", "Bobbie", "Cyrus", "Latecomer"]')
    add(small_site, "q1", {"annabel": 60, "alt": 61, "cyrus": 62, "stranger": 63})
    add(small_site, "casual", {"bobbie": 60, "namesake": 70})
    small_site.rename("namesake", "Cyrus")
    warned = empty.call("sync").err
    assert "leagues.cup.races: 'q2' is not among the stored races yet" in warned
    assert "no racer is called 'Latecomer' yet" in warned and "Cyrus" not in warned
    assert names(empty) == ["Annabel", "Cyrus"]

    add(small_site, "q2", {"annabel": 60, "latecomer": 90})
    small_site.rename("annabel", "Renamed")
    empty.run("sync")
    correct(empty, "merge", "--racer", "Alt", "--into", "Bobbie")
    assert names(empty) == ["Renamed", "Bobbie", "Cyrus", "Latecomer"] and empty.call("points").err == ""

    small_site.delete("latecomer")
    empty.run("sync")
    correct(empty, "hide", "--racer", "Renamed")
    assert names(empty) == ["Bobbie", "Cyrus"] and empty.call("points").err == ""
    assert not traces(dump(empty), "Latecomer")
    assert empty.value("SELECT definition -> 'points' -> 'entrants' FROM published.league_definitions") == []

    Path("seedrank.toml").write_text(config + '["Strangr", "cyrus"]')
    assert "no racer is called 'Strangr' yet. Did you mean Stranger?" in empty.call("points").err
    assert names(empty) == ["Cyrus"]
    Path("seedrank.toml").write_text(config + "[]")
    assert names(empty) == []


def test_namesakes_and_goals_that_no_room_has_are_named(empty, small_site):
    lines = ['category = "smr"', 'learn_from = ["Map Rnado"]', 'points.entrants = ["Sam"]']
    Path("seedrank.toml").write_text("\n".join(["[leagues.cup]", *lines]))
    add(small_site, "q1", {"one": 60, "other": 61})
    for racer in ("one", "other"):
        small_site.rename(racer, "Sam")
    empty.run("sync")
    warned = empty.call("leagues").err
    assert "'Sam' could be 2 racers. Give the full name or the id" in warned
    assert "learn_from: no stored room has the goal 'Map Rnado'. Did you mean Map Rando?" in warned
