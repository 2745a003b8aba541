"""Defines the commands that fetch, load and fit."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from seedrank.cli.app import JsonOption, LeagueOption, app, job_context, moment
from seedrank.cli.boards import print_leaderboard
from seedrank.cli.output import print_json, say

SinceOption = Annotated[str | None, typer.Option(metavar="DATE", help="Leave out races that ended before this day.")]


@app.command()
def demo(ctx: typer.Context) -> None:
    """Try everything on a simulated community, in its own database."""
    import shlex
    import shutil
    import sys

    from seedrank.ratings.jobs import reading
    from seedrank.service.jobs import administering, pipeline
    from seedrank.site import jobs as reporting

    context = job_context(ctx, demo=True)
    pipeline.run(context, full=True)
    pipeline.backtest_unless_current(context)
    board = reading.leaderboard(context)
    print_leaderboard(board, top=15)
    first, second = (shlex.quote(row["name"]) for row in board.rows[:2])
    installed = shutil.which("seedrank")
    on_path = installed and Path(sys.argv[0]).exists() and Path(installed).samefile(sys.argv[0])
    command = f"{'seedrank' if on_path else shlex.quote(sys.argv[0])} --demo"
    say(
        "",
        "These racers are simulated. Try next:",
        f"  {command} racer {first}",
        f"  {command} predict {first} {second}",
        f"  {command} leaderboard --mode sprint",
        f"  {command} sql 'SELECT * FROM dashboard.version_difficulties'",
        f"  {command} serve --http 127.0.0.1:8000  # then watch races at http://127.0.0.1:8000/live",
        "",
        f"Report: {reporting.report(context, context.settings.home / 'demo-report').index}",
        f"Database: {administering.database_url(context)}",
        f"It stays up for SQL clients. Stop it with: {command} db stop",
    )


@app.command()
def run(
    ctx: typer.Context, league: LeagueOption = None, since: SinceOption = None, as_json: JsonOption = False
) -> None:
    """Sync, refit if anything changed, and show the leaderboard."""
    from seedrank.core.progress import log
    from seedrank.leagues.jobs.previewing import unclaimed_goal
    from seedrank.ratings.jobs import reading
    from seedrank.service.jobs import pipeline

    context = job_context(ctx)
    done = pipeline.run(context, league, since=moment(since))
    log(done.message)
    board = reading.leaderboard(context, done.league)
    with context.reading(done.league) as (connection, chosen):
        goal = unclaimed_goal(connection, chosen)
    if as_json:
        # Scripts expect the leaderboard's list of rows, so each row carries what is true of the whole league.
        print_json([row | {"recent_races": board.recent_races, "unclaimed_goal": goal} for row in board.rows])
        return
    print_leaderboard(board)
    if goal:
        say(goal["advice"])


@app.command()
def sync(
    ctx: typer.Context,
    full: Annotated[bool, typer.Option("--full", help="Read the whole listing, and retry every failed page.")] = False,
    since: SinceOption = None,
    league: Annotated[str | None, typer.Option(metavar="NAME", help="Default: every configured league.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Fetch new and changed races, seeds, forfeit times and sheets."""
    from seedrank.imports.jobs.sheets import poll_sheets
    from seedrank.scrape.jobs.room_pages import sync_with_pages

    context = job_context(ctx)
    tallies = sync_with_pages(context, league, full=full, since=moment(since)) | poll_sheets(context, league)
    if as_json:
        return print_json({category: asdict(tally) for category, tally in tallies.items()})
    lines = [f"{category}: {tally.in_words()}" for category, tally in tallies.items()]
    say(*lines or ["No league has a category or a sheet to sync."])
    if any(tally.unreadable or tally.seeds_failed for tally in tallies.values()):
        say("`seedrank status` lists what could not be read.")
    return None


@app.command()
def refit(
    ctx: typer.Context,
    league: LeagueOption = None,
    model: Annotated[str | None, typer.Option("--model", metavar="MODEL", help="For this fit only.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Fit afresh even if nothing has changed.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Fit a league now, and publish the fit if it passes its gates."""
    from seedrank.discord.jobs.posting import posting_afterwards
    from seedrank.service.jobs.pipeline import refit

    context = job_context(ctx)
    with posting_afterwards(context, league):
        done = refit(context, league, model=model, force=force)
    print_json(asdict(done)) if as_json else say(done.message)
