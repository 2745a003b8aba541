"""Defines the root of the command tree, and the options that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from seedrank.cli.help import ByAudience, WholeDescriptions

if TYPE_CHECKING:
    from seedrank.leagues.context import Context


def command_group(summary: str, listing: type[WholeDescriptions] = WholeDescriptions) -> typer.Typer:
    return typer.Typer(
        cls=listing,
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = command_group("Rates randomizer racers from their finish times. Try `seedrank demo`.", ByAudience)

LeagueOption = Annotated[
    str | None, typer.Option("--league", metavar="NAME", help="Default: default_league, main or the first.")
]
EveryLeagueOption = Annotated[str | None, typer.Option("--league", metavar="NAME", help="Default: every league.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
CsvOption = Annotated[bool, typer.Option("--csv", help="Print CSV that is safe to open in a spreadsheet.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace what is there.")]
ModelOption = Annotated[str | None, typer.Option("--model", metavar="MODEL", help="Default: the league's model.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"seedrank {version('seedrank')}")
        raise typer.Exit


@app.callback()
def root(
    ctx: typer.Context,
    demo: Annotated[bool, typer.Option("--demo", help="Use the demo's database and simulated sites.")] = False,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    ctx.obj = demo


def job_context(ctx: typer.Context, *, demo: bool = False) -> "Context":
    from seedrank.core.settings import load_settings
    from seedrank.service.wiring import context_for

    context = context_for(load_settings(), demo=demo or ctx.obj)
    ctx.call_on_close(context.unmigrated.close)
    return context


@contextmanager
def changing_races(ctx: typer.Context) -> Iterator["Context"]:
    """Yield the context for a job that changes races, and afterwards give stored events their new odds."""
    from seedrank.events.jobs.forecasting import forecast_events

    yield (context := job_context(ctx))
    forecast_events(context)


def moment(text: str | None, *, end_of_day: bool = False) -> datetime | None:
    """Parse a typed date. A bare day means its start in UTC, or with `end_of_day` its end."""
    if text is None:
        return None
    from seedrank.imports.files.dates import date_reader

    parsed = date_reader([text.strip()])(text.strip())
    return parsed + timedelta(days=1, microseconds=-1) if end_of_day and ":" not in text else parsed
