"""Works out what a room looked like at each moment, so that a delayed stream is shown nothing early.

A room's past is rebuilt and never stored, so there is nothing to erase. The server applies an overlay's delay, so no
spoiler reaches a browser.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from seedrank.scrape.sites.racetime import Room, RoomEntrant

LONGEST_DELAY = timedelta(hours=1)
ALWAYS = datetime(2000, 1, 1, tzinfo=UTC)
OVER = ("finished", "cancelled", "partitioned")
# The site's clock may be behind ours, and a result that is dated by it must not show early.
CLOCK_MARGIN = timedelta(seconds=2)
_STEP, _MOST_STEPS = timedelta(minutes=5), 72


@dataclass(frozen=True)
class Sighting:
    """A room as it stood from `at` on."""

    at: datetime
    room: Room


Timeline = tuple[Sighting, ...]


def rewound(room: Room, seen_at: datetime, forfeits: Mapping[str, float]) -> Timeline:
    """Rebuild the past of a room first seen late. An undated result dates from the room's end, or `seen_at`."""
    if not (start := room.started_at) or room.state not in ("in_progress", "finished", "cancelled"):
        return (Sighting(ALWAYS, room),)

    ended_at = room.race and room.race.ended_at
    complete_at = min(ended_at + CLOCK_MARGIN, seen_at) if ended_at and room.state != "in_progress" else seen_at

    def known_at(entrant: RoomEntrant) -> datetime:
        seconds = entrant.seconds or (entrant.racer and forfeits.get(entrant.racer.id))
        return min(start + timedelta(seconds=seconds) + CLOCK_MARGIN, seen_at) if seconds else complete_at

    def as_at(at: datetime, state: str) -> Sighting:
        starters = [
            each if each.unready or known_at(each) <= at < seen_at else replace(each, status=None, seconds=None)
            for each in ([] if room.disguises else room.starters)
        ]
        return Sighting(at, replace(room, state=state, starters=starters, race=None, hides_entrants=room.disguises))

    results = {known_at(each) for each in room.starters if each.status and not each.unready}
    latest = min(max([start if room.state == "in_progress" else complete_at, *results]), seen_at)
    earlier = (as_at(at, "in_progress") for at in sorted({start, *results}) if at < latest)
    return as_at(ALWAYS, "open"), *earlier, Sighting(latest, room)


def extended(timeline: Timeline, room: Room, seen_at: datetime) -> Timeline:
    """Add a room to its timeline if it has changed, and drop the sightings outside the race that no delay reaches."""
    if _standing(room) == _standing(timeline[-1].room):
        return timeline
    later = (*timeline[1:], Sighting(max(seen_at, timeline[-1].at + timedelta.resolution), room))
    kept = (
        each
        for each, following in zip(timeline, later, strict=True)
        if each.room.state == "in_progress" or following.at > seen_at - LONGEST_DELAY
    )
    return *kept, later[-1]


def room_at(timeline: Timeline, at: datetime) -> Room:
    return next((each for each in reversed(timeline) if each.at <= at), timeline[0]).room


def moments(timeline: Timeline, until: datetime) -> set[datetime]:
    """Return the moments that need odds: each change, and steps while the race runs, since the clock moves odds too."""
    last_step = until - (until - ALWAYS) % _STEP
    steps = (last_step - n * _STEP for n in range(_MOST_STEPS))
    running = {at for at in steps if at >= timeline[0].at and room_at(timeline, at).state == "in_progress"}
    return running | {each.at for each in timeline}


def _standing(room: Room) -> tuple[Room, Mapping[RoomEntrant, int]]:
    """Return a room in a form that ignores its order of entrants, which the site changes from request to request."""
    return replace(room, starters=(), race=None), Counter(room.starters)
