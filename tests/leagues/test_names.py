"""Any name that is shown for a racer leads back to them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core import text
from seedrank.core.errors import InputError
from seedrank.core.racer_keys import namesake_tag
from seedrank.core.records import Racer, public_id
from seedrank.leagues.names import Directory

ANNS = [Racer("one", "Ann", "1234"), Racer("two", "Ann", "5678"), Racer("import/club/ann", "ann")]
names = st.sampled_from(["Sam", "sam", "Ann", "Ann#1234", "Sam (Jr)", "Zoë", "evil\u202etxt", "Sam  B"])


@given(st.lists(st.tuples(names, st.sampled_from([None, "1234", "5678"])), max_size=8), st.booleans())
def test_every_label_is_typed_back_in_any_letter_case(people, is_public):
    ids = [f"site{n}" if digits else f"import/club/{n}" for n, (_, digits) in enumerate(people)]
    racers = [Racer(public_id(each) if is_public else each, *person) for each, person in zip(ids, people, strict=True)]
    rows = [{"racer_id": each.id, "name": each.name, "discriminator": each.discriminator} for each in racers]
    on_pages = text.labels(rows, lambda racer_id: namesake_tag(public_id(racer_id)))
    for racer_id, label in [*on_pages.items(), *text.labels(rows).items()]:
        for typed in (label, f" {label.upper()} ", text.printable(label)):
            assert Directory(racers).require(typed).id == racer_id


def test_a_wrong_tag_is_nobody_and_half_a_number_gets_its_racer_suggested():
    assert Directory(ANNS).find("Ann (0000)") is None
    assert Directory(ANNS).close("ann#12") == ("Ann#1234",)


def test_a_racers_own_name_wins_over_a_merged_accounts():
    old, bo = Racer("old", "Ann", "9999"), Racer("bo", "Bo")
    assert Directory([ANNS[0], old, bo], {"old": bo}).find("ann") == ANNS[0]


def test_a_correction_does_not_guess_among_namesakes():
    with pytest.raises(InputError, match="could be"):
        Directory(ANNS).account("ann")
    assert Directory(ANNS).account(f"ann ({namesake_tag(ANNS[2].id)})") == ANNS[2]
