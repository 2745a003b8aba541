"""Defines `report` and `export`, which write files."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from seedrank.cli.app import JsonOption, LeagueOption, OverwriteOption, app, job_context
from seedrank.cli.output import print_json, say
from seedrank.core.text import counted


@app.command()
def report(
    ctx: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier report.")],
    league: Annotated[str | None, typer.Option(metavar="NAME", help="Default: every league with a fit.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Write the ratings as a static website, for any web host."""
    from seedrank.site import jobs as reporting

    written = reporting.report(job_context(ctx), out, league)
    if as_json:
        print_json(asdict(written))
    else:
        say(f"Wrote {counted(written.page_count, 'page')} for {', '.join(written.leagues)}. Open {written.index}")


@app.command()
def export(
    ctx: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Such as posterior.nc.")],
    league: LeagueOption = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the posterior as NetCDF, for ArviZ and xarray."""
    from seedrank.ratings.jobs import exporting

    written = exporting.export(job_context(ctx), out, league, overwrite=overwrite)
    if as_json:
        print_json(asdict(written))
    else:
        sizes = ", ".join(counted(written.sizes[name], name) for name in ("chain", "draw", "racer", "race"))
        say(f"Wrote fit {written.fit_id} of {written.league} to {written.file}: {sizes}.")
