"""What the public layer gives in place of what it withholds."""

from pathlib import Path

import pytest

from seedrank.core.errors import InputError
from seedrank.core.records import public_id
from seedrank.leagues.context import PublicReader
from seedrank.public import addresses
from seedrank.public import records as schemas
from seedrank.ratings.jobs import predicting, reading
from seedrank.service.jobs.serving import Service
from seedrank.site.web.replies import Reply
from tests.people.scene import correct, every_page, every_view, results_file, traces

pytestmark = pytest.mark.slow
IDS = {"Ann": "zed@example.org", "Bo": "amy@example.org", "Cy": "max@example.org"}
CUP = '[leagues.cup]\nmodel = "inverse-gamma"\nschedule = "0 0 1 1 *"\n'
SECRET = CUP + "reveal_at = 2099-01-01T00:00:00Z\n"


@pytest.fixture
def cup(empty):
    Path("seedrank.toml").write_text(CUP)
    races = [(f"R{n}", {who: 3000 + 100 * ((k + n) % 4) for k, who in enumerate(IDS.items())}, n) for n in range(4)]
    empty.run("import", results_file(*races, ids=True), "--league", "cup")
    empty.run("refit")
    return empty


def test_an_imported_racer_is_known_by_the_digest_in_their_address_and_gets_the_same_odds(cup):
    public, own = PublicReader(cup.context.database), f"import/cup/{IDS['Ann']}"
    digest = reading.racer(public, "Ann", "cup")["racer_id"]
    cup.run("report", "--out", "site")
    assert Path(f"site/leagues/cup/racers/{digest}.html").is_file()
    assert reading.racer(public, digest, "cup")["name"] == "Ann" == cup.json("racer", own)["name"]
    with pytest.raises(InputError, match="No racer is called"):
        reading.racer(public, own, "cup")
    for field in (["Ann", "Bo"], list(IDS)):
        trusted = predicting.predict(cup.context, predicting.Question(field))
        racers = [racer | {"racer_id": public_id(racer["racer_id"])} for racer in trusted["racers"]]
        assert predicting.predict(public, predicting.Question(field), "cup") == trusted | {"racers": racers}


def test_a_reply_holds_only_the_fields_that_its_schema_lists():
    reply = Reply.of_rows(list[schemas.Alarm], [{"kind": "a", "subject": "b", "message": "private"}])
    assert reply.body == b'[{"kind": "a", "subject": "b"}]'


def test_a_fit_whose_every_race_is_made_secret_is_withdrawn_and_comes_back(cup, monkeypatch):
    monkeypatch.setenv("SEEDRANK_REPORT_DIR", "site")
    cup.keep_report_current()
    Path("seedrank.toml").write_text(SECRET)
    cup.run("sync")
    cup.keep_report_current()
    assert traces(every_view(cup) + every_page("site"), "Ann", "import/cup/R") == []
    assert not cup.rows("TABLE dashboard.parameters") and "no fit yet" in cup.call("leaderboard").message
    Path("seedrank.toml").write_text(CUP)
    Service(cup.context).refit_due_leagues()
    assert len(cup.json("leaderboard")) == len(IDS)


def test_a_public_reason_is_on_the_page_of_what_it_is_about(fitted):
    left_out = fitted.values("SELECT race FROM dashboard.race_selection WHERE NOT included")[0]
    fitted.rows("DELETE FROM store.entries WHERE racer_id = 'demo0002' AND race <> 'smr/demo-race-0003'")
    fitted.rows("DELETE FROM store.entries WHERE racer_id = 'demo0001' AND race = 'smr/demo-race-0003'")
    fitted.rows("INSERT INTO store.entries VALUES ('smr/demo-race-0003', 99, 'demo0002', 'dnf') ON CONFLICT DO NOTHING")
    rulings = {
        addresses.race_page("smr/demo-race-0001"): ["exclude", "--race", "demo-race-0001"],
        addresses.race_page("smr/demo-race-0002"): ["seed", "--race", "demo-race-0002", "--seed", "demoSeed0"],
        addresses.race_page(left_out): ["include", "--race", left_out],
        addresses.racer_page("demo0001"): ["merge", "--racer", "demo0002", "--into", "demo0001"],
    }
    for ruling in rulings.values():
        correct(fitted, *ruling, "--public", reason=f"Because <b> {ruling[0]}")
    correct(fitted, "exclude", "--race", "demo-race-0004", reason="Kept quiet")
    fitted.run("report", "--out", "site")
    for page, ruling in rulings.items():
        assert f"Because &lt;b&gt; {ruling[0]}" in Path("site/leagues/main", page).read_text()
    assert "Kept quiet" not in every_page("site")
