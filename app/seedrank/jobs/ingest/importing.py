"""Loads a results file into a league, all of it or nothing."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from pydantic import ValidationError

from seedrank.clock import now
from seedrank.errors import InputError
from seedrank.jobs.context import Context
from seedrank.jobs.fits.scoring import score_arrivals
from seedrank.jobs.ingest.race_names import RaceNames
from seedrank.jobs.ingest.roster import Roster
from seedrank.jobs.selecting import check_config, refresh_selections, save_leagues, stored_leagues
from seedrank.leagues.league import League
from seedrank.records import MAP_RANDO_CATEGORY, Entry, Race, fold
from seedrank.sources.maprando import seed_links
from seedrank.sources.results_file import FileRace, read_results
from seedrank.store import leagues, races
from seedrank.store.privacy.redaction import redact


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
        names = RaceNames(connection, league.name)
        roster = Roster(connection, league, new, found, names)
        built = [_race(race, roster, names) for race in sorted(found, key=lambda race: race.started_at)]
        roster.save()
        changes = races.compare(connection, built)
        if differing := {*changes.added, *changes.changed}:
            races.save_races(connection, [race for race in built if race.name in differing], league.name)
            if league.category == MAP_RANDO_CATEGORY:
                races.queue_seeds(connection, {seed for race in found for seed in seed_links(race.seed or "")})
            leagues.mark_stale(connection, league=league.name)
        masked = redact(connection)
        save_leagues(connection, config.named)
        refresh_selections(connection)
    score_arrivals(context)
    added, replaced, unchanged = ([masked.get(name, name) for name in each] for each in astuple(changes))
    return Imported(league.name, added, replaced, unchanged, roster.new_names)


def _new_league(name: str) -> League:
    try:
        return League(name=name.strip())
    except ValidationError:
        raise InputError(
            f"{name!r} cannot name a league. Use up to 63 letters, digits, spaces, - _ and dots."
        ) from None


def _race(race: FileRace, roster: Roster, names: RaceNames) -> Race:
    times = sorted(entry.seconds for entry in race.entries if entry.seconds)
    entries, lines = [], dict[str, int]()
    for entry in race.entries:
        racer_id = roster.racer_id(entry, race)
        if (first := lines.setdefault(roster.person(racer_id), entry.row.line)) != entry.row.line:
            raise entry.row.error(f"{entry.racer!r} is in the race {race.name!r} twice, here and in row {first}")
        place = bisect_left(times, entry.seconds) + 1 if entry.seconds else None
        entries.append(Entry(racer_id, entry.status, entry.seconds, place))
    entries.sort(key=lambda entry: (entry.place is None, entry.place or 0, entry.racer_id))
    linked = seed_links(race.seed or "") or ((re.sub(r"\s+", " ", race.seed),) if race.seed else ())
    return Race(names.of(race.name), race.started_at, tuple(entries), seeds=linked, version=race.version)
