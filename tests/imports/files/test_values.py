import csv
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seedrank.core.clock import format_duration, parse_duration
from seedrank.core.errors import InputError
from seedrank.events.files.entrants import read_entrants
from seedrank.imports.files import opening
from seedrank.imports.files.results.races import read_results
from seedrank.imports.files.values import computed

NOW = datetime(2025, 1, 1, tzinfo=UTC)
CLEAN = """race,started_at,racer,status,seconds
one,2024-01-25T20:00:00Z,Zoë,done,3849
one,2024-01-25T20:00:00Z,Bob,dnf,
two,2024-02-03T20:00:00Z,Bob,done,4000.5
"""
in_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(text):
    Path("results.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    races = read_results([Path("results.csv")], NOW)
    return [(race.name, race.started_at, e.racer, e.status, e.seconds) for race in races for e in race.entries]


def with_dates(first, second):
    return CLEAN.replace("2024-01-25T20:00:00Z", first).replace("2024-02-03T20:00:00Z", second)


def test_a_clean_file():
    assert read(CLEAN)[0] == ("one", datetime(2024, 1, 25, 20, tzinfo=UTC), "Zoë", "done", 3849)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("4000.5", "4000,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "Spring league, week 3\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        CLEAN.replace("race,started_at,racer,status,seconds", "Race,Started At,RACER,Status,Seconds"),
        CLEAN.replace("done", "Finished").replace("dnf,", "Forfeit,-"),
        CLEAN.replace("Zoë", "Zoe\u0308"),
        CLEAN.replace("\n", ",note\n"),
        CLEAN.replace("3849", "3.849E+03"),
        CLEAN.replace("3849", "64:09"),
        CLEAN.replace("3849", "P0DT01H04M09S").replace("4000.5", "pt1h6m40.500000s"),
        CLEAN.replace("3849", "0 days 01:04:09"),
        CLEAN.replace("done", "").replace("dnf,", ",D.N.F."),
        CLEAN + "two,,Cy,Did not start,\n",
        CLEAN.replace("3849", "1:04:09").replace("4000.5", "66:40.5"),
        CLEAN.replace("3849", "1:04:09 AM").replace("4000.5", "1h 6m 40.5s"),
        CLEAN.replace("3849", '"3,849"').replace("4000.5", '"4,000.5"'),
        with_dates("25/01/2024 20:00", "03/02/2024 20:00"),
        with_dates("1/25/24 8:00 PM", "2/3/24 8:00 PM"),
        with_dates("25.01.2024 20:00", "03.02.2024 20:00"),
        with_dates("25 Jan 2024 22:00 UTC+2", '"February 3, 2024 15:00 -05:00"'),
        with_dates("45316.8333333", "1706990400"),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("3849", "1:04").replace("4000.5", "1:06"), "row 2.*two ways.*--short-times"),
        (CLEAN.replace("3849", "7:30"), "row 2.*two ways"),
        (CLEAN.replace("3849", "3.849").replace("4000.5", "4000"), "row 2.*two ways"),
        (with_dates("01/02/2024", "03/02/2024"), "row 2.*two ways"),
        (with_dates("25/01/2024", "02/25/2024"), "row 2.*two ways"),
        (with_dates("2024-01-25", "2031-01-01"), "row 4.*future"),
        (with_dates("2024-01-25 20:00 XYZ", "2024-02-03"), "row 2.*time zone"),
        (with_dates("25 Jan", "2024-02-03"), "row 2.*not a date"),
        (CLEAN.replace("3849", ""), "row 2.*seconds is empty"),
        (CLEAN.replace("3849", "-5"), "row 2.*not a time"),
        (CLEAN.replace("3849", "nan"), "row 2.*not a time"),
        (CLEAN.replace("3849", "0.0445"), "row 2.*between"),
        (CLEAN.replace("dnf", "maybe"), "row 3.*status"),
        (
            CLEAN.replace("seconds\n", "seconds,seed\n").replace("3849", "3849,a").replace("dnf,", "dnf,,b"),
            "row 3.*earlier",
        ),
        (CLEAN.replace("4000.5", "4000,5"), "row 4.*more cells"),
        (CLEAN.replace("Bob", "B" * 2000), "row 3.*limit"),
        (CLEAN.replace("seconds", "place"), "no column seconds"),
        (CLEAN.partition("\n")[0], "no results"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_row(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(("typed", "version"), [("113.0", "113"), ("2.0", "2.0"), ("1.10", "1.10")])
def test_versions_stay_text_unless_a_data_frame_made_them_floats(typed, version):
    Path("results.csv").write_text(f"race,started_at,racer,status,seconds,version\na,2024-01-01,Ann,dnf,,{typed}")
    assert read_results([Path("results.csv")], NOW)[0].version == version


def test_an_oversized_file_is_refused(monkeypatch):
    monkeypatch.setattr(opening, "MAX_FILE_MEBIBYTES", 1)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read(CLEAN + "\n" * 2**20)


def is_computed(text):
    """Tell whether a text can be a name at all. A failed formula such as `#N/A` is refused on purpose."""
    with suppress(InputError):
        return bool(computed(text))
    return False


letters = st.characters(categories=["L", "N", "P", "Sm"], max_codepoint=0x24F)
names = st.text(letters, min_size=1, max_size=10).filter(is_computed)


@in_a_folder
@given(st.dictionaries(names, st.integers(1, 10**6), min_size=1, max_size=5), st.sampled_from(",;\t|"), st.booleans())
def test_any_names_and_times_survive_a_file(results, separator, as_clock):
    with Path("any.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [["r", "2024-01-01", name, "done", format_duration(s) if as_clock else s] for name, s in results.items()]
        csv.writer(file, delimiter=separator).writerows([["race", "started_at", "racer", "status", "seconds"], *rows])
    assert {entry.racer: entry.seconds for entry in read_results([Path("any.csv")], NOW)[0].entries} == results


@in_a_folder
@given(st.integers(37, len(CLEAN)), st.text('0123456789:/-+.,;" \nTZaex', max_size=12))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(at, damage):
    try:
        rows = read(CLEAN[:at] + damage + CLEAN[at + 3 :])
    except InputError as error:
        assert "results.csv" in str(error)
    else:
        assert all(started_at.tzinfo and (seconds or status != "done") for _, started_at, _, status, seconds in rows)


@given(st.integers(0, 10**6))
def test_a_printed_time_reads_back(seconds):
    assert parse_duration(format_duration(seconds)) == seconds


@pytest.mark.parametrize(
    "text",
    [
        "Ann\nBob, Jr\n",
        '\ufeffAnn,,\r\n\r\n"Bob, Jr"\r\n',
        "Cup 2025\nSeed;Name\n1;Ann\n2;Bob, Jr",
        'racer\nAnn\n"Bob, Jr"',
    ],
)
def test_entrant_lists(text):
    Path("entrants.txt").write_text(text, encoding="utf-8")
    assert [name for _, name in read_entrants(Path("entrants.txt"))] == ["Ann", "Bob, Jr"]
