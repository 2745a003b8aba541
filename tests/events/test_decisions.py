"""Results by hand, withdrawals, replacements and rooms set aside, through the commands."""

from seedrank.core.clock import now
from seedrank.events.decisions import withdrawn
from seedrank.events.outlook import next_matches
from seedrank.leagues.context import PublicReader
from seedrank.public.events import event_record, event_row
from seedrank.public.jobs import checksums
from tests.events.commands import CLUB, CUP, everything_stored, race, scores, seeded, write

SINCE = ("--since", "2024-01-02")


def event_at(reader, league, name, at):
    with reader.reading(league) as (connection, _):
        return event_record(connection, event_row(connection, league, name)).at(at)


def places(bracket):
    return [(row["place"], row["name"]) for row in bracket["placings"]]


def test_results_by_hand_lie_on_top_of_the_rooms_and_can_be_undone(club):
    club.run(*CUP, *seeded(*CLUB), *SINCE, "--best-of", "final=3", "--third-place")
    race(club, "semi", 2, "Di", "Ann")
    assert "Di waits for the winner of match 2 (Bo or Cy), in match 4" in club.run("event", "next", "cup", "di")
    assert "Entered decision 1: Cy beat Bo by a walkover" in club.run(
        "event", "result", "Cup", "Cy", "Bo", "--walkover"
    )
    assert "is a best of 3" in club.call("event", "result", "Cup", "Cy", "Di").message
    assert places(club.json("event", "result", "Cup", "Cy", "Di", "--score", "2-1"))[2:] == [(3, "Ann"), (3, "Bo")]
    race(club, "bronze", 3, "Bo", "Ann")
    assert places(club.json(*CUP)) == [(1, "Cy"), (2, "Di"), (3, "Bo"), (4, "Ann")]
    assert scores(club) == ["Ann 0-1 Di", "Bo 0-0 Cy", "Ann 0-1 Bo", "Di 1-2 Cy"]

    before = everything_stored(club)
    walkover = write("walkover.csv", "Player 1,Player 2,Score", "Cy,Bo,W/O")
    for command, cause in {
        (*CUP[1:], "--results", walkover): "would undo match 1 (Di beat Ann), match 3 (Bo beat Ann), match 4",
        (*CUP[1:], "--since", "2024-01-03"): "would undo match 1",
        ("result", "Cup", "Ann", "Di"): "would undo match 3 (Bo beat Ann), match 4 (Cy beat Di). To go ahead",
        ("result", "Cup", "Ann", "Cy"): "'Ann' and 'Cy' fits no match",
        ("result", "Cup", "Ann", "Di", "--match", 2): "match 2 is not theirs",
        ("result", "Cup", "Ann", "Di", "--score", "2-0"): "2-0 fits no match: match 1 (semifinals) is a best of 1",
        ("result", "Cup", "Ann", "Di", "--score", "1-0", "--walkover"): "not both",
        ("result", "Cup", "Bo", "Cy"): "First undo it: it is number 1",
        ("result", "Cup", "Ann", "ann"): "named twice",
        ("result", "Cap", "Ann", "Di"): "no event 'Cap'",
        ("withdraw", "Cup", "Bo", "Anne"): "'Anne' is not an entrant of Cup. Did you mean Ann?",
        ("withdraw", "Cup", "Cy"): "has already won",
        ("replace", "Cup", "Ann", "Zed", "--allow-new"): "Ann has played in match 1",
        ("set-aside", "Cup", "qualifier"): "is no game of Cup",
        ("undo", "Cup", 3): "no decision 3 in force. It has 1, 2",
        ("next", "Cup", "Zed"): "not an entrant",
    }.items():
        assert cause in club.call("event", *command).message
    assert everything_stored(club) == before

    assert "Undid decision 2" in club.run("event", "undo", "Cup")
    assert club.json("event", "result", "Cup", "Ann", "Di", "--force")["matches"][-1]["name"] == "Ann"
    club.run("event", "undo", "Cup", 3)
    assert scores(club) == ["Ann 0-1 Di", "Bo 0-0 Cy", "Ann 0-1 Bo", "Di 0-0 Cy"]
    club.run(*CUP, "--results", walkover, "--force")
    assert scores(club) == ["Ann 0-0 Di", "Bo 0-0 Cy", "0-0 Bo", "0-0 Cy"]


def test_a_grand_finals_score_does_not_run_on_into_the_reset(no_database):
    def bracket(*scores):
        results = write("scores.csv", "Player 1,Player 2,Score", "Ann,Bo,2-0", *(f"Bo,Ann,{each}" for each in scores))
        entrants = write("entrants.csv", "name,rating", "Ann,1100", "Bo,1000")
        return "event", "bracket", "--entrants", entrants, "--format", "double", "--best-of", 3, "--results", results

    assert "too many games: match 2 (grand final) is a best of 3" in no_database.call(*bracket("3-1")).message
    matches = no_database.json(*bracket("2-1", "1-0"))["matches"]
    assert [(match["wins"], match["losses"]) for match in matches] == [(2, 0), (1, 2), (0, 1)]


