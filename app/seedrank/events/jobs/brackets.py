"""Answers `event bracket` and `event next` with the matches as they stand, and everyone's chances."""

from contextlib import suppress
from functools import partial

from seedrank.core.errors import InputError, SetupError
from seedrank.core.progress import log
from seedrank.core.records import Row
from seedrank.db.queries import fits
from seedrank.events.brackets.odds import bracket_odds
from seedrank.events.brackets.progress import length_in_doubt, replay
from seedrank.events.decisions import in_force, withdrawn
from seedrank.events.jobs.entrants import (
    EventSources,
    SeedFinder,
    check_results,
    default_league,
    enter,
    people_of,
    placed,
    reading,
    require_seed,
    seed_in_league,
)
from seedrank.events.jobs.named_events import Asked, EventState, find_event, open_event, state_of
from seedrank.events.jobs.odds import odds_from_fit
from seedrank.events.jobs.progress import progress_of
from seedrank.events.outlook import NextMatch, next_matches, placings, without_a_match
from seedrank.events.pods.rules import check_entrants
from seedrank.events.pods.strengths import elo_chances
from seedrank.events.queries import events
from seedrank.events.records import Decision, MatchRow
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import directory
from seedrank.leagues.jobs.selecting import refresh_selections


def event_bracket(context: Context, sources: EventSources, asked: Asked) -> Row:
    """Return a bracket's JSON. Odds come from the league's fit, or with files alone from their ratings."""
    return bracket_json(open_event(context, sources, asked) if sources.name else _unnamed(context, sources, asked))


def bracket_json(state: EventState) -> Row:
    progress, people, odds = state.progress, state.people, state.odds
    event = progress.event
    return {
        "league": event.league,
        "event": event.name,
        "format": event.rules.format,
        "best_of": event.rules.best_of,
        "third_place": event.rules.third_place,
        "modes": list(event.rules.modes),
        "rules": event.rules.in_words,
        "seeded_by": event.seeded_by,
        "results_from": event.source.kind,
        "since": event.source.since,
        "fit_id": odds and odds.fit_id,
        "champion": progress.champion and {"seed": progress.champion, **people[progress.champion]},
        "placings": placed(progress, people),
        "entrants": [
            row
            | {
                "order_determined": entrant.order_determined,
                "p_title": odds and odds.p_title[at],
                "p_reach": odds and {name: chances[at] for name, chances in odds.p_reach.items()},
            }
            for at, (entrant, row) in enumerate(zip(event.entrants, outlooks(state), strict=True))
        ],
        "matches": [_match(each, state) for each in progress.matches],
        "decisions": [decision_json(each, state) for each in in_force(event)],
        "unused_races": [game.race for game in progress.unused if game.race],
        "warnings": list(filter(None, [*state.warnings, length_in_doubt(progress)])),
    }


def event_next(context: Context, name: str, racer: str | None, league: str | None) -> list[Row]:
    """Return what one entrant of a stored event does next, or else what each does."""
    with context.database.changing() as connection:
        refresh_selections(connection)
        holder, event_id = find_event(context, connection, name, league)
        find = SeedFinder(connection, events.load_event(connection, event_id).entrants)
    rows = outlooks(state := state_of(context, holder, name))
    if racer is None:
        return rows
    return [rows[require_seed(find, state.people, racer, f"is not an entrant of {state.progress.event.name}") - 1]]


def outlooks(state: EventState) -> list[Row]:
    """Return each entrant by seed, with their next match and a sentence on where they stand."""
    progress, people = state.progress, state.people
    gone, places = withdrawn(progress.event), placings(progress.matches)
    upcoming, rows = next_matches(progress.matches, gone), []
    for seed, person in people.items():
        coming, row = upcoming.get(seed), {"seed": seed, **person, "withdrawn": seed in gone, "place": places.get(seed)}
        if coming:
            what = coming.in_words(lambda other: people[other]["name"])
            status = f"{what}, in match {coming.match.match} ({coming.match.round})"
        else:
            status = without_a_match(progress.matches, seed, places.get(seed), withdrawn=seed in gone)
        rows.append(row | {"next": coming and _next(coming, state), "status": status})
    return rows


def _next(coming: NextMatch, state: EventState) -> Row:
    match, opponent = coming.match, coming.opponent and state.people[coming.opponent]
    p_win = state.odds.p_win.get(match.match) if state.odds else None
    return {
        "match": match.match,
        "round": match.round,
        "best_of": state.progress.event.rules.length_of(match.round),
        "opponent_id": opponent and opponent["racer_id"],
        "opponent_name": opponent and opponent["name"],
        "waits_for": coming.waits_for and coming.waits_for.match,
        "wins": coming.score[0],
        "losses": coming.score[1],
        "p_win": p_win if p_win is None or match.seed == coming.seed else 1 - p_win,
    }


def decision_json(decision: Decision, state: EventState) -> Row:
    pair = decision.seed, decision.opponent_seed
    name, opponent = (state.people[seed]["name"] if seed else None for seed in pair)
    is_met = any((match.match, {*match.seeds}) == (decision.match, {*pair}) for match in state.progress.matches)
    waits = "" if is_met else " (not counted, since they no longer meet there)"
    score = f"{decision.wins}-{decision.losses}" if decision.wins else "by a walkover"
    words = {
        "result": f"{name} beat {opponent} {score}, in match {decision.match}{waits}",
        "withdrawal": f"{name} withdrew",
        "replacement": f"Seed {decision.seed} was replaced, and is now {name}",
        "set aside": f"{decision.race} was set aside",
    }
    facts = {key: getattr(decision, key) for key in ("number", "kind", "entered_at", "undone_at")}
    return facts | {"summary": words[decision.kind]}


def _unnamed(context: Context, sources: EventSources, asked: Asked) -> EventState:
    needed = bool(sources.needs_league or asked.modes) or _is_of_default_league(context, sources)
    with reading(context, sources, needed=needed) as (connection, league):
        event, ratings = enter(connection, league, sources, partial(asked.rules, connection, league))
        check_results(progress := progress_of(connection, event), people := people_of(connection, event), sources)
        if not (connection and league):
            chances = [elo_chances(ratings)] * event.rules.longest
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


def _match(match: MatchRow, state: EventState) -> Row:
    progress, people = state.progress, state.people
    row = {name: value for name, value in vars(match).items() if name != "pod"} | {
        "best_of": progress.event.rules.length_of(match.round),
        "races": [game.race for game in progress.games_of(match.match) if game.race],
        "p_win": state.odds and state.odds.p_win.get(match.match),
    }
    for seed, racer_id, name in (
        (match.seed, "racer_id", "name"),
        (match.opponent_seed, "opponent_id", "opponent_name"),
        (match.winner_seed, "winner_id", "winner_name"),
    ):
        row |= {racer_id: seed and people[seed]["racer_id"], name: seed and people[seed]["name"]}
    return row
