"""Reads the score of a series for `predict`, and prints its forecast."""

import re
from typing import Annotated

import typer

from seedrank.cli.output import print_table, say
from seedrank.core import text
from seedrank.core.errors import InputError
from seedrank.core.records import Row

ModesOption = Annotated[
    list[str] | None,
    typer.Option("--mode", metavar="MODE", help="The mode. In a series, that of every game, or repeated, of each."),
]


def typed_score(typed: str | None) -> tuple[int, int]:
    if not (score := re.fullmatch(r"([0-9]{1,2}) ?[-:\u2013] ?([0-9]{1,2})", (typed or "0-0").strip())):
        raise InputError(f"--score {typed!r} must be the first racer's games and then the second's, such as 1-0.")
    return int(score[1]), int(score[2])


def print_series(series: Row) -> None:
    modes = f" ({', '.join(map(text.mode, series['modes']))})" if series["modes"] else ""
    fit = f"fit {series['fit_id']} of {series['league']} ({series['model']})"
    say(f"Best of {series['best_of']}{modes} at {'-'.join(map(str, series['score']))}, from {fit}.", "")
    endings = list(dict.fromkeys(score for racer in series["racers"] for score in racer["p_scores"]))
    cells = [
        [
            racer["name"] + (" (newcomer)" if racer["newcomer"] else ""),
            *map(text.chance, (racer["p_win"], racer["p_next_game"])),
            *(text.chance(racer["p_scores"].get(score)) for score in sorted(endings)),
        ]
        for racer in series["racers"]
    ]
    print_table(["Racer", "Series", "Next game", *(f"Wins {score}" for score in sorted(endings))], cells, ["Racer"])
    say("", "A game that both forfeit is played again.")
    if note := text.mode_note(next(iter(series["modes"]), None), models_modes=series["models_modes"]):
        say(note)
