import csv
import io
import tracemalloc
import zipfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seedrank.core.clock import format_duration
from seedrank.core.errors import InputError
from seedrank.core.records import NO_FINISH
from seedrank.events.files.contests import read_contests
from seedrank.events.files.entrants import read_entrants
from seedrank.imports.files import cells, workbooks
from seedrank.imports.files.results import layouts
from seedrank.imports.files.results.layouts import Hints
from seedrank.imports.files.results.races import read_results
from tests.imports.files.books import write_ods, write_xlsx

NOW = datetime(2026, 1, 1, tzinfo=UTC)
FORM = {"racer": "Who are you?", "race": "Which seed?"}


def read(content, usual=None, **hints):
    if isinstance(content, str):
        Path("in.csv").write_text(content, encoding="utf-8", newline="")
    races = read_results([content if isinstance(content, Path) else Path("in.csv")], NOW, Hints(**hints), usual)
    return {
        (race.name, race.started_at.replace(tzinfo=None)): {e.racer: e.seconds or e.status for e in race.entries}
        for race in races
    }


def day(number, month=3):
    return datetime.combine(date(2025, month, number), datetime.min.time())


def result(value):
    return value.upper() if isinstance(value, str) else timedelta(seconds=value)


# Each layout takes {(race, start): {racer: seconds or status}}, and gives the rows of one or more files.
def plain(results):
    rows = [
        [race, start, racer, *((value, "") if isinstance(value, str) else ("done", value))]
        for (race, start), field in results.items()
        for racer, value in field.items()
    ]
    return [[["race", "started_at", "racer", "status", "seconds"], *rows]]


def club(results):
    rows = [[racer, start, result(value)] for (_, start), field in results.items() for racer, value in field.items()]
    return [[["Player", "Date", "Time"], *rows, ["Absent friend", rows[0][1], "DNS"]]]


def form(results):
    rows = [
        [start + timedelta(hours=7 * later), racer, race, result(value), "no comment"]
        for (race, start), field in results.items()
        for later, (racer, value) in enumerate(field.items())
    ]
    return [[["Timestamp", FORM["racer"], FORM["race"], "Final time", "Notes"], *reversed(rows)]]


def rooms(results):
    return [
        [
            ["Room name", race],
            ["Info", "Name, Time"],
            ["Started at (UTC)", start],
            [],
            ["Place", "Entrant", "Status", "Finish time", "Original score"],
            *(
                ["", racer, *((value, "n/a") if isinstance(value, str) else ("Finished", result(value))), 900]
                for racer, value in field.items()
            ),
        ]
        for (race, start), field in results.items()
    ]


def wide_rows(results):
    racers = dict.fromkeys(racer for field in results.values() for racer in field)
    return [
        [racer, *(result(field[racer]) if racer in field else "" for field in results.values()), 7] for racer in racers
    ]


def wide(results):
    names, starts = zip(*results, strict=True)
    return [[["Racer", *names, "Points"], ["", *starts], *wide_rows(results)]]


def wide_by_date(results):
    return [[["Name", *(start for _, start in results), "Rank"], *wide_rows(results)]]


LAYOUTS = [plain, club, form, rooms, wide, wide_by_date]
SPELLINGS = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%a, %d %b %Y %H:%M:%S GMT"]
CLOCKS = [format_duration, lambda s: f"PT{s // 60}M{s % 60}S", lambda s: f"{s // 3600}h {s // 60 % 60}m {s % 60}s"]
racers = st.text("bcé名 ,;|\"'", min_size=1, max_size=6).map(lambda name: " ".join(f"z{name}".split()))
fields = st.dictionaries(racers, st.integers(600, 9000) | st.sampled_from(["dnf", "dq"]), min_size=2, max_size=4)
seasons = st.dictionaries(st.integers(13, 25), fields, min_size=1, max_size=4)
in_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)


def named(season, layout):
    by_date = layout in (club, wide_by_date)
    return {(f"2025-03-{n:02}" if by_date else f"week {n}", day(n)): field for n, field in season.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
@in_a_folder
@given(season=seasons, data=st.data())
def test_any_results_in_any_layout_saved_in_any_way_read_back_equal(layout, season, data):
    separator, line_end, case, spelling, clock, padding = (
        data.draw(st.sampled_from(choices))
        for choices in (",;\t|", ["\n", "\r\n", "\r"], [str, str.upper, str.lower], SPELLINGS, CLOCKS, [0, 1])
    )

    def typed(cell):
        if isinstance(cell, datetime | timedelta):
            cell = cell.strftime(spelling) if isinstance(cell, datetime) else clock(cell.seconds)
        return case(str(cell))

    results, found = named(season, layout), {}
    for rows in layout(results):
        spaced = [each for row in [*[["Spring cup, 2025"]] * padding, *rows] for each in [row, *[["", ""]] * padding]]
        writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=line_end)
        writer.writerows(map(typed, row) for row in spaced)
        found |= read(text.getvalue(), columns=FORM if layout is form else {})
    assert found == {
        (case(race), start): {case(racer): value for racer, value in field.items()}
        for (race, start), field in results.items()
    }


