"""Files as organisers keep them: merged cells, duels, blanks, failed formulas and totals."""

import csv
import io
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seedrank.core import text
from seedrank.core.clock import format_duration, parse_duration
from seedrank.core.errors import InputError
from seedrank.events.files.contests import read_contests, read_listed
from seedrank.events.files.entrants import read_entrants
from seedrank.imports.files.faults import FileError
from seedrank.imports.files.results.layouts import Hints
from seedrank.imports.files.results.races import read_results
from seedrank.studies.careers.files import read_paces
from tests.factories import SHARED, needs_shared
from tests.imports.files.books import write_ods, write_xlsx

NOW = datetime(2026, 6, 1, tzinfo=UTC)
LONG = "Race,Date,Player,Time\n"
DUELS = "Date,Round,Player 1,Time 1,Player 2,Time 2\n"
seeded = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40, derandomize=True)


def saved(content):
    if isinstance(content, Path):
        return content
    Path("in.csv").write_text(content, encoding="utf-8", newline="")
    return Path("in.csv")


def races(content, usual=None, **hints):
    return read_results([saved(content)], NOW, Hints(**hints), usual)


def read(content, usual=None, **hints):
    return {
        (race.name, f"{race.started_at:%m-%d}"): {e.racer: e.seconds or e.status for e in race.entries}
        for race in races(content, usual, **hints)
    }


def only(content, usual=None, **hints):
    [field] = read(content, usual, **hints).values()
    return field


def refusal(content, usual=None, **hints):
    with pytest.raises(FileError) as refused:
        races(content, usual, **hints)
    return refused.value


def as_csv(rows):
    csv.writer(written := io.StringIO()).writerows(rows)
    return written.getvalue()


def merged_book(rows, *ranges):
    book = openpyxl.load_workbook(write_xlsx(Path("book.xlsx"), {"A": rows}))
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save("book.xlsx")
    return Path("book.xlsx")


@needs_shared
def test_the_reference_files():
    inputs = SHARED / "inputs"
    weeks = {
        ("Week 1", "05-02"): {"Ada": 3312, "Bram": 3731, "Cleo": "dnf"},
        ("Week 2", "05-09"): {"Ada": 3520, "Bram": 3675, "Cleo": 4244},
    }
    assert read(inputs / "merged-cells.csv") == read(inputs / "merged-cells.xlsx") == weeks
    assert read(inputs / "row-per-duel.csv") == {
        ("Semi 1", "05-02"): {"Ada": 3312, "Dov": 3731},
        ("Semi 2", "05-03"): {"Bram": 3520, "Cleo": "dnf"},
    }
    assert only(inputs / "blank-forfeits.csv", blank_times="forfeit") == weeks["Week 1", "05-02"]
    assert only(inputs / "blank-forfeits.csv", blank_times="skip") == {"Ada": 3312, "Bram": 3731}
    assert "--blank-times" in str(refusal(inputs / "blank-forfeits.csv"))
    assert "row 3: '#N/A'" in str(refusal(inputs / "lookup-errors.csv"))
    assert [race.reveal_at.year for race in races(inputs / "secret-no-show.csv")] == [2099]
    assert [*map(text.result_time, only(inputs / "under-the-hour.csv").values())] == ["0:59:59", "1:00:00", "1:02:10"]


results = st.integers(600, 9000) | st.just("dnf")
fields = st.dictionaries(st.sampled_from(["Ann", "Bo", "Cy", "Di, Jr", "Éa"]), results, min_size=2)
clocks = st.sampled_from([str, format_duration, lambda seconds: format_duration(seconds).replace(":", ".")])


def typed(result, clock):
    return result if result == "dnf" else clock(result)


@seeded
@given(st.lists(fields, min_size=1, max_size=4), clocks, st.booleans(), st.booleans())
def test_races_that_are_named_once_read_back_equal(season, clock, has_names, has_totals):
    rows, expected = [["Race", "Date", "Player", "Time"]], {}
    for day, field in enumerate(season, 1):
        expected[f"W{day}" if has_names else f"2025-03-0{day}", f"03-0{day}"] = field
        for at, (racer, result) in enumerate(field.items()):
            rows.append([*(["", ""] if at else [f"W{day}", f"2025-03-0{day}"]), racer, typed(result, clock)])
        if has_totals:
            rows.append(["", "", "Total", format_duration(sum(each for each in field.values() if each != "dnf"))])
    assert read(as_csv(row[not has_names :] for row in rows)) == expected


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        (",,Ann,100\nA,2025-03-01,Bo,200", 2),
        ("A,2025-03-01,Ann,100\nA,2025-03-01,Bo,200\n,,Cy,300", 4),
        ("A,2025-03-01,Ann,100\n,,Bo,200\nA,2025-03-01,Cy,300", 3),
        ("A,2025-03-01,Ann,100\n,,Bo,200\n,2025-03-08,Cy,300\n,,Di,400", 4),
    ],
)
def test_an_empty_race_that_may_be_a_slip_is_refused(rows, line):
    assert f"row {line}: its race is empty" in refusal(LONG + rows).public


