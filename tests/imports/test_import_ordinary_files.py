"""Organisers' files, from the command to what is shown."""

from pathlib import Path

from seedrank.events.files.entrants import read_entrants
from seedrank.service.demo.server import serving
from tests.sites import send

BLANKS = "Race,Date,Player,Time\nA,2025-03-01,Ann,0:59:59.7\n,,Bo,"
STATUSES = "SELECT status FROM dashboard.results ORDER BY name"


def test_blank_times_reach_the_file_and_a_result_is_cut_down(empty):
    Path("in.csv").write_text(BLANKS)
    assert "--blank-times" in empty.call("import", "in.csv", "--league", "cup").message
    shown = empty.run("import", "in.csv", "--league", "cup", "--blank-times", "forfeit", "--dry-run")
    assert "Ann (0:59:59), Bo (forfeit)" in shown


def test_blank_times_reach_a_sheet(empty):
    with serving(lambda request: send(request, 200, BLANKS.encode())) as url:
        Path("seedrank.toml").write_text(config := f'[leagues.cup.sheet]\nurl = "{url}"\n')
        assert "Row 3: it has no time" in (message := empty.call("sync").message) and "`blank_times`" in message
        Path("seedrank.toml").write_text(config + 'blank_times = "forfeit"')
        empty.run("sync")
    assert empty.values(STATUSES) == ["done", "dnf"]


def test_a_secret_that_only_a_no_show_gives_is_kept(empty):
    Path("in.csv").write_text("race,date,racer,time,reveal_at\nA,2025-03-01,Ann,DNS,2099-01-01\nA,2025-03-01,Bo,100,")
    assert "will show nowhere until 2099" in empty.run("import", "in.csv", "--league", "cup")
    assert empty.values(STATUSES) == []


def test_a_duel_that_is_called_after_a_hidden_racer_loses_the_name_and_is_found_again(empty):
    Path("in.csv").write_text("Date,P1,Time 1,P2,Time 2\n2025-03-01,Edwina,100,Bo,200")
    empty.run("import", "in.csv", "--league", "cup")
    empty.run("correct", "hide", "--racer", "Edwina", "--league", "cup", "--reason", "asked")
    assert "1 unchanged" in empty.run("import", "in.csv", "--league", "cup")
    [race] = empty.values("SELECT race FROM dashboard.races")
    assert "edwina" not in race.lower()


def test_a_race_stays_secret_without_the_row_that_gave_its_time_until_it_is_given_an_earlier_one(empty):
    def shown_after(*rows):
        Path("in.csv").write_text("\n".join(["race,date,racer,time,reveal_at", *rows]))
        empty.run("import", "in.csv", "--league", "cup")
        return empty.value("SELECT count(*) FROM dashboard.results")

    rest = ["Q,2025-03-01,Bo,3100,", "Q,2025-03-01,Cy,3200,"]
    assert shown_after("Q,2025-03-01,Ada,3000,2099-01-01", *rest) == 0
    assert shown_after(*rest) == 0
    assert shown_after(rest[0], rest[1] + "2025-03-02") == 2


def test_a_racer_is_found_by_the_id_that_their_file_gave(empty):
    rows = ["Q,2025-03-01,Sam,3000,a@mail.test", "Q,2025-03-01,Sam,3100,b@mail.test"]
    Path("in.csv").write_text("\n".join(["race,date,racer,time,racer_id", *rows]))
    empty.run("import", "in.csv", "--league", "cup")
    assert [each["seconds"] for each in empty.json("racer", "b@mail.test", "--league", "cup")["results"]] == [3100]
    empty.run("correct", "hide", "--racer", "a@mail.test", "--reason", "asked")
    assert empty.values("SELECT seconds FROM dashboard.results WHERE name IS NOT NULL") == [3100]


def test_a_count_below_a_total_is_no_entrant_either():
    Path("in.csv").write_text("name,seed\nA,1\nB,2\nC,3\nTotal,6\n3 entrants,")
    assert [name for _, name in read_entrants(Path("in.csv"))] == ["A", "B", "C"]
