"""Defines the commands under `event`."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from seedrank.cli.analyses.brackets import print_bracket, print_next, print_placings
from seedrank.cli.app import JsonOption, LeagueOption, app, command_group, job_context, moment
from seedrank.cli.forecasting import ModesOption
from seedrank.cli.output import print_json, print_table, say, seed_label, seed_note
from seedrank.core import text
from seedrank.core.records import Row
from seedrank.core.series import typed_score

if TYPE_CHECKING:
    from seedrank.events.jobs.deciding import Desk
    from seedrank.events.jobs.entrants import EventSources
    from seedrank.events.records import Decision
    from seedrank.leagues.jobs.analyses import RaceChoice

event = command_group("Run a tournament: brackets, pods, standings and title odds.")
app.add_typer(event, name="event")

T = TypeVar("T")
Rounds = Annotated[int | None, typer.Option("--rounds", metavar="N", help="Rounds of pods. Default: 2.")]
EventName = Annotated[str, typer.Argument(metavar="NAME", help="A stored event.")]
Force = Annotated[bool, typer.Option("--force", help="Go ahead even if finished matches are undone.")]
AllowNew = Annotated[bool, typer.Option("--allow-new", help="Take unknown names as newcomers.")]


def _options(name: str, build: Callable[..., Any], *without: str) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Replace the parameter `name` with the options of `build`, and pass it what `build` makes of them.

    Typer reads options from a signature alone, so this is how several commands share some.
    """
    shared = {key: each for key, each in signature(build).parameters.items() if key not in without}

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        @wraps(function)
        def call(**given: Any) -> T:
            built = build(**{key: given.pop(key) for key in shared if key in given})
            return function(**given, **{name: built})

        own = signature(function).parameters.values()
        parameters = [each for old in own for each in (shared.values() if old.name == name else [old])]
        call.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        return call

    return decorate


def _choice(
    races: Annotated[
        list[str] | None, typer.Option("--race", metavar="RACE", help="A stored race of the event. Repeat.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The league's races from this day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The league's races up to this day.")] = None,
) -> "RaceChoice":
    from seedrank.leagues.jobs.analyses import RaceChoice

    return RaceChoice(races or (), moment(since), moment(until, end_of_day=True))


@_options("choice", _choice)
def _sources(
    choice: "RaceChoice",
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME...", help="The entrants, from a league.")] = None,
    entrants: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Names, and seeds or ratings; - reads standard input.")
    ] = None,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Games so far, in order played; - reads standard input.")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Store the event and fix its seeding.")
    ] = None,
    seeding: Annotated[
        Literal["skill", "points"], typer.Option(help="For entrants whom the file gives no seed.")
    ] = "skill",
    league: LeagueOption = None,
    allow_new: AllowNew = False,
) -> "EventSources":
    from seedrank.events.jobs.entrants import EventSources
    from seedrank.imports.files.opening import or_piped

    entrants, results = or_piped(entrants, results)
    return EventSources(names or (), entrants, results, choice, league, allow_new, name, seeding == "points")


@event.command()
@_options("choice", _choice)
def standings(
    ctx: typer.Context,
    choice: "RaceChoice",
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="winner,loser or race,racer,place.")] = None,
    league: LeagueOption = None,
    min_races: Annotated[int, typer.Option(metavar="N", min=1, help="Leave out racers with fewer.")] = 1,
    as_json: JsonOption = False,
) -> None:
    """Show Bradley-Terry standings from a file, or from a league's races."""
    from seedrank.events.jobs.pods import event_standings
    from seedrank.imports.files.opening import or_piped

    [file] = or_piped(file)
    rows = event_standings(job_context(ctx), file, league, choice, min_races)
    print_json(rows) if as_json else _print_standings(rows)


@event.command()
@_options("sources", _sources)
def bracket(
    ctx: typer.Context,
    sources: "EventSources",
    kind: Annotated[Literal["single", "double"] | None, typer.Option("--format", help="Default: single.")] = None,
    best_of: Annotated[
        list[str] | None,
        typer.Option(metavar="[ROUND=]N", help="Games in a match, at most, from that round on. Repeat. Default: 1."),
    ] = None,
    third_place: Annotated[bool, typer.Option("--third-place", help="The semifinals' losers play a match.")] = False,
    modes: ModesOption = None,
    force: Force = False,
    as_json: JsonOption = False,
) -> None:
    """Run an elimination bracket, with everyone's chances."""
    from seedrank.events.jobs.brackets import event_bracket
    from seedrank.events.jobs.named_events import Asked

    asked = Asked(
        pods=False,
        format=kind,
        best_of=tuple(best_of or ()),
        modes=tuple(modes or ()),
        third_place=third_place,
        force=force,
    )
    answer = event_bracket(job_context(ctx), sources, asked)
    print_json(answer) if as_json else print_bracket(answer)


