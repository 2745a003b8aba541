"""Defines the commands for organisers: `init` and `correct`."""

from dataclasses import asdict
from typing import Annotated

import typer

from seedrank.cli.app import (
    EveryLeagueOption,
    JsonOption,
    LeagueOption,
    OverwriteOption,
    app,
    changing_races,
    command_group,
    job_context,
)
from seedrank.cli.output import print_json, print_table, say
from seedrank.core import text
from seedrank.core.records import Row

correct = command_group("Overrule the site or a league's rule. Corrections survive every sync, and can be undone.")
app.add_typer(correct, name="correct")

ReasonOption = Annotated[str, typer.Option(metavar="TEXT", help="Why. Only `correct list` shows it.")]
PublicOption = Annotated[bool, typer.Option("--public", help="Show the reason in reports and dashboards too.")]
RaceOption = Annotated[str, typer.Option("--race", metavar="RACE", help="A race's name, slug or address.")]
SearchOption = Annotated[
    str | None, typer.Option("--league", metavar="NAME", help="Look names up in this league alone.")
]
_NEXT_FIT = "Skills follow at the next fit: `seedrank refit`, or by itself under `serve`."
# These are the columns that say what each kind of correction is about. A hidden racer's name is null.
_SUBJECTS = {
    "exclude": {"race": "{}", "name": "{}"},
    "include": {"race": "{}"},
    "merge": {"name": "{}", "into_name": "into {}"},
    "seed": {"race": "{}", "seed": "{}"},
    "hide": {"name": "{}"},
}


@app.command()
def init(
    ctx: typer.Context,
    category: Annotated[str, typer.Argument(help="Its short name on racetime.gg, such as alttpr.")],
    goal: Annotated[str | None, typer.Option("--goal", metavar="GOAL", help="Default: the commonest.")] = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """List a category's goals, and write a seedrank.toml for it."""
    from seedrank.scrape.jobs import initialising

    started = initialising.init(job_context(ctx), category, goal, overwrite=overwrite)
    if as_json:
        print_json(asdict(started))
        return
    say(f"{started.title}: solo races by goal, among the latest {started.sampled} of {started.listed}.", "")
    print_table(["Goal", "Races"], started.goals.items(), left=["Goal"])
    if words := [hint.word for hint in started.mode_hints]:
        say(
            "",
            f"Rooms with these words run longer or shorter, and the file suggests them as modes: {', '.join(words)}.",
        )
    say("", f"Wrote {started.file}, which rates {started.goal or 'every goal'}. Edit it if need be, then: seedrank run")


@correct.command()
def exclude(
    ctx: typer.Context,
    reason: ReasonOption,
    race: Annotated[str | None, typer.Option("--race", metavar="RACE")] = None,
    racer: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    league: EveryLeagueOption = None,
    public: PublicOption = False,
) -> None:
    """Leave out a race, a racer, or with both options one entry."""
    from seedrank.people.jobs import correcting

    with changing_races(ctx) as context:
        _confirm(correcting.exclude(context, race, racer, reason, league, public=public), _NEXT_FIT)


@correct.command()
def include(
    ctx: typer.Context,
    race: RaceOption,
    reason: ReasonOption,
    league: LeagueOption = None,
    public: PublicOption = False,
) -> None:
    """Count a race that the league's rule leaves out."""
    from seedrank.people.jobs import correcting

    with changing_races(ctx) as context:
        _confirm(correcting.include(context, race, reason, league, public=public), _NEXT_FIT)


@correct.command()
def merge(
    ctx: typer.Context,
    racer: Annotated[str, typer.Option(metavar="NAME", help="The account that disappears.")],
    into: Annotated[str, typer.Option(metavar="NAME", help="The account that takes its results.")],
    reason: ReasonOption,
    league: SearchOption = None,
    public: PublicOption = False,
) -> None:
    """Treat two accounts as one racer."""
    from seedrank.people.jobs import correcting

    with changing_races(ctx) as context:
        _confirm(correcting.merge(context, racer, into, reason, league, public=public), _NEXT_FIT)


@correct.command()
def seed(
    ctx: typer.Context,
    race: RaceOption,
    seed: Annotated[str, typer.Option("--seed", metavar="SEED", help="Its name or link.")],
    reason: ReasonOption,
    league: SearchOption = None,
    public: PublicOption = False,
) -> None:
    """Set a race's seed, where its room links none or several."""
    from seedrank.people.jobs import correcting

    with changing_races(ctx) as context:
        _confirm(
            correcting.set_seed(context, race, seed, reason, league, public=public),
            "`seedrank run` reads its page and refits.",
        )


@correct.command()
def hide(
    ctx: typer.Context,
    racer: Annotated[str, typer.Option(metavar="NAME")],
    reason: ReasonOption,
    league: SearchOption = None,
) -> None:
    """Make a racer look like a deleted account everywhere, without moving anyone's skill."""
    from seedrank.people.jobs import correcting

    with changing_races(ctx) as context:
        _confirm(correcting.hide(context, racer, reason, league), "They are hidden now. Write any report again.")


@correct.command()
def undo(ctx: typer.Context, number: Annotated[int, typer.Argument(help="From `correct list`.")]) -> None:
    """Take a correction back."""
    from seedrank.people.jobs import correcting

    with changing_races(ctx) as context:
        kind = correcting.undo(context, number)
    say(f"Correction {number} is undone. {'Write any report again.' if kind == 'hide' else _NEXT_FIT}")


@correct.command("list")
def list_(ctx: typer.Context, as_json: JsonOption = False) -> None:
    """Show every correction, undone ones included."""
    from seedrank.people.jobs import correcting

    rows = correcting.listed(job_context(ctx))
    if as_json:
        print_json(rows)
        return
    headings = ["Number", "Made", "Kind", "Of", "League", "Reason", "Undone"]
    print_table(headings, map(_correction_cells, rows), left=headings[1:])


def _correction_cells(row: Row) -> list[object]:
    subject = (form.format(row[key]) for key, form in _SUBJECTS[row["kind"]].items() if row[key])
    undone = text.day(row["undone_at"]) if row["undone_at"] else ""
    of = " ".join(subject) or "(a hidden or deleted racer)"
    made, league = text.day(row["made_at"]), row["league"] or "all"
    return [row["correction_id"], made, row["kind"], of, league, row["reason"] or "", undone]


def _confirm(number: int, next_step: str) -> None:
    say(f"Stored as correction {number}; `seedrank correct undo {number}` takes it back.", next_step)
