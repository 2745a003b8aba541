from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.records import Seed, version_key
from seedrank.leagues.league import BUILT_IN, League
from seedrank.leagues.selection import Archive, select
from seedrank.people.corrections import Correction, rulings_of
from tests.factories import room, seed


def rulings(*corrections, league=BUILT_IN):
    return rulings_of(corrections, [league.name], {})


def code(race, league=BUILT_IN, page=None, corrections=()):
    reason = select(league, Archive([race], {"s": page or seed()}, rulings(*corrections, league=league))).races[
        race.name
    ]
    return reason and reason.code


@pytest.mark.parametrize("goal", ["Map Rando", "Map Rando S4", "Map Rando S1-S3", "Map Rando Season 5"])
def test_seasons_of_the_goal_count(goal):
    assert code(room(goal=goal)) is None


@pytest.mark.parametrize(
    "goal", ["Map Rando Co-op", "Map Rando Weekly", "Map Randomizer", "Map Rando S4 Co-op", "Any%"]
)
def test_other_goals_do_not(goal):
    assert code(room(goal=goal)) == "other_goal"


@pytest.mark.parametrize(
    ("race", "page", "expected"),
    [
        (room(custom_goal=True), None, "custom_goal"),
        (room(team_race=True), None, "team_race"),
        (room(listed=False), None, "unlisted"),
        (room(seeds=()), None, "no_seed"),
        (room(seeds=("s", "t")), None, "several_seeds"),
        (room(seeds=("t",)), None, "seed_unread"),
        (room(), seed(Skill_assumption="Very Hard"), "other_skill"),
        (room(), seed(Item_progression="Custom"), "other_progression"),
        (room(), seed("121", Item_progression="Custom", Settings_preset="Community Race Season 9"), None),
        (room({"ann": None}), None, None),
        (room({}), None, "no_entries"),
        (room(category=None, goal=None, seeds=()), None, None),
    ],
)
def test_the_rule_of_main(race, page, expected):
    assert code(race, page=page) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"settings": {"map layout": ["Tame", "standard"]}}, None),
        ({"settings": {"Map layout": "Wild"}}, "other_setting"),
        ({"settings": {"Doors": "Ammo"}}, "other_setting"),
        ({"settings": {"Door details: Missile doors": 30}}, None),
        ({"settings": {"Missile doors": 0}}, "other_setting"),
        ({"settings_preset": "Custom"}, "other_preset"),
        ({"versions": [112, 113]}, None),
        ({"min_version": "113", "max_version": "113"}, None),
        ({"max_version": "113 (DEV)"}, "other_version"),
        ({"min_version": "1000"}, "other_version"),
        ({"since": date(2024, 1, 1), "until": date(2024, 1, 1)}, None),
        ({"since": date(2024, 1, 2)}, "before_start"),
        ({"until": date(2023, 12, 31)}, "after_end"),
    ],
)
def test_other_rules(rule, expected):
    page = Seed("s", "113", {**seed(Map_layout="Standard").settings, ("Door details", "Missile doors"): "30"})
    assert code(room(), League(name="x", category="smr", **rule), page) == expected


def test_a_mistaken_finish_goes_and_the_rest_of_its_race_stays_however_slow():
    selection = select(BUILT_IN, Archive([room({"ann": 12, "bob": 4000, "cy": 4100, "di": 90000})], {"s": seed()}))
    assert [entry.racer_id for entry in selection.fitted[0].entries] == ["bob", "cy", "di"]
    assert selection.left_out_entries["smr/race-0", 0].code == "too_fast"


def test_a_race_of_unknown_version_takes_that_of_the_race_before():
    races = [room(), room({"ann": 3700.0, "bob": 3900.0}, day=1, category=None, seeds=())]
    assert [race.version for race in select(BUILT_IN, Archive(races, {"s": seed()})).fitted] == ["113", "113"]


def test_versions_are_ordered_by_their_numbers():
    ordered = ["1.2", "1.10", "99", "112", "113 (DEV)", "113", "114"]
    assert sorted(set(ordered), key=version_key) == ordered


def test_a_ruling_holds_in_its_own_league_alone():
    ruling = Correction("exclude", "void", "other", "smr/race-0")
    assert code(room(), corrections=[ruling]) is None
    assert code(room(), BUILT_IN.model_copy(update={"name": "other"}), corrections=[ruling]) == "excluded"


