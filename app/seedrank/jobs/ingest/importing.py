"""Loads a results file into a league, all of it or nothing."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import Connection

from seedrank.clock import now
from seedrank.errors import InputError
from seedrank.jobs.context import Context
from seedrank.jobs.fits.scoring import score_arrivals
from seedrank.jobs.lookup import source_of
from seedrank.jobs.selecting import check_config, refresh_selections, save_leagues, stored_leagues
from seedrank.leagues.league import League
from seedrank.leagues.names import Directory, full_name
from seedrank.records import MAP_RANDO_CATEGORY, Entry, Race, Racer, fold
from seedrank.sources.maprando import seed_links
from seedrank.sources.results_file import FileEntry, FileRace, read_results
from seedrank.store import leagues, races


@dataclass(frozen=True)
class Imported:
    league: str
    added: list[str]
    replaced: list[str]
    unchanged: list[str]
    new_racers: list[str]


def import_results(context: Context, path: Path, name: str, new: Sequence[str] = ()) -> Imported:
    """Replaces each race that the file names. In a scraped league, names must be known racers or be listed in `new`."""
    config, found = context.config(), read_results(path, now())
    check_config(config)
    with context.database.changing() as connection:
        known = stored_leagues(connection) | {league.name: league for league in config.leagues}
        league = next((each for each in known.values() if fold(each.name) == fold(name)), None) or _new_league(name)
        save_leagues(connection, [league])
        roster = _Roster(connection, league, new, found)
        stored = {fold(race): race for race in races.names_of(connection, races.of_source(None, [league.name]))}
        built = [_race(league, race, roster, stored) for race in sorted(found, key=lambda race: race.started_at)]
        races.save_racers(connection, list(roster.named.values()))
        changes = races.compare(connection, built)
        if differing := {*changes.added, *changes.changed}:
            races.save_races(connection, [race for race in built if race.name in differing], league.name)
            if league.category == MAP_RANDO_CATEGORY:
                races.queue_seeds(connection, {seed for race in found for seed in seed_links(race.seed or "")})
            leagues.mark_stale(connection, league=league.name)
        save_leagues(connection, config.named)
        refresh_selections(connection)
    score_arrivals(context)
    return Imported(league.name, changes.added, changes.changed, changes.unchanged, roster.new_names)


def _new_league(name: str) -> League:
    try:
        return League(name=name.strip())
    except ValidationError:
        raise InputError(
            f"{name!r} cannot name a league. Use up to 63 letters, digits, spaces, - _ and dots."
        ) from None


class _Roster:
    """Gives each row its racer."""

    def __init__(self, connection: Connection, league: League, new: Sequence[str], found: Sequence[FileRace]) -> None:
        source = source_of(league)
        # Hidden racers are matched too, or importing a file again would bring them back as someone new.
        self._accounts, self._merged = races.racers_of(connection, source, hidden=True)
        self._shown = Directory(races.racers_of(connection, source)[0])
        self._directory = Directory(self._accounts)
        self._by_id = {fold(racer.id): racer for racer in self._accounts}
        self._last_raced = races.last_raced(connection, source)
        self._league, self._declared = league, {fold(name) for name in new}
        self._ids_in_file: dict[str, set[str]] = {}
        for entry in (entry for race in found for entry in race.entries if entry.racer_id):
            self._ids_in_file.setdefault(fold(entry.racer), set()).add(entry.racer_id)
        self.named: dict[str, Racer] = {}
        self.new_names: list[str] = []
        self._refuse_strangers(found)

    def racer_id(self, entry: FileEntry, race: FileRace) -> str:
        """Races are to be given oldest first, so that a racer ends up under their newest name."""
        racer = self._known(entry)
        if not racer:
            racer = Racer(self._own_id(self._given_id(entry) or entry.racer), entry.racer)
            self._by_id[fold(racer.id)] = self.named[racer.id] = racer
            self.new_names.append(racer.name)
        is_ours_to_rename = entry.racer_id and racer.id.startswith(self._own_id(""))
        if is_ours_to_rename and race.started_at >= self._last_raced.get(racer.id, race.started_at):
            self.named[racer.id] = Racer(racer.id, entry.racer)
        return racer.id

    def person(self, racer_id: str) -> str:
        return self._merged[racer_id].id if racer_id in self._merged else racer_id

    def _known(self, entry: FileEntry) -> Racer | None:
        if given := self._given_id(entry):
            return self._by_id.get(fold(given)) or self._by_id.get(fold(self._own_id(given)))
        own = self._by_id.get(fold(self._own_id(entry.racer)))
        if fold(entry.racer) in self._declared or (own and not self._league.category):
            return own
        matches = self._directory.matches(entry.racer)
        if len({self.person(racer.id) for racer in matches}) > 1:
            shown = ", ".join(f"{full_name(racer)} (id {racer.id})" for racer in self._shown.matches(entry.racer))
            raise entry.row.error(f"{entry.racer!r} could be {shown}; give the full name, or a racer_id column")
        return matches[0] if matches else own

    def _given_id(self, entry: FileEntry) -> str:
        ids = {entry.racer_id} if entry.racer_id else self._ids_in_file.get(fold(entry.racer), {""})
        if len(ids) > 1:
            raise entry.row.error(f"{entry.racer!r} has no racer_id here, and several in other rows")
        return next(iter(ids))

    def _own_id(self, name: str) -> str:
        return f"import/{self._league.name}/{name}"

    def _refuse_strangers(self, found: Sequence[FileRace]) -> None:
        """Beside scraped races, a misspelt name would silently split a racer in two."""
        entries = [entry for race in found for entry in race.entries] if self._league.category else []
        unknown = {
            fold(e.racer): e for e in reversed(entries) if not (self._known(e) or fold(e.racer) in self._declared)
        }
        if unknown:
            listed = sorted(unknown.values(), key=lambda entry: entry.row.line)
            faults = [
                f"row {e.row.line}: no racer is called {e.racer!r}. {self._shown.suggestion(e.racer)}"
                for e in listed[:10]
            ]
            more = f"{len(listed) - 10} more names are unknown. " if len(listed) > 10 else ""
            advice = "Correct each name, or declare a new racer with --new NAME."
            raise InputError(f"{listed[0].row.file}, {''.join(faults)}{more}{advice}")


def _race(league: League, race: FileRace, roster: _Roster, stored: dict[str, str]) -> Race:
    times = sorted(entry.seconds for entry in race.entries if entry.seconds)
    entries, lines = [], dict[str, int]()
    for entry in race.entries:
        racer_id = roster.racer_id(entry, race)
        if (first := lines.setdefault(roster.person(racer_id), entry.row.line)) != entry.row.line:
            raise entry.row.error(f"{entry.racer!r} is in the race {race.name!r} twice, here and in row {first}")
        place = bisect_left(times, entry.seconds) + 1 if entry.seconds else None
        entries.append(Entry(racer_id, entry.status, entry.seconds, place))
    entries.sort(key=lambda entry: (entry.place is None, entry.place or 0, entry.racer_id))
    name = f"import/{league.name}/{race.name}"
    linked = seed_links(race.seed or "") or ((re.sub(r"\s+", " ", race.seed),) if race.seed else ())
    return Race(stored.get(fold(name), name), race.started_at, tuple(entries), seeds=linked, version=race.version)