def test_text_never_gives_a_race_the_date_or_a_row_the_racer_above():
    assert "row 3: its started_at is empty" in refusal(LONG + "A,2025-03-01,Ann,100\nB,,Bo,200").public
    assert "row 3: its racer is empty" in refusal(LONG + "A,2025-03-01,Ann,100\nB,2025-03-02,,200").public


def test_a_race_may_be_named_in_a_heading_of_its_own():
    assert read(LONG + "A,2025-03-01,,\n,,Ann,100\n,,Bo,200") == {("A", "03-01"): {"Ann": 100, "Bo": 200}}


@pytest.mark.parametrize("margin", [0, 2])
def test_a_workbook_says_which_cells_are_merged(margin):
    rows = [
        ["Cup"],
        ["Race", "Date", "Player", "Time"],
        ["A", "2025-03-01", "Ann", 100],
        ["", "", "Bo", ""],
        [],
        ["B", "", "Ann", 300],
        ["C", "2025-03-02", "", 400],
    ]
    race, date, player, time = "ABCDEF"[margin : margin + 4]
    merges = [f"{race}1:{time}1", f"{race}3:{race}5", f"{date}3:{date}6", f"{time}3:{time}4", f"{player}6:{player}7"]
    assert read(merged_book([[""] * margin + row for row in rows], *merges), blank_times="forfeit") == {
        ("A", "03-01"): {"Ann": 100, "Bo": 100},
        ("B", "03-01"): {"Ann": 300},
        ("C", "03-02"): {"Ann": 400},
    }


def test_merges_that_only_make_a_row_taller_add_nothing():
    assert only(merged_book([["Racer", "W1"], ["", "2025-03-01"], ["Ann", 100]], "A1:A2")) == {"Ann": 100}
    listed = merged_book([["Name", "Links"], ["Ann", "one"], ["", "two"], ["Bo"]], "A2:A3")
    assert read_entrants(listed) == [(2, "Ann"), (4, "Bo")]


def test_an_ods_and_a_file_of_places_may_name_a_race_once():
    rows = [["Race", "Date", "Player", "Time"], ["A", "2025-03-01", "Ann", 100], ["", "", "Bo", 200]]
    assert only(write_ods(Path("book.ods"), {"A": rows})) == {"Ann": 100, "Bo": 200}
    assert read_contests(saved("race,racer,place\nA,Ann,1\n,Bo,2\nTotal,,2"), NOW) == [{"Ann": 1, "Bo": 2}]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Player 1,Time 1,Player 2,Time 2,Winner,Status", "Ann,100,Bo,FF,Ann,Completed"),
        ("Time,Racer A,Racer B,Time A,Time B,Winner,Winning time", "19:00,Ann,Bo,100,FF,Ann,100"),
        ("P1,P1 Time,P2,P2 Time,Duration", "Ann,100,Bo,FF,999"),
        ("player1_name,player1_time,player2_name,player2_time", "Ann,100,Bo,FF"),
        ("Runner 1,Time,Runner 2,Time,Result", "Ann,100,Bo,FF,1-0"),
        ("Winner,Winner's time,Loser,Loser's time", "Ann,100,Bo,FF"),
        ("Home,Home result,Away,Away result", "Ann,100,Bo,FF"),
        ("Player,Time,Opponent,Opponent time", "Ann,100,Bo,FF"),
        ("Player,Time,Player 2,Time 2", "Ann,100,Bo,FF"),
        ("Player 1,Time 1,Result 1,Player 2,Time 2,Result 2", "Ann,100,,Bo,50,DNF"),
        ("P1,Time 1,P2,Time 2,P3,Time 3", "Ann,100,,,Bo,FF"),
    ],
)
def test_the_headers_of_a_duel(header, row):
    assert read(f"Match,Date,{header}\nFinal,2025-03-01,{row}") == {("Final", "03-01"): {"Ann": 100, "Bo": "dnf"}}


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Opponent,Opponent time", ["Bo,200", "Ann,100"]),
        ("Winner,Winning time", ["Ann,100"] * 2),
        ("Runner 1,Time 1,Runner 2,Time 2", ["a,40,b,60", "c,90,d,110"]),
    ],
)
def test_a_row_for_each_entry_may_name_other_racers_too(header, rows):
    content = f"Date,Player,Time,{header}\n2025-03-01,Ann,100,{rows[0]}\n2025-03-01,Bo,200,{rows[1]}"
    assert read(content) == {("2025-03-01", "03-01"): {"Ann": 100, "Bo": 200}}


