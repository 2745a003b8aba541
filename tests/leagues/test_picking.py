"""Leagues that name their races, or take the rooms whose info text matches."""

import re
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.errors import InputError
from seedrank.core.records import Rulings
from seedrank.leagues.config import parse_config
from seedrank.leagues.league import League
from seedrank.leagues.patterns import is_found, written_out_length
from seedrank.leagues.selection import Archive, select
from seedrank.live.jobs.rooms import objection_to
from seedrank.scrape.sites.racetime import RoomSummary
from tests.factories import room, seed

MATCHED = {"picked_by": frozenset({"main"})}


def main(lines):
    return parse_config(f"[leagues.main]\n{lines}", "seedrank.toml").leagues[0]


@pytest.mark.parametrize(
    ("lines", "fields", "code"),
    [
        ('races = "race-0"', {"goal": "Cup", "custom_goal": True, "seeds": ()}, None),
        ('races = "race-0"', {"team_race": True}, "team_race"),
        ('races = "race-0"', {"listed": False}, "unlisted"),
        ('races = "race-0"\nsince = 2025-01-01', {}, "before_start"),
        ('races = "race-1"', {}, "not_picked"),
        ('races = "race-1"', MATCHED, "not_picked"),
        ('races = "race-1"', {"goal": "Cup", "seeds": ()}, "not_picked"),
        ('races = "other/race-0"', {}, "not_picked"),
        ('races = ["week 1", 2]', {"name": "import/main/Week 1", "category": None}, None),
        ('races = ["week 1", 2]', {"name": "import/main/2", "category": None}, None),
        ('races = ["week 1", 2]', {"name": "import/main/3", "category": None}, "not_picked"),
        ("info = 'cup'", {"name": "import/main/3", "category": None}, None),
        ("info = 'cup'", {}, "not_picked"),
        ("info = 'cup'", MATCHED, None),
        ("info = 'cup'", MATCHED | {"goal": "Cup"}, "other_goal"),
        ("info = 'cup'", MATCHED | {"seeds": ()}, "no_seed"),
        ("info = 'cup'\ngoal = []", MATCHED | {"goal": "Cup", "custom_goal": True}, None),
        ("info = 'cup'\nraces = 'race-0'", {}, None),
        ("info = 'cup'\nraces = 'race-1'", MATCHED, None),
    ],
)
def test_what_a_league_picks(lines, fields, code):
    [reason] = select(main(lines), Archive([room(**fields)], {"s": seed()})).races.values()
    assert (reason and reason.code) == code


def test_rulings_come_first_and_other_rooms_inform_only_when_asked():
    archive = Archive([room(day=day) for day in range(4)], {"s": seed()})
    archive = replace(archive, rulings=Rulings({"smr/race-2"}, {"smr/race-1": ""}))

    def roles(lines):
        return {race.name[-1]: race.role for race in select(main(lines), archive).fitted}

    assert roles('races = ["race-0", "race-1"]') == {"0": "counts", "2": "counts"}
    assert roles('races = ["race-0", "race-1"]\nlearn_from = ["Map Rando"]')["3"] == "informs"


@pytest.mark.parametrize(("info", "code"), [("The CUP, round 1", None), ("Casual", "not_picked")])
def test_an_open_room_is_judged_by_its_text(info, code):
    summary = RoomSummary("smr/open", "open", "Map Rando", False, None, ("s",), 2, info=info)
    reason = objection_to(summary, seed(), main("info = 'cup'"))
    assert (reason and reason.code) == code


def test_a_league_is_stored_whole_without_its_names_and_a_season_inherits_or_replaces_what_it_picks():
    season = "[leagues.{}]\nhistory_from = 'main'\nsince = 2024-01-01\n".format
    lines = "[leagues.main]\nraces = ['Edwina vs Flo']\ninfo = 'cup'\npoints.entrants = ['Edwina']\n"
    league, heir, own = parse_config(lines + season("heir") + season("own") + "races = 'q1'", "").leagues
    stored = league.model_dump(mode="json", exclude_defaults=True)
    assert League.model_validate(stored) == league and "edwina" not in f"{stored} {league.rule}".lower()
    assert (heir.races, heir.info, heir.entrants[0].typed) == (league.races, ("cup",), "Edwina")
    assert ([name.typed for name in own.races], own.info) == (["q1"], ())


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("race = ['q1']", "Did you mean races?"),
        ("points.races = ['q1']", "unknown key leagues.main.points.races. Move it under the league's own heading"),
        ("entrants = ['Ann']", "unknown key leagues.main.entrants. Move it under the heading of the league's points"),
        ("races = ['']", "races: each name must be in quotes"),
        ("races = [true]", "races: each name must be in quotes"),
        (f"races = {list(range(5001))}", "5001 names are over the limit of 5000"),
        ("info = 3", "info: the league needs a pattern in quotes"),
        ("info = '(cup'", "info: the pattern '(cup' of the league cannot be used: unclosed group"),
        ("info = '(?=cup)'", "look-around"),
        ("info = 'cup|'", "needs no text to match"),
        ('info = "\\bcup"', "Write patterns in single quotes"),
        ("info = '(?:a.{0,90}|.){100}x'", "info: with their repeats written out, its patterns are over the size limit"),
        ("modes = { A = '.{3000}', B = ['.{ 3000 }'] }", "modes: with their repeats written out"),
        ("[leagues.cup]\ninfo = 'cup'", "info needs a category"),
        ("learn_form = 'none'", "unknown key leagues.main.learn_form. Did you mean learn_from?"),
        ("[leagues.main.modes]\nlearn_form = 'none'", "learn_form looks like the league's own key learn_from"),
        ("[leagues.main.settings]\nlearn_from = 'none'", "learn_from looks like the league's own key learn_from"),
        *((f"learn_from = '{slip}'", 'Did you mean "none"?') for slip in ("non", "noen", "Nome", "off", "no")),
        *((f"learn_from = '{slip}'", 'Did you mean "goal"?') for slip in ("gaol", "goals", "gol")),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_is_named(lines, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        main(lines)


def test_a_goal_that_is_like_a_slip_can_be_given_in_a_list_and_a_stored_one_opens():
    assert main("learn_from = ['Gold']").further_goals == ("Gold",)
    assert main("learn_from = 'Map Rando Cup'").further_goals == ("Map Rando Cup",)
    assert League(name="old", category="smr", learn_from="non", modes={"A": ".{6000}"}).further_goals == ("non",)


@pytest.mark.parametrize("pattern", ["(a+)+b", "(a|aa)*b", "(.*){20}b", r"(?:a.{0,40}|.){100}b\b"])
def test_no_pattern_that_is_accepted_is_slow_on_any_text(pattern):
    patterns, started = main(f"info = '{pattern}'").info, time.process_time()
    assert not is_found(patterns, "aaé " * 2_000_000)
    assert time.process_time() - started < 2


def _repeated(part, times):
    return f"({part[0]}){{0,{times}}}", part[1] * times


PATTERNS_AND_LENGTHS = st.recursive(
    st.sampled_from(["a", r"\(", r"\{", r"[)\]{9}]", r"\p{L}", r"\x{41}", ".*", "b+?"]).map(lambda each: (each, 1)),
    lambda parts: (
        st.builds(_repeated, parts, st.integers(1, 30))
        | st.builds(lambda one, other: (one[0] + other[0], one[1] + other[1]), parts, parts)
    ),
    max_leaves=8,
)


@given(PATTERNS_AND_LENGTHS)
def test_repeats_multiply_a_patterns_length(drawn):
    assert written_out_length(drawn[0]) == drawn[1]
