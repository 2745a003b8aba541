"""Defines the commands that run and look after an installation."""

import gc
import os
import shlex
import signal
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from seedrank.cli.app import EveryLeagueOption, JsonOption, OverwriteOption, app, command_group, job_context
from seedrank.cli.output import print_json, say
from seedrank.core import explaining, text
from seedrank.core.records import Row

_PROBLEMS_LISTED = 5
database = command_group("Back up, restore or stop the database, or print its URL.")
app.add_typer(database, name="db")


@app.command()
def serve(
    ctx: typer.Context,
    http: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Also serve the website and API.")] = None,
) -> None:
    """Keep syncing and refitting. With --http, serve the website too."""
    from seedrank.core.processes.memory import share_one_heap
    from seedrank.core.progress import use_structured_lines
    from seedrank.db.runs import stop_runs_under_way
    from seedrank.service.jobs.broadcasting import go_live
    from seedrank.service.jobs.readers import site_settings
    from seedrank.service.jobs.serving import Service
    from seedrank.site.web.process import Website

    use_structured_lines()
    # This is Python's own default, since a service, unlike a command, lives long enough for garbage to pile up.
    gc.set_threshold(700)
    share_one_heap()
    service = None
    try:
        context = job_context(ctx)
        address = context.settings.http_address if http is None else http
        if website := None if address is None else Website(address):
            ctx.with_resource(go_live(context, website.address))
        service = Service(context)
        service.start()
        if website:
            website.start(site_settings(context), service.broadcast.exchange)
        while True:
            # A signal may reach another thread, and its handler then runs only once this one wakes.
            time.sleep(0.2)
    except KeyboardInterrupt:
        for each in (signal.SIGTERM, signal.SIGINT):
            signal.signal(each, signal.SIG_IGN)
        if service:
            service.stop()
            stop_runs_under_way(context.database)
    sys.stderr.flush()
    # A thread may still be waiting on a site or the database, and Python would wait for it.
    os._exit(0)


