"""Defines `predict`, which forecasts a race or a series."""

import time
from collections.abc import Callable
from typing import Annotated

import typer

from seedrank.cli.app import JsonOption, LeagueOption, app, job_context
from seedrank.cli.output import print_json, print_table, say
from seedrank.core import text
from seedrank.core.clock import parse_duration
from seedrank.core.errors import InputError
from seedrank.core.records import Row
from seedrank.core.series import typed_score

_MOST_IN_A_GRID = 8

ModesOption = Annotated[
    list[str] | None,
    typer.Option("--mode", metavar="MODE", help="The mode. In a series, that of every game, or repeated, of each."),
]


@app.command()
def predict(
    ctx: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME...", help="The field.")] = None,
    league: LeagueOption = None,
    allow_new: Annotated[bool, typer.Option("--allow-new", help="Take unknown names as newcomers.")] = False,
    version: Annotated[str | None, typer.Option(metavar="V", help="On a new seed of this version.")] = None,
    race: Annotated[str | None, typer.Option("--race", metavar="RACE", help="On this past race's seed.")] = None,
    under: Annotated[str | None, typer.Option(metavar="TIME", help="Add each racer's chance of beating it.")] = None,
    finished: Annotated[list[str] | None, typer.Option(metavar="NAME=TIME", help="Someone has finished.")] = None,
    forfeited: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Someone has forfeited.")] = None,
    elapsed: Annotated[str | None, typer.Option(metavar="TIME", help="The race clock.")] = None,
    room: Annotated[str | None, typer.Option(metavar="URL", help="Take all of that from a racetime.gg room.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="With --room: repeat until the race ends.")] = False,
    best_of: Annotated[int | None, typer.Option(metavar="N", help="Forecast a series between two.")] = None,
    score: Annotated[str | None, typer.Option(metavar="A-B", help="With --best-of: the games won so far.")] = None,
    modes: ModesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Forecast a race or a series, or give a running race's odds."""
    if best_of is not None:
        if race or under or finished or forfeited or elapsed or room or watch:
            raise InputError("--best-of forecasts games on new seeds, so leave out the options of a single race.")
        from seedrank.ratings.jobs import games, predicting

        pair = predicting.Question(names or [], allow_new, version)
        answer = games.predict_series(job_context(ctx), pair, best_of, typed_score(score), modes or (), league)
        print_json(answer) if as_json else print_series(answer)
        return
    if score or len(modes or ()) > 1:
        raise InputError(f"{'--score' if score else 'More than one --mode'} needs --best-of.")
    under_seconds = _positive_time(under) if under else None
    if room:
        if names or version or race or finished or forfeited or elapsed or modes:
            raise InputError("--room gives the field, seed, mode and clock, so leave out names and those options.")
        from seedrank.live.jobs.rooms import follow_room

        for forecast in follow_room(job_context(ctx), room, league, under_seconds, time.sleep if watch else None):
            print_json(forecast, one_line=watch) if as_json else _print_forecast(forecast)
        return
    if watch:
        raise InputError("--watch needs --room.")
    from seedrank.ratings.jobs import predicting

    question = predicting.Question(
        names=names or [],
        allow_new=allow_new,
        version=version,
        race=race,
        under_seconds=under_seconds,
        finished=[_finish(each) for each in finished or []],
        forfeited=forfeited or [],
        elapsed_seconds=parse_duration(elapsed) if elapsed else 0,
        mode=modes[0] if modes else None,
    )
    forecast = predicting.predict(job_context(ctx), question, league)
    print_json(forecast) if as_json else _print_forecast(forecast)


def _finish(argument: str) -> tuple[str, float]:
    name, _, typed = argument.rpartition("=")
    if not name:
        raise InputError(f"--finished {argument!r} needs a name and a time, such as Ann=1:04:09.")
    return name, _positive_time(typed)


def _positive_time(typed: str) -> float:
    if not (seconds := parse_duration(typed)):
        raise InputError(f"The time {typed!r} must be more than zero.")
    return seconds


def _print_forecast(forecast: Row) -> None:
    racers, live = forecast["racers"], forecast["elapsed_seconds"] > 0
    seed = f"seed {forecast['seed']}" if forecast["seed"] else "a new seed"
    version = f" of version {forecast['version']}" if forecast["version"] else ""
    room = f"{forecast['room']} ({forecast['room_state'].replace('_', ' ')}): " if "room" in forecast else ""
    fit = f"fit {forecast['fit_id']} of {forecast['league']} ({forecast['model']})"
    clock = f" at {text.duration(forecast['elapsed_seconds'])}" if live else ""
    say(f"{room}Forecast{clock} on {seed}{version}{text.in_mode(forecast['mode'])}, from {fit}.", "")
    columns: dict[str, Callable[[Row], str]] = {"Racer": _label, "Win": lambda racer: text.chance(racer["p_win"])}
    if len(racers) > 3:
        columns["Top 3"] = lambda racer: text.chance(min(1, sum(racer["p_places"][:3])))
    columns["Forfeit"] = lambda racer: text.chance(racer["p_forfeit"])
    if forecast["under_seconds"]:
        columns[f"Under {text.duration(forecast['under_seconds'])}"] = lambda racer: text.chance(racer["p_under"])
    columns |= {
        "Median": lambda racer: text.forecast_time(racer["status"], racer["seconds_q50"]),
        "90% interval": lambda r: (
            "" if r["status"] else f"{text.duration(r['seconds_q05'])} to {text.duration(r['seconds_q95'])}"
        ),
        "Line": lambda racer: "" if racer["status"] else text.duration(racer["line_seconds"]),
    }
    print_table(list(columns), [[cell(racer) for cell in columns.values()] for racer in racers], left=["Racer"])
    if 2 < len(racers) <= _MOST_IN_A_GRID:
        say()
        places = [[racer["name"], *map(text.chance, racer["p_places"])] for racer in racers]
        print_table(["Place", *map(str, range(1, len(racers) + 1))], places, left=["Place"])
    say("", *_notes(forecast), "")


def _label(racer: Row) -> str:
    notes = [{"done": "finished", "dnf": "forfeited"}.get(racer["status"]), racer["newcomer"] and "newcomer"]
    return str(racer["name"]) + (f" ({', '.join(filter(None, notes))})" if any(notes) else "")


def _notes(forecast: Row) -> list[str]:
    notes = ["Times are given a finish. The line is the even over/under, with a forfeit as over."]
    if not forecast["models_forfeits"]:
        notes.append(f"The model {forecast['model']} has no forfeits, so these odds assume that everyone finishes.")
    elif forecast["p_no_finisher"]:
        notes.append(f"Nobody finishes: {text.chance(forecast['p_no_finisher'])}.")
    notes += text.forecast_cautions(forecast)
    if forecast["rests_on_prior"]:
        notes.append("No chain of shared finishes links all of these racers, so some odds rest on the prior.")
    return [*notes, *forecast.get("warnings", [])]


def print_series(series: Row) -> None:
    modes = f" ({', '.join(map(text.mode, series['modes']))})" if series["modes"] else ""
    fit = f"fit {series['fit_id']} of {series['league']} ({series['model']})"
    say(f"Best of {series['best_of']}{modes} at {'-'.join(map(str, series['score']))}, from {fit}.", "")
    endings = list(dict.fromkeys(score for racer in series["racers"] for score in racer["p_scores"]))
    cells = [
        [
            racer["name"] + (" (newcomer)" if racer["newcomer"] else ""),
            *map(text.chance, (racer["p_win"], racer["p_next_game"])),
            *(text.chance(racer["p_scores"].get(score)) for score in sorted(endings)),
        ]
        for racer in series["racers"]
    ]
    print_table(["Racer", "Series", "Next game", *(f"Wins {score}" for score in sorted(endings))], cells, ["Racer"])
    say("", "A game that both forfeit is played again.")
    if note := text.mode_note(next(iter(series["modes"]), None), models_modes=series["models_modes"]):
        say(note)
