"""Answers `event standings`, `pods`, `pairings` and `odds`. A league keeps each latest answer as an unnamed event."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import Row
from seedrank.db.queries.analyses import Basis, save_basis, shown_names
from seedrank.db.queries.newcomers import link_newcomers
from seedrank.events.files.contests import among, read_contests
from seedrank.events.jobs.entrants import EventSources, People, enter, people_of, placed, reading
from seedrank.events.jobs.named_events import Asked, open_event
from seedrank.events.jobs.odds import POD_SIMULATIONS, odds_from_fit
from seedrank.events.jobs.progress import games_in_rooms, progress_of
from seedrank.events.pods.odds import TOP_FOUR
from seedrank.events.pods.pairings import StrengthPrior, pairings
from seedrank.events.pods.standings import standings
from seedrank.events.queries import events
from seedrank.events.records import Entrant, Event, EventOdds, Progress, Source
from seedrank.events.wording import how_the_four_were_chosen
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.analyses import RaceChoice, dated_contests, namer
from seedrank.leagues.jobs.lookup import find_race, require_fit
from seedrank.leagues.league import League
from seedrank.ratings.jobs.games import Games


def event_standings(
    context: Context, file: Path | None, league: str | None, races: RaceChoice, min_races: int
) -> list[Row]:
    """Return the Bradley-Terry standings of a file or of a league's races, best first."""
    if file:
        if league or races:
            raise InputError("Give a FILE or a league's races, not both.")
        return list(map(namer({}), standings(read_contests(file, now()), min_races)))
    read_at = now()
    with context.reading(league) as (connection, chosen):
        shown, dated = shown_names(connection), dated_contests(connection, chosen, races)
        basis = _basis(connection, chosen, "standings", read_at, races)
    if not dated:
        raise TooLittleDataError(f"{chosen.name} has no counted race{' in those dates' if races else ''}.")
    starts, contests = zip(*dated, strict=True)
    covered = {"race_count": len(starts), "first_race_at": min(starts), "last_race_at": max(starts)}
    rows = [row | covered for row in map(namer(shown), standings(among(contests, shown), min_races))]
    ranked = [Entrant(row["racer_id"], order_determined=row["order_determined"]) for row in rows]
    with _storing(context, basis, ranked) as (connection, event_id):
        events.save_standings(connection, event_id, rows)
    return rows


def event_pods(context: Context, sources: EventSources, rounds: int | None) -> Row:
    """Return every stage of pods so far. The last holds the games to play next, unless there is a champion."""
    if sources.name:
        state = open_event(context, sources, Asked(pods=True, pod_rounds=rounds))
        return pods_json(state.progress, state.people)
    with _entering(context, sources, "pods", rounds) as (_, unnamed):
        progress = progress_of(None, unnamed.event)
    if unnamed.basis:
        with _storing(context, unnamed.basis, unnamed.event.entrants) as (connection, event_id):
            events.save_matches(connection, event_id, progress)
    return pods_json(progress, unnamed.people)


def event_pairings(context: Context, sources: EventSources) -> list[Row]:
    """Return one game for each entrant, the most informative first."""
    with _entering(context, sources, "pairings") as (connection, unnamed):
        event, prior = unnamed.event, StrengthPrior.of_ratings(unnamed.ratings)
        if connection and unnamed.fit:
            racer_ids = [each.racer_id for each in event.entrants]
            prior = StrengthPrior.of_fit(Games(connection, unnamed.fit, racer_ids).outcomes())
    picked = pairings(event.seeds, prior, event.source.results)
    rows = [_pair(unnamed.people, row.pop("racer"), row.pop("opponent")) | row for row in picked]
    if unnamed.basis:
        with _storing(context, unnamed.basis, event.entrants) as (connection, event_id):
            events.save_pairings(connection, event_id, rows)
    return rows


def event_odds(context: Context, sources: EventSources, rounds: int | None, simulations: int) -> list[Row]:
    """Return each entrant's chances in pods, the favourite first."""
    if sources.name:
        state = open_event(context, sources, Asked(pods=True, pod_rounds=rounds))
        if not (odds := state.odds) or simulations != POD_SIMULATIONS:
            with context.reading(state.progress.event.league) as (opened, league):
                odds = odds_from_fit(opened, require_fit(opened, league), state.progress, simulations)
        return title_chances(state.progress.event, state.people, odds)
    with _entering(context, sources, "odds", rounds) as (connection, unnamed):
        assert connection and unnamed.fit and unnamed.basis
        odds = odds_from_fit(connection, unnamed.fit, progress_of(None, unnamed.event), simulations)
    with _storing(context, unnamed.basis, unnamed.event.entrants) as (connection, event_id):
        events.save_odds(connection, event_id, odds)
    return title_chances(unnamed.event, unnamed.people, odds)


