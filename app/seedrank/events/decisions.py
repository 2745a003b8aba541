"""Works out which of an organiser's decisions hold, and how an event stood at an earlier moment."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from seedrank.events.records import Decision, Event, Game


def in_force(event: Event) -> list[Decision]:
    """Return the decisions that are not undone, less those about an entrant who has been replaced since."""
    standing = [each for each in event.decisions if not each.undone_at]
    replaced = {each.seed: each.number for each in standing if each.kind == "replacement"}
    return [
        each
        for each in standing
        if each.kind == "replacement" or all(each.number > replaced.get(s, 0) for s in (each.seed, each.opponent_seed))
    ]


def withdrawn(event: Event) -> list[int]:
    return sorted(each.seed for each in in_force(event) if each.kind == "withdrawal" and each.seed)


def as_of(event: Event, games: Sequence[Game], at: datetime) -> tuple[Event, list[Game]]:
    """Return an event with the entrants and decisions that it had at a moment, and the games that were known then."""
    entrants, others = list(event.entrants), {each.number: each.other for each in event.decisions}
    # A replacement swaps its two racers when it is entered and again when it is undone, so the swaps are taken back.
    swaps = [
        (moment, each.number, each.seed)
        for each in event.decisions
        for moment in (each.entered_at, each.undone_at)
        if each.kind == "replacement" and each.seed and moment and moment > at
    ]
    for _, number, seed in sorted(swaps, reverse=True):
        entrants[seed - 1], others[number] = others[number] or entrants[seed - 1], entrants[seed - 1]
    decisions = [
        replace(each, undone_at=None, other=others[each.number]) if (each.undone_at or at) > at else each
        for each in event.decisions
        if each.entered_at <= at
    ]
    strangers = {seed for _, _, seed in swaps if entrants[seed - 1] != event.entrants[seed - 1]}
    known = [game for game in games if (game.known_at or at) <= at and not strangers & game.result.keys()]
    return replace(event, entrants=entrants, decisions=decisions), known
