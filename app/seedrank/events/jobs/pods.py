"""An event's standings, pods, pairings and title odds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import Row
from seedrank.db.queries.analyses import Basis, shown_names
from seedrank.events.files.contests import among, read_contests
from seedrank.events.jobs.entrants import EventSources, People, enter, reading
from seedrank.events.jobs.named_events import Asked, open_event
from seedrank.events.jobs.odds import POD_SIMULATIONS, TOP_FOUR, odds_from_fit
from seedrank.events.jobs.progress import Progress, as_contest, as_seeding, games_in_rooms, progress_of
from seedrank.events.pods.pairings import StrengthPrior, pairings
from seedrank.events.pods.standings import standings
from seedrank.events.pods.wording import how_the_four_were_chosen
from seedrank.events.queries.events import Event, EventOdds, Source
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.analyses import RaceChoice, dated_contests, namer, narrowed, save
from seedrank.leagues.jobs.lookup import require_fit
from seedrank.ratings.jobs.games import Games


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
        dated = dated_contests(connection, chosen, races)
    if not dated:
        raise TooLittleDataError(f"{chosen.name} has no counted race{' in those dates' if races else ''}.")
    starts, contests = zip(*dated, strict=True)
    covered = {"race_count": len(starts), "first_race_at": min(starts), "last_race_at": max(starts)}
    rows = [row | covered for row in map(namer(shown), standings(among(contests, shown), min_races))]
    basis = narrowed(context, Basis("event standings", [chosen.name], read_at), races)
    save(context, basis, {"event_standings": rows})
    return rows


def event_pods(context: Context, sources: EventSources, rounds: int | None) -> Row:
    """Every stage so far. The last holds the games to play next, unless there is a champion."""
    if sources.name:
        standing = open_event(context, sources, Asked(pods=True, pod_rounds=rounds))
        return _pods(standing.progress, standing.people)
    with _Unnamed.entered(context, sources, rounds) as (unnamed, _):
        progress = progress_of(None, unnamed.event)
    answer = _pods(progress, unnamed.people)
    unnamed.save("pods", "event_games", answer["games"])
    return answer


def event_pairings(context: Context, sources: EventSources) -> list[Row]:
    with _Unnamed.entered(context, sources) as (unnamed, connection):
        event, prior = unnamed.event, StrengthPrior.of_ratings(unnamed.ratings)
        if connection and unnamed.fit:
            racer_ids = [each.racer_id for each in event.entrants]
            prior = StrengthPrior.of_fit(Games(connection, unnamed.fit, racer_ids).outcomes())
    rows = [
        _pair(unnamed.people, int(row.pop("racer")), int(row.pop("opponent"))) | row
        for row in pairings(as_seeding(event), prior, list(map(as_contest, event.source.results)))
    ]
    unnamed.save("pairings", "event_pairings", rows)
    return rows


def event_odds(context: Context, sources: EventSources, rounds: int | None, simulations: int) -> list[Row]:
    if sources.name:
        standing = open_event(context, sources, Asked(pods=True, pod_rounds=rounds))
        if not (odds := standing.odds) or simulations != POD_SIMULATIONS:
            with context.reading(standing.progress.event.league) as (opened, league):
                odds = odds_from_fit(opened, require_fit(opened, league), standing.progress, simulations)
        return _chances(standing.progress.event, standing.people, odds)
    with _Unnamed.entered(context, sources, rounds, needs_fit=True) as (unnamed, connection):
        assert connection and unnamed.fit
        odds = odds_from_fit(connection, unnamed.fit, progress_of(None, unnamed.event), simulations)
    rows = _chances(unnamed.event, unnamed.people, odds)
    unnamed.save("odds", "event_odds", rows)
    return rows


@dataclass(frozen=True)
class _Unnamed:
    """An event that is seeded afresh by each command. Its league keeps only the latest answer, for the views."""

    context: Context
    sources: EventSources
    read_at: datetime
    event: Event
    ratings: list[float]
    people: People
    fit: Row | None

    @staticmethod
    @contextmanager
    def entered(
        context: Context, sources: EventSources, rounds: int | None = None, *, needs_fit: bool = False
    ) -> Iterator[tuple["_Unnamed", Connection | None]]:
        read_at, asked, fit = now(), Asked(pods=True, pod_rounds=rounds), None
        with reading(context, sources, needed=needs_fit or sources.needs_league) as (connection, league):
            if connection and league:
                fit = require_fit(connection, league)
            event, ratings = enter(connection, league, sources, asked.rules(connection, league))
            if connection and event.source.kind != "file":
                games = games_in_rooms(connection, event, open_rooms=True)
                event = replace(event, source=Source("file", [game.result for game in games]))
            people = People(connection, event.entrants)
            yield _Unnamed(context, sources, read_at, event, ratings, people, fit), connection

    def save(self, command: str, table: str, rows: list[Row]) -> None:
        if self.fit:
            basis = Basis(f"event {command}", [self.fit["league"]], self.read_at, fit_id=self.fit["id"])
            stored = [row | self._accounts(row) for row in rows]
            save(self.context, narrowed(self.context, basis, self.sources.races), {table: stored})

    def _accounts(self, row: Row) -> Row:
        """Hidden racers are stored too, and the views show them as Anonymous."""
        one, other = (self.event.entrants[row.get(name, 1) - 1] for name in ("seeding", "opponent_seeding"))
        return {
            "racer_id": one.racer_id,
            "newcomer": one.newcomer,
            "opponent_id": other.racer_id,
            "opponent_newcomer": other.newcomer,
        }


def _pair(people: People, seed: int, other: int) -> Row:
    opponent = {"opponent_id": people[other]["racer_id"], "opponent_name": people[other]["name"]}
    return {**people[seed], **opponent, "seeding": seed, "opponent_seeding": other}


def _entrants(event: Event, people: People) -> list[Row]:
    seeded = enumerate(event.entrants, 1)
    return [{**people[seed], "seeding": seed, "order_determined": each.order_determined} for seed, each in seeded]


def _pods(progress: Progress, people: People) -> Row:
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
        "entrants": _entrants(progress.event, people),
        "pods": [[people[seed] for seed in pod] for pod in pods.values()],
        "qualified": [people[seed] for seed in progress.qualified],
        "qualified_by": how_the_four_were_chosen(kept=progress.kept) if progress.qualified else None,
        "games": games,
        "unused_results": [_pair(people, *list(game.result)[:2]) for game in progress.unused],
    }


def _chances(event: Event, people: People, odds: EventOdds) -> list[Row]:
    rows = [
        row | {"p_title": odds.p_title[at], "p_bracket": odds.p_reach[TOP_FOUR][at], "fit_id": odds.fit_id}
        for at, row in enumerate(_entrants(event, people))
    ]
    return sorted(rows, key=lambda row: -row["p_title"])