@dataclass(frozen=True)
class _Unnamed:
    """An event that each command seeds afresh. One from files alone has no fit and no basis, and is not stored."""

    event: Event
    ratings: list[float]
    people: People
    fit: Row | None
    basis: Basis | None


@contextmanager
def _entering(
    context: Context, sources: EventSources, command: str, rounds: int | None = None
) -> Iterator[tuple[Connection | None, _Unnamed]]:
    read_at, basis = now(), None
    with reading(context, sources, needed=command == "odds" or sources.needs_league) as (connection, league):
        fit = require_fit(connection, league) if connection and league else None
        rules = partial(Asked(pods=True, pod_rounds=rounds).rules, connection, league)
        event, ratings = enter(connection, league, sources, rules)
        if connection and event.source.kind != "file":
            games = games_in_rooms(connection, event, open_rooms=True)
            event = replace(event, source=Source("file", [game.result for game in games]))
        if connection and league and fit:
            basis = replace(_basis(connection, league, command, read_at, sources.races), fit_id=fit["id"])
        yield connection, _Unnamed(event, ratings, people_of(connection, event), fit, basis)


def _basis(connection: Connection, league: League, command: str, read_at: datetime, races: RaceChoice) -> Basis:
    names = [find_race(connection, league, name) for name in races.names]
    return Basis(f"event {command}", [league.name], read_at, races=names, since=races.since, until=races.until)


@contextmanager
def _storing(context: Context, basis: Basis, entrants: Sequence[Entrant]) -> Iterator[tuple[Connection, int]]:
    """Replace the league's last answer with a new event, and yield its id for the rest of the answer."""
    with context.database.changing() as connection:
        yield connection, events.replace_unnamed(connection, basis.leagues[0], basis.analysis, entrants)
        link_newcomers(connection, basis.leagues[0])
        save_basis(connection, basis)


def _pair(people: People, seed: int, other: int) -> Row:
    opponent = {"opponent_id": people[other]["racer_id"], "opponent_name": people[other]["name"]}
    return {**people[seed], **opponent, "seeding": seed, "opponent_seeding": other}


def _entrants(event: Event, people: People) -> list[Row]:
    seeded = enumerate(event.entrants, 1)
    return [{**people[seed], "seeding": seed, "order_determined": each.order_determined} for seed, each in seeded]


def pods_json(progress: Progress, people: People) -> Row:
    games, pods, stage = [], dict[int | None, dict[int, None]](), progress.matches[-1].round
    for game in progress.matches:
        assert game.seed and game.opponent_seed
        result = None if game.state == "due" else "win" if game.wins else "loss" if game.losses else "level"
        winner = game.winner_seed and people[game.winner_seed]["name"]
        where = {"stage": game.round, "stage_order": game.round_order, "pod": game.pod}
        games.append(_pair(people, game.seed, game.opponent_seed) | {"result": result, "winner_name": winner} | where)
        if game.round == stage:
            pods.setdefault(game.pod, {}).update(dict.fromkeys([game.seed, game.opponent_seed]))
    return {
        "stage": stage,
        "champion": progress.champion and people[progress.champion],
        "placings": placed(progress, people),
        "entrants": _entrants(progress.event, people),
        "pods": [[people[seed] for seed in pod] for pod in pods.values()],
        "qualified": [people[seed] for seed in progress.qualified],
        "qualified_by": how_the_four_were_chosen(kept=progress.kept) if progress.qualified else None,
        "games": games,
        "unused_results": [_pair(people, *list(game.result)[:2]) for game in progress.unused],
    }


def title_chances(event: Event, people: People, odds: EventOdds) -> list[Row]:
    rows = [
        row | {"p_title": odds.p_title[at], "p_bracket": odds.p_reach[TOP_FOUR][at], "fit_id": odds.fit_id}
        for at, row in enumerate(_entrants(event, people))
    ]
    return sorted(rows, key=lambda row: -row["p_title"])