@pytest.mark.parametrize("write", [write_xlsx, write_ods])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_workbooks_with_real_dates_and_durations(layout, write):
    results = named({3: {"Ann": 3849.5, "Bo": "dnf", "007": 486.057, "Di": 90061}}, layout)
    [rows] = layout(results)
    book = write(Path("book"), {"Notes": [["Read me"]], "Results": [[], *rows]})
    assert read(book, columns=FORM if layout is form else {}) == results


@pytest.mark.parametrize("write", [write_xlsx, write_ods])
def test_a_workbooks_sheet_is_chosen_by_name_and_its_rows_keep_their_numbers(write):
    header = ["Player", "Date", "Time"]
    book = write(Path("book"), {"A": [header, ["Ann", day(1), 100]], "B": [[], [], header, ["Bo", day(1), "soon"]]})
    assert read(book, sheet="a") == {("2025-03-01", day(1)): {"Ann": 100}}
    for sheet, cause in [(None, "sheets 'A', 'B'.*--sheet"), ("C", "no sheet 'C'. It has 'A', 'B'"), ("B", "row 4:")]:
        with pytest.raises(InputError, match=cause):
            read(book, sheet=sheet)


def test_the_analyses_read_workbooks_and_everyday_layouts():
    assert read_entrants(write_xlsx(Path("list.xlsx"), {"A": [["Ann"], ["Bo, Jr"]]})) == [(1, "Ann"), (2, "Bo, Jr")]
    Path("in.csv").write_text("Racer,2025-03-01\nAnn,1:00:01\nBo,FF\nCy,DNS")
    assert read_contests(Path("in.csv"), NOW) == [{"Ann": 3601, "Bo": NO_FINISH}]


