"""What a file's race is to a stored race of the same name: a corrected copy, late results, or another race."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from typing import Literal

from seedrank.core.records import Entry, Race

# The racer that an account is part of.
Person = Callable[[str], str]
# A corrected hour or time zone moves a race by less.
_SAME_OCCASION = timedelta(days=1)


def by_person(race: Race, person: Person) -> dict[str, Entry]:
    return {person(entry.racer_id): entry for entry in race.entries if entry.racer_id}


def relation(stored: Race, found: Race, person: Person) -> Literal["copy", "part", "other"]:
    """A copy keeps most of the racers, or their times under corrected names, or one racer of a duel."""
    before, after = by_person(stored, person), by_person(found, person)
    kept = before.keys() & after.keys()
    new_times = {after[racer].seconds for racer in after.keys() - kept}
    gone = [before[racer] for racer in before.keys() - kept]
    renamed = sum(entry.seconds in new_times for entry in gone if entry.seconds)
    finishes = sum(bool(entry.seconds) for entry in before.values())
    # With no racer in common, an equal time or two is chance.
    renamed = renamed if kept or renamed == finishes else 0
    same_times = renamed + sum(before[racer].seconds == after[racer].seconds for racer in kept if before[racer].seconds)
    moved = abs(found.started_at - stored.started_at) > _SAME_OCCASION
    if moved and (2 * same_times < finishes or not (finishes or kept)):
        return "other"
    staying, lost, new = len(kept) + renamed, len(gone) - renamed, len(after) - len(kept) - renamed
    return "part" if lost and (staying < max(lost, new) or staying == lost > 1) else "copy"


def joined(stored: Race, found: Race, person: Person) -> Race:
    """With the stored entries too. Of a racer who is in both, the file's entry stands."""
    again = by_person(found, person)
    kept = [entry for entry in stored.entries if not (entry.racer_id and person(entry.racer_id) in again)]
    return replace(
        found,
        started_at=min(stored.started_at, found.started_at),
        entries=placed([*kept, *found.entries]),
        seeds=found.seeds or stored.seeds,
        version=found.version or stored.version,
        mode=found.mode or stored.mode,
        reveal_at=found.reveal_at or stored.reveal_at,
    )


def placed(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """In finishing order, with equal times sharing a place."""
    ordered = sorted(entries, key=lambda entry: (entry.seconds is None, entry.seconds or 0, entry.racer_id or ""))
    places: dict[float, int] = {}
    return tuple(
        replace(entry, place=places.setdefault(entry.seconds, place)) if entry.seconds else entry
        for place, entry in enumerate(ordered, 1)
    )
