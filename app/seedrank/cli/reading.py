"""Defines the commands that only read: `leaderboard`, `racer`, `race`, `leagues` and `sql`."""

from pathlib import Path
from typing import Annotated

import typer

from seedrank.cli import boards
from seedrank.cli.app import CsvOption, EveryLeagueOption, JsonOption, LeagueOption, app, job_context, moment
from seedrank.cli.output import print_csv, print_json, print_rows, print_table, say, warn
from seedrank.core import explaining, text
from seedrank.core.errors import InputError
from seedrank.core.records import Row


@app.command()
def leaderboard(
    ctx: typer.Context,
    league: LeagueOption = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Show the first N alone.")] = None,
    racers: Annotated[Path | None, typer.Option(metavar="FILE", help="Seed these entrants, one a line.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Use that day's last fit.")] = None,
    fit: Annotated[int | None, typer.Option(metavar="ID", min=1, help="Use this fit.")] = None,
    mode: Annotated[str | None, typer.Option("--mode", metavar="MODE", help="Rank by skill in this mode.")] = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """Show the ranking, or seed a list of entrants."""
    if mode is not None:
        if racers or as_of or fit:
            raise InputError("A mode's ranking is of the current fit alone, so leave out --racers, --as-of and --fit.")
        from seedrank.ratings.jobs.reading import mode_leaderboard

        ranking = mode_leaderboard(job_context(ctx), mode, league)
        rows = [dict(row) for row in ranking.rows[:top]]
        print_rows(rows, as_csv=as_csv) if as_json or as_csv else boards.print_mode_leaderboard(ranking, top)
        return
    if racers:
        from seedrank.events.jobs.seeding import order_entrants
        from seedrank.imports.files.opening import or_piped

        [file] = or_piped(racers)
        order = order_entrants(job_context(ctx), file, league, moment(as_of, end_of_day=True), fit)
        print_rows(order.rows, as_csv=as_csv) if as_json or as_csv else boards.print_entrant_order(order)
        for row in order.rows:
            if not row["racer_id"]:
                warn(f"{row['name']!r} was seeded as unknown. {row['note']}")
        return
    from seedrank.ratings.jobs import reading

    if as_of or fit:
        past = reading.past_leaderboard(job_context(ctx), league, moment(as_of, end_of_day=True), fit)
        print_rows(past.rows[:top], as_csv=as_csv) if as_json or as_csv else boards.print_past_leaderboard(past, top)
        return
    board = reading.leaderboard(job_context(ctx), league)
    print_rows(board.rows[:top], as_csv=as_csv) if as_json or as_csv else boards.print_leaderboard(board, top)


@app.command()
def racer(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="A name, name#1234 or id.")],
    league: LeagueOption = None,
    last: Annotated[int, typer.Option(metavar="N", min=0, help="Races to list; 0 for all.")] = 15,
    as_json: JsonOption = False,
) -> None:
    """Explain a racer's rating, and which of their races count."""
    from seedrank.ratings.jobs import reading

    found = reading.racer(job_context(ctx), name, league)
    print_json(found) if as_json else boards.print_racer(found, last)


@app.command()
def race(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="RACE", help="A race's name, slug or address.")],
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a race, whether it counts, and why."""
    from seedrank.ratings.jobs import reading

    found = reading.race(job_context(ctx), name, league)
    print_json(found) if as_json else boards.print_race(found)


@app.command()
def leagues(ctx: typer.Context, league: EveryLeagueOption = None, as_json: JsonOption = False) -> None:
    """List the leagues, and preview an edit to seedrank.toml."""
    from seedrank.leagues.jobs import previewing
    from seedrank.leagues.jobs.doubts import configured_doubts

    rows = previewing.leagues(context := job_context(ctx), league)
    for doubt in configured_doubts(context, league):
        warn(doubt)
    if as_json:
        print_json(rows)
        return
    for row in rows:
        say(f"{row['league']} (model {row['model']})")
        if row["rule"]:
            say(f"  Rule: {row['rule']}", f"  Counts {_selected(row)}")
        if recent := row.get("recent_races"):
            say(f"  {explaining.recent_races_in_words(recent)}")
        if goal := row["unclaimed_goal"]:
            say(f"  {goal['advice']}")
        if preview := row["preview"]:
            say(
                f"  Not stored yet: {preview['rule']}",
                f"  Would count {_selected(preview)}",
                f"  That gains {preview['races_gained']} and loses {preview['races_lost']}."
                + (f" {dropped} fewer would inform." if (dropped := _no_longer_informing(row)) > 0 else ""),
            )
    if any(row["preview"] for row in rows):
        say("", "The next `run`, `sync` or `refit` stores the configuration.")


def _no_longer_informing(row: Row) -> int:
    return int(row.get("informing_race_count", 0) - row["preview"]["informing_race_count"])


def _selected(row: Row) -> str:
    left_out = f" Leaves out: {text.tally(row['left_out'])}." if row["left_out"] else ""
    informing = f" Learns from {row['informing_race_count']:,} of those." if row["informing_race_count"] else ""
    return f"{text.counted(row['race_count'], 'race')}.{left_out}{informing}"


@app.command()
def sql(
    ctx: typer.Context,
    query: Annotated[str, typer.Argument(help="One statement, such as 'SELECT * FROM dashboard.leaderboard'.")],
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """Run a read-only SQL query."""
    from seedrank.service.jobs import readers

    columns, rows = readers.sql(job_context(ctx), query)
    if as_json:
        # A repeated column's name would silently lose a value.
        keys = [name if name not in columns[:n] else f"{name}_{n + 1}" for n, name in enumerate(columns)]
        print_json([dict(zip(keys, row, strict=True)) for row in rows])
    elif as_csv:
        print_csv(columns, rows)
    else:
        cells = [["" if v is None else f"{v:.6g}" if isinstance(v, float) else v for v in row] for row in rows]
        print_table(
            columns, cells, left=[name for n, name in enumerate(columns) if any(isinstance(r[n], str) for r in rows)]
        )
        say(f"({text.counted(len(rows), 'row')})")