@event.command()
@_options("sources", _sources)
def pods(ctx: typer.Context, sources: "EventSources", rounds: Rounds = None, as_json: JsonOption = False) -> None:
    """Run round-robin pods of four, and then a top-four bracket."""
    from seedrank.events.jobs.pods import event_pods

    answer = event_pods(job_context(ctx), sources, rounds)
    print_json(answer) if as_json else _print_pods(answer)


@event.command()
@_options("sources", _sources, "name", "seeding")
def pairings(ctx: typer.Context, sources: "EventSources", as_json: JsonOption = False) -> None:
    """Suggest the games that would teach most about who is stronger."""
    from seedrank.events.jobs.pods import event_pairings

    rows = event_pairings(job_context(ctx), sources)
    cells = [[row["name"], row["opponent_name"], text.chance(row["p_win"]), f"{row['bits']:.3f}"] for row in rows]
    headings = ["Racer", "Opponent", "Racer wins", "Bits learned"]
    print_json(rows) if as_json else print_table(headings, cells, left=headings[:2])


@event.command()
@_options("sources", _sources)
def odds(
    ctx: typer.Context,
    sources: "EventSources",
    rounds: Rounds = None,
    simulations: Annotated[int, typer.Option(metavar="N", help="Events to simulate.")] = 4000,
    as_json: JsonOption = False,
) -> None:
    """Show each entrant's chance of the title in pods."""
    from seedrank.events.jobs.pods import event_odds

    rows = event_odds(job_context(ctx), sources, rounds, simulations)
    # What no simulation showed may still be possible.
    cells = [
        [seed_label(row, "seeding"), row["name"], *(text.chance(row[p] or 1e-9) for p in ("p_bracket", "p_title"))]
        for row in rows
    ]
    print_json(rows) if as_json else print_table(["Seeded", "Racer", "Top 4", "Title"], cells, left=["Racer"])
    if not as_json and (note := seed_note(rows)):
        say("", *note)


