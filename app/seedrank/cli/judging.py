"""Defines `check`, `compare` and `backtest`, which judge models."""

from typing import Annotated

import typer

from seedrank.cli.app import JsonOption, LeagueOption, ModelOption, app, job_context
from seedrank.cli.output import print_json, print_table, say
from seedrank.core import text
from seedrank.core.records import Row

_RACERS_COMPARED = 10


@app.command()
def check(
    ctx: typer.Context, league: LeagueOption = None, model: ModelOption = None, as_json: JsonOption = False
) -> None:
    """Show how well a model fits, and which results fit worst."""
    from seedrank.ratings.jobs import judging

    found = judging.check(job_context(ctx), league, model)
    if as_json:
        print_json(found)
        return
    say(found["verdict"], "")
    if found["rejected"]:
        _print_rejected(found["league"], found["rejected"])
    if not found["checks"]:
        return
    say(f"{found['league']}: {found['model']}, " + (f"fit {found['fit_id']}." if found["fit_id"] else "not published."))
    for row in found["diagnostics"]:
        say(f"  {'ok  ' if row['passed'] else 'note'} {row['diagnostic']} {row['value']:.4g}. {row['explanation']}")
    for kind, heading in (("prior", "Before seeing results"), ("retrodictive", "After fitting")):
        say()
        rows = [
            text.check_cells(row)
            for row in found["checks"]
            if row["kind"] == kind and row["statistic"] in text.STATISTICS
        ]
        print_table([heading, "Real", "Simulated (90%)", ""], rows, left=[heading, ""])
    if not any(row["statistic"] == "forfeit_share" for row in found["checks"]):
        say(text.NO_FORFEITS_CHECKED)
    _print_histogram(
        [row for row in found["checks"] if (row["kind"], row["statistic"]) == ("retrodictive", "finish_times")]
    )
    say("", "Outside their 90% band (up to about 10% is expected):")
    for row in found["outside_band"]:
        say(f"  {row['statistic'].replace('_', ' ')} per {row['scope']}: {row['share']:.0%} of {row['compared']}")
    _print_worst(found)


def _print_rejected(league: str, fit: Row) -> None:
    say(f"{league}: fit {fit['fit_id']} ({fit['model']}) was rejected: {fit['reason']}", "")
    rows = [
        [
            row["parameter"],
            "the league" if row["kind"] == "scalar" else f"{row['kind']} {row['label'] or '(unnamed)'}",
            *((text.NONE, text.NONE) if row["rhat"] is None else (f"{row['rhat']:.3f}", f"{row['ess'] or 0:.0f}")),
        ]
        for row in fit["suspects"]
    ]
    print_table(["Mixed worst", "Of", "R-hat", "ESS"], rows, left=["Mixed worst", "Of"])
    say("If a result of theirs is a mistake: seedrank correct exclude --race RACE --racer NAME --reason TEXT", "")


def _print_histogram(bins: list[Row]) -> None:
    say()
    tallest = max(row["observed"] for row in bins)
    rows = [
        [
            f"to {text.duration(row['bin_high'])}" if row is not bins[-1] else "slower",
            f"{row['observed']:.0f}",
            f"{row['q05']:.0f} to {row['q95']:.0f}",
            "#" * round(30 * row["observed"] / tallest) + ("" if row["q05"] <= row["observed"] <= row["q95"] else " !"),
        ]
        for row in bins
    ]
    print_table(["Finish", "Real", "Simulated", ""], rows, left=[""])


def _print_worst(found: Row) -> None:
    if races := found["worst_races"]:
        say()
        rows = [[row["race"], row["statistic"], f"{row['observed']:.3g}", f"{row['expected']:.3g}"] for row in races]
        print_table(["Races that fit worst", "In", "Real", "Expected"], rows, left=["Races that fit worst", "In"])
    if entries := found["worst_entries"]:
        say()
        rows = [
            [row["race"], row["name"], text.result_time(row["seconds"]), text.duration(row["expected_seconds"])]
            for row in entries
        ]
        print_table(
            ["Finishes that fit worst", "Racer", "Time", "Expected"], rows, left=["Finishes that fit worst", "Racer"]
        )
        say("If one is a mistake: seedrank correct exclude --race RACE --racer NAME --reason TEXT")


@app.command()
def compare(
    ctx: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="MODEL...", help="Default: every model.")] = None,
    model: Annotated[list[str] | None, typer.Option("--model", metavar="MODEL", help="The same, as an option.")] = None,
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit several models, and compare their estimates and accuracy."""
    from seedrank.ratings.jobs import judging

    found = judging.compare(job_context(ctx), league, [*(names or []), *(model or [])])
    if as_json:
        print_json(found)
        return
    scores = [
        [
            row["outcome"].replace("_", " "),
            row["model"],
            f"{row['elpd']:.1f} +- {row['elpd_se']:.1f}",
            f"{row['elpd_difference']:.1f} +- {row['difference_se']:.1f}" if row["elpd_difference"] else "best",
            f"{row['high_pareto_k']} of {row['observations']}",
        ]
        for row in found["loo"]
    ]
    print_table(["Outcome", "Model", "ELPD (LOO)", "Difference", "Pareto k > 0.7"], scores, left=["Outcome", "Model"])
    say("Higher is better; a difference under two standard errors decides nothing.")
    if any(row["high_pareto_k"] for row in found["loo"]):
        say(f"Warning: {text.LOO_UNRELIABLE} `seedrank backtest` needs no approximation.")
    say()
    models, baselines = found["models"], {row["model"]: row["seconds"] for row in found["baselines"]}
    skills = {
        (row["racer_id"], row["model"]): f"{text.time_saved(row['skill'])} ({text.skill_interval(row)})"
        for row in found["skills"]
    }
    best = [row for row in found["skills"] if row["model"] == models[-1]][:_RACERS_COMPARED]
    rows = [[row["name"], *(skills[row["racer_id"], each] for each in models)] for row in best]
    print_table(
        ["", *models], [["Average finish", *(text.duration(baselines[each]) for each in models)], *rows], left=[""]
    )
    say("dashboard.compared_skills has every racer.")


@app.command()
def backtest(
    ctx: typer.Context,
    league: LeagueOption = None,
    model: Annotated[list[str] | None, typer.Option("--model", metavar="MODEL", help="May be repeated.")] = None,
    updates: Annotated[int, typer.Option(metavar="N", min=1, help="Refits over the forecast races.")] = 6,
    as_json: JsonOption = False,
) -> None:
    """Score forecasts of later races, beside those of other ratings."""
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
