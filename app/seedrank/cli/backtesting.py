"""`backtest`."""

from typing import Annotated

import typer

from seedrank.cli.app import JsonOption, LeagueOption, app, job_context
from seedrank.cli.output import print_json, print_table, say
from seedrank.core import text
from seedrank.core.records import Row


@app.command()
def backtest(
    ctx: typer.Context,
    league: LeagueOption = None,
    model: Annotated[list[str] | None, typer.Option("--model", metavar="MODEL", help="May be repeated.")] = None,
    updates: Annotated[int, typer.Option(metavar="N", min=1, help="Refits over the forecast races.")] = 6,
    as_json: JsonOption = False,
) -> None:
    """Forecast later races from earlier ones alone, and score that beside other ratings."""
    from seedrank.ratings.jobs import backtesting

    found = backtesting.backtest(job_context(ctx), league, model or [], updates)
    if as_json:
        print_json(found)
        return
    first = found["models"][0]
    say(f"{found['league']}: the last {text.counted(found['races_forecast'], 'race')}, each from earlier ones.", "")
    _print_scores(found)
    duels = max((row["count"] for row in found["scores"] if row["metric"] == "duel_log_loss"), default=0)
    over = f" Duel log loss is over {text.counted(duels, 'race')} of two." if duels else ""
    say(f"Lower is better, except that 90% of times should fall in their interval.{over}", "")
    rows = [text.difference_cells(row) for row in found["differences"] if row["forecaster"] == first]
    print_table([f"{first} minus", "In", "Difference", "90% interval"], rows, left=[f"{first} minus", "In"])
    for kind, heading in text.CALIBRATIONS.items():
        if bins := [row for row in found["calibration"] if (row["forecaster"], row["kind"]) == (first, kind)]:
            say()
            print_table([heading, "Cases", "Forecast", "Happened"], map(text.bin_cells, bins), left=[heading])
    for name, reason in found["baselines_left_out"].items():
        say(f"The baseline {name} was left out. {reason}")
    for fit in found["fits"]:
        if fit["gate_failures"]:
            say(f"The fit of {fit['model']} to {fit['races_fitted']} races failed its gates: {fit['gate_failures']}.")


def _print_scores(found: Row) -> None:
    values = {(row["metric"], row["forecaster"]): row["value"] for row in found["scores"]}
    names = list(dict.fromkeys(name for _, name in values))
    rows = [
        [label, *(shown(values[metric, name]) if (metric, name) in values else text.NONE for name in names)]
        for metric, (label, shown) in text.METRICS.items()
        if any((metric, name) in values for name in names)
    ]
    print_table(["", *names], rows, left=[""])
