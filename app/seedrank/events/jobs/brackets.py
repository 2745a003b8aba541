"""Answers `event bracket` with the matches as they stand, and everyone's chances."""

from contextlib import suppress

from seedrank.core.errors import InputError, SetupError
from seedrank.core.progress import log
from seedrank.core.records import Row
from seedrank.db.queries import fits
from seedrank.events.brackets.odds import bracket_odds
from seedrank.events.brackets.progress import replay
from seedrank.events.jobs.entrants import (
    EventSources,
    People,
    check_results,
    default_league,
    enter,
    people_of,
    reading,
    seed_in_league,
)
from seedrank.events.jobs.named_events import Asked, EventState, open_event
from seedrank.events.jobs.odds import odds_from_fit
from seedrank.events.jobs.progress import progress_of
from seedrank.events.pods.rules import check_entrants
from seedrank.events.pods.strengths import elo_chances
from seedrank.events.records import MatchRow
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import directory


def event_bracket(context: Context, sources: EventSources, asked: Asked) -> Row:
    """Return a bracket's JSON. Odds come from the league's fit, or with files alone from their ratings."""
    state = open_event(context, sources, asked) if sources.name else _unnamed(context, sources, asked)
    progress, people, odds = state.progress, state.people, state.odds
    event = progress.event
    return {
        "league": event.league,
        "event": event.name,
        "format": event.rules.format,
        "best_of": event.rules.best_of,
        "modes": list(event.rules.modes),
        "rules": event.rules.in_words,
        "seeded_by": event.seeded_by,
        "results_from": event.source.kind,
        "since": event.source.since,
        "fit_id": odds and odds.fit_id,
        "champion": progress.champion and {"seed": progress.champion, **people[progress.champion]},
        "entrants": [
            {
                "seed": at + 1,
                **people[at + 1],
                "order_determined": entrant.order_determined,
                "p_title": odds and odds.p_title[at],
                "p_reach": odds and {name: chances[at] for name, chances in odds.p_reach.items()},
            }
            for at, entrant in enumerate(event.entrants)
        ],
        "matches": [_match(each, people) | {"p_win": odds and odds.p_win.get(each.match)} for each in progress.matches],
        "unused_races": [game.race for game in progress.unused if game.race],
    }


def _unnamed(context: Context, sources: EventSources, asked: Asked) -> EventState:
    needed = bool(sources.needs_league or asked.modes) or _is_of_default_league(context, sources)
    with reading(context, sources, needed=needed) as (connection, league):
        event, ratings = enter(connection, league, sources, asked.rules(connection, league))
        check_results(progress := progress_of(connection, event), people := people_of(connection, event), sources)
        if not (connection and league):
            chances = [elo_chances(ratings)] * event.rules.best_of
            return EventState(progress, people, bracket_odds(*replay(event, progress.games), chances))
        fit = fits.current_fit(connection, league.name)
        return EventState(progress, people, odds_from_fit(connection, fit, progress) if fit else None)


def _is_of_default_league(context: Context, sources: EventSources) -> bool:
    """Return whether a file of entrants, given with no --league, is of the default league's racers.

    A file that seeds everyone needs nothing else, so it takes the league only if that can enter them all. Other lists
    take it if it knows any of them, so that a misspelt name is pointed out.
    """
    check_entrants(len(listed := sources.listed()))
    if listed[0].rating is not None:
        return False
    seeded = all(each.seed for each in listed)
    try:
        with context.database.snapshot() as connection:
            if not (league := default_league(context, connection)):
                return False
            if not seeded:
                racers = directory(connection, league)
                return sources.allow_new or any(racers.find(each.name) for each in listed)
            with suppress(InputError):
                return bool(seed_in_league(connection, league, listed, allow_new=sources.allow_new, by_points=False))
    except SetupError as error:
        if not seeded:
            raise
        log(f"{error} The bracket is drawn from the file alone.")
    return False


def _match(match: MatchRow, people: People) -> Row:
    row = {name: value for name, value in vars(match).items() if name != "pod"}
    for seed, racer_id, name in (
        (match.seed, "racer_id", "name"),
        (match.opponent_seed, "opponent_id", "opponent_name"),
        (match.winner_seed, "winner_id", "winner_name"),
    ):
        row |= {racer_id: seed and people[seed]["racer_id"], name: seed and people[seed]["name"]}
    return row
