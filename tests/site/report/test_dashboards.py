"""Everything here queries as the read-only role."""

import json
import re
from pathlib import Path

import psycopg
import pytest

from dashboards import grafana, view_docs
from tests.site.report.reading import NAMES, ODD_LEAGUE

ROOT = Path(__file__).parents[3]
BOARDS = {path.stem: json.loads(path.read_text()) for path in grafana.FOLDER.glob("*.json")}
EMPTY_WHILE_HEALTHY = {"Alarms", "Pages that could not be read"}


@pytest.fixture
def ask(shown):
    Path("seedrank.toml").write_text("[leagues.main.points]")
    shown.run("points")
    url = shown.run("db", "url", "--dashboard").strip()
    with psycopg.connect(url, autocommit=True, row_factory=psycopg.rows.dict_row) as connection:
        yield lambda statement, *values: connection.execute(statement, values or None).fetchall()


def filled(statement, variables):
    return re.sub(r"\$\{(\w+):sqlstring\}", lambda m: "'" + variables[m[1]].replace("'", "''") + "'", statement)


def opened(ask, board, **chosen):
    """Each panel's rows by its title, with each picker on the text in `chosen`, or else on its first option."""
    variables = {}
    for picker in board["templating"]["list"]:
        options = {list(row.values())[-1]: next(iter(row.values())) for row in ask(filled(picker["query"], variables))}
        assert options or picker["name"] == "mode", picker["name"]
        variables[picker["name"]] = options[chosen.get(picker["name"], next(iter(options)))] if options else ""
    return {panel["title"]: ask(filled(panel["targets"][0]["rawSql"], variables)) for panel in board["panels"]}


def with_panels(board, *, of_modes):
    """Those of modes need a league that has some, which test_modes.py has."""
    return board | {"panels": [p for p in board["panels"] if ("dashboard.mode" in str(p["targets"])) == of_modes]}


def check_panels(ask, board):
    answers = opened(ask, board)
    assert {title for title, rows in answers.items() if not rows} <= EMPTY_WHILE_HEALTHY
    for panel in (panel for panel in board["panels"] if panel["type"] != "timeseries"):
        for override in panel.get("fieldConfig", {}).get("overrides", []):
            pattern = override["matcher"]["options"].strip("/")
            assert any(re.match(pattern, column) for column in answers[panel["title"]][0]), panel["title"]


def test_the_committed_dashboards_are_current():
    assert {path.name: path.read_text() for path in grafana.FOLDER.iterdir()} == grafana.files(), "run `make generated`"


def test_the_page_of_views_is_current(empty):
    assert view_docs.PAGE.read_text(encoding="utf-8") == view_docs.page(empty.context), "run `make generated`"


@pytest.mark.slow
def test_every_panel_has_rows_and_the_columns_that_it_styles(ask):
    for board in BOARDS.values():
        check_panels(ask, with_panels(board, of_modes=False))


@pytest.mark.slow
def test_awkward_names_stay_text_in_every_panel(ask):
    for board in BOARDS.values():
        opened(ask, board, league=ODD_LEAGUE)
    for racer, opponent in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True):
        answers = opened(ask, BOARDS["match"], league=ODD_LEAGUE, racer=racer, opponent=opponent)
        assert [row["racer"] for row in answers["Side by side"]] == [racer, opponent]


@pytest.mark.slow
def test_the_documented_queries_give_rows(ask):
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "reference" / "dashboards.md").read_text(), re.DOTALL)
    assert len(queries) == 10
    assert [query for query in queries if not ask(query)] == []


@pytest.mark.slow
def test_the_match_card_agrees_with_predict_and_the_results(ask, shown):
    [card] = ask("SELECT * FROM match_cards WHERE league = 'main' AND rank = 1 AND opponent_rank = 4")
    forecast = shown.json("predict", card["racer_id"], card["opponent_id"])
    odds = [forecast["p_beats"][0][1], forecast["p_beats"][1][0]]
    assert [card["p_beats"], card["p_beaten"]] == pytest.approx(odds, abs=0.02)
    for side, racer in zip(("", "opponent_"), forecast["racers"], strict=True):
        assert card[f"{side}line_seconds"] == pytest.approx(racer["line_seconds"], rel=0.03)
        results = [row for row in shown.json("racer", racer["racer_id"])["results"] if row["counted"]]
        latest = [f"{row['place']}/{row['entrants']}" if row["place"] else row["status"].upper() for row in results[:5]]
        assert card[f"{side}recent_results"] == ", ".join(latest)
    assert card["note"] is None


@pytest.mark.slow
def test_a_match_card_without_stored_odds_says_where_to_get_them(ask, shown):
    [pair] = ask("SELECT racer_id, opponent_id FROM head_to_head LIMIT 1")
    shown.rows("DELETE FROM store.pairs WHERE racer_id = %s", pair["opponent_id"])
    [card] = ask("SELECT * FROM match_cards WHERE racer_id = %s AND opponent_id = %s", *pair.values())
    assert card["p_beats"] is None and card["opponent_typical_seconds"] > 0 and "seedrank predict" in card["note"]
