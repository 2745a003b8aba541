"""The API's series, points, events and races against the commands, its strict parameters, and its page."""

import time
from urllib.parse import quote

import pytest
from selectolax.lexbor import LexborHTMLParser

from seedrank.core.records import public_id
from seedrank.site.web.reads import TRUSTED_SECONDS
from tests.site.web.conftest import ENTRANTS

pytestmark = pytest.mark.slow
MAIN = "/api/v1/leagues/main"
PAIR = "racer=demo0001&racer=demo0002"


def test_a_series_has_the_odds_that_the_command_gives(web, install):
    pair = ["demo0002", "demo0001"]
    for parameters, options in [({}, []), ({"score": "2-1", "version": "113"}, ["--score", "2-1", "--version", "113"])]:
        answer = web.json(f"{MAIN}/predict", racer=pair, best_of=5, **parameters)
        assert answer == install.json("predict", *pair, "--best-of", 5, *options)
    modes = ["keys", "Open", "Keys"]
    answer = web.json("/api/v1/leagues/club/predict", racer=["Zoë", "Ann"], best_of=3, mode=modes)
    own = install.json("predict", "Zoë", "Ann", "--league", "club", "--best-of", 3, *(f"--mode={m}" for m in modes))
    assert answer == own | {"racers": [each | {"racer_id": public_id(each["racer_id"])} for each in own["racers"]]}


def test_points_and_a_races_scores_are_those_of_the_commands(web, install, season):
    table = web.json(f"{MAIN}/points")
    assert table == install.json("points") and len(table) > 3
    assert web.json(f"{MAIN}/points", top=3) == install.json("points", "--top", 3)
    best = table[0]
    assert web.json(f"{MAIN}/points", racer=best["racer_id"]) == install.json("points", best["racer_id"])
    counted, score = best["races"][0], best["scores"][0]
    for typed in (counted, quote(counted, safe=""), counted.partition("/")[2]):
        race = web.json(f"{MAIN}/races/{typed}")
        assert [each["points"]["score"] for each in race["results"] if each["racer_id"] == best["racer_id"]] == [score]
    assert race == install.json("race", counted)
    left_out = install.value("SELECT min(race) FROM dashboard.race_selection WHERE league = 'main' AND NOT included")
    assert web.json(f"{MAIN}/races/{left_out}") == install.json("race", left_out)


def test_an_imported_race_knows_its_racers_by_their_digests(web, install):
    race, own = web.json("/api/v1/leagues/club/races/night 1"), install.json("race", "Night 1", "--league", "club")
    assert race | {"results": None} == own | {"results": None}
    assert [each["racer_id"] for each in race["results"]] == [public_id(each["racer_id"]) for each in own["results"]]


def test_a_bracket_is_the_commands_from_its_first_match_to_its_placings(web, install, season):
    def checked(own):
        time.sleep(TRUSTED_SECONDS)
        assert web.json(f"{MAIN}/events/spring cup") == own
        return own

    first = checked(install.json("event", "bracket", "--name", "Spring Cup"))
    assert all(each["next"]["p_win"] and each["p_title"] for each in first["entrants"]) and not first["placings"]
    one, two, three, four = (each["racer_id"] for each in first["entrants"])
    checked(install.json("event", "result", "Spring Cup", four, one, "--score", "2-1"))
    checked(install.json("event", "withdraw", "Spring Cup", three))
    last = checked(install.json("event", "result", "Spring Cup", two, four, "--walkover"))
    assert [each["racer_id"] for each in last["placings"][:2]] == [two, four]
    [listed] = web.json(f"{MAIN}/events")
    assert (listed["event"], listed["finished"], listed["champion_id"]) == ("Spring Cup", True, two)


def test_a_bracket_that_rooms_decide_is_the_commands(web, install, season):
    race = install.value("SELECT min(race) FROM dashboard.race_selection WHERE league = 'main' AND included")
    pair = [each["racer_id"] for each in install.json("race", race)["results"][:2]]
    own = install.json("event", "bracket", "--name", "Duel", *pair, "--race", race)
    time.sleep(TRUSTED_SECONDS)
    assert web.json(f"{MAIN}/events/Duel") == own
    assert own["matches"][0]["races"] == [race] and own["champion"]["racer_id"] == pair[0]