def test_workbooks_past_a_limit_or_damaged_are_refused(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CZ900000"] = "Racer", "stray"
    book.save("far.xlsx")
    with zipfile.ZipFile("other.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", b" " * 2**21)
    Path("cut.xlsx").write_bytes(Path("far.xlsx").read_bytes()[:900])
    for name, cause in [
        ("far.xlsx", "too many cells"),
        ("other.zip", "cannot be read"),
        ("cut.xlsx", "cannot be read"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(Path(name))
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MEBIBYTES", 1)
    with pytest.raises(InputError, match="limit of 1 MiB when unpacked"):
        read(Path("other.zip"))


@pytest.mark.parametrize("reader", [read, read_entrants])
@pytest.mark.parametrize("filler", [",", ";", "ab,", '"\n",'])
def test_a_huge_row_is_refused_before_it_is_split(reader, filler):
    size = 2**23
    Path("in.csv").write_text("race,started_at,racer,status,seconds\n" + filler * (size // len(filler)))
    tracemalloc.start()
    with pytest.raises(InputError, match=r"row 2: .*(limit|quote)"):
        reader(Path("in.csv"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Reading reserves room for the largest file that is allowed.
    assert peak < cells.MAX_FILE_MEBIBYTES * 2**20 + size


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(cells, "MAX_ROWS", 40)
    with pytest.raises(InputError, match="limit of 40 rows"):
        read("Player,Date,Time\n" + "a,2025-03-01,100\n" * 40)
    monkeypatch.setattr(layouts, "MAX_ROWS", 40)
    with pytest.raises(InputError, match="limit of 40 filled cells"):
        read("Player,2025-03-01,2025-03-08\n" + "a,100,100\n" * 14)


def times(*typed, usual=None, **hints):
    rows = "".join(f"r{n},2025-03-01,{time}\n" for n, time in enumerate(typed))
    [field] = read(f"Player,Date,Time\n{rows}", usual, **hints).values()
    return list(field.values())


def test_short_times_follow_the_column_then_the_league_or_else_an_option():
    assert times("21:07", "34:50", "1:02:11") == [1267, 2090, 3731]
    assert times("1:04", "1:30", "1:02:11") == [3840, 5400, 3731]
    assert times("55:12", "75:10") == [3312, 4510]
    assert times("1:04", usual=3600) == times("1:04", short_times="hours") == [3840]
    assert times("1:04", "0:07", "9:30", usual=63) == [64, 7, 570]
    assert times("1:04", usual=3600, short_times="minutes") == [64]
    with pytest.raises(InputError, match="row 4: the time '1:04' reads two ways"):
        times("55:12", "58:01", "1:04", "1:02:11")
    with pytest.raises(InputError, match=r"0:55:12 for minutes.*--short-times") as refused:
        times("55:12", "58:01")
    assert "55:12:00" not in str(refused.value)


@pytest.mark.parametrize(
    ("text", "hints", "expected"),
    [
        ("Name,Time\nAnn,100", {"race": "Final", "date": "2025-03-01"}, {("Final", day(1)): {"Ann": 100}}),
        ("Name,Date,Time\nAnn,01/03/2025,100", {"date_order": "day-first"}, {("2025-03-01", day(1)): {"Ann": 100}}),
        ("Name,Date,Time,Result\nAnn,2025-03-01,100,DNF", {}, {("2025-03-01", day(1)): {"Ann": "dnf"}}),
        ("Name,Date,Time,Result\nAnn,2025-03-01,100,Win", {}, {("2025-03-01", day(1)): {"Ann": 100}}),
        (
            "Name,Date,Time,Forfeit?\nA,2025-03-01,9,TRUE\nB,2025-03-01,9,no",
            {},
            {("2025-03-01", day(1)): {"A": "dnf", "B": 9}},
        ),
        ("race,started_at,racer,status,seconds,name,time\nr,2025-03-01,A,done,9,B,8", {}, {("r", day(1)): {"A": 9}}),
        (
            "Racer,Team,Q (1 March 2025),Q 2025-03-08,Q 2099-01-01,Total\nAnn,Red,100,-,,100\nAverage,,100,,,",
            {},
            {("Q (2025-03-01)", day(1)): {"Ann": 100}},
        ),
    ],
)
def test_everyday_variations(text, hints, expected):
    assert read(text, **hints) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "Title\nWhen;Who;Time\n2025-03-01;Ann;100",
            "no column racer. Its headers are 'When', 'Who', 'Time'.*--column racer=",
        ),
        ("Name,Time\nAnn,100", "no column started_at.*--date"),
        ("Name,Player,Date,Time\na,b,2025-03-01,100", "'Name' or 'Player' could be the column racer"),
        ("Name,Date,Time,Result\na,2025-03-01,19:00,1:04:09", "'Time' or 'Result' could be"),
        ("Timestamp,Name,Time\n2025-03-01 10:01,a,100\n2025-03-01 12:30,b,200", "no column race.*--race NAME"),
        ("Name,Date,Time\nAnn,2025-03-01,", "row 2: it has no time and no status"),
        ("Racer,Week 1,Week 2\nAnn,0:55:12,DNF", "no date is given for 'Week 1', 'Week 2'. Put each race's date"),
        ("Racer,Week 1,Week 2\n,2025-03-01,\nAnn,0:55:12,0:56:00", "no date is given for 'Week 2'"),
        ("Racer,W1,W2\n,01/03/2025,08/03/2025\nAnn,100,200", "row 2.*two ways.*--date-order"),
        ("Racer,W,W\n,2025-03-01,2025-03-08\nAnn,100,200", "one name"),
        (
            "Room name,smr/a\nStarted at (UTC),2025-03-01\nCancelled at (UTC),2025-03-01\nEntrant,Finish time\nA,9",
            "cancelled",
        ),
        ("Racer,2025-03-01\n,0:55:12\nBo,0:56:00", "row 2: its racer is empty"),
        ("Room name,smr/a\nStarted at (UTC),01/03/2025\nEntrant,Finish time\nA,9", "row 2.*two ways"),
        ("", "It is empty"),
    ],
)
def test_what_cannot_be_known_is_asked_for(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_modes_and_the_times_of_forfeits():
    rows = ["a,2025-03-01,A,done,3600,Open,", "a,,B,dnf,,open,45:10", "a,,C,dnf,,,N/A", "a,,D,dq,,,100"]
    Path("in.csv").write_text("\n".join(["race,started_at,racer,status,seconds,mode,forfeit_seconds", *rows]))
    [race] = read_results([Path("in.csv")], NOW)
    assert (race.mode, [entry.forfeit_seconds for entry in race.entries]) == ("Open", [None, 2710, None, None])
