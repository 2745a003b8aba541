import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.records import NO_FINISH, fold
from seedrank.events.files.contests import Listed, read_contests, read_listed
from seedrank.studies.audit.files import parse_claim, read_claim, read_favourites, read_sequences
from seedrank.studies.careers.files import read_paces
from seedrank.studies.gauntlet.files import read_lives

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
separators = st.sampled_from(",;\t")
names = st.text("abcé名 ,;\"'[]#", min_size=1, max_size=8).map(fold).filter(bool)
READERS = {
    "winner,loser": lambda path: read_contests(path, now()),
    "race,racer,place,status": lambda path: read_contests(path, now()),
    "name,rating": read_listed,
    "lives_before,lives_after": read_lives,
    "racer,period,pace": read_paces,
    "symbol,probability,context": read_claim,
    "context,symbol": read_favourites,
    "": read_sequences,
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "input.csv"

    def write(content, separator=","):
        if not isinstance(content, str):
            csv.writer(text := io.StringIO(), delimiter=separator).writerows(content)
            content = text.getvalue()
        path.write_text(content, newline="")
        return path

    return write


@quick
@given(st.lists(st.lists(names, min_size=2, max_size=2, unique=True), min_size=1), separators)
def test_games_come_back_as_written(file, pairs, separator):
    contests = read_contests(file([["Winner", "LOSER"], *pairs], separator), now())
    assert contests == [{winner: 1, loser: 2} for winner, loser in pairs]


@quick
@given(st.lists(st.dictionaries(names, st.integers(1, 99) | st.just(NO_FINISH), min_size=1), min_size=1), separators)
def test_places_come_back_as_written(file, races, separator):
    rows = [
        [number, racer, "" if place == NO_FINISH else place]
        for number, race in enumerate(races)
        for racer, place in race.items()
    ]
    assert read_contests(file([["race", "racer", "place"], *rows], separator), now()) == races


@quick
@given(st.lists(st.tuples(st.integers(-5, 999), st.integers(-5, 999)), min_size=1), separators)
def test_lives_come_back_as_written(file, rounds, separator):
    log = read_lives(file([["Lives before", "Lives after"], *rounds], separator))
    assert [(each.before, each.after) for each in log] == rounds


@quick
@given(st.dictionaries(st.tuples(names, st.integers(0, 3000), names), st.floats(-9, 9, width=16), min_size=1))
def test_paces_come_back_as_written_with_decimal_commas(file, paces):
    rows = [[*key, str(pace).replace(".", ",")] for key, pace in paces.items()]
    assert read_paces(file([["racer", "period", "discipline", "pace"], *rows], ";")) == paces


@quick
@given(
    st.lists(st.lists(st.sampled_from("ABé7"), min_size=2), min_size=1),
    st.sampled_from(["", " ", ",", ", ", ";", "\t"]),
    st.sampled_from(["\n", "\r\n", "|", "\n\n# a note\n"]),
)
def test_sequences_come_back_as_written(file, sequences, between, after):
    assert read_sequences(file("".join(between.join(each) + after for each in sequences))) == sequences


@pytest.mark.parametrize("header", READERS)
@quick
@given(text=st.text('ab1209,,,\n\n."-/%>e|', max_size=30))
def test_any_text_is_read_or_refused_in_one_line(file, header, text):
    try:
        READERS[header](file(f"{header}\n{text}"))
    except InputError as error:
        assert "\n" not in str(error)


def test_names_match_in_any_case_and_places_as_people_write_them(file):
    text = "race,racer,place,status\n1,Ann,1st,\n1,Bo,DNF,\nR2,ann ,2.0,done\nr2,BO,1,dq\n"
    assert read_contests(file(text), now()) == [{"Ann": 1, "Bo": NO_FINISH}, {"Ann": 2, "Bo": NO_FINISH}]


def test_entrants_come_with_ratings_or_as_a_bare_list(file):
    assert read_listed(file("Racer;Rating\nAnn;1500,5\nBo;900")) == [Listed("Ann", 1500.5), Listed("Bo", 900)]
    assert read_listed(file("Ann\nBo")) == [Listed("Ann"), Listed("Bo")]


def test_symbols_may_be_words_with_spaces(file):
    assert read_sequences(file("sep=,\nVery Hard,Hard\nHard,,\n")) == [["Very Hard", "Hard"], ["Hard"]]


def test_claims_take_fractions_and_percentages(file):
    assert parse_claim("A=0.5, B=1/4,C=25%") == {(): {"A": 0.5, "B": 0.25, "C": 0.25}}
    assert read_claim(file("context,symbol,probability\nA > B,A,1\n")) == {("A", "B"): {"A": 1}}


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("winner,loser", "a,b\nAnn,ann", "row 3: 'Ann' is both"),
        ("winner,loser", "a,", "row 2: its loser is empty"),
        ("winner,loser", "", "no rows"),
        ("race,racer,place,status", "1,a,1\n1,A,2", "twice"),
        ("race,racer,place,status", "1,a,,done", "its place ''"),
        ("name,rating", "a,1500\nb,", "row 3: its rating"),
        ("name,rating", "a,1.500", "two ways"),
        ("lives_before,lives_after", "3,2.5", "not a whole number"),
        ("lives_before,lives_after", "1.5e1,2.0\n3,1.000", "row 3: its lives_after '1.000' is not a whole"),
        ("racer,period,pace", "a,1,nan", "not a number"),
        ("racer,period,pace", "a,1,0\nA,1,1", "already has a pace"),
        ("symbol,probability,context", "A,0.5\nB,0.4", "add up to 0.9"),
        ("", "My games\nABBABAAB", "write all lines one way"),
    ],
)
def test_a_malformed_file_names_its_cause(file, header, rows, cause):
    with pytest.raises(InputError, match=f"(?i){cause}"):
        READERS[header](file(f"{header}\n{rows}"))