def test_duels_that_share_a_name_stay_apart():
    rows = [
        "2025-03-01,R1,Bo,200,Ann,100",
        ",,Cy,300,Di,400",
        ",,Ann,110,Bo,210",
        ",,Ed,,BYE,FF",
        "2025-03-02,Final,Ann,120,Cy,320",
        "Average,,,182,,257",
    ]
    assert read(DUELS + "\n".join(rows)) == {
        ("R1: Ann vs Bo", "03-01"): {"Ann": 100, "Bo": 200},
        ("R1: Cy vs Di", "03-01"): {"Cy": 300, "Di": 400},
        ("R1: Ann vs Bo (2)", "03-01"): {"Ann": 110, "Bo": 210},
        ("Final", "03-02"): {"Ann": 120, "Cy": 320},
    }
    undated = "P1,Time 1,P2,Time 2\nAnn,100,Bo,200\nCy,300,Di,400"
    assert [race.name for race in races(undated, date="2025-03-01")] == [
        "2025-03-01: Ann vs Bo",
        "2025-03-01: Cy vs Di",
    ]
    assert len(only(undated, date="2025-03-01", race="Heat")) == 4


@seeded
@given(st.lists(st.tuples(st.sampled_from(["R1", "R2"]), fields), min_size=1, max_size=6), clocks)
def test_each_row_of_duels_is_one_race(played, clock):
    duels = [(label, dict([*field.items()][:2])) for label, field in played]
    rows = [
        ["2025-03-01", label, *(cell for racer, result in duel.items() for cell in (racer, typed(result, clock)))]
        for label, duel in duels
    ]
    assert [*read(DUELS + as_csv(rows)).values()] == [duel for _, duel in duels]


def test_a_duel_that_lacks_a_name_or_a_column_is_refused():
    assert "row 2: its racer is empty" in refusal(DUELS + "2025-03-01,R1,Ann,100,,200").public
    assert "row 1: a row for each duel" in refusal("Date,P1,Time 1,P2,Time 2,P3\n2025-03-01,a,1,b,2,c").public


def column(*times):
    return "Player,Date,Time\n" + "".join(f'r{n},2025-03-01,"{time}"\n' for n, time in enumerate(times))


def test_times_with_dots():
    assert parse_duration("1.04.09") == 3849
    assert [*only(column("1.04.09", "55.12", "01.04.09,5", "75.10")).values()] == [3849, 3312, 3849.5, 4510]
    assert [*only(column("55.12", "58.01")).values()] == [55.12, 58.01]
    assert only("Racer,Wins,2025-03-01\nAnn,3,1.04.09") == {"Ann": 3849}


@pytest.mark.parametrize(
    ("content", "usual", "cause"),
    [
        (column("1.04.09", "55.1"), None, "row 3: the time '55.1' reads two ways"),
        (column("1.04.09", "55"), None, "row 3: the time '55' reads two ways"),
        (column("1.04.09"), 70, "row 2: the time '1.04.09' reads two ways"),
        (column("21.07.45"), None, "row 2: '21.07.45' is not a time"),
        ("Racer,2025-03-01,W2\nAnn,1:00:00,1.04.09", None, "no date is given for 'W2'"),
    ],
)
def test_dots_that_read_two_ways_are_refused(content, usual, cause):
    assert cause in str(refusal(content, usual))


@pytest.mark.parametrize(
    "content",
    [
        column("0.0383333"),
        column("0,0383333"),
        column("3.83333E-02"),
        "Player,Date,Time,forfeit_seconds\nAnn,2025-03-01,FF,0.0383333",
    ],
)
def test_a_time_in_a_cell_of_general_format_gets_advice(content):
    refused = refusal(content)
    assert "0:55:12" in str(refused)
    assert "General" in refused.public and "[h]:mm:ss" in refused.public and "383" not in refused.public