def test_pods_have_their_games_their_odds_and_each_next_match(web, install, season):
    own = install.json("event", "pods", "--name", "Pods", *ENTRANTS, "--rounds", 1)
    time.sleep(TRUSTED_SECONDS)
    answer = web.json(f"{MAIN}/events/Pods")
    assert {key: answer[key] for key in own} | {"entrants": own["entrants"]} == own
    odds = {row["seeding"]: row for row in install.json("event", "odds", "--name", "Pods")}
    rows = zip(answer["entrants"], own["entrants"], install.json("event", "next", "Pods"), strict=True)
    for given, entrant, outlook in rows:
        assert given | {"fit_id": answer["fit_id"]} == entrant | outlook | odds[entrant["seeding"]]


def test_what_cannot_be_answered_is_refused_in_the_apis_own_words(web, season):
    for path, status, words in [
        (f"{MAIN}/predict?{PAIR}&bestof=5", 422, "no parameter 'bestof'. Did you mean best_of?"),
        (f"{MAIN}/predict?{PAIR}&best_of=3&best_of=5", 422, "best_of is given twice"),
        (f"{MAIN}/predict?{PAIR}&best_of=4", 422, "best_of must be an odd number"),
        (f"{MAIN}/predict?{PAIR}&best_of=3&score=one", 422, "such as 1-0"),
        (f"{MAIN}/predict?{PAIR}&best_of=3&score=2-2", 400, "cannot stand at 2-2"),
        (f"{MAIN}/predict?{PAIR}&best_of=3&under_seconds=60", 422, "leave out"),
        (f"{MAIN}/predict?{PAIR}&best_of=3&mode=a&mode=b", 400, "one for each game"),
        (f"{MAIN}/predict?{PAIR}&score=1-0", 422, "score needs best_of"),
        (f"{MAIN}/predict?{PAIR}&mode=a&mode=b", 422, "needs best_of"),
        (f"{MAIN}/predict?racer=demo0001&best_of=3", 400, "two racers"),
        (f"{MAIN}/points?top=1&racer=demo0001", 422, "not both"),
        ("/api/v1/leagues/club/points", 404, "no points table"),
        (f"{MAIN}/events/Spring", 404, "no event 'Spring'"),
        (f"{MAIN}/races/demo-race-001", 404, "Did you mean demo-race-0"),
    ]:
        reply = web.get(path)
        assert (reply.status_code, words in reply.json()["error"], "--" in reply.text) == (status, True, False), path


def test_every_path_refuses_an_unknown_parameter_but_for_a_cache_buster(web):
    for path in web.json("/openapi.json")["paths"].keys() - {"/healthz"}:
        reply = web.get(path.replace("{", "").replace("}", ""), nocache=1)
        assert (reply.status_code, "no parameter 'nocache'" in reply.text) == (422, True), path
    assert web.json(f"{MAIN}/leaderboard", _=[1, 2], _t=3, top=2) == web.json(f"{MAIN}/leaderboard", top=2)
    assert web.get("/healthz", probe=1).status_code == 200


def test_the_page_has_every_path_parameter_and_field_and_nothing_from_another_host(web):
    description, page = web.json("/openapi.json"), LexborHTMLParser(web.get("/api").text)

    def terms(anchor):
        return [each.text() for each in page.css(f"#{anchor} > dl dt")]

    for path, methods in description["paths"].items():
        operation = methods["get"]
        assert path in page.css_first(f"#{operation['operationId']} h2").text()
        assert terms(operation["operationId"]) == [each["name"] for each in operation.get("parameters", ())]
    for name, schema in description["components"]["schemas"].items():
        assert terms(name) == list(schema["properties"])
    addresses = [each.attributes.get("href") or each.attributes["src"] for each in page.css("[href], [src]")]
    assert all(page.css_first(each) if each[0] == "#" else each[0] == "/" and "//" not in each for each in addresses)
    assert "`" not in page.text() and "list of string, required, up to 500" in page.css_first("#predict").text()