def test_rooms_that_arrive_after_a_grand_final_was_entered_by_hand_are_not_the_resets(club):
    club.run(*CUP, *seeded("Ann", "Bo"), *SINCE, "--format", "double")
    race(club, "winners' final", 2, "Ann", "Bo")
    club.run("event", "result", "Cup", "Bo", "Ann")
    race(club, "grand final", 3, "Bo", "Ann")
    assert scores(club) == ["Ann 1-0 Bo", "Ann 0-1 Bo", "Ann 0-0 Bo"]
    race(club, "reset", 4, "Ann", "Bo")
    assert [match["races"] for match in club.json(*CUP)["matches"][1:]] == [
        ["import/club/grand final"],
        ["import/club/reset"],
    ]


def test_withdrawals_keep_played_games_and_pass_opponents_through(club):
    club.run(*CUP, *seeded(*CLUB), *SINCE)
    race(club, "semi", 2, "Ann", "Di")
    assert places(club.json("event", "withdraw", "Cup", "Bo", "Cy")) == [(1, "Ann"), (2, "Bo"), (2, "Cy"), (2, "Di")]
    assert "already withdrawn" in club.call("event", "withdraw", "Cup", "Bo").message
    assert "has withdrawn, and cannot win" in club.call("event", "result", "Cup", "Bo", "Cy").message
    assert "There is no champion" in club.run("event", "withdraw", "Cup", "Ann")
    assert club.rows("SELECT champion_seed, finished FROM dashboard.events") == [
        {"champion_seed": None, "finished": True}
    ]
    club.run("event", "undo", "Cup", 2)
    assert club.values("SELECT name FROM dashboard.event_entrants WHERE withdrawn ORDER BY 1") == ["Ann", "Bo"]
    assert club.json(*CUP)["champion"]["name"] == "Cy" and scores(club)[0] == "Ann 1-0 Di"


def test_the_public_can_replay_an_event_up_to_any_moment(club):
    def shown(at):
        event = event_at(reader, "club", "cup", at)
        names = {seed: person["name"] for seed, person in event.people.items()}
        upcoming = next_matches(event.progress.matches, withdrawn(event.progress.event))
        return {names[seed]: coming.in_words(names.get) for seed, coming in upcoming.items()}

    start, history = (*CUP, *seeded("Ann", "Bo", "Cy"), *SINCE, "--best-of", 3), []
    reader = PublicReader(club.context.database)
    game = write("game.csv", "race,started_at,racer,seconds", "game,2024-01-02,Di,4000", "game,2024-01-02,Bo,4100")
    for command in (
        start,
        ("event", "withdraw", "Cup", "Cy"),
        ("event", "replace", "Cup", "Cy", "Di"),
        ("import", game, "--league", "club"),
        ("event", "set-aside", "Cup", "game"),
        ("event", "replace", "Cup", "Ann", "Zed", "--allow-new"),
        ("event", "undo", "Cup"),
        ("event", "undo", "Cup"),
        ("event", "result", "Cup", "Bo", "Di", "--score", "2-1"),
    ):
        before = checksums(reader)
        club.run(*command)
        assert checksums(reader) != before
        history.append((at := now(), shown(at)))
    assert [shown(at) for at, _ in history] == [then for _, then in history]
    assert [then["Bo"] for _, then in history] == [
        *("plays Cy", "plays Ann", "plays Di", "plays Di at 0-1", "plays Di", "plays Di", "plays Di"),
        *("plays Di at 0-1", "plays Ann"),
    ]
    assert history[5][1]["Zed"] == history[6][1]["Ann"] == "waits for the winner of match 1 (Bo or Di)"
    assert "Di has played" in club.call("event", "undo", "Cup", 2).message
    assert "already an entrant" in club.call("event", "replace", "Cup", "Ann", "bo").message
    assert [row["name"] for row in club.json(*start)["entrants"]] == ["Ann", "Bo", "Di"]


def test_pods_list_their_placings_and_take_no_result_by_hand(club):
    pods = ("event", "pods", "--name", "Pods")
    club.run(*pods, *seeded("Ann", "Bo"), "--rounds", 1, *SINCE)
    assert "is played in pods" in club.call("event", "withdraw", "Pods", "Ann").message
    for day, order in enumerate([("Ann", "Bo"), ("Ann", "Bo"), ("Bo", "Ann")], 2):
        race(club, f"game {day}", day, *order)
    assert places(club.json("event", "set-aside", "Pods", "game 3")) == [(1, "Bo"), (2, "Ann")]
    assert event_at(PublicReader(club.context.database), "club", "Pods", now()).progress.champion == 2


def test_messages_name_a_stranded_result_a_score_too_long_and_an_event_that_no_league_has(club):
    club.run(*CUP, *seeded(*CLUB))
    too_long = write("games.csv", "Player 1,Player 2,Score", "Ann,Di,2-0")
    assert "Match 1 (semifinals) is a best of 1" in club.call(*CUP, "--results", too_long).message
    for pair in (("Ann", "Di"), ("Bo", "Cy"), ("Ann", "Bo")):
        club.run("event", "result", "Cup", *pair)
    assert [row["summary"] for row in club.json("event", "undo", "Cup", 1)["decisions"]] == [
        "Bo beat Cy 1-0, in match 2",
        "Ann beat Bo 1-0, in match 3 (not counted, since they no longer meet there)",
    ]
    race(club, "other", 1, "Ed", "Flo", league="other")
    assert "No league has an event 'Cap'. The stored events are Cup." in club.call("event", "next", "Cap").message
