"""Stores the races of a file or a sheet in a league, unless that would lose results or take in a likely mistake."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.records import MAP_RANDO_CATEGORY, Race, Racer
from seedrank.core.seed_links import seed_links
from seedrank.core.text import short_race
from seedrank.db.queries import races
from seedrank.db.queries.accounts import load_accounts
from seedrank.imports import copies
from seedrank.imports.files.faults import row_error
from seedrank.imports.files.results import oddities
from seedrank.imports.files.results.oddities import Oddity
from seedrank.imports.files.results.races import FileRace
from seedrank.imports.following import Followed, Follower
from seedrank.imports.losses import refuse_shrinkage, still_lost
from seedrank.imports.queries import lost, sheets
from seedrank.imports.queries import stored as imports
from seedrank.imports.records import Imported, Permissions
from seedrank.imports.roster import Roster
from seedrank.leagues.jobs.lookup import directory, source_of
from seedrank.leagues.league import League
from seedrank.leagues.queries import leagues
from seedrank.people.corrections import Correction
from seedrank.people.jobs.enforcing import enforce
from seedrank.people.queries import erasure
from seedrank.people.queries.corrections import add_correction, apply_corrections
from seedrank.people.queries.redaction import redact

_HIDDEN_IN_DOUBT = "A file put this racer in the place of a hidden one."


class Loader:
    """Loads races inside the caller's transaction, which must be rolled back if they are refused."""

    def __init__(self, connection: Connection, league: League, found: Sequence[FileRace], may: Permissions) -> None:
        self._connection, self._league, self._may = connection, league, may
        self._hidden: dict[str, int] = {}
        lost.expire(connection)
        self._read_stored(found)
        former = {key: account.racer.name for key, account in self._roster.accounts.items() if not account.withheld}
        self._followed = self._follow(found)
        self._renamed_racers = {former[key]: name for key, name in self._followed.racers.items() if key in former}
        self._roster.refuse_strangers(found, lambda: directory(connection, league))
        oldest_first = sorted(self._found.items(), key=lambda each: each[1].started_at)
        self._built = {name: copies.as_record(name, race, self._roster) for name, race in oldest_first}
        self._save_roster()
        stored = races.load_races(connection, races.named(self._built), corrected=False)
        self._stored = {race.name: race for race in stored if race.listed}
        self._vanished = {race.name: race for race in stored if not race.listed}
        self._lost = lost.load_entries(connection, league.name)

    def _read_stored(self, found: Sequence[FileRace]) -> None:
        connection, league = self._connection, self._league
        own = races.of_source(None, [league.name])
        self._stored_keys, fields = races.names_of(connection, own), races.fields_of(connection, own)
        keys = copies.race_keys(league.name, found, self._stored_keys, races.masked_races(connection, league.name))
        self._found = {keys[race.name]: race for race in found}
        accounts, last_raced = load_accounts(connection, league.name), races.last_raced(connection, source_of(league))
        entered = {title: fields.get(key, ()) for title, key in keys.items()}
        self._roster = Roster(league, self._may.new, found, accounts, last_raced, entered)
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
            which |= imports.started_around(dates)
        if not may.is_sheet:
            which &= ~races.named(self._of_sheet)
        stored = races.load_races(connection, which & races.of_source(None, [league.name]), corrected=False)
        if not (stored or any(account.withheld for account in self._roster.accounts.values())):
            return Followed()
        entries = lost.load_entries(connection, league.name)
        # Of an import, the races that it does not name stay, and so lose nothing.
        staying = set() if may.is_sheet else {race.name for race in stored if race.listed} - named
        follower = Follower(league.name, self._roster, self._found, stored, entries, staying, moving=moving)
        if may.is_sheet:
            own = [race for race in stored if race.name in self._of_sheet or not race.listed]
            refuse_shrinkage(own, entries, self._found, follower.moves, may.forced, now())
        followed = follower.follow(may.forced, self._stored_keys, partial(imports.count_entries, connection))
        self._save_followed(followed)
        self._read_stored(found)
        return followed

    def _save_followed(self, followed: Followed) -> None:
        connection, league = self._connection, self._league.name
        if new_keys := followed.races | followed.displaced:
            imports.rename_races(connection, league, new_keys)
        for race, heir in followed.heirs.items():
            imports.move_corrections(connection, race, heir)
        races.save_racers(connection, [Racer(key, name) for key, name in followed.racers.items()])
        races.add_other_names(connection, followed.erased_names)
        if followed.to_hide:
            self._save_roster()
            for key in followed.to_hide:
                self._hidden[key] = add_correction(connection, Correction("hide", _HIDDEN_IN_DOUBT, racer_id=key))
            apply_corrections(connection)
        if followed.races or followed.racers:
            leagues.mark_stale(connection, league=league)

    def _save_roster(self) -> None:
        connection, roster = self._connection, self._roster
        races.save_racers(connection, list(roster.named.values()))
        races.save_file_ids(connection, roster.file_ids)
        races.add_other_names(connection, roster.other_names)
        if roster.returning:
            erasure.restore(connection, roster.returning)
            apply_corrections(connection)

    def load(self, usual_seconds: float | None) -> Imported:
        """Store the races, and return what has changed. `usual_seconds` is the league's median finish."""
        connection, league, followed = self._connection, self._league, self._followed
        settled = [self._beside_stored(race) for race in self._built.values()]
        respelt = {race.name for race in settled if any(e.racer_id in followed.racers for e in race.entries)}
        unchanged = dict.fromkeys(name for name in races.compare(connection, settled).unchanged if name not in respelt)
        changed = {race.name: race for race in settled if race.name not in unchanged}
        leaving = {*followed.displaced.values(), *(self._of_sheet - self._built.keys() if self._may.is_sheet else ())}
        removed = [race for race in races.load_races(connection, races.named(leaving), corrected=False) if race.listed]
        lost.mark_vanished(connection, [race.name for race in removed])
        judged = {name: race for name, race in changed.items() if not self._was_accepted(race)}
        forced = self._refuse_oddities(judged, usual_seconds) if judged else []
        if changed:
            races.save_races(connection, list(changed.values()), league.name)
            if league.category == MAP_RANDO_CATEGORY:
                links = {seed for race in self._found.values() for seed in seed_links(race.seed or "")}
                races.queue_seeds(connection, links)
        if imports.keep_order(connection, league.name, list(self._found)) or changed or removed:
            leagues.mark_stale(connection, league=league.name)
        sheets.set_sheet(connection, self._built, league.sheet.key if league.sheet and self._may.is_sheet else None)
        self._remember_losses(changed, removed)
        masked, reveals = redact(connection), {race.name: race.reveal_at or league.reveal_at for race in settled}
        if self._hidden or followed.displaced:
            enforce(connection, self._hidden)
        return Imported(
            league.name,
            added=[masked.get(name, name) for name in changed if name not in self._stored],
            replaced=[masked.get(name, name) for name in changed if name in self._stored],
            unchanged=[masked.get(name, name) for name in unchanged],
            new_racers=self._roster.new_names,
            differences=[
                copies.difference(masked.get(name, name), self._stored.get(name), race, self._roster)
                for name, race in changed.items()
            ],
            lookalikes=self._roster.lookalikes(),
            forced=forced,
            held_until={masked.get(name, name): at for name, at in reveals.items() if at and at > now()},
            removed=[race.name for race in removed],
            renamed_races={old: masked.get(new, new) for old, new in followed.races.items()},
            renamed_racers=self._renamed_racers,
            hidden=list(self._hidden.values()),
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

    def _beside_stored(self, race: Race) -> Race:
        """Return a race as it is to be stored, given the stored race of its name and what is permitted."""
        stored, found = self._stored.get(race.name), self._found[race.name]
        # Losing the column, or the one row that gave the time, must not spoil the race.
        if (earlier := stored or self._vanished.get(race.name)) and not found.reveal_at:
            race = replace(race, reveal_at=earlier.reveal_at)
        if not stored:
            return race
        if race.name in self._of_sheet and not self._may.is_sheet and race != stored:
            raise row_error(found.places, f"the race {found.name!r} follows the league's sheet. Edit it there", "")
        if race.name in self._of_sheet or self._may.stored == "replace":
            return race
        if self._may.stored == "add":
            return copies.joined(stored, race, self._roster)
        copies.refuse_unless_copy(stored, race, found, self._roster)
        return race

    def _refuse_oddities(self, changed: Mapping[str, Race], usual_seconds: float | None) -> list[str]:
        """Refuse likely mistakes in the changed races, and return the words for those that are forced."""
        titles = {self._found[name].name for name in changed}
        odd = [each for each in self._oddities(changed, usual_seconds) if each.race in titles]
        oddities.refuse_unforced(odd, self._may.forced)
        return [each.problem.rpartition(". ")[0] for each in odd]

    def _oddities(self, changed: Mapping[str, Race], usual_seconds: float | None) -> Iterator[Oddity]:
        found, source = list(self._found.values()), source_of(self._league)
        joining = {self._found[name].name: race for name, race in self._stored.items() if self._may.stored == "add"}
        yield from self._followed.doubts
        yield from oddities.slow_times(found, usual_seconds, joining)
        yield from oddities.split_races(found, joining)
        starts = imports.starts_of(self._connection, source & ~races.named(self._found))
        yield from oddities.stray_dates(found, {short_race(name): start for name, start in starts.items()}, now())

        left_out = imports.left_out(self._connection, self._league.name)
        around = source & imports.started_around([race.started_at for race in changed.values()])
        others = races.load_races(self._connection, around & ~races.named(changed), corrected=False)
        counting = [race for race in (*others, *changed.values()) if race.name not in left_out]
        yield from oddities.repeated_races(counting, changed, self._found, self._roster.likeness)