@pytest.mark.parametrize(
    "content", [LONG + "A,2025-03-01,Ann,100\nA,2025-03-01,Bo,-", DUELS + "\n2025-03-01,A,Ann,100,Bo,"]
)
def test_blank_times_are_what_the_user_says(content):
    assert only(content, blank_times="forfeit") == {"Ann": 100, "Bo": "dnf"}
    assert only(content, blank_times="skip") == {"Ann": 100}
    refused = refusal(content)
    assert "row 3" in str(refused) and "--blank-times forfeit or --blank-times skip" in str(refused)
    assert "`blank_times`" in refused.public and "--blank" not in refused.public
    assert "--blank" not in str(refusal(content, has_options=False))


def test_blank_times_never_forfeit_a_failed_formula_or_a_week_that_was_missed():
    assert "formula" in refusal(column("100", "#N/A"), blank_times="forfeit").public
    assert only("Racer,2025-03-01\nAnn,100\nBo,", blank_times="forfeit") == {"Ann": 100}


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#NAME?", "Loading...", "Loading\u2026", "#NV", "Err:502", "#####"])
@pytest.mark.parametrize("at", ["race", "date", "racer", "time", "racer_id", "version", "seed", "mode", "reveal_at"])
def test_a_failed_formula_is_refused_in_any_column(error, at):
    cells = {"race": "A", "date": "2025-03-01", "racer": "Ann", "time": "100"} | {at: error}
    refused = refusal(as_csv([cells, cells.values()]))
    assert f"row 2: {error!r} comes from a formula" in str(refused)
    assert "row 2" in refused.public and "formula" in refused.public and error not in refused.public


def test_a_failed_formula_is_refused_in_any_kind_of_file():
    for reader, content in [
        (races, "Racer,#REF!\n,2025-03-01\nAnn,100"),
        (races, DUELS + "2025-03-01,A,Ann,100,#N/A,200"),
        (races, write_xlsx(Path("book.xlsx"), {"A": [["Player", "Date", "Time"], ["#N/A", "2025-03-01", 100]]})),
        (read_entrants, "Ann\n#N/A"),
        (read_listed, "name,seed\nLoading...,1"),
        (read_paces, "racer,period,pace\n#REF!,1,1"),
        (lambda path: read_contests(path, NOW), "winner,loser\nAnn,#N/A"),
    ]:
        with pytest.raises(InputError, match=r"row \d: .* comes from a formula"):
            reader(saved(content))


def test_names_that_only_look_like_errors_or_totals_are_racers():
    names = ["#1", "Loading", "#YOLO!", "Total", "Total99", "Sum 41", "Average", "Mean"]
    rows = "".join(f"A,2025-03-01,{name},{1000 + 7 * n}\n" for n, name in enumerate(names))
    assert [*only(LONG + rows)] == names
    assert [*only(LONG + "A,2025-03-01,Ann,100\n,,Bo,200\n,,Mean,300")] == ["Ann", "Bo", "Mean"]
    listed = [*names[:-2], "Mean"]
    assert [name for _, name in read_entrants(saved("\n".join(listed)))] == listed


@pytest.mark.parametrize(
    "content",
    [
        "Ann\nBo\nTotal",
        "Ann\nBo\n\nTotal: 2",
        "Ann\nBo\nTotal,2",
        "name,seed\nAnn,1\nBo,2\nTOTAL,2",
        "seed,name\n1,Ann\n2,Bo\nTotal,2",
        "name,rating\nAnn,1500\nBo,1600\nTotal entrants,2\nAverage,1550",
        "name\nAnn\nTotal\nBo\nTotal",
    ],
)
def test_a_total_is_no_entrant(content):
    assert [each.name for each in read_listed(saved(content))] == ["Ann", "Bo"]


@pytest.mark.parametrize(
    "row",
    [
        ",,,Total,0:05:00",
        ",,,Total,9:99",
        ",,,Average,160",
        "Total,,,,300",
        ",Total,,,300",
        ",,Total:,,300",
        ",A,2025-03-01,Total,0:05:00",
        ",A,2025-03-01,Total,",
        ",A,2025-03-01,Mean,150",
    ],
)
def test_a_total_is_no_result(row):
    content = f"Place,{LONG}1,A,2025-03-01,Ann,100\n2,A,2025-03-01,Bo,200\n{row}"
    assert only(content, blank_times="forfeit") == {"Ann": 100, "Bo": 200}


