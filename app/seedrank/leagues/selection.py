"""Decides which races and entries a league counts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from seedrank.core.records import (
    HEADLINE,
    NEWCOMER_SITE_SCORE,
    NO_VERSION,
    Entry,
    ModelRace,
    Race,
    Role,
    Rulings,
    Seed,
    anonymised,
)
from seedrank.leagues.informing import informing_mode, informs
from seedrank.leagues.league import League
from seedrank.leagues.mistakes import EntryKey, too_fast
from seedrank.leagues.rules import Reason, has_goal, objection, seed_of, version_of
from seedrank.leagues.typed_rooms import typed_rooms

HISTORY = Reason("history", "It was raced before the season, and only informs skills.")
_MERGED_TWICE = Reason("merged_twice", "Two accounts that were merged both entered this race.")
_NEVER_STARTED = Reason("never_started", "They were disqualified before the start, and so never raced.")
# These headline rows identify one seed rather than describe it.
_NOT_SETTINGS = {"Seed name", "Created", "Spoiler unlocked", "Version", "Random seed"}


@dataclass(frozen=True)
class Archive:
    """An archive holds all that a league selects from, with merges, corrected seeds, forfeit times and modes."""

    races: Sequence[Race]
    seeds: Mapping[str, Seed] = field(default_factory=dict)
    rulings: Rulings = field(default_factory=Rulings)
    # These entries were disqualified before the start.
    unready: Set[EntryKey] = frozenset()
    # The pages of these seeds were asked for, and could not be read.
    unreadable_seeds: Set[str] = frozenset()


@dataclass(frozen=True)
class Selection:
    """A selection gives each race its reason, or None if it counts. Entries are keyed by race and position."""

    races: Mapping[str, Reason | None]
    left_out_entries: Mapping[tuple[str, int], Reason]
    # These are the races that the model sees, of every role.
    fitted: Sequence[ModelRace]
    site_scores: Mapping[str, int]
    modes: Mapping[str, str]


def select(league: League, archive: Archive, history: League | None = None) -> Selection:
    """Decide what the league counts and what informs it. `history` is the league that `league.history_from` names."""
    races = sorted(archive.races, key=lambda race: (race.started_at, race.name))
    verdicts = {race.name: _verdict(league, history, race, archive) for race in races}
    roles = {race.name: _role(league, history, race, archive, verdicts[race.name]) for race in races}
    own = [race for race in races if roles[race.name] in ("counts", "history")]
    copies, copied_entries = _scraped(own, archive.rulings)
    verdicts |= copies
    own_modes = {race.mode or "" for race in own}
    races = [
        replace(race, mode=informing_mode(league, race, archive.seeds, own_modes))
        if roles[race.name] == "informs"
        else race
        for race in races
    ]
    admitted = [race for race in races if roles[race.name] and race.name not in copies]

    left_out = _left_out_entries(league, admitted, archive, copied_entries)
    versions = _versions(admitted, archive.seeds)
    fitted = []
    for race in admitted:
        entries = [entry for position, entry in enumerate(race.entries) if (race.name, position) not in left_out]
        if entries and (role := roles[race.name]):
            fitted.append(_for_the_model(race, entries, seed_of(race, archive.seeds), versions[race.name], role))
        elif roles[race.name] != "informs":
            verdicts[race.name] = Reason("no_entries", "None of its entries counts.")
    modes = {race.name: race.mode for race in races if race.mode}
    return Selection(verdicts, left_out, fitted, _site_scores(league, races), modes)


def _role(league: League, history: League | None, race: Race, archive: Archive, verdict: Reason | None) -> Role | None:
    if verdict in (None, HISTORY):
        return "history" if verdict else "counts"
    if not race.listed or race.name in archive.rulings.excluded_races:
        return None
    rule = history if history and league.since and race.started_at.date() < league.since else league
    return "informs" if informs(league, rule, race, archive.seeds, archive.unreadable_seeds) else None


def _verdict(league: League, history: League | None, race: Race, archive: Archive) -> Reason | None:
    if not race.listed:
        return Reason("unlisted", "The site no longer lists it." if race.category else "Its rows have gone.")
    if race.name in archive.rulings.excluded_races:
        return _excluded(archive.rulings.excluded_races[race.name])
    included = race.name in archive.rulings.included_races
    if history and league.since and race.started_at.date() < league.since:
        return HISTORY if included else objection(history, race, archive.seeds) or HISTORY
    return None if included else objection(league, race, archive.seeds)


def _scraped(counting: Sequence[Race], rulings: Rulings) -> tuple[dict[str, Reason], dict[EntryKey, Reason]]:
    """Return the imported races that only repeat rooms, and the repeated entries of those that have other runs too."""
    rooms = defaultdict[str, dict[int, str]](dict)
    for typed in typed_rooms(counting):
        if typed.race not in rulings.included_races:
            rooms[typed.race] |= dict.fromkeys(typed.positions, typed.room)
    races, entries = {}, {}
    for race in (each for each in counting if each.name in rooms):
        if len(own := rooms[race.name]) == len(race.entries):
            named = " and ".join(sorted(set(own.values())))
            races[race.name] = Reason("scraped", f"Its results count already, as those of {named}.")
        else:
            for position, room in own.items():
                entries[race.name, position] = Reason("scraped", f"This result counts already, in {room}.")
    return races, entries


def _excluded(reason: str) -> Reason:
    return Reason("excluded", f"An organiser excluded it: {reason}" if reason else "An organiser excluded it.")


def _left_out_entries(
    league: League, races: Sequence[Race], archive: Archive, scraped: Mapping[EntryKey, Reason]
) -> dict[EntryKey, Reason]:
    rulings, left_out, finishes = archive.rulings, {}, {}
    for race in races:
        accounts = Counter(entry.racer_id for entry in race.entries if entry.racer_id)
        for position, entry in enumerate(race.entries):
            racer = entry.racer_id or ""
            ruled = rulings.excluded_entries.get((race.name, racer), rulings.excluded_racers.get(racer))
            if ruled is not None:
                left_out[race.name, position] = _excluded(ruled)
            elif (race.name, position) in scraped:
                left_out[race.name, position] = scraped[race.name, position]
            elif accounts[racer] > 1:
                left_out[race.name, position] = _MERGED_TWICE
            elif (race.name, position) in archive.unready:
                left_out[race.name, position] = _NEVER_STARTED
            elif entry.seconds is not None:
                finishes[race.name, position] = entry.seconds
    return left_out | too_fast(finishes, {race.name: race.mode for race in races}, league.too_fast_share)


def _versions(races: Sequence[Race], seeds: Mapping[str, Seed]) -> dict[str, str]:
    """Return each race's version. An unknown one is that of the race before, or failing that the first known."""
    stated = [version_of(race, seeds) for race in races]
    current, versions = next(filter(None, stated), NO_VERSION), {}
    for race, version in zip(races, stated, strict=True):
        versions[race.name] = current = version or current
    return versions