@app.command()
def status(
    ctx: typer.Context,
    league: EveryLeagueOption = None,
    announce: Annotated[
        bool, typer.Option("--announce", help="Tell SEEDRANK_WEBHOOK_URL of new and ended alarms, as `serve` does.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show the data's age and any failures. Exit with 1 on an alarm."""
    from seedrank.service.jobs import health

    context = job_context(ctx)
    if announce:
        from seedrank.service.jobs.announcing import announce_alarms

        announce_alarms(context)
    report = health.status(context, league)
    print_json(report) if as_json else _print_status(report)
    raise typer.Exit(0 if report["healthy"] else 1)


def _print_status(report: Row) -> None:
    for league in report["leagues"]:
        say(league["league"], *(f"  {line}" for line in _league_lines(league)))
    if not report["leagues"]:
        say("Nothing is stored yet. Run `seedrank run`, or `seedrank import FILE --league NAME`.")
    for failure in report["recent_failures"]:
        job = f"{failure['job']} of {failure['subject']}"
        times = f" ({failure['times']} times)" if failure["times"] > 1 else ""
        say(f"Failed {text.age(failure['started_at'])}{times}: {job}. {failure['detail']}")
    problems = report["sync_problems"]
    for problem in problems[:_PROBLEMS_LISTED]:
        say(f"Skipped {problem['kind']} {problem['subject']}: {problem['error']}")
    if len(problems) > _PROBLEMS_LISTED:
        say(f"... and {len(problems) - _PROBLEMS_LISTED} more in dashboard.sync_problems.")
    if report["webhook_problem"]:
        say(f"Alarms are not reaching SEEDRANK_WEBHOOK_URL: {report['webhook_problem']}")
    if report["results_webhook_problem"]:
        say(f"Results are not reaching SEEDRANK_RESULTS_WEBHOOK_URL: {report['results_webhook_problem']}")
    if stuck := report["uneditable_messages"]:
        say("These messages on Discord may name a hidden racer, and cannot be edited now. Delete them by hand:")
        say(*(f"  {each['race'] or 'A race that was dropped'}: {each['detail']}" for each in stuck))
    say(*([f"ALARM for {alarm['subject']}: {alarm['message']}" for alarm in report["alarms"]] or ["Healthy."]))


def _league_lines(league: Row) -> list[str]:
    lines = []
    if not league["served"]:
        name = shlex.quote(league["league"])
        lines.append(f"Not in the configuration. Unless another service has it: seedrank drop --league {name}")
    if league["category"]:
        backfill = " Older races are not all fetched yet." if league["backfilling"] else ""
        lines.append(f"Synced {text.age(league['last_sync_at'])}.{backfill}")
    if fit := league["fit"]:
        lines += [
            f"Fit {fit['fit_id']} ({fit['model']}), published {text.age(fit['ended_at'])}: "
            f"{text.counted(fit['race_count'], 'race')} up to {text.day(fit['as_of'])}, "
            f"{text.counted(fit['racer_count'], 'racer')}.",
            f"R-hat {fit['max_rhat']:.3f}, ESS {fit['min_ess_bulk']:.0f} bulk and {fit['min_ess_tail']:.0f} tail, "
            f"{text.counted(fit['divergences'], 'divergence')}, E-FMI {fit['min_efmi']:.2f}; "
            f"took {fit['wall_seconds']:.0f} s.",
        ]
    else:
        lines.append("No fit yet.")
    if league["races_waiting"]:
        lines.append(f"Waiting for a fit: {text.counted(league['races_waiting'], 'race')}.")
    if league["recent_races"]:
        lines.append(explaining.recent_races_in_words(league["recent_races"]))
    if league["unclaimed_goal"]:
        lines.append(league["unclaimed_goal"]["advice"])
    return lines


@app.command()
def setup(
    ctx: typer.Context,
    database: Annotated[bool, typer.Option(help="Also create or upgrade the database.")] = True,
) -> None:
    """Install and compile everything now, rather than on first use."""
    from seedrank.service.jobs import administering

    context = job_context(ctx)
    administering.setup(context, database=database)
    say(f"Ready. Programs are in {context.settings.cache}.")


@database.command()
def url(
    ctx: typer.Context,
    dashboard: Annotated[bool, typer.Option("--dashboard", help="Print the read-only role's URL.")] = False,
) -> None:
    """Print the database's URL, for psql and dashboards."""
    from seedrank.service.jobs import administering

    say(administering.database_url(job_context(ctx), dashboard=dashboard))


@database.command()
def stop(ctx: typer.Context) -> None:
    """Stop the embedded Postgres. The next command starts it again."""
    from seedrank.service.jobs import administering

    say("Stopped." if administering.stop(job_context(ctx)) else "It was not running.")


@database.command()
def upgrade(ctx: typer.Context) -> None:
    """Apply migrations now. Every other command does so too."""
    from seedrank.service.jobs import administering

    changed, revision = administering.upgrade(job_context(ctx))
    say(f"{'Upgraded to' if changed else 'Already at'} revision {revision}.")


@database.command()
def backup(ctx: typer.Context, file: Path, overwrite: OverwriteOption = False) -> None:
    """Write everything stored to FILE."""
    from seedrank.service.jobs import administering

    administering.backup(job_context(ctx), file, overwrite=overwrite)
    say(f"Wrote {file} ({file.stat().st_size / 2**20:.1f} MiB).")


@database.command()
def restore(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="A backup, or - for standard input.")],
    overwrite: OverwriteOption = False,
    latest: Annotated[
        bool, typer.Option("--latest", help="Nothing has run since the backup, so post later races to Discord.")
    ] = False,
) -> None:
    """Load a backup into an empty database."""
    from seedrank.service.jobs import administering

    is_piped = str(file) == "-"
    with nullcontext(sys.stdin.buffer) if is_piped else file.open("rb") as source:
        target = administering.restore(job_context(ctx), source, overwrite=overwrite, latest=latest)
    say(f"Restored {'the backup' if is_piped else file} into {target}.")
