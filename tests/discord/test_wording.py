import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.discord.queries.messages import Placing
from seedrank.discord.wording import Story, message
from tests.factories import START

LINK = "https://example.org/race"


def told(field, race="smr/race"):
    """`field` has each racer's name, place, and skill and rank before the race."""
    placings = [
        Placing(str(n), "done" if row[1] else "dnf", row[1] and 3000 + row[1], row[1]) for n, row in enumerate(field)
    ]
    changes = {
        str(n): {"racer_id": str(n), "skill_before": skill, "skill_after": 0.1, "rank_before": rank, "rank_after": 4}
        | {"joint_race_count": 1}
        for n, (_, _, skill, rank) in enumerate(field)
    }
    names = {str(n): row[0] for n, row in enumerate(field)}
    return message(Story(race, "main", START, placings, names, changes, True, LINK))


def test_a_message_has_places_times_changes_the_upset_and_a_link():
    assert told([("Ann", 1, 0.0, 9), ("Bob", 2, 0.3, 1), ("Cyd", 3, None, None)]).splitlines() == [
        "**smr/race** · main · <t:1704139200:d>",
        "**1.** Ann · 0:50:01 · +9.5%, rank 9 to 4",
        "**2.** Bob · 0:50:02 · -16.4%, rank 1 to 4",
        "**3.** Cyd · 0:50:03 · debut, enters at 4",
        "**Upset:** Ann (rank 9) beat Bob (rank 1), who was rated to take 26% less time.",
        "-# Percentages are changes in skill: time saved against an average racer.",
        f"<{LINK}>",
    ]


@pytest.mark.parametrize(
    ("field", "upset"),
    [
        ([("Ann", 1, 0.3, 1), ("Bob", 2, 0.0, 9)], None),
        ([("Ann", 1, 0.25, 2), ("Bob", 2, 0.3, 1)], None),
        ([("Ann", 1, 0.0, 9), ("Bob", 1, 0.3, 1)], None),
        ([("Ann", 1, -0.5, None), ("Bob", 2, 0.3, 1)], None),
        ([("Ann", 1, 0.0, 9), ("Bob", None, 0.3, 1)], "Ann"),
        ([("Ann", 1, 0.3, 2), ("Bob", 2, 0.0, 9), ("Cyd", None, 0.31, 1)], None),
        ([("Ann", 1, 0.1, 5), ("Bob", 2, 0.0, 9), ("Cyd", 3, 0.3, 1)], "Bob"),
    ],
)
def test_an_upset_is_a_clear_win_over_a_clearly_better_racer(field, upset):
    found = re.search(r"Upset:\*\* (\w+)", told(field))
    assert (found and found[1]) == upset


WORDS = st.lists(
    st.sampled_from([*"a*_~`|<>[]@#:\\\n\u202e🏁", "discord.gg/a", "https://", "@everyone"]), min_size=1, max_size=60
).map("".join)


@given(WORDS, WORDS, st.integers(1, 300))
def test_any_field_fits_one_message_and_its_names_stay_text(name, race, size):
    content = told([(name, place, place / 100, place) for place in range(1, size + 1)], race)
    assert len(content.encode("utf-16-le")) <= 4000 and content.endswith(f"<{LINK}>")
    cut = re.search(r"^\.\.\. and (\d+) more$", content, re.MULTILINE)
    listed = re.findall(r"^\*\*\d+\.\*\* (.*)", content, re.MULTILINE)
    assert listed and len(listed) + int(cut[1] if cut else 0) == size
    assert not re.search(r"[*_~`|<>\[\]@\u202e]|://|\.gg/", re.sub(r"\\.", "?", listed[0]))