def headline_settings(seed: Seed) -> dict[str, str]:
    rows = seed.settings.items()
    return {label: value for (section, label), value in rows if section == HEADLINE and label not in _NOT_SETTINGS}


def _for_the_model(race: Race, entries: list[Entry], seed: Seed | None, version: str, role: Role) -> ModelRace:
    # The settings of a race that informs are what its mode stands for.
    settings = headline_settings(seed) if seed and role != "informs" else {}
    # Only what a model reads is kept, in a fixed order, so that no other edit causes a refit.
    results = [replace(anonymised(entry), place=None, site_score=None, site_score_change=None) for entry in entries]
    results.sort(key=lambda entry: (entry.seconds is None, entry.seconds or 0, entry.racer_id or "", entry.status))
    seed_key = race.seeds[0] if len(race.seeds) == 1 else race.name
    return ModelRace(race.name, race.started_at, seed_key, tuple(results), version, settings, role, race.mode or "")


def _site_scores(league: League, races: Sequence[Race]) -> dict[str, int]:
    """Return each racer's score on the site, which every recorded race of the goal moves, counted or not."""
    return {
        entry.racer_id: max(0, (NEWCOMER_SITE_SCORE if entry.site_score is None else entry.site_score) + change)
        for race in races
        if race.recorded and race.listed and has_goal(league, race)
        if not (league.until and race.started_at.date() > league.until)
        for entry in race.entries
        if entry.racer_id and (change := entry.site_score_change) is not None
    }
