"""Prints a bracket."""

from seedrank.cli.output import print_table, say, seed_label, seed_note
from seedrank.core import text
from seedrank.core.records import Row

_SEEDED_BY = {"file": "the file's seeds", "list": "the list's order"}
_LATE_ROUNDS = ("semifinals", "final", "winners' final", "grand final")


def print_bracket(bracket: Row) -> None:
    by, champion = _SEEDED_BY.get(bracket["seeded_by"], bracket["seeded_by"]), bracket["champion"]
    say(f"{bracket['event'] or 'Bracket'}: {bracket['rules']}, seeded by {by}.", "")
    matches = [
        [match["match"], match["round"], _side(match, ""), _side(match, "opponent_"), *_state(match)]
        for match in bracket["matches"]
        if match["state"] != "skipped" and (match["seed"] or match["opponent_seed"])
    ]
    headings = ["Match", "Round", "Racer", "Opponent", "Score", "Outcome"]
    print_table(headings, matches, left=["Round", "Racer", "Opponent", "Outcome"])
    say()
    say(f"{champion['name']} is the champion.") if champion else _print_chances(bracket["entrants"])
    if not (bracket["league"] or champion):
        say("Odds are from the file's ratings, and even if it has none. For those of a league's fit, add --league.")
    if bracket["event"] and bracket["results_from"] == "rooms" and not champion:
        since = f" that start from {text.moment(bracket['since'])}" if bracket["since"] else ""
        say(f"Results come from the counted races of {bracket['league']}{since}, with a match's two racers alone.")
        if since:
            say("--since DATE takes earlier ones, such as those imported with that day's date and no time.")
    if bracket["event"] and bracket["results_from"] == "file" and not champion:
        say("Results are those last given. After a game, give --results again, with every game so far.")
    if unused := bracket["unused_races"]:
        say(f"Not used, since no such match was due: {text.counted(len(unused), 'race')} ({unused[-1]}).")


def _side(match: Row, side: str) -> str:
    return f"{match[f'{side}name']} ({seed})" if (seed := match[f"{side}seed"]) else str(match[f"{side}slot"])


def _state(match: Row) -> list[str]:
    score = f"{match['wins']}-{match['losses']}"
    if match["state"] == "done":
        return [score, f"{match['winner_name']} won"]
    if match["state"] == "waiting":
        return ["", ""]
    odds = "" if match["p_win"] is None else f": {text.chance(match['p_win'])} to {text.chance(1 - match['p_win'])}"
    return [score, f"to play{odds}"]


def _print_chances(entrants: list[Row]) -> None:
    rounds = [name for name in entrants[0]["p_reach"] or () if name in _LATE_ROUNDS]
    cells = [
        [seed_label(row), row["name"], *(text.chance(row["p_reach"][n]) for n in rounds), text.chance(row["p_title"])]
        for row in entrants
    ]
    print_table(["Seed", "Racer", *map(str.capitalize, rounds), "Title"], cells, left=["Racer"])
    unfitted = [] if entrants[0]["p_reach"] else ["Odds follow the league's next fit: `seedrank refit`."]
    say("", *seed_note(entrants), *unfitted)
