"""Defines `drop`, which deletes a league or an imported race."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from seedrank.cli.app import app, job_context
from seedrank.cli.output import say
from seedrank.core.errors import InputError
from seedrank.core.text import counted, short_race

if TYPE_CHECKING:
    from seedrank.imports.jobs.dropping import Plan


@app.command()
def drop(
    ctx: typer.Context,
    league: Annotated[str, typer.Option("--league", metavar="NAME")],
    race: Annotated[str | None, typer.Option("--race", metavar="RACE", help="Only this imported race.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a league, or one race that was imported into it."""
    from seedrank.imports.jobs import dropping

    context = job_context(ctx)
    plan = dropping.plan_drop(context, league, race)
    say(*_in_words(plan))
    if not yes:
        print("Only a backup can bring it back. Delete? [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            say()
            raise InputError("Nothing was deleted. Answer y, or add --yes.")
    dropping.drop(context, plan)
    say(f"Dropped {plan.race or plan.league.name}. Write any report again.")
    if plan.race:
        say("Skills follow at the next fit: `seedrank refit`, or by itself under `serve`.")
    if plan.missing:
        say(f"The sheet also lacks all or part of {', '.join(map(short_race, plan.missing))}.")


def _in_words(plan: "Plan") -> list[str]:
    lost, league = plan.losses, plan.league
    counts = {
        "imported race": 0 if plan.race else lost.races,
        "result": lost.results,
        "imported racer": len(lost.racers),
        "correction": lost.corrections,
        "fit": lost.fits,
    }
    whole = f"the race {plan.race}" if plan.race else f"the league {league.name}, its ratings and its analyses"
    listed = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    lines = [f"This deletes {whole}" + (f": {listed}." if listed else ".")]
    if league.category and not plan.race:
        lines.append(f"The races of {league.category} that were fetched from the site stay.")
    if plan.comes_back:
        lines.append(f"The configuration still has {league.name}, so the next sync will make it anew.")
    return lines
