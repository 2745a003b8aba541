"""The command `gauntlet`, and how it prints its answer."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from seedrank.cli.app import JsonOption, LeagueOption, app, job_context
from seedrank.cli.output import print_json, print_table, say
from seedrank.core import text
from seedrank.core.errors import InputError
from seedrank.core.records import Row

_MOST_STEPS_LISTED = 10


@app.command()
def gauntlet(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="lives_before,lives_after.")] = None,
    start: Annotated[int, typer.Option(metavar="N", help="Lives at the start.")] = 15,
    cap: Annotated[int, typer.Option(metavar="N", help="The most lives that can be held.")] = 99,
    rounds: Annotated[int, typer.Option(metavar="N", help="Rounds to survive.")] = 1000,
    max_gain: Annotated[int, typer.Option(metavar="N", min=0, help="The most lives that a round can earn.")] = 3,
    racer: Annotated[str | None, typer.Option(metavar="NAME", help="Use their races, stored or in FILE.")] = None,
    win: Annotated[int, typer.Option(metavar="N", help="With --racer: lives for a win.")] = 1,
    finish: Annotated[int, typer.Option(metavar="N", help="With --racer: lives for another finish.")] = 0,
    forfeit: Annotated[int, typer.Option(metavar="N", help="With --racer: lives for a forfeit.")] = -1,
    method: Annotated[Literal["basic", "percentile", "bc", "bca"], typer.Option(help="Of low and high.")] = "bca",
    confidence: Annotated[float, typer.Option(metavar="P", help="Of the intervals.")] = 0.95,
    resamples: Annotated[int, typer.Option(metavar="N", help="Of the bootstrap.")] = 2000,
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Estimate the chance of lasting many rounds on a stock of lives."""
    from seedrank.studies.gauntlet import jobs
    from seedrank.studies.gauntlet.estimate import Gauntlet, Stakes

    challenge, stakes = Gauntlet(start, cap, rounds, method, confidence, resamples), Stakes(win, finish, forfeit)
    if file and not league:
        answer = (
            jobs.of_record_in_file(file, racer, challenge, stakes) if racer else jobs.of_log(file, challenge, max_gain)
        )
    elif racer and not file:
        answer = jobs.of_stored_record(job_context(ctx), league, racer, challenge, stakes)
    else:
        raise InputError("Give a FILE without --league, or --racer NAME for a league's races.")
    print_json(answer) if as_json else _print_gauntlet(answer)


def _print_gauntlet(answer: Row) -> None:
    rounds, methods = answer["rounds"], list(answer["intervals"])
    who = f" for {answer['name']}" if "name" in answer else ""
    say(
        f"Chance{who} of surviving {text.counted(rounds, 'round')} from {answer['start']} of at most {answer['cap']} "
        f"lives: {text.chance(answer['p_survive'])} ({100 * answer['confidence']:g}% interval {_interval(answer)}).",
        f"From {text.counted(answer['rounds_used'], 'round')}, at {answer['mean_change']:+.3f} lives a round.",
        "",
    )
    shown = [answer["curve"][number - 1] for number in (1, 10, 100, 1000, 10_000) if number < rounds]
    cells = [
        [row["rounds"], text.chance(row["p_survive"]), *(_interval(row[method]) for method in methods)]
        for row in (*shown, answer["curve"][-1])
    ]
    print_table(["Rounds", "Survives", *methods], cells)
    if notes := _notes(answer):
        say("", *notes)


def _interval(row: Row) -> str:
    return f"{text.chance(row['low'])} to {text.chance(row['high'])}"


def _notes(answer: Row) -> list[str]:
    notes = []
    if answer["low"] == answer["high"]:
        notes.append(text.RESAMPLES_AGREE)
    if answer["rounds_censored"]:
        notes.append(f"Left out: {text.counted(answer['rounds_censored'], 'round')} begun too near the cap.")
    if steps := answer["impossible_steps"]:
        notes.append(f"Left out: {text.counted(len(steps), 'impossible step')}.")
    listed = "  row {row}, {lives_before} to {lives_after}: {reason}"
    return notes + [listed.format(**step) for step in steps[:_MOST_STEPS_LISTED]]
