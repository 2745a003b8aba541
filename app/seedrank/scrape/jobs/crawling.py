"""Reads a category's listing until the stored races agree with it.

Every listed race is stored, and leagues select among them later, so that changing a league needs no request.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from seedrank.core.clock import now
from seedrank.core.errors import SiteError
from seedrank.core.http import PausedError, SiteClient, UnreachableError
from seedrank.core.progress import log, task
from seedrank.core.records import Entry, Race, Racer
from seedrank.db.queries import races
from seedrank.leagues.context import Context
from seedrank.leagues.queries import leagues
from seedrank.people.jobs.enforcing import save_accounts
from seedrank.people.queries import erasure
from seedrank.scrape import queries
from seedrank.scrape.jobs import departures
from seedrank.scrape.jobs.room_modes import ModeRules
from seedrank.scrape.records import Tally
from seedrank.scrape.sites import racetime
from seedrank.scrape.sites.racetime import FULL_PAGE, SMALL_PAGE, Page, Room

FULL_CRAWL_EVERY = timedelta(days=1)
MOST_ROOMS_CHECKED = 50
MOST_PAGES = 5000


@dataclass
class Crawler:
    """One crawl. The listing is newest first and its pages are offsets, so progress is kept as a span of end times."""

    context: Context
    site: SiteClient
    category: str
    since: datetime | None
    # This is called after each page of a backfill, with the number of pages still to read.
    on_backfill: Callable[[int], None]
    modes: ModeRules
    tally: Tally = field(default_factory=Tally)
    _seen: set[str] = field(default_factory=set)
    _asked: set[str] = field(default_factory=set)
    _named: set[str] = field(default_factory=set)

    def crawl(self, *, full: bool, poll: bool) -> None:
        state = self._state()
        complete = state.reached_end and not self.since
        full = full or (complete and not (state.last_full_at and now() < state.last_full_at + FULL_CRAWL_EVERY))
        if poll and complete and not full and self._nothing_new(state):
            return
        page, number = self._read_newest(state, full)
        if number < page.last_page and not state.reached_end and not self._passed_since(page):
            page = self._resume_backfill(number)
        elif not full and state.reached_end and number < page.last_page and self._gap(page) != state.count_gap:
            # A race has appeared or left somewhere in the past.
            page, _ = self._read_newest(self._state(), full=True)
        if full:
            self._check_withdrawn()
        if not self.since:
            self._save_state(count_gap=self._gap(page))

    def _nothing_new(self, state: queries.Crawl) -> bool:
        page = self._fetch(1, SMALL_PAGE)
        with self.context.database.transaction() as connection:
            changed = races.compare(connection, page.races) or races.renamed(connection, page.racers)
        return not changed and self._gap(page) == state.count_gap

    def _read_newest(self, state: queries.Crawl, full: bool) -> tuple[Page, int]:
        """Read from the top until a page reaches known races and changes none. Return that page and its number."""
        number, page = 1, self._fetch(1)
        newest, known_to = _ends(page)[0], state.newest_ended_at
        if not known_to:
            self._announce(page)
        with task(f"Reading the races of {self.category}", page.last_page if full or not known_to else 1) as advance:
            while True:
                revised = self._store(page)
                advance()
                oldest = _ends(page)[1]
                if not known_to and oldest:
                    self._save_state(newest_ended_at=newest, oldest_ended_at=max(oldest, self.since or oldest))
                    self.on_backfill(page.last_page - number)
                caught_up = known_to and oldest and oldest < known_to and not (full or revised)
                if caught_up or number >= page.last_page or self._passed_since(page):
                    break
                number, page = number + 1, self._fetch(number + 1)
        at_end = number >= page.last_page
        left_a_gap = self.since and known_to and self.since > known_to
        if newest and not left_a_gap:
            self._save_state(newest_ended_at=newest)
        if at_end and not self._passed_since(page):
            self._save_state(reached_end=True, last_full_at=now())
        read_back_to = max(filter(None, [oldest, self.since]), default=now())
        self._check_missing(None if at_end and not self.since else read_back_to)
        return page, number

    def _resume_backfill(self, after: int) -> Page:
        oldest = self._state().oldest_ended_at
        with self.context.database.transaction() as connection:
            known = len(races.listed_since(connection, self.category, oldest))
        number = max(after + 1, known // FULL_PAGE + 1)
        page = self._fetch(number)
        # Races that left the listing meanwhile moved the rest up, so step back until the page joins what is stored.
        while number > after + 1 and oldest and (_ends(page)[0] or oldest) <= oldest:
            number, page = number - 1, self._fetch(number - 1)
        with task(f"Reading older races of {self.category}", page.last_page - number + 1) as advance:
            while True:
                self._store(page)
                advance()
                if reached := _ends(page)[1]:
                    self._save_state(oldest_ended_at=max(reached, self.since or reached))
                if self._passed_since(page):
                    return page
                if number >= page.last_page:
                    self._save_state(reached_end=True, last_full_at=now())
                    return page
                self.on_backfill(page.last_page - number)
                number, page = number + 1, self._fetch(number + 1)

    def _fetch(self, number: int, size: int = FULL_PAGE) -> Page:
        page = racetime.fetch_page(self.site, self.category, number, size)
        if page.last_page > MOST_PAGES * FULL_PAGE // size:
            raise SiteError(f"The listing of {self.category} is over the limit of {MOST_PAGES * FULL_PAGE} races.")
        if not page.races and len(page.unreadable) > 1:
            fault = next(iter(page.unreadable.values()))
            raise SiteError(f"No race on page {number} of {self.category} can be read ({fault}). Has the site changed?")
        is_empty = not (page.races or page.unreadable)
        if is_empty and (page.count > (number - 1) * size or (number == 1 and self._listed())):
            raise SiteError(f"{self.site.host} gave an empty listing of {self.category}. Nothing was withdrawn.")
        return page

    def _store(self, page: Page) -> bool:
        """Store a page's races, and return whether that changed one that was stored already."""
        wanted = [race for race in page.races if not self.since or (race.ended_at or race.started_at) >= self.since]
        self._seen |= {*(race.name for race in page.races), *page.unreadable}
        changes = self._save(wanted, page.racers, page.unreadable, info=page.info)
        self.tally.added += len(changes.added)
        self.tally.changed += len(changes.changed)
        self.tally.unreadable += len(page.unreadable)
        return bool(changes.changed)

    def _save(
        self,
        found: Sequence[Race],
        racers: Sequence[Racer],
        unreadable: dict[str, str],
        unfinished: Mapping[str, departures.Field] | None = None,
        info: Mapping[str, str] | None = None,
    ) -> races.Changes:
        """Store races. `unfinished` has the fields of rooms cancelled with no result, and `info` has rooms' text."""
        present = {entry.racer_id for race in found for entry in race.entries if entry.racer_id}
        unnamed = present - self._named
        fields = {race.name: race.entries for race in found} | dict(unfinished or {})
        deleted = departures.find_deleted(self.context, fields, lambda name: _field(self._ask(name)))
        with self.context.database.changing() as connection:
            queries.save_unreadable(connection, self.category, unreadable, (race.name for race in found))
            # The first name seen in a crawl is that of the racer's newest race.
            save_accounts(connection, [racer for racer in racers if racer.id in unnamed])
            changes = races.compare(connection, found)
            self._named |= present
            if changes or deleted:
                leagues.mark_stale(connection, category=self.category)
                differing = {*changes.added, *changes.changed}
                self._named -= departures.save_races(connection, [r for r in found if r.name in differing], deleted)
            self.modes.match(connection, found, info or {})
        return changes

    def _save_room(self, room: Room) -> None:
        if room.race:
            # A cancelled room has no end time of its own.
            race = replace(room.race, ended_at=room.race.ended_at or room.race.started_at)
            racers = [starter.racer for starter in room.starters if starter.racer]
            self._save([race], racers, {}, info={room.name: room.info})
        elif starters := _field(room):
            self._save([], [], {}, {room.name: starters})

    def _check_withdrawn(self) -> None:
        with self.context.database.transaction() as connection:
            rooms = [name for name in erasure.last_rooms(connection, self.category) if name not in self._asked]
        for name in random.sample(rooms, min(len(rooms), MOST_ROOMS_CHECKED)):
            if (room := self._ask(name)) and not room.listed:
                self._save_room(room)

    def _check_missing(self, ended_after: datetime | None) -> None:
        """Withdraw each race that the listing lacks if its own room agrees. Pages shift, so absence proves nothing."""
        with self.context.database.transaction() as connection:
            expected = races.listed_since(connection, self.category, ended_after)
        missing = [name for name in expected if name not in self._seen]
        if len(missing) > max(len(expected) / 2, 2):
            log(f"The listing of {self.category} lacks {len(missing)} stored races, too many to believe")
            return
        for name in random.sample(missing, min(len(missing), MOST_ROOMS_CHECKED)):
            if not (room := self._ask(name, is_missing=True)):
                continue
            self._asked.add(name)
            self._save_room(room)
            if not room.listed:
                self.tally.withdrawn += 1
                with self.context.database.changing() as connection:
                    races.withdraw(connection, name)
                    leagues.mark_stale(connection, category=self.category)

    def _ask(self, name: str, *, is_missing: bool = False) -> Room | None:
        """Fetch a room, or return None if it gives no answer, which is no evidence either way."""
        try:
            room = racetime.fetch_room(self.site, name)
        except (UnreachableError, PausedError):
            raise
        except SiteError as error:
            if is_missing:
                self._save([], [], {name: f"It has left the listing, but its room cannot be read: {error}"})
            return None
        return room if room.name == name else None

    def _announce(self, page: Page) -> None:
        seconds = page.last_page * self.site.seconds_per_request
        seeds = page.count * sum(len(race.seeds) for race in page.races) // max(len(page.races), 1)
        if not self.since and page.count:
            minutes = (seconds + seeds * self.site.seconds_per_request) / 60
            pace = f"about {minutes:.0f} minutes" if minutes >= 1.5 else "about a minute or less"
            log(
                f"First sync of {self.category}: {page.count} races and about {seeds} seed pages will take {pace}. "
                "It goes newest first and resumes if stopped; --since DATE shortens it."
            )

    def _passed_since(self, page: Page) -> bool:
        oldest = _ends(page)[1]
        return bool(self.since and oldest and oldest < self.since)

    def _gap(self, page: Page) -> int:
        return page.count - self._listed()

    def _listed(self) -> int:
        with self.context.database.transaction() as connection:
            return races.count_listed(connection, self.category)

    def _state(self) -> queries.Crawl:
        with self.context.database.transaction() as connection:
            return queries.load_crawl(connection, self.category)

    def _save_state(self, **changes: object) -> None:
        with self.context.database.transaction() as connection:
            queries.save_crawl(connection, self.category, **changes)


def _field(room: Room | None) -> list[Entry] | None:
    """Return a room's entries, or None until it is over, since a running room may hide its entrants."""
    if not room or room.state not in ("finished", "cancelled"):
        return None
    return [Entry(each.racer.id if each.racer else None, each.status or "dnf", each.seconds) for each in room.starters]


def _ends(page: Page) -> tuple[datetime | None, datetime | None]:
    """Return when the page's newest and oldest races ended."""
    ends = [race.ended_at for race in page.races if race.ended_at]
    return max(ends, default=None), min(ends, default=None)
