"""The command `audit`, and how it prints its answer."""

import math
from pathlib import Path
from typing import Annotated

import typer

from seedrank.cli.app import JsonOption, LeagueOption, app, job_context
from seedrank.cli.output import print_json, print_table, say
from seedrank.core import text
from seedrank.core.errors import InputError
from seedrank.core.records import Row

_MOST_TRANSITIONS_LISTED = 10
_MEANINGS = (
    "no sign that a draw depends on the ones before",
    "a draw depends on the one before",
    "a draw depends on the two before",
)


@app.command()
def audit(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="One sequence a line.")] = None,
    setting: Annotated[str | None, typer.Option(metavar="LABEL", help="A seed setting, from race to race.")] = None,
    racer: Annotated[str | None, typer.Option(metavar="NAME", help="A racer's finishes and forfeits.")] = None,
    claim: Annotated[str | None, typer.Option(metavar="A=P,...|FILE", help="Default: equal chances.")] = None,
    favoured: Annotated[Path | None, typer.Option(metavar="FILE", help="context,symbol. Default: repeats.")] = None,
    visits: Annotated[int | None, typer.Option(metavar="N", help="The bias signal alone, from N chances.")] = None,
    hits: Annotated[int | None, typer.Option(metavar="X", help="With --visits: how many were favoured.")] = None,
    share: Annotated[str, typer.Option(metavar="M/K", help="With --visits: M of K symbols are favoured.")] = "1/2",
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether a sequence is as random as claimed."""
    if sum(map(bool, (file, setting, racer, (visits, hits) != (None, None)))) != 1 or (file and league):
        raise InputError("Audit one thing: a FILE, a league's --setting or --racer, or --visits with --hits.")
    from seedrank.studies.audit import jobs

    hypotheses = jobs.Hypotheses(claim, favoured)
    if file:
        answer = jobs.of_file(file, hypotheses)
    elif setting:
        answer = jobs.of_setting(job_context(ctx), league, setting, hypotheses)
    elif racer:
        answer = jobs.of_forfeits(job_context(ctx), league, racer, hypotheses)
    elif visits is None or hits is None:
        raise InputError("--visits and --hits go together.")
    else:
        answer = jobs.of_counts(visits, hits, share)
    if as_json:
        print_json(answer)
        return
    if "orders" in answer:
        _print_audit(answer, claim or "equal chances")
    say(_signal(answer["signal"]))


def _print_audit(answer: Row, claim: str) -> None:
    order = answer["supported_order"]
    factors = " and ".join(_factor(row["log_bayes_factor"]) for row in answer["orders"][1:])
    say(
        f"{text.counted(answer['draw_count'], 'draw')} in {text.counted(answer['sequence_count'], 'sequence')}.",
        f"Supported order: {order}, {_MEANINGS[order]}. Odds of orders 1 and 2 against 0: {factors}.",
        *([_verdict(claim, answer["claim"])] if answer["claim"] else []),
        "",
    )
    _print_posteriors([row for row in answer["posteriors"] if row["order"] == 0])
    if order:
        overall = {row["symbol"]: row["mean"] for row in answer["posteriors"] if row["order"] == 0}
        rows = [row for row in answer["posteriors"] if row["order"] == order]
        rows.sort(key=lambda row: -max(row["low"] - overall[row["symbol"]], overall[row["symbol"]] - row["high"]))
        say("Furthest from the overall frequencies:", "")
        _print_posteriors(rows[:_MOST_TRANSITIONS_LISTED])


def _verdict(claim: str, judged: Row) -> str:
    impossible = f"it rules out {text.counted(judged['impossible_draws'], 'draw')}"
    evidence = impossible if judged["impossible_draws"] else f"odds {_factor(judged['log_bayes_factor'])}"
    return f"The claim ({claim}) is {judged['verdict']}: {evidence}."


def _print_posteriors(rows: list[Row]) -> None:
    cells = [
        [
            " > ".join([*row["context"], row["symbol"]]),
            row["count"],
            f"{row['mean']:.1%}",
            f"{row['low']:.1%} to {row['high']:.1%}",
            text.NONE if row["claimed"] is None else f"{row['claimed']:.1%}",
            "outside" if row["claim_inside"] is False else "",
        ]
        for row in rows
    ]
    print_table(["Draw", "Count", "Chance", "89% interval", "Claimed", ""], cells, left=["Draw"])
    say()


def _factor(log_factor: float) -> str:
    digits = abs(log_factor) / math.log(10)
    size = f"{10**digits:,.{int(digits < 1)}f}" if digits < 6 else f"10^{digits:.0f}"
    return f"{size} to 1" if log_factor >= 0 else f"1 to {size}"


def _signal(signal: Row) -> str:
    return (
        "Bias towards {kind}: {mean:+.3f} +- {sd:.3f} (89% interval {low:+.3f} to {high:+.3f}), "
        "from {hits} in {visits} where chance gives {baseline:.1%}."
    ).format(**signal)
