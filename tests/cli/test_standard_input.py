"""`-` in place of a file, which is how one reaches a container."""

import io
from pathlib import Path

import pytest

from seedrank.imports.files import opening
from tests.imports.files.books import write_xlsx

RESULTS = "race,date,racer,time\nOne,2024-01-01,Ann,1:04:09\nOne,2024-01-01,Bo,1:10:00\n"
ENTRANTS = "seed,name\n1,Ann\n2,Bo\n"
IMPORT = ("import", "-", "--league", "cup")


@pytest.fixture
def pipe(monkeypatch):
    def pipe(content):
        content = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))

    return pipe


def test_text_and_workbooks_are_imported_alone_or_beside_a_file(empty, pipe):
    pipe(RESULTS)
    assert empty.json(*IMPORT)["added"] == ["import/cup/One"]
    rows = [line.split(",") for line in RESULTS.splitlines()]
    pipe(write_xlsx(Path("book.xlsx"), {"Results": rows}).read_bytes())
    Path("two.csv").write_text("race,date,racer,time\nTwo,2024-01-02,Ann,1:00:00")
    done = empty.json(*IMPORT, "two.csv")
    assert (done["unchanged"], done["added"]) == (["import/cup/One"], ["import/cup/Two"])


def test_an_event_takes_its_entrants_and_then_its_results(empty, pipe):
    pipe(RESULTS)
    empty.run(*IMPORT)
    # With no name and no league, the entrants are read twice.
    for options in ([], ["--name", "Cup"]):
        pipe(ENTRANTS)
        assert len(empty.json("event", "bracket", "--entrants", "-", *options)["entrants"]) == 2
    pipe("winner,loser\nBo,Ann")
    assert empty.json("event", "bracket", "--name", "Cup", "--results", "-")["champion"]["name"] == "Bo"


def test_a_mistake_names_standard_input_and_stores_nothing(empty, pipe, monkeypatch):
    monkeypatch.setattr(opening, "MAX_FILE_MEBIBYTES", 1)
    for content, command, message in [
        (RESULTS + "One,2024-01-01,Cy,soon", IMPORT, "standard input, row 4"),
        (RESULTS + "\n" * 2**20, IMPORT, "standard input is over the limit of 1 MiB"),
        ("", IMPORT, "Standard input is empty"),
        (RESULTS, (*IMPORT, "-"), "Only one file can be -"),
        (ENTRANTS, ("event", "bracket", "--entrants", "-", "--results", "-"), "Only one file can be -"),
    ]:
        pipe(content)
        assert message in empty.call(*command).message
    assert empty.rows("TABLE dashboard.leagues") == []
