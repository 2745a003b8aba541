"""Modes, for people: a mode's ranking, and a racer's modes."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from seedrank.cli.output import print_table, say
from seedrank.cli.rankings import print_fit, print_ranking
from seedrank.core import text
from seedrank.core.fit_rows import ModeStanding
from seedrank.core.records import Row

if TYPE_CHECKING:
    from seedrank.ratings.jobs.reading import ModeLeaderboard

_MOST_OF_A_RACER = 8


def print_mode_leaderboard(board: "ModeLeaderboard", top: int | None = None) -> None:
    print_fit(board.fit)
    say(f"{text.mode(board.mode['mode'])}: {text.mode_in_words(board.mode)}", "")
    columns: dict[str, Callable[[Row], object]] = {
        "Offset": lambda row: text.time_saved(row["mode_offset"], 1),
        "Finishes": text.finish_rate,
        "Typical": lambda row: text.duration(row["typical_seconds"]),
        "Races": itemgetter("race_count"),
        "Overall": lambda row: row["overall_rank"] or text.NONE,
    }
    print_ranking([dict(row) for row in board.rows], top, columns)
    needed = text.counted(board.league.min_finishes, "finish")
    say("", f"Skill is overall skill plus the racer's offset in this mode. A rank takes {needed} in it.")


def print_modes_of_racer(modes: Sequence[ModeStanding]) -> None:
    cells = [
        [
            text.mode(row["mode"]),
            row["rank"] or text.NONE,
            text.time_saved(row["skill"]),
            text.skill_interval(dict(row)),
            text.time_saved(row["mode_offset"], 1),
            text.duration(row["typical_seconds"]),
            row["race_count"],
        ]
        for row in modes[:_MOST_OF_A_RACER]
    ]
    print_table(["Mode", "Rank", "Skill", "90% interval", "Offset", "Typical", "Races"], cells, left=["Mode"])
    if rest := len(modes) - len(cells):
        say(f"... and {rest} more; --json has them all.")
    say()