rooms = st.lists(
    st.fixed_dictionaries(
        {
            "results": st.dictionaries(st.sampled_from(["ann", "bob", "cy", None]), st.none() | st.floats(5, 1e5)),
            "goal": st.sampled_from(["Map Rando", "Map Rando S2", "Other"]),
            "seeds": st.sampled_from([("s",), ("s",), (), ("s", "t")]),
            "listed": st.sampled_from([True, True, False]),
            "recorded": st.booleans(),
        }
    ),
    max_size=8,
).map(lambda drawn: [room(day=day, **fields) for day, fields in enumerate(drawn)])


@given(rooms, st.randoms())
def test_every_race_and_entry_counts_or_has_one_reason_in_any_order(races, random):
    selection = select(BUILT_IN, Archive(races, {"s": seed()}))
    fitted = {race.name: race for race in selection.fitted}
    for race in races:
        assert (race.name in fitted and fitted[race.name].role == "counts") == (selection.races[race.name] is None)
        if race.name in fitted:
            left_out = sum(name == race.name for name, _ in selection.left_out_entries)
            assert len(fitted[race.name].entries) + left_out == len(race.entries)
    assert select(BUILT_IN, Archive(random.sample(races, len(races)), {"s": seed()})) == selection


@given(rooms.filter(bool))
def test_excluding_a_race_is_the_same_as_never_having_it(races):
    ruling = Correction("exclude", "void", race=races[0].name)
    without = select(BUILT_IN, Archive(races[1:], {"s": seed()}))
    assert select(BUILT_IN, Archive(races, {"s": seed()}, rulings(ruling))).fitted == without.fitted


ROOM = {"ann": 3600.7, "bob": 4000.2, "cy": 4100.0, "di": None}
DUEL = {"ann": 3600.7, "bob": None}


def typed(results, day=0):
    return room(results, day, name="import/main/Weekly", category=None, seeds=())


@pytest.mark.parametrize(
    ("in_room", "race", "expected"),
    [
        (ROOM, typed({"ann": 3600, "bob": 4000, "cy": 4100, "di": None}), "scraped"),
        (ROOM, typed({"ann": 3601, "bob": 4000}, day=1), "scraped"),
        (ROOM, typed({"ann": 3600, "bob": 4000, "cy": 4700}), "scraped"),
        (
            ROOM,
            typed({"ann": 3600, "import/main/Bob": 4000, "import/main/Cy": 4700, "import/main/Di": None}),
            "scraped",
        ),
        (DUEL, typed({"ann": 3600, "bob": None}), "scraped"),
        (ROOM, typed({"ann": 3600, "bob": 4000}, day=2), None),
        (ROOM, typed({"ann": 3600, "bob": 4002, "cy": 4200, "di": None}), None),
        (ROOM, typed({"ed": 3600, "flo": 4000}), None),
        (DUEL, typed({"import/main/Ed": 3600, "import/main/Flo": None}), None),
        ({"ann": None, "bob": None}, typed({"ann": None, "bob": None}), None),
        ({"ann": 7200, "bob": 7200, "cy": 4000}, typed({"ann": 7200, "bob": 7200, "cy": 5000}), None),
    ],
)
def test_typed_results_give_way_to_their_own_room_alone(in_room, race, expected):
    selection = select(BUILT_IN, Archive([room(in_room), race], {"s": seed()}))
    reason = selection.races[race.name]
    assert (reason and reason.code, selection.races["smr/race-0"]) == (expected, None)
    assert not selection.left_out_entries and (not reason or "smr/race-0" in reason.sentence)


def test_runs_from_outside_a_room_still_count_beside_it():
    race = typed({"ann": 3600, "bob": 4000, "ed": 4500, "import/main/Flo": 4600})
    selection = select(BUILT_IN, Archive([room(ROOM), race], {"s": seed()}))
    assert {key: reason.code for key, reason in selection.left_out_entries.items()} == {
        (race.name, 0): "scraped",
        (race.name, 1): "scraped",
    }
    assert sorted(len(each.entries) for each in selection.fitted) == [2, 4]


@pytest.mark.parametrize(("kind", "name"), [("exclude", "smr/race-0"), ("include", "import/main/Weekly")])
def test_typed_results_count_if_they_are_included_or_their_room_does_not_count(kind, name):
    archive = Archive([room(ROOM), typed(ROOM)], {"s": seed()}, rulings(Correction(kind, "ruled", race=name)))
    assert select(BUILT_IN, archive).races["import/main/Weekly"] is None
