"""Stores the races of a file or a sheet in a league, unless that would lose results or take in a likely mistake."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.records import MAP_RANDO_CATEGORY, Entry, Race
from seedrank.core.seed_links import seed_links
from seedrank.core.text import counted, day, short_race
from seedrank.db.queries import races
from seedrank.imports.files.faults import row_error
from seedrank.imports.files.results import copies, oddities
from seedrank.imports.files.results.oddities import Oddity
from seedrank.imports.files.results.races import FileEntry, FileRace
from seedrank.imports.files.results.repeats import repeats
from seedrank.imports.jobs.differences import Difference, difference
from seedrank.imports.jobs.losses import refuse_shrinkage, still_lost
from seedrank.imports.jobs.renaming import Followed, Follower
from seedrank.imports.jobs.roster import Roster
from seedrank.imports.queries import lost, sheets
from seedrank.imports.queries import stored as imports
from seedrank.imports.race_names import RaceNames
from seedrank.leagues.jobs.lookup import source_of
from seedrank.leagues.league import League
from seedrank.leagues.queries import leagues
from seedrank.people.jobs.enforcing import enforce
from seedrank.people.queries.redaction import redact

_NAMES_LISTED = 10
_AROUND = timedelta(days=2)


@dataclass(frozen=True)
class Permissions:
    """`stored` is what to do with a stored race of the same name. `forced` says of a race's name that it is true.

    The league's sheet, and it alone, may do anything to the races that came from it.
    """

    new: Sequence[str] = ()
    stored: Literal["add", "replace"] | None = None
    forced: Callable[[str], bool] = lambda race: False
    is_sheet: bool = False


@dataclass
class Imported:
    """Races by key. `lookalikes` has, for a new racer, the names that differ from theirs only in spelling.

    `renamed_races` and `renamed_racers` give the new name by the old. `hidden` has the numbers of the corrections that
    were made to hide new racers who may be hidden ones.
    """

    league: str
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    new_racers: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    lookalikes: dict[str, list[str]] = field(default_factory=dict)
    forced: list[str] = field(default_factory=list)
    held_until: dict[str, datetime] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    renamed_races: dict[str, str] = field(default_factory=dict)
    renamed_racers: dict[str, str] = field(default_factory=dict)
    hidden: list[int] = field(default_factory=list)


class Loader:
    """Works inside the caller's transaction, which a refusal must roll back."""

    def __init__(self, connection: Connection, league: League, found: Sequence[FileRace], may: Permissions) -> None:
        self._connection, self._league, self._may = connection, league, may
        lost.expire(connection)
        self._read_stored(found)
        former = {key: account.racer.name for key, account in self._roster.accounts.items() if not account.withheld}
        self._followed = self._follow(found)
        self._renamed_racers = {former[key]: name for key, name in self._followed.racers.items() if key in former}
        self._roster.refuse_strangers(found)
        oldest_first = sorted(self._found.items(), key=lambda each: each[1].started_at)
        self._built = {name: self._build(name, race) for name, race in oldest_first}
        self._roster.save()
        stored = races.load_races(connection, races.named(self._built), corrected=False)
        self._stored = {race.name: race for race in stored if race.listed}
        self._vanished = {race.name: race for race in stored if not race.listed}
        self._lost = lost.load_entries(connection, league.name)

    def _read_stored(self, found: Sequence[FileRace]) -> None:
        connection, league = self._connection, self._league
        names = RaceNames(connection, league.name)
        self._found = {names.of(race.name): race for race in found}
        self._roster = Roster(connection, league, self._may.new, found, names)
        of_sheet = sheets.from_sheet(league.name, league.sheet.key) if league.sheet else None
        self._of_sheet = set() if of_sheet is None else set(races.names_of(connection, of_sheet))

    def _follow(self, found: Sequence[FileRace]) -> Followed:
        """Carry over what the file has renamed. Only a sheet or `--replace` may move a race to another name."""
        connection, league, may = self._connection, self._league, self._may
        named = set() if may.stored == "add" else set(self._found)
        which = races.named(named | self._of_sheet if may.is_sheet else named)
        if moving := may.is_sheet or may.stored == "replace":
            which |= races.vanished()
        # A race that --force accepts as a repeat of another is a second race, and not that one renamed.
        if may.stored == "replace" and (dates := [race.started_at for race in found if not may.forced(race.name)]):
            which |= imports.started_between(min(dates) - _AROUND, max(dates) + _AROUND)
        if not may.is_sheet:
            which &= ~races.named(self._of_sheet)
        stored = races.load_races(connection, which & races.of_source(None, [league.name]), corrected=False)
        if not (stored or any(account.withheld for account in self._roster.accounts.values())):
            return Followed()
        entries = lost.load_entries(connection, league.name)
        # Of an import, the races that it does not name stay, and so lose nothing.
        staying = set() if may.is_sheet else {race.name for race in stored if race.listed} - named
        follower = Follower(connection, league, self._roster, self._found, stored, entries, staying, moving=moving)
        if may.is_sheet:
            own = [race for race in stored if race.name in self._of_sheet or not race.listed]
            refuse_shrinkage(own, entries, self._found, follower.moves, may.forced)
        followed = follower.follow(may.forced)
        self._read_stored(found)
        return followed

    def load(self, usual_seconds: float | None) -> Imported:
        connection, league, followed = self._connection, self._league, self._followed
        settled = [self._beside_stored(race) for race in self._built.values()]
        respelt = {race.name for race in settled if any(e.racer_id in followed.racers for e in race.entries)}
        unchanged = dict.fromkeys(name for name in races.compare(connection, settled).unchanged if name not in respelt)
        changed = {race.name: race for race in settled if race.name not in unchanged}
        leaving = {*followed.displaced, *(self._of_sheet - self._built.keys() if self._may.is_sheet else ())}
        removed = [race for race in races.load_races(connection, races.named(leaving), corrected=False) if race.listed]
        lost.mark_vanished(connection, [race.name for race in removed])
        judged = {name: race for name, race in changed.items() if not self._was_accepted(race)}
        forced = self._refuse_oddities(judged, usual_seconds) if judged else []
        if changed:
            races.save_races(connection, list(changed.values()), league.name)
            if league.category == MAP_RANDO_CATEGORY:
                links = {seed for race in self._found.values() for seed in seed_links(race.seed or "")}
                races.queue_seeds(connection, links)
        if changed or removed:
            leagues.mark_stale(connection, league=league.name)
        sheets.set_sheet(connection, self._built, league.sheet.key if league.sheet and self._may.is_sheet else None)
        self._remember_losses(changed, removed)
        masked, reveals = redact(connection), {race.name: race.reveal_at or league.reveal_at for race in settled}
        if followed.hidden or followed.displaced:
            enforce(connection, followed.hidden)
        return Imported(
            league.name,
            added=[masked.get(name, name) for name in changed if name not in self._stored],
            replaced=[masked.get(name, name) for name in changed if name in self._stored],
            unchanged=[masked.get(name, name) for name in unchanged],
            new_racers=self._roster.new_names,
            differences=[
                difference(masked.get(name, name), self._stored.get(name), race, self._roster)
                for name, race in changed.items()
            ],
            lookalikes=self._roster.lookalikes(),
            forced=forced,
            held_until={masked.get(name, name): at for name, at in reveals.items() if at and at > now()},
            removed=[race.name for race in removed],
            renamed_races={old: masked.get(new, new) for old, new in followed.races.items()},
            renamed_racers=self._renamed_racers,
            hidden=list(followed.hidden.values()),
        )

    def _was_accepted(self, race: Race) -> bool:
        """Say whether its results were judged before: it only has a racer respelt, or it vanished and is back."""
        if race == self._stored.get(race.name):
            return True
        if race.name not in self._vanished or self._vanished[race.name].started_at != race.started_at:
            return False
        had = Counter((entry.status, entry.seconds) for entry in self._lost.get(race.name, ()))
        return Counter((entry.status, entry.seconds) for entry in race.entries) <= had

    def _remember_losses(self, changed: Mapping[str, Race], removed: Sequence[Race]) -> None:
        before = {name: self._stored[name].entries for name in changed if name in self._stored}
        before |= {race.name: race.entries for race in removed}
        entries = {
            name: still_lost(self._lost.get(name, ()), before.get(name, ()), changed.get(name), now())
            for name in {*before, *(changed.keys() & self._lost.keys())}
        }
        lost.save_entries(self._connection, entries)
        names = imports.forget_unused(
            self._connection, {e.racer_id for each in before.values() for e in each if e.racer_id}
        )
        lost.save_names(self._connection, self._league.name, names, now())

    def _build(self, name: str, race: FileRace) -> Race:
        entries, first_rows = [], dict[str, FileEntry]()
        for entry in race.entries:
            racer_id = self._roster.racer_id(entry, race)
            if (first := first_rows.setdefault(self._roster.person(racer_id), entry)) is not entry:
                there = f"row {first.row.line}" + (f" of {first.row.file}" if first.row.file != entry.row.file else "")
                mend = "Delete one row, or give each race a name of its own"
                raise entry.row.error(
                    f"{entry.racer!r} is in the race {race.name!r} twice, here and in {there}. {mend}",
                    f"its racer is in its race twice, here and in {there}. {mend}",
                )
            entries.append(Entry(racer_id, entry.status, entry.seconds, forfeit_seconds=entry.forfeit_seconds))
        linked = seed_links(race.seed or "") or ((re.sub(r"\s+", " ", race.seed),) if race.seed else ())
        return Race(
            name,
            race.started_at,
            copies.placed(entries),
            seeds=linked,
            version=race.version,
            mode=race.mode,
            reveal_at=race.reveal_at,
        )

    def _beside_stored(self, race: Race) -> Race:
        stored, person = self._stored.get(race.name), self._roster.person
        found = self._found[race.name]
        # A copy that lacks the column must not spoil the race.
        if (earlier := stored or self._vanished.get(race.name)) and not found.times_reveal:
            race = replace(race, reveal_at=earlier.reveal_at)
        if not stored:
            return race
        if race.name in self._of_sheet and not self._may.is_sheet and race != stored:
            raise row_error(found.places, f"the race {found.name!r} follows the league's sheet. Edit it there", "")
        if race.name in self._of_sheet or self._may.stored == "replace":
            return race
        if self._may.stored == "add":
            return copies.joined(stored, race, person)
        if (relation := copies.relation(stored, race, person)) == "copy":
            return race
        if relation == "other":
            problem = f"a race {found.name!r} of {day(stored.started_at)} is stored, and this one would erase it"
        else:
            gone = difference(race.name, stored, race, self._roster).gone
            listed = ", ".join(entry.racer for entry in gone[:_NAMES_LISTED]) + ", ..." * (len(gone) > _NAMES_LISTED)
            problem = f"these would erase {counted(len(gone), 'stored result')} of the race {found.name!r} ({listed})"
        ways = "Give another race another name, join late results with --add, or start the race afresh with --replace"
        public = "an imported race of that name has other results. Rename this one, or `seedrank drop` that one"
        raise row_error(found.places, f"{problem}. {ways}", public)

    def _refuse_oddities(self, changed: Mapping[str, Race], usual_seconds: float | None) -> list[str]:
        """Returns those that are forced. What is stored already was accepted then, and is not judged again."""
        titles = {self._found[name].name for name in changed}
        odd = [each for each in self._oddities(changed, usual_seconds) if each.race in titles]
        if refused := [each for each in odd if not self._may.forced(each.race)]:
            first = refused[0]
            alike = [each for each in refused if each.public == first.public]
            more = f" {counted(len(refused) - len(alike), 'other doubt')} would follow." * (len(alike) < len(refused))
            raise row_error(
                (place for each in alike for place in each.places),
                f"{first.problem}, or add --force if it is true.{more}",
                f"{first.public}, or list the race in the key `force` if it is true",
            )
        return [each.problem.rpartition(". ")[0] for each in odd]

    def _oddities(self, changed: Mapping[str, Race], usual_seconds: float | None) -> Iterator[Oddity]:
        found, source = list(self._found.values()), source_of(self._league)
        joining = {self._found[name].name: race for name, race in self._stored.items() if self._may.stored == "add"}
        yield from self._followed.doubts
        yield from oddities.slow_times(found, usual_seconds, joining)
        yield from oddities.split_races(found, joining)
        starts = imports.starts_of(self._connection, source & ~races.named(self._found))
        yield from oddities.stray_dates(found, {short_race(name): start for name, start in starts.items()}, now())

        dates, left_out = (
            [race.started_at for race in changed.values()],
            imports.left_out(self._connection, self._league.name),
        )
        around = source & imports.started_between(min(dates) - _AROUND, max(dates) + _AROUND)
        others = races.load_races(self._connection, around & ~races.named(changed), corrected=False)
        counting = [race for race in (*others, *changed.values()) if race.name not in left_out]
        for race, twin in repeats(counting, changed, self._roster.likeness):
            typed, kind = self._found[race.name], "room" if twin.category else "race"
            same = f"repeats the results of the {kind} {short_race(twin.name)!r} of {day(twin.started_at)}"
            if twin.category:
                same += ", whose results count once unless you run `seedrank correct include`"
            places = typed.places + (self._found[twin.name].places if twin.name in self._found else [])
            public = f"a race repeats the results of a {kind} of that day. Leave one out"
            yield Oddity(typed.name, places, f"the race {typed.name!r} {same}. Leave one out", public)