def test_totals_in_other_layouts():
    assert only("Racer,2025-03-01\nAnn,100\nGrand total,100\nAvg,100") == {"Ann": 100}
    assert read_contests(saved("winner,loser\nAnn,Bo\nTotal,1"), NOW) == [{"Ann": 1, "Bo": 2}]
    unsure = refusal(LONG + "A,2025-03-01,Ann,100\n,,Bo,200\n,,Total,250")
    assert "row 4: it could be a total or a racer" in unsure.public


FACTS = "race,date,racer,time,version,seed,mode,reveal_at\n"


@pytest.mark.parametrize("dropped", ["Cy,no show", "Cy,", ",", "Total,"])
@pytest.mark.parametrize("order", [1, -1])
def test_what_only_a_dropped_row_says_of_its_race_holds(dropped, order):
    rows = [f"A,2025-03-01,{dropped},7,s,Open,2099-01-01", "a,,Ann,100,,,,"][::order]
    [race] = races(FACTS + "\n".join(rows), blank_times="skip")
    assert (race.name, race.started_at.day, race.version, race.seed, race.mode) == ("a", 1, "7", "s", "Open")
    assert race.reveal_at.year == 2099 and [entry.racer for entry in race.entries] == ["Ann"]


@pytest.mark.parametrize(
    "content",
    [
        "date,racer,time,reveal_at\n2025-03-01,Cy,DNS,2099-01-01\n2025-03-01,Ann,100,",
        "race,date,racer,time,reveal_at\nA,2025-03-01,Ann,100,\n,,Cy,DNS,2099-01-01",
        "race,date,racer,time,DNS?,reveal_at\nA,2025-03-01,Cy,,x,2099-01-01\nA,,Ann,100,,",
        "Racer,2025-03-01,2025-03-08,reveal_at\nCy,,,2099-01-01\nAnn,100,200,",
        "Racer,2025-03-01,reveal_at\nCy,DNS,2099-01-01\nAnn,100,",
        "Racer,W1,reveal_at\n,2025-03-01,2099-01-01\nAnn,100,",
        DUELS.replace("\n", ",reveal_at\n") + "2025-03-01,R,Cy,,BYE,,2099-01-01\n2025-03-01,R,Ann,100,Bo,200,",
    ],
)
def test_a_secret_in_a_dropped_row_holds_in_every_layout(content):
    assert {race.reveal_at.year for race in races(content)} == {2099}


def test_a_secret_in_one_file_holds_for_rows_in_another():
    Path("one.csv").write_text(FACTS + "A,2025-03-01,Cy,DNS,,,,2099-01-01\nB,2025-03-02,Cy,100,,,,")
    found = read_results([Path("one.csv"), saved(LONG + "A,2025-03-01,Ann,100")], NOW)
    assert {race.name: bool(race.reveal_at) for race in found} == {"A": True, "B": False}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,,Cy,DNS,,,,soon", "reveal_at cannot be read"),
        ("A,,Cy,DNS,,,,2098-01-01", "another reveal_at"),
        (",,Cy,DNS,,,,2098-01-01", "race is empty"),
    ],
)
def test_a_secret_in_a_dropped_row_that_cannot_be_kept_is_refused(row, cause):
    public = refusal(f"{FACTS}A,2025-03-01,Ann,100,,,,2099-01-01\nA,,Bo,200,,,,\n{row}").public
    assert "row 4" in public and cause in public


def test_a_dropped_row_overrules_no_entry():
    [race] = races(FACTS + "A,2025-02-01,Cy,DNS,6,,,\nA,2025-03-01,Ann,100,7,,,\nA,never,Di,DNS,,,,\nB,,Ed,DNS,,,,")
    assert (race.started_at.month, race.version) == (3, "7")


@seeded
@given(st.integers(1, 10**6), st.integers(0, 999_999))
def test_a_result_is_cut_down_to_the_second(seconds, microseconds):
    assert text.result({"status": "done", "seconds": seconds + microseconds / 1e6}) == format_duration(seconds)


def test_the_error_of_a_float_costs_no_second_and_estimates_round():
    assert text.result_time(3599.9999999) == text.duration(3599.7) == text.forecast_time(None, 3599.7) == "1:00:00"
    assert text.forecast_time("done", 3599.7) == "0:59:59"
    rows = [[f"r{seconds}", "2025-03-01", timedelta(seconds=seconds)] for seconds in range(3500, 3700)]
    field = only(write_xlsx(Path("book.xlsx"), {"A": [["Player", "Date", "Time"], *rows]}))
    assert [*map(text.result_time, field.values())] == [*map(format_duration, range(3500, 3700))]
