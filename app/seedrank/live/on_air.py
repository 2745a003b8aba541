"""Decides which room an overlay shows when it follows racers or an event.

The choice rests on the moment alone and keeps no state, so every viewer, and a restarted service, makes the same one.
"""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta

from seedrank.live.records import Attendance, Roster
from seedrank.live.timelines import OVER

RESULT_SHOWN_FOR = timedelta(minutes=2)
# A result gives way sooner to a room that was already waiting its turn.
RESULT_HOLDS_UP_FOR = timedelta(seconds=20)


def room_on_air(
    rooms: Mapping[str, Attendance],
    is_wanted: Callable[[str, Roster], bool],
    at: datetime,
    followed: Collection[str] = (),
) -> str | None:
    """Return the wanted room that opened first and has not ended, or the one whose result is still to be shown.

    A room in which the `followed` racers all have their results gives way to one in which they have yet to race.
    """

    def wanted_at(moment: datetime) -> list[str]:
        rosters = {name: room.roster_at(moment) for name, room in rooms.items()}
        order = [
            (bool(followed) and roster.with_results.issuperset(followed), rooms[name].opened_at, name)
            for name, roster in rosters.items()
            if roster and roster.state not in OVER and is_wanted(name, roster)
        ]
        return [name for *_, name in sorted(order)]

    waiting = wanted_at(at)
    rosters = {name: room.roster_at(at) for name, room in rooms.items()}
    ends = [(roster.at, name) for name, roster in rosters.items() if roster and roster.state == "finished"]
    for ended_at, name in sorted(ends, reverse=True):
        if at >= ended_at + (RESULT_HOLDS_UP_FOR if waiting else RESULT_SHOWN_FOR):
            break
        before = wanted_at(ended_at - timedelta.resolution)
        if before[:1] == [name] and (not waiting or waiting[0] in before):
            return name
    return waiting[0] if waiting else None
