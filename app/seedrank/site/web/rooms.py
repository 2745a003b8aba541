"""Open rooms as the service last told of them. A visitor can only ask for one that it has found by itself."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from seedrank.live.records import OpenRoom, RoomOdds, ServiceState
from seedrank.live.timelines import OVER
from seedrank.site.web.faults import SITE_DOWN, RefusedError
from seedrank.site.web.reads import Reads

_WAIT_SECONDS = 8.0
# In intervals between two readings of a room.
_STALE_TURNS = 6
_STARTING = "The service is still looking for open rooms. Ask again in a moment."


@dataclass(frozen=True)
class Watched:
    room: OpenRoom
    odds: RoomOdds
    fresh_for: timedelta

    def is_stale(self, at: datetime) -> bool:
        return self.room.state not in OVER and (not self.room.checked_at or at > self.room.checked_at + self.fresh_for)


async def open_rooms(reads: Reads) -> tuple[list[OpenRoom], bool]:
    """Running ones first; and whether the site could be read."""
    await reads.checksums()
    service = await reads.service_state(lambda each: None not in each.reachable.values(), _WAIT_SECONDS, _STARTING)
    rooms = (room for room in service.rooms.values() if room.state not in OVER)
    return sorted(rooms, key=lambda room: (room.state != "in_progress", room.name)), all(service.reachable.values())


async def watch(reads: Reads, category: str, slug: str) -> Watched:
    name, withheld = f"{category.lower()}/{slug}", (await reads.checksums()).withheld

    def is_settled(service: ServiceState) -> bool:
        reachable = service.reachable.get(category.lower(), True)
        if name not in service.rooms:
            return reachable is not None
        reads.link.watch(name)
        is_current = service.odds_withheld in (withheld, reads.link.withheld)
        return is_current if service.odds.get(name) else reachable is False

    service = await reads.service_state(
        is_settled, _WAIT_SECONDS, "This room's odds are not ready. Ask again in a moment."
    )
    if (room := service.rooms.get(name)) and (odds := service.odds.get(name)):
        return Watched(room, odds, timedelta(seconds=_STALE_TURNS * reads.settings.live_interval_seconds))
    if service.reachable.get(category.lower()) is False:
        raise RefusedError(503, SITE_DOWN)
    raise RefusedError(
        404, f"{name} is not an open, listed room of a category in use. A new one can take a minute to show."
    )