@event.command("next")
def next_match(
    ctx: typer.Context,
    name: EventName,
    racer: Annotated[str | None, typer.Argument(metavar="[RACER]", help="Default: every entrant.")] = None,
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a racer's next match, or whom they wait for."""
    from seedrank.events.jobs.brackets import event_next

    rows = event_next(job_context(ctx), name, racer, league)
    print_json(rows) if as_json else print_next(rows)


@event.command()
def result(
    ctx: typer.Context,
    name: EventName,
    winner: Annotated[str, typer.Argument(metavar="WINNER")],
    loser: Annotated[str, typer.Argument(metavar="LOSER")],
    score: Annotated[str | None, typer.Option(metavar="A-B", help="The winner's games, then the loser's.")] = None,
    walkover: Annotated[bool, typer.Option("--walkover", help="The match was not played out.")] = False,
    match: Annotated[int | None, typer.Option(metavar="N", help="Default: the pair's latest.")] = None,
    force: Force = False,
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record one match of a bracket by hand, on top of its other results."""
    games = None if score is None else typed_score(score)

    def enter(desk: "Desk") -> list["Decision"]:
        return desk.result(winner, loser, games, walkover=walkover, number=match, force=force)

    _decide(ctx, name, league, enter, as_json=as_json)


@event.command()
def withdraw(
    ctx: typer.Context,
    name: EventName,
    racers: Annotated[list[str], typer.Argument(metavar="RACER...")],
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take racers out of a bracket. Their games stay, and their later opponents go through."""
    _decide(ctx, name, league, lambda desk: desk.withdraw(racers), as_json=as_json)


@event.command()
def replace(
    ctx: typer.Context,
    name: EventName,
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    allow_new: AllowNew = False,
    force: Force = False,
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give the seed of an entrant who has not played to another racer."""
    _decide(
        ctx, name, league, lambda desk: desk.substitute(old, new, allow_new=allow_new, force=force), as_json=as_json
    )


@event.command()
def set_aside(
    ctx: typer.Context,
    name: EventName,
    races: Annotated[list[str], typer.Argument(metavar="RACE...")],
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep a practice room out of an event. The league still rates it."""
    _decide(ctx, name, league, lambda desk: desk.set_aside(races), as_json=as_json)


@event.command()
def undo(
    ctx: typer.Context,
    name: EventName,
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]", help="Default: the last one.")] = None,
    league: LeagueOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back a result by hand, a withdrawal, a replacement or a room set aside."""
    _decide(ctx, name, league, lambda desk: desk.undo(number), as_json=as_json)


def _decide(
    ctx: typer.Context, name: str, league: str | None, change: Callable[["Desk"], list["Decision"]], *, as_json: bool
) -> None:
    from seedrank.events.jobs.brackets import bracket_json, decision_json
    from seedrank.events.jobs.deciding import decide
    from seedrank.events.jobs.pods import pods_json

    decided = decide(job_context(ctx), name, league, change)
    state, in_pods = decided.state, decided.state.progress.event.rules.format == "pods"
    answer = pods_json(state.progress, state.people) if in_pods else bracket_json(state)
    if as_json:
        print_json(answer)
        return
    for row in (decision_json(each, state) for each in decided.decisions):
        say(f"{'Undid' if row['undone_at'] else 'Entered'} decision {row['number']}: {row['summary']}.")
    say()
    _print_pods(answer) if in_pods else print_bracket(answer)


@event.command()
def drop(ctx: typer.Context, name: EventName, league: LeagueOption = None) -> None:
    """Delete a stored event. Its races stay."""
    from seedrank.events.jobs.named_events import drop_event

    drop_event(job_context(ctx), name, league)
    say(f"Dropped the event {name}.")


def _print_standings(rows: list[Row]) -> None:
    cells = [
        [
            row["rank"],
            row["name"],
            row["component"],
            *((f"{row['elo']:.0f}", f"{row['elo_se']:.0f}") if row["elo_se"] else (text.NONE, text.NONE)),
            f"{row['wins']:g}-{row['losses']:g}",
            "" if row["order_determined"] else f"undetermined: {row['best_rank']} to {row['worst_rank']}",
        ]
        for row in rows
    ]
    print_table(["Rank", "Racer", "Group", "Elo", "SE", "Won-lost", "Order"], cells, left=["Racer", "Order"])
    if covered := rows[0].get("race_count"):
        first, last = (text.day(rows[0][name]) for name in ("first_race_at", "last_race_at"))
        say("", f"From {text.counted(covered, 'race')}, {first} to {last}.")
    if any(row["component"] > 1 for row in rows):
        say("", "Elo compares racers within a group only. No racer has beaten one of a higher group.")
    if not all(row["order_determined"] for row in rows):
        say("Where the order is undetermined, no chain of wins links some groups, so each racer's record decides.")


def _print_pods(answer: Row) -> None:
    games = [game for game in answer["games"] if game["stage"] == answer["stage"]]
    waiting = sum(not game["result"] for game in games)
    if answer["qualified"]:
        say(
            f"Qualified, in order: {', '.join(racer['name'] for racer in answer['qualified'])}.",
            answer["qualified_by"],
            "",
        )
    champion = answer["champion"]
    status = f"{champion['name']} is the champion" if champion else f"{text.counted(waiting, 'game')} to play"
    say(f"{answer['stage'].capitalize()}: {status}.", "")
    cells = [[game["pod"], game["name"], game["opponent_name"], _outcome(game)] for game in games]
    print_table(["Pod", "Racer", "Opponent", "Result"], cells, left=["Racer", "Opponent", "Result"])
    if answer["placings"]:
        print_placings(answer["placings"])
    if unused := answer["unused_results"]:
        example = f"{unused[0]['name']} against {unused[0]['opponent_name']}"
        say(
            "",
            f"Not used, since the format has no such game so far: {text.counted(len(unused), 'result')} ({example}).",
        )


def _outcome(game: Row) -> str:
    if game["result"] == "level":
        return f"level; {game['winner_name']} goes through" if game["winner_name"] else "level"
    return f"{game['winner_name']} won" if game["result"] else "to play"
