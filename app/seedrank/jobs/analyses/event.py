"""An event's standings, pods, pairings and title odds."""

from datetime import datetime
from pathlib import Path

from seedrank.analyses.event import odds, pairings, pods
from seedrank.analyses.event.standings import standings
from seedrank.clock import now
from seedrank.errors import InputError, TooLittleDataError
from seedrank.jobs.analyses import entrants as entering
from seedrank.jobs.analyses.entrants import Entrants, EventSources
from seedrank.jobs.analyses.saving import narrowed, save
from seedrank.jobs.analyses.stored import RaceChoice, namer, stored_contests
from seedrank.jobs.context import Context
from seedrank.records import Row
from seedrank.sources.files.contests import among, read_contests
from seedrank.store.analyses import shown_names
from seedrank.store.bases import Basis


def event_standings(
    context: Context, file: Path | None, league: str | None, races: RaceChoice, min_races: int
) -> list[Row]:
    if file:
        if league or races:
            raise InputError("Give a FILE or a league's races, not both.")
        return list(map(namer({}), standings(read_contests(file, now()), min_races)))
    read_at = now()
    with context.reading(league) as (connection, chosen):
        shown = shown_names(connection)
        contests = among(stored_contests(connection, chosen, races), shown)
    if not contests:
        raise TooLittleDataError(f"{chosen.name} has no counted race{' in those dates' if races else ''}.")
    rows = list(map(namer(shown), standings(contests, min_races)))
    basis = narrowed(context, Basis("event standings", [chosen.name], read_at), races)
    save(context, basis, {"event_standings": rows})
    return rows


def event_pods(context: Context, sources: EventSources, rounds: int) -> Row:
    """Every stage so far. The last holds the games to play next, unless there is a champion."""
    read_at, entrants = now(), _entrants(context, sources)
    referee, named = pods.Recorded(entrants.played), namer(entrants.shown)
    progress = pods.run(entrants.seeding, rounds, referee)
    games = [
        named({"racer": game.racer, "opponent": game.opponent, "result": game.outcome})
        | {"stage": stage.name, "stage_order": order, "pod": game.pod}
        for order, stage in enumerate(progress.stages, 1)
        for game in stage.games
    ]
    _save(context, entrants, sources, read_at, "pods", {"event_games": games})
    return {
        "stage": progress.stages[-1].name,
        "champion": named({"racer": progress.champion}) if progress.champion else None,
        "entrants": [named({"racer": racer, "seeding": at}) for at, racer in enumerate(entrants.seeding, 1)],
        "pods": [[named({"racer": racer}) for racer in pod] for pod in progress.stages[-1].pods],
        "qualified": [named({"racer": racer}) for racer in progress.qualified],
        "games": games,
        "unused_results": [named({"racer": one, "opponent": other}) for one, other in referee.unused()],
    }


def event_pairings(context: Context, sources: EventSources) -> list[Row]:
    read_at, entrants = now(), _entrants(context, sources)
    rows = list(map(namer(entrants.shown), pairings.pairings(entrants.seeding, entrants.beliefs, entrants.played)))
    _save(context, entrants, sources, read_at, "pairings", {"event_pairings": rows})
    return rows


def event_odds(context: Context, sources: EventSources, rounds: int, simulations: int) -> list[Row]:
    read_at, entrants = now(), entering.of_league(context, sources)
    assert entrants.fit and entrants.outcomes
    chances = odds.title_odds(entrants.seeding, entrants.outcomes, rounds, entrants.played, simulations)
    rows = [row | {"fit_id": entrants.fit["id"]} for row in map(namer(entrants.shown), chances)]
    _save(context, entrants, sources, read_at, "odds", {"event_odds": rows})
    return rows


def _entrants(context: Context, sources: EventSources) -> Entrants:
    return entering.of_league(context, sources) if sources.needs_league else entering.of_files(sources)


def _save(
    context: Context,
    entrants: Entrants,
    sources: EventSources,
    read_at: datetime,
    command: str,
    tables: dict[str, list[Row]],
) -> None:
    if entrants.fit:
        basis = Basis(f"event {command}", [entrants.fit["league"]], read_at, fit_id=entrants.fit["id"])
        save(context, narrowed(context, basis, sources.races), tables)
