"""Races that inform a league without counting in it, and modes that name rows of the seed's page."""

from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seedrank.core.digests import digest
from seedrank.core.errors import InputError
from seedrank.core.records import PROGRESSION_DETAILS, Rulings, Seed
from seedrank.leagues.config import parse_config
from seedrank.leagues.league import BUILT_IN, League
from seedrank.leagues.modes import text_rules
from seedrank.leagues.rules import settings_read_by
from seedrank.leagues.selection import Archive, select
from seedrank.service.demo.server import demo_community
from tests.factories import room, seed


def tweaked(layout):
    """A season's preset with one setting changed, which only the details show to be Tricky-like."""
    page = seed("120", Item_progression="Custom", Settings_preset="Custom", Objectives="Bosses", Map_layout=layout)
    details = {
        "Progression rate": "Uniform",
        "Item placement": "Forced",
        "Stop item placement early": "No",
        "Starting items": "",
        "Late key item priority": "Varia, Gravity",
        "Filler items": "ETank, ReserveTank, Super, PowerBomb, Charge, Ice, Wave, Spazer, Plasma, XRayScope",
    }
    return Seed("s", "120", {**page.settings, **{(PROGRESSION_DETAILS, k): v for k, v in details.items()}})


SEEDS = {
    "s": seed(),
    "old": seed("112"),
    "very": seed("114", Skill_assumption="Very Hard"),
    "winter": seed(Item_progression="Custom", Settings_preset="Winter Tournament"),
    "tricky-small": seed(Map_layout="Small"),
    "season-small": seed(Item_progression="Custom", Settings_preset="Community Race Season 9", Map_layout="Small"),
    **{layout: tweaked(layout) for layout in ("Standard", "Wild", "Small", "Vanilla")},
}


def main(keys=""):
    return parse_config(f"[leagues.main]\n{keys}", "seedrank.toml").leagues[0]


def selected(races, league=BUILT_IN, history=None, **rulings):
    return select(league, Archive(races, SEEDS, Rulings(**rulings), unreadable_seeds={"gone"}), history)


def roles(*arguments, **rulings):
    """Give each race's mode if it informs, its role otherwise, or None if it is not fitted."""
    fitted = {race.name: race for race in selected(*arguments, **rulings).fitted}
    found = (fitted.get(race.name) for race in arguments[0])
    return [race and (race.mode if race.role == "informs" else race.role) for race in found]


@pytest.mark.parametrize(
    ("value", "expected", "words"),
    [
        ('"GOAL"', "goal", ""),
        ("[]", "goal", ""),
        ('"None"', "none", "; learning from counted races alone"),
        ('"Cup"', ("Cup",), "; learning also from goal Cup"),
        ('["Cup", " Co-op"]', ("Cup", "Co-op"), "; learning also from goal Cup or Co-op"),
    ],
)
def test_learn_from_is_stored_and_worded_only_where_it_is_not_the_default(value, expected, words):
    league = main(f"learn_from = {value}")
    stored = league.model_dump(mode="json", exclude_defaults=True)
    assert (league.learn_from, league.rule) == (expected, BUILT_IN.rule + words)
    assert ("learn_from" in stored) == bool(words) and League.model_validate(stored) == league


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        *((f"learn_from = {bad}", 'must be "goal", "none" or a list') for bad in ("false", "''", "[1]", "{}", "[[]]")),
        ("learn_from = ['Cup', 'none']", "stands alone"),
        ("[leagues.cup]\nlearn_from = 'Cup'", "learn_from needs a category"),
        ("modes.A = {}", "needs rows"),
        ("modes.A.skill = []", "needs rows"),
        ("modes.A.skill = true", "needs rows"),
        ("modes.A.settings = 'Small'", "needs rows"),
        ('modes.A.Doors = "\\u0000"', "needs rows"),
        *((f"modes.A.{key} = 'x'", f"unknown key {key}") for key in ("skil", "Skill", "goal", "min_version")),
    ],
)
def test_a_bad_setting_gets_one_line(keys, cause):
    with pytest.raises(InputError, match=rf"^seedrank.toml: leagues\..*{cause}.*$"):
        main(keys)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"seeds": ()}, "Unknown seed"),
        ({"seeds": ("s", "pending")}, "Unknown seed"),
        ({"seeds": ("gone",)}, "Unknown seed"),
        ({"seeds": ("pending",)}, None),
        ({"seeds": ("very",)}, "Very Hard Tricky"),
        ({"seeds": ("winter",)}, "Winter Tournament"),
        ({"seeds": ("Small",)}, "Hard Custom, Small map"),
        ({"seeds": ("Vanilla",)}, "Hard Custom, Vanilla map"),
        *(({"seeds": (name,)}, "counts") for name in ("Standard", "Wild", "tricky-small", "season-small")),
        ({"seeds": (), "listed": False}, None),
        ({"seeds": (), "team_race": True}, None),
        ({"seeds": (), "custom_goal": True}, None),
        ({"seeds": (), "goal": "Cup"}, None),
    ],
)
def test_a_room_that_is_left_out_only_for_its_seed_informs(fields, expected):
    assert roles([room(**fields)]) == [expected]
    for keys in ("learn_from = 'none'", "model = 'hierarchical'"):
        assert roles([room(**fields)], main(keys)) == [expected if expected == "counts" else None]


