"""Defines `careers`, and prints its answer."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from seedrank.cli.app import JsonOption, app, job_context
from seedrank.cli.output import print_json, print_table, say
from seedrank.core import text
from seedrank.core.errors import InputError
from seedrank.core.records import Row

Period = Literal["month", "quarter", "half", "year"]
Variant = Literal["complete", "attitude", "history", "ignorable"]
_WHAT_IFS_LISTED = 4


@app.command()
def careers(
    ctx: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Results, or racer,period,pace.")
    ] = None,
    leagues: Annotated[list[str] | None, typer.Option("--league", metavar="NAME", help="Repeat for several.")] = None,
    period: Annotated[Period | None, typer.Option(help="Default: by the span of the races.")] = None,
    variant: Annotated[Variant, typer.Option(help="The one that gives the clusters and what-ifs.")] = "complete",
    components: Annotated[int, typer.Option(metavar="N", help="More than the clusters that you expect.")] = 20,
    max_sweeps: Annotated[int, typer.Option(metavar="N", min=2000, help="Where chains give up.")] = 64_000,
    as_json: JsonOption = False,
) -> None:
    """Cluster careers by pace, joining, leaving and taking part."""
    if files and leagues:
        raise InputError("Give files or leagues, not both.")
    from seedrank.core.processes.cores import usable_cores
    from seedrank.studies.careers import jobs
    from seedrank.studies.careers.chains import Effort

    plan = jobs.Plan(period, variant, Effort(components, max_sweeps=max_sweeps, workers=usable_cores()))
    answer = jobs.of_files(files, plan) if files else jobs.of_leagues(job_context(ctx), leagues or [], plan)
    if as_json:
        print_json(answer)
        return
    periods, checks = answer["periods"], answer["convergence"]
    verdict = "Converged" if checks["converged"] else "NOT converged, so raise --max-sweeps before trusting this"
    say(
        f"{answer['racer_count']} careers from {periods[0]} to {periods[-1]}, by the variant {answer['variant']}.",
        f"{verdict}: R-hat {checks['max_rhat']:.3f} and ESS {checks['min_ess_bulk']:.0f} at worst, "
        f"over {checks['chains']} chains of {checks['sweeps']:,} sweeps.",
    )
    for section in (_print_clusters, _print_variants, _print_what_ifs):
        say()
        section(answer)


def _print_clusters(answer: Row) -> None:
    cells = [
        [
            row["cluster"],
            row["racer_count"],
            f"{row['pace']:+.3f}",
            *map(text.chance, (row["p_join"], row["p_leave"], *row["p_take_part"].values(), row["certainty"])),
            ", ".join(member["name"] for member in _surest(answer["members"], row["cluster"])),
        ]
        for row in answer["clusters"]
    ]
    races = [f"Races {discipline}" for discipline in answer["disciplines"]]
    print_table(["Cluster", "Racers", "Pace", "Joins", "Leaves", *races, "Certainty", "Such as"], cells, ["Such as"])
    say("", "Chances are per period. From finish times, a pace of +0.1 is about 10% less time than average.")


def _surest(members: list[Row], cluster: int) -> list[Row]:
    return sorted((row for row in members if row["cluster"] == cluster), key=lambda row: -row["p_member"])[:2]


def _print_variants(answer: Row) -> None:
    cells = [
        [
            row["variant"] + " (preferred)" * row["preferred"],
            f"{row['crps']:.4f}",
            f"{row['crps_gain']:+.4f} +- {row['crps_gain_se']:.4f}",
            f"{row['interval_score']:.3f}",
            f"{row['coverage']:.1%}",
        ]
        for row in answer["variants"]
    ]
    headings = ["On held-out racers", "CRPS", "Gain on ignorable", "Interval score", "95% band covers"]
    print_table(headings, cells, left=headings[:1])


def _print_what_ifs(answer: Row) -> None:
    """Print a few scenarios of each kind, in the one period that all of that kind share."""
    periods = answer["periods"]
    listed = {periods[at * (len(periods) - 1) // (_WHAT_IFS_LISTED - 1)] for at in range(_WHAT_IFS_LISTED)}
    kinds = {"join": ("joins in", periods[-1]), "leave": ("leaves after", periods[0])}
    cells = [
        [
            f"{kinds[row['question']][0]} {row['turning_period']}",
            f"{row['discipline']}, {row['period']}",
            f"{row['pace']:+.3f}",
            f"{row['pace_low']:+.3f} to {row['pace_high']:+.3f}",
        ]
        for row in answer["what_if"]
        if row["turning_period"] in listed and row["period"] == kinds[row["question"]][1]
    ]
    print_table(["A racer who", "In", "Pace", "95% band"], cells, left=["A racer who", "In"])
