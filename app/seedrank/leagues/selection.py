"""Decides which races and entries a league counts."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from seedrank.core.records import (
    HEADLINE,
    MAP_RANDO_CATEGORY,
    NO_VERSION,
    ModelRace,
    Race,
    Role,
    Rulings,
    Seed,
    anonymised,
    site_score_after,
)
from seedrank.leagues.informing import further_goal, informing_mode, informs, seed_in_mode
from seedrank.leagues.league import League
from seedrank.leagues.mistakes import EntryKey, too_fast
from seedrank.leagues.rules import (
    SEED_PENDING,
    SEED_UNREADABLE,
    Reason,
    has_goal,
    league_mode,
    objection,
    seed_of,
    version_of,
)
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
    """Decide what the league counts and what informs it. `history` is the league that `league.history_from` names.

    The league's own races are settled first and alone, so that a race which informs changes nothing about them.
    """
    races = [
        race if (mode := league_mode(league, race, archive.seeds)) == race.mode else replace(race, mode=mode)
        for race in sorted(archive.races, key=lambda race: (race.started_at, race.name))
    ]
    verdicts = {race.name: _verdict(league, history, race, archive) for race in races}
    copies, copied_entries = _scraped([r for r in races if verdicts[r.name] in (None, HISTORY)], archive.rulings)
    verdicts |= copies
    own = [race for race in races if verdicts[race.name] in (None, HISTORY)]
    left_out, versions = _left_out_entries(league, own, archive, copied_entries), _versions(own, archive.seeds)
    fitted = {}
    for race in own:
        role: Role = "history" if verdicts[race.name] else "counts"
        if kept := _for_the_model(race, left_out, seed_of(race, archive.seeds), versions[race.name], role):
            fitted[race.name] = kept
        else:
            verdicts[race.name] = Reason("no_entries", "None of its entries counts.")

    if others := _informing(league, history, races, archive, versions.keys(), fitted):
        judged = _left_out_entries(league, [*own, *others], archive, copied_entries)
        # A seed's difficulty belongs to one mode: that of the league's own races, or else of the first to race it.
        seed_modes = {race.seed: race.mode for race in fitted.values()}
        for race in others:
            # It is given no settings, since its mode stands for those.
            if kept := _for_the_model(race, judged, None, race.version or NO_VERSION, "informs"):
                is_taken = seed_modes.setdefault(kept.seed, kept.mode) != kept.mode
                fitted[race.name] = replace(kept, seed=seed_in_mode(kept.seed, kept.mode)) if is_taken else kept
        informing = fitted.keys() & {race.name for race in others}
        left_out |= {key: reason for key, reason in judged.items() if key[0] in informing}
    in_order = [fitted[race.name] for race in races if race.name in fitted]
    modes = {race.name: race.mode for race in races if race.mode} | {r.name: r.mode for r in in_order if r.mode}
    return Selection(verdicts, left_out, in_order, _site_scores(league, races), modes)


def _informing(
    league: League,
    history: League | None,
    races: Sequence[Race],
    archive: Archive,
    own: Set[str],
    fitted: Mapping[str, ModelRace],
) -> list[Race]:
    """Return the rooms that inform, each with its mode and version. `fitted` are the `own` races that have entries."""
    seeds, own_modes = archive.seeds, {race.mode for race in fitted.values()}
    in_view = [
        race
        for race in races
        if race.listed and race.name not in archive.rulings.excluded_races
        if race.name in own or has_goal(league, race) or further_goal(league, race)
    ]
    found, current, versions = {}, None, _versions(in_view, seeds)
    for race in in_view:
        current = version_of(race, seeds) or current
        linked = race.seeds[0] if race.category == MAP_RANDO_CATEGORY and len(race.seeds) == 1 else None
        # A seed that is still being fetched may yet make its race count, or give it another mode.
        waits = linked and linked not in seeds and linked not in archive.unreadable_seeds
        if not (race.name in own or waits) and informs(league, _rule_of(league, history, race), race, seeds, current):
            mode = informing_mode(league, race, seeds, own_modes)
            found[race.name] = replace(race, mode=mode, version=versions[race.name])
    # Results that an organiser typed in count, and must not be fitted a second time as their room's.
    pairable = [race for race in in_view if race.name in (found if race.category else fitted)]
    typed_in = {typed.room for typed in typed_rooms(pairable)}
    return [race for name, race in found.items() if name not in typed_in]


def _rule_of(league: League, history: League | None, race: Race) -> League:
    return history if history and league.since and race.started_at.date() < league.since else league


def _verdict(league: League, history: League | None, race: Race, archive: Archive) -> Reason | None:
    if not race.listed:
        return Reason("unlisted", "The site no longer lists it." if race.category else "Its rows have gone.")
    if race.name in archive.rulings.excluded_races:
        return _excluded(archive.rulings.excluded_races[race.name])
    rule = _rule_of(league, history, race)
    reason = None if race.name in archive.rulings.included_races else objection(rule, race, archive.seeds)
    if reason == SEED_PENDING and race.seeds[0] in archive.unreadable_seeds:
        return SEED_UNREADABLE
    return reason or (None if rule is league else HISTORY)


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


def _for_the_model(
    race: Race, left_out: Container[EntryKey], seed: Seed | None, version: str, role: Role
) -> ModelRace | None:
    """Return the race as a model sees it, or None if all of its entries are left out."""
    if not (entries := [entry for position, entry in enumerate(race.entries) if (race.name, position) not in left_out]):
        return None
    settings = headline_settings(seed) if seed else {}
    # Only what a model reads is kept, in a fixed order, so that no other edit causes a refit.
    results = [replace(anonymised(entry), place=None, site_score=None, site_score_change=None) for entry in entries]
    results.sort(key=lambda entry: (entry.seconds is None, entry.seconds or 0, entry.racer_id or "", entry.status))
    seed_key = race.seeds[0] if len(race.seeds) == 1 else race.name
    return ModelRace(race.name, race.started_at, seed_key, tuple(results), version, settings, role, race.mode or "")


def _site_scores(league: League, races: Sequence[Race]) -> dict[str, int]:
    """Return each racer's score on the site, which every recorded race of the goal moves, counted or not."""
    return {
        entry.racer_id: site_score_after(entry) or 0
        for race in races
        if race.recorded and race.listed and has_goal(league, race)
        if not (league.until and race.started_at.date() > league.until)
        for entry in race.entries
        if entry.racer_id and entry.site_score_change is not None
    }
