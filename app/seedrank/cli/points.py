"""Defines `points`, which prints a league's table or one racer's scores."""

from typing import TYPE_CHECKING, Annotated

import typer

from seedrank.cli.app import CsvOption, JsonOption, LeagueOption, app, job_context
from seedrank.cli.output import print_csv, print_json, print_rows, print_table, say, warn
from seedrank.core import text

if TYPE_CHECKING:
    from seedrank.events.jobs.points import PointsTable, RacerPoints

# With more races than this, a column for each fits no terminal, or no spreadsheet.
_RACES_IN_A_TERMINAL, _RACES_IN_A_SHEET = 8, 250
_TOTALS = ("rank", "name", "points", "racer_id", "race_count", "counted_race_count", "forfeit_count")


@app.command()
def points(
    ctx: typer.Context,
    racer: Annotated[str | None, typer.Argument(metavar="[RACER]", help="Show how this racer's points add up.")] = None,
    league: LeagueOption = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Show ranks 1 to N alone.")] = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """Show a league's points table."""
    from seedrank.events.jobs.points import points_table, racer_points

    if racer:
        found = racer_points(job_context(ctx), racer, league)
        print_rows(found.parts, as_csv=as_csv) if as_json or as_csv else _print_racer(found)
        for warning in found.warnings:
            warn(warning)
        return
    table = points_table(job_context(ctx), league).top(top)
    if as_csv:
        races, scores = table.by_race(_RACES_IN_A_SHEET)
        rows = [[*map(row.get, _TOTALS), *each] for row, each in zip(table.rows, scores, strict=True)]
        print_csv([*_TOTALS, *races], rows)
    elif as_json:
        print_json(table.rows)
    else:
        _print_table(table)
    for warning in table.warnings:
        warn(warning)
    if table.races_waiting:
        warn(f"Not scored until the next fit: {text.counted(table.races_waiting, 'race')}. Run `seedrank refit`.")


def _print_table(table: "PointsTable") -> None:
    covered = table.coverage
    days = (
        f", {text.day(covered.first_at)} to {text.day(covered.last_at)}" if covered.first_at and covered.last_at else ""
    )
    say(f"{table.league}: {text.counted(len(covered.races), 'race')}{days}.", "")
    labels, (races, scores) = text.labels(map(dict, table.rows)), table.by_race(_RACES_IN_A_TERMINAL)
    rows = [
        [row["rank"], labels[row["racer_id"]], text.score(row["points"]), row["race_count"], *map(text.score, each)]
        for row, each in zip(table.rows, scores, strict=True)
    ]
    print_table(["Rank", "Racer", "Points", "Races", *map(text.short_race, races)], rows, left=["Racer"])
    say("", table.rule.rule, "`seedrank points RACER` shows each race's time, par and score.")


def _print_racer(racer: "RacerPoints") -> None:
    from seedrank.leagues.points import DROPPED

    if standing := racer.standing:
        said = f"rank {standing['rank']} with {text.score(standing['points'])} points"
    else:
        said = f"not listed, {racer.rule.why_unlisted(racer.parts)}"
    say(f"{racer.name} in {racer.league}: {said}.", "")
    rows = [
        [
            text.day(part["started_at"]),
            text.short_race(part["race"]),
            part["place"] or text.NONE,
            text.result(dict(part)),
            text.duration(part["par_seconds"]),
            text.score(part["score"]),
            "waits for a fit" if part["score"] is None else DROPPED.get(part["dropped"] or "", ""),
        ]
        for part in racer.parts
    ]
    print_table(["Date", "Race", "Place", "Result", "Par", "Score", ""], rows, left=["Date", "Race", ""])
    say("", racer.rule.rule)
