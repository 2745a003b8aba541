"""Prints a bracket."""

from seedrank.cli.output import print_table, say, seed_label, seed_note
from seedrank.core import text
from seedrank.core.records import Row

_SEEDED_BY = {"file": "the file's seeds", "list": "the list's order"}
_HOW = {None: "", "hand": " (by hand)", "walkover": " by a walkover", "withdrawal": " by withdrawal"}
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
    if over := bracket["placings"]:
        say(f"{champion['name']} is the champion." if champion else "There is no champion: all who were left withdrew.")
        print_placings(over)
    else:
        _print_chances(bracket["entrants"])
    if decisions := bracket["decisions"]:
        say(*[""] * bool(over), "Entered by hand (`seedrank event undo NAME NUMBER` takes one back):")
        say(*(f"{row['number']:>3}  {row['summary']}" for row in decisions), "")
    if not (bracket["league"] or over):
        say("Odds are from the file's ratings, and even if it has none. For those of a league's fit, add --league.")
    if bracket["event"] and bracket["results_from"] == "rooms" and not over:
        since = f" that start from {text.moment(bracket['since'])}" if bracket["since"] else ""
        say(f"Results are the races of {bracket['league']}{since}, of a match's two racers alone, on any seed.")
        if since:
            say("--since DATE takes earlier ones, such as those imported with that day's date and no time.")
    if bracket["event"] and bracket["results_from"] == "file" and not over:
        say("Results are those last given. After a game, give --results again with them all, or use `event result`.")
    if unused := bracket["unused_races"]:
        say(f"Not used, since no such match was due: {text.counted(len(unused), 'race')} ({unused[-1]}).")
    for warning in bracket["warnings"]:
        say(warning)


def print_placings(placings: list[Row]) -> None:
    cells = [[row["place"], row["name"] + " (withdrew)" * row["withdrawn"], row["seed"]] for row in placings]
    say()
    print_table(["Place", "Racer", "Seed"], cells, left=["Racer"])


def print_next(entrants: list[Row]) -> None:
    for row in sorted(entrants, key=lambda row: row["name"].casefold()):
        p_win = row["next"] and row["next"]["p_win"]
        say(f"{row['name']} {row['status']}{'' if p_win is None else f', with a chance of {text.chance(p_win)}'}.")


def _side(match: Row, side: str) -> str:
    if seed := match[f"{side}seed"]:
        return f"{match[f'{side}name']} ({seed})"
    return "nobody" if match["state"] == "done" else str(match[f"{side}slot"])


def _state(match: Row) -> list[str]:
    score = f"{match['wins']}-{match['losses']}"
    if match["state"] == "done":
        outcome = f"{match['winner_name']} won{_HOW[match['decided_by']]}" if match["winner_seed"] else "withdrawn"
        return [score if match["wins"] or match["losses"] else "", outcome]
    if match["state"] == "waiting":
        return ["", ""]
    odds = "" if match["p_win"] is None else f": {text.chance(match['p_win'])} to {text.chance(1 - match['p_win'])}"
    return [score, f"to play{odds}"]


def _print_chances(entrants: list[Row]) -> None:
    rounds = [name for name in entrants[0]["p_reach"] or () if name in _LATE_ROUNDS]
    cells = [
        [
            seed_label(row),
            row["name"] + " (withdrew)" * row["withdrawn"],
            *(text.chance(row["p_reach"][n]) for n in rounds),
            text.chance(row["p_title"]),
        ]
        for row in entrants
    ]
    print_table(["Seed", "Racer", *map(str.capitalize, rounds), "Title"], cells, left=["Racer"])
    unfitted = [] if entrants[0]["p_reach"] else ["Odds follow the league's next fit: `seedrank refit`."]
    say("", *seed_note(entrants), *unfitted)
