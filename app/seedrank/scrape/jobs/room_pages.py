"""Reads rooms' pages for the times of forfeits, under a lock of its own so that no sync or fit waits for it.

What a page showed is kept apart from its race, so that replacing an edited race needs no second fetch.
"""

import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from seedrank.core.clock import now
from seedrank.core.errors import SiteError
from seedrank.core.http import NotFoundError, PausedError, SiteClient, UnreachableError
from seedrank.core.progress import log
from seedrank.core.records import Race, Racer, is_erased
from seedrank.core.text import counted
from seedrank.db.queries import races
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.selecting import refresh_selections
from seedrank.leagues.queries import leagues, room_pages
from seedrank.leagues.queries.room_pages import Finding, PageVisit
from seedrank.scrape import queries
from seedrank.scrape.jobs.sync import remember_pause, seed_retry_wait, sites, sync
from seedrank.scrape.records import Tally
from seedrank.scrape.sites import racetime, room_chat

# Each batch makes leagues due for a fit, so a long backfill stores seldom.
BATCH_SECONDS = 300.0
COMMAND_SECONDS = 120.0
_LOADED_AT_ONCE = 200
_FAILURES_THAT_MEAN_DOWN = 3

_Visited = tuple[PageVisit, Sequence[Finding]]


@dataclass
class PageReader:
    """A reader of one category's pages. It raises no fault of the site, and asks for a failed page again later."""

    context: Context
    category: str
    since: datetime | None = None
    # A full sync asks again at once for pages that failed.
    full: bool = False
    stop: threading.Event = field(default_factory=threading.Event)
    _tried: set[str] = field(default_factory=set)

    def due(self) -> list[PageVisit]:
        with self.context.database.snapshot() as connection:
            if queries.load_crawl(connection, self.category).is_paused(now()):
                return []
            due = room_pages.due_pages(connection, self.category, None if self.full else now(), self.since)
        return [each for each in due if each.race not in self._tried]

    def seconds_needed(self, pages: int) -> float:
        rate = self.context.settings.requests_per_second
        return pages / rate if rate else 0

    def read_for_command(self) -> bool:
        """Read pages while someone waits for the command, so that only a full sync works through a long backlog."""
        found = self.read(math.inf if self.full else COMMAND_SECONDS)
        if not self.stop.is_set() and (left := len(self.due())):
            log(f"Forfeit times of {counted(left, 'room')} are left for later syncs. `sync --full` fetches them all.")
        return found

    def read(self, for_seconds: float = math.inf) -> bool:
        """Read and store the pages that are due, and return whether any of them told something."""
        deadline, found = time.monotonic() + for_seconds, False
        if not self.due():
            return False
        with (
            self.context.database.lock(f"room pages of {self.category}", wait=False) as held,
            sites(self.context) as (site, _),
        ):
            while held and not self.stop.is_set() and time.monotonic() < deadline and (due := self.due()):
                if (minutes := min(self.seconds_needed(len(due)), for_seconds) / 60) >= 1:
                    log(f"Reading forfeit times for about {minutes:.0f} min; {counted(len(due), 'room')} to go")
                batch: list[_Visited] = []
                try:
                    batch.extend(self._visits(site, due, min(deadline, time.monotonic() + BATCH_SECONDS)))
                finally:
                    found |= self._save(batch)
        return found

    def _visits(self, site: SiteClient, due: Sequence[PageVisit], deadline: float) -> Iterator[_Visited]:
        failures_in_a_row = 0
        for visit, race, racers in self._with_races(due):
            if self.stop.is_set() or time.monotonic() > deadline:
                return
            try:
                yield replace(visit, failures=0), _findings(site, race, racers)
                failures_in_a_row = 0
            except (UnreachableError, PausedError) as error:
                self._give_up(error)
            except SiteError as error:
                retry_at = now() + seed_retry_wait(visit.failures, not_found=True)
                yield replace(visit, failures=visit.failures + 1, retry_at=retry_at, last_error=str(error)), []
                if (failures_in_a_row := failures_in_a_row + 1) == _FAILURES_THAT_MEAN_DOWN:
                    self._give_up(error)
            self._tried.add(visit.race)

    def _with_races(self, due: Sequence[PageVisit]) -> Iterator[tuple[PageVisit, Race, Mapping[str, Racer]]]:
        for start in range(0, len(due), _LOADED_AT_ONCE):
            visits = {each.race: each for each in due[start : start + _LOADED_AT_ONCE]}
            with self.context.database.snapshot() as connection:
                stored = {
                    race.name: race for race in races.load_races(connection, races.named(visits), corrected=False)
                }
                accounts, _ = races.racers_of(connection, races.named(visits), hidden=True)
            racers = {racer.id: racer for racer in accounts if not is_erased(racer.id)}
            yield from ((visit, stored[name], racers) for name, visit in visits.items() if name in stored)

    def _give_up(self, error: SiteError) -> None:
        self.stop.set()
        log(f"Forfeit times are left for the next sync: {error}")
        remember_pause(self.context, self.category, error)

    def _save(self, batch: Sequence[_Visited]) -> bool:
        found = any(findings for _, findings in batch)
        with self.context.database.changing() as connection:
            room_pages.save_visits(connection, batch)
            if found:
                leagues.mark_stale(connection, category=self.category)
                refresh_selections(connection)
        return found


def sync_with_pages(context: Context, league: str | None, *, since: datetime | None, full: bool) -> dict[str, Tally]:
    tallies = sync(context, league, since=since, full=full)
    for category in tallies:
        PageReader(context, category, since, full).read_for_command()
    return tallies


def _findings(site: SiteClient, race: Race, racers: Mapping[str, Racer]) -> list[Finding]:
    events: Sequence[room_chat.Event] = ()
    with suppress(NotFoundError):
        events = room_chat.fetch_events(site, race.name)
    unready = room_chat.unready_at_start(events, race, racers)
    disqualified = {entry.racer_id for entry in race.entries if entry.status == "dq"} & racers.keys()
    if disqualified - unready.keys():
        # Where the messages do not tell, the room's own rule may.
        with suppress(NotFoundError):
            starters = racetime.fetch_room(site, race.name).starters
            by_rule = {each.racer.id: each.unready for each in starters if each.racer and each.racer.id in disqualified}
            unready = by_rule | unready
    return [
        *(Finding(racer, seconds) for racer, seconds in room_chat.forfeit_times(events, race, racers).items()),
        *(Finding(racer, unready=True) for racer, verdict in unready.items() if verdict),
    ]