def test_reasons_tell_a_failed_page_from_a_pending_one_and_name_a_small_map():
    races = [room(day=day, seeds=(name,)) for day, name in enumerate(["gone", "pending", "Small"])]
    assert [reason.sentence for reason in selected(races).races.values()] == [
        "Its seed's page could not be read.",
        "Its seed's page has not been read yet.",
        "Its seed's Map layout is Small, which Tricky-like leaves out.",
    ]


@pytest.mark.parametrize("keys", ["settings.'map layout' = 'Small'", "progression = ['Tricky-like', 'Custom']"])
def test_a_league_that_asks_for_small_maps_counts_them(keys):
    assert roles([room(seeds=("Small",))], main(keys)) == ["counts"]


def test_further_goals_inform_with_their_seasons_and_under_the_configured_spelling():
    races = [
        room(goal="cup", custom_goal=True, seeds=()),
        room(day=1, goal="Cup S2", seeds=("winter",)),
        room(day=2, goal="Cup", team_race=True),
        room(day=3, goal="Cupboard"),
    ]
    assert roles(races, main("learn_from = 'Cup'")) == ["Cup", "Winter Tournament", None, None]
    assert roles(races, main("learn_from = 'Cup'\ngoal_seasons = false")) == ["Cup", None, None, None]


def test_dates_bound_what_informs_and_a_season_learns_from_its_parents_past():
    races = [room(day=day, seeds=()) for day in range(3)]
    day = BUILT_IN.model_copy(update={"since": date(2024, 1, 2), "until": date(2024, 1, 2)})
    assert roles(races, day) == [None, "Unknown seed", None]
    assert roles(races, day, BUILT_IN) == ["Unknown seed", "Unknown seed", None]


def test_versions_bound_what_informs_and_an_unknown_seed_has_that_of_its_time():
    linked = [(), ("old",), (), ("s",), (), ("winter",), ("very",), ()]
    races = [room(day=day, seeds=seeds) for day, seeds in enumerate(linked)]
    expected = [None, None, None, "counts", "Unknown seed", "Winter Tournament", None, None]
    assert roles(races, main("versions = 113")) == expected
    assert [race.version for race in selected(races).fitted] == ["112"] * 3 + ["113"] * 3 + ["114"] * 2


def test_corrections_make_an_informing_race_count_or_stop_it():
    race = room(seeds=())
    assert roles([race], included_races={race.name}) == ["counts"]
    assert roles([race], excluded_races={race.name: ""}) == [None]
    assert roles([race], excluded_racers={"ann": "", "bob": ""}) == [None]


def test_typed_results_count_and_their_room_then_does_not_inform():
    races = [room(seeds=()), room(name="import/main/Weekly", category=None, seeds=())]
    assert roles(races) == [None, "counts"]
    assert roles(races, excluded_races={"import/main/Weekly": ""}) == ["Unknown seed", None]


def test_a_seed_shares_its_difficulty_within_a_mode_alone():
    races = [room(goal="Cup"), room(day=1), room(day=2, goal="Cup"), room(day=3, seeds=("very",))]
    keys = [race.seed for race in selected(races, main("learn_from = 'Cup'")).fitted]
    assert keys == ["s (Hard Tricky)", "s", "s (Hard Tricky)", "very"]


def test_a_mistaken_finish_of_an_informing_race_is_not_fitted():
    [race] = selected([room({"ann": 12, "bob": 4000, "cy": 4100}, seeds=())]).fitted
    assert [entry.racer_id for entry in race.entries] == ["bob", "cy"]


MODES = """
[leagues.main.modes]
"Very Hard" = { skill = "very hard" }
Blitz = 'blitz'
Winter = { settings_preset = ["Winter Tournament"] }
Small = { settings = { "Map layout" = "Small" }, progression = "Tricky-like" }
Hard = { "Skill assumption" = "Hard", "Progression rate" = "Uniform" }
"""


