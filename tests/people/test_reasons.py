import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.digests import name_digest
from seedrank.people.mentions import MASK, Names, masked
from tests.people.scene import correct, dump, every_view, traces


def reasons(install):
    return [row["reason"] for row in install.json("correct", "list")]


@pytest.fixture
def raced(empty, small_site):
    small_site.add_race("one", {"zedkin": 3000, "the": 3500, "ann": 4000})
    small_site.add_race("two", {"bob": 3000, "ann": 4000})
    empty.run("sync")
    return empty


def test_a_reason_is_the_organisers_alone_unless_made_public(raced):
    correct(raced, "exclude", "--race", "one", reason="Suspected splicing")
    correct(raced, "exclude", "--racer", "Bob", reason="Suspected stand-in")
    correct(raced, "exclude", "--racer", "Ann", "--race", "two", "--public", reason="Wrong seed")
    assert traces(every_view(raced) + raced.run("race", "one"), "Suspected") == []
    assert raced.values("SELECT reason FROM dashboard.corrections ORDER BY correction_id") == [None, None, "Wrong seed"]
    assert reasons(raced) == ["Suspected splicing", "Suspected stand-in", "Wrong seed"]


def test_a_hidden_racers_names_are_masked_in_other_reasons_until_that_is_undone(raced, small_site):
    correct(raced, "exclude", "--racer", "Bob", "--public", reason="Played by ZEDKIN")
    small_site.rename("zedkin", "Other")
    raced.run("sync")
    correct(raced, "hide", "--racer", "Other")
    assert raced.json("race", "two")["results"][0]["reason"] == "An organiser excluded it: Played by (anonymous)"
    assert reasons(raced) == ["Played by (anonymous)", None]
    raced.run("correct", "undo", "2")
    assert reasons(raced)[0] == "Played by ZEDKIN"


def test_erasure_takes_names_out_of_reasons_and_leaves_ordinary_words(raced, small_site):
    correct(raced, "exclude", "--race", "one", reason="The stream of the race froze")
    correct(raced, "exclude", "--race", "two", reason="Zedkin spoiled the seed")
    small_site.delete("the")
    small_site.delete("zedkin")
    raced.run("sync")
    assert reasons(raced) == ["The stream of the race froze", "(anonymous) spoiled the seed"]
    assert traces(dump(raced), "zedkin") == []


def names(withheld="", shown=""):
    return Names(*({name_digest(name) for name in each.split(",") if name} for each in (withheld, shown)))


@pytest.mark.parametrize(
    ("text", "withheld", "shown", "involved", "expected"),
    [
        ("Ed's run, Edward's too", "Ed", "", "", "*'s run, Edward's too"),
        ("ed#0042 again", "Ed,Ed#0042", "", "", "* again"),
        ("[x]Ed! won", "[x]Ed!", "", "", "* won"),
        ("太郎対花子", "太郎", "花子", "", "*対花子"),
        ("Sam vs Flo", "Sam", "Sam,Flo", "", "Sam vs Flo"),
        ("Sam vs Flo", "Sam", "Sam,Flo", "Sam", "* vs Flo"),
        ("Final", "Final", "Flo", "Final", "Final"),
        ("Week 7", "7", "Flo", "7", "Week 7"),
        ("7 vs Flo", "7", "Flo", "7", "* vs Flo"),
    ],
)
def test_what_counts_as_naming_a_racer(text, withheld, shown, involved, expected):
    assert masked(text, names(withheld, shown), names(involved, shown)) == expected.replace("*", MASK)


@given(st.text(max_size=12), st.text(min_size=1, max_size=8), st.text(max_size=12))
def test_any_name_between_spaces_is_masked_and_other_text_is_kept(before, name, after):
    withheld = Names({name_digest(name := f"zz{name}zz")})
    once = masked(f"{before} {name} {after}", withheld, Names())
    assert once == f"{before} {MASK} {after}"
    assert masked(once, withheld, Names()) == once


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Edwina2", "*2"),
        ("R1Edwina", "R1*"),
        ("EdwinaVsFlo", "*VsFlo"),
        ("finalEdwina", "final*"),
        ("Edwinas", "Edwinas"),
        ("Edwina7 wins", "Edwina7 wins"),
    ],
)
def test_a_name_ends_at_a_digit_or_a_capital_unless_that_makes_a_shown_name(text, expected):
    everyone = Names({name_digest("Edwina")}, {name_digest("Edwina7")})
    assert masked(text, everyone, Names()) == expected.replace("*", MASK)


def test_a_custom_goal_masks_a_hidden_name_and_loses_an_erased_one(empty, small_site):
    goal = "SELECT goal FROM dashboard.races WHERE race = %s"
    for slug in ("early", "late"):
        small_site.add_race(slug, {"edwina": 4000, "leaver": 4100}, goal="Edwina2 vs Leaver")["goal"]["custom"] = True
        empty.run("sync")
        if slug == "early":
            assert empty.value(goal, "smr/early") == "Edwina2 vs Leaver"
            correct(empty, "hide", "--racer", "Edwina")
        assert empty.value(goal, f"smr/{slug}") == f"{MASK}2 vs Leaver"
    small_site.delete("leaver")
    empty.run("sync")
    assert traces(dump(empty), "Leaver") == []
    empty.run("correct", "undo", 1)
    assert empty.value(goal, "smr/early") == f"Edwina2 vs {MASK}"