def test_modes_name_rows_of_the_page_and_the_first_that_matches_wins():
    linked = [("very", "Blitz"), ("winter", "Blitz"), ("winter", None), ("Small", None), ("Wild", None), ("s", None)]
    races = [room(day=day, seeds=(name,), mode=mode) for day, (name, mode) in enumerate(linked)]
    races.append(room({"cy": 5000}, 9, name="import/main/Cup", category=None, seeds=("very",), mode="Filed"))
    for league in (main(MODES), main(f"skill = []\nprogression = []\n{MODES}")):
        modes = [race.mode for race in selected(races, league).fitted]
        assert modes == ["Very Hard", "Blitz", "Winter", "Small", "Hard", "", "Filed"]


def test_an_informing_race_never_has_a_counted_mode():
    linked = [("tricky-small",), ("Small",), ("very",), ("very",)]
    races = [room(day=day, seeds=seeds) for day, seeds in enumerate(linked)]
    modes = roles(races, main(MODES), included_races={"smr/race-2"})
    assert modes == ["counts", "Small, Hard Custom, Small map", "counts", "Very Hard Tricky"]
    assert roles(races[2:], included_races={"smr/race-2"}) == ["counts", "Very Hard Tricky"]
    alike = main("modes.'Very Hard Tricky'.skill = 'Very Hard'")
    assert roles(races[2:], alike, included_races={"smr/race-2"}) == ["counts", "Very Hard Tricky, not counted"]


def test_modes_of_rows_are_stored_in_order_inherited_and_no_matter_for_a_crawl():
    league, season = parse_config(f"{MODES}[leagues.s]\nhistory_from = 'main'\nsince = 2025-01-01", "").leagues
    stored = league.model_dump(mode="json", exclude_defaults=True)
    assert stored["modes"][:2] == [["Very Hard", {"skill": ["very hard"]}], ["Blitz", ["blitz"]]]
    assert League.model_validate(stored).modes == season.modes == league.modes
    assert digest(text_rules(league.modes)) == digest(main("modes.Blitz = 'blitz'").modes)
    assert "Doors" in settings_read_by(main("modes.A.'Details: Doors' = 'Ammo'"))


def test_the_demo_has_rooms_that_inform():
    demo = demo_community()
    fitted = select(BUILT_IN, Archive(demo.races, {each.name: each for each in demo.seeds})).fitted
    assert {race.mode for race in fitted if race.role == "informs"} == {"Unknown seed", "Expert Cup"}


archives = st.lists(
    st.fixed_dictionaries(
        {
            "results": st.dictionaries(
                st.sampled_from(["ann", "bob", "cy"]), st.sampled_from([None, 200, 900, 3600, 4000, 90000]), min_size=1
            ),
            "goal": st.sampled_from(["Map Rando", "Map Rando", "Cup"]),
            "seeds": st.sampled_from([(), ("s",), ("s",), ("old",), ("very",), ("Small",), ("gone",), ("pending",)]),
            "category": st.sampled_from(["smr", "smr", "smr", None]),
            "mode": st.sampled_from([None, "Blitz"]),
        }
    ),
    min_size=3,
    max_size=10,
).map(lambda drawn: [room(day=n // 3, name=f"smr/race-{n}", **fields) for n, fields in enumerate(drawn)])


@settings(max_examples=100)
@given(archives, st.sampled_from(["", "min_version = 113", MODES]), st.booleans())
def test_informing_races_change_nothing_about_the_leagues_own(races, keys, is_season):
    parent = main(f"learn_from = 'Cup'\n{keys}")
    league, history = (parent.model_copy(update={"since": date(2024, 1, 2)}), parent) if is_season else (parent, None)
    learning, pure = (
        selected(races, each, history, included_races={"smr/race-1"})
        for each in (league, league.model_copy(update={"learn_from": "none"}))
    )
    others = {race.name: race for race in learning.fitted if race.role == "informs"}

    def without_others(selection):
        return replace(
            selection,
            fitted=[race for race in selection.fitted if race.name not in others],
            left_out_entries={k: v for k, v in selection.left_out_entries.items() if k[0] not in others},
            modes={race: mode for race, mode in selection.modes.items() if race not in others},
        )

    assert without_others(learning) == without_others(pure) and without_others(pure).fitted == pure.fitted
    for race in others.values():
        assert race.mode and not race.settings and race.mode not in {own.mode for own in pure.fitted}
        assert {each.mode for each in learning.fitted if each.seed == race.seed} == {race.mode}
