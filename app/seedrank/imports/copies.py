"""Turns a file's race into a record, and compares that with the stored race of the same name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal

from seedrank.core.digests import name_digest
from seedrank.core.records import Entry, Race, fold
from seedrank.core.seed_links import seed_links
from seedrank.core.text import counted, day
from seedrank.imports.files.faults import row_error
from seedrank.imports.files.results.races import FileEntry, FileRace
from seedrank.imports.records import Difference, ShownEntry
from seedrank.imports.renames import SAME_OCCASION
from seedrank.imports.roster import Roster

_FACTS = ("started_at", "version", "seeds", "mode", "reveal_at")
_NAMES_LISTED = 10


def race_keys(
    league: str, found: Iterable[FileRace], stored_keys: Iterable[str], masked: Mapping[str, str]
) -> dict[str, str]:
    """Return the key of each of a file's races, by its name in the file.

    A stored race is known by its key in any letter case, and by the digest of the title that it had before masking.
    """
    stored, typed = (
        {fold(key): key for key in stored_keys},
        {race.name: f"import/{league}/{race.name}" for race in found},
    )
    return {title: masked.get(name_digest(title)) or stored.get(fold(key), key) for title, key in typed.items()}


def as_record(key: str, race: FileRace, roster: Roster) -> Race:
    """Return a file's race with each row given to its racer. Raise FileError if a racer is in it twice."""
    entries, first_rows = [], dict[str, FileEntry]()
    for entry in race.entries:
        racer_id = roster.racer_id(entry, race)
        if (first := first_rows.setdefault(roster.person(racer_id), entry)) is not entry:
            there = f"row {first.row.line}" + (f" of {first.row.file}" if first.row.file != entry.row.file else "")
            mend = "Delete one row, or give each race a name of its own"
            raise entry.row.error(
                f"{entry.racer!r} is in the race {race.name!r} twice, here and in {there}. {mend}",
                f"its racer is in its race twice, here and in {there}. {mend}",
            )
        entries.append(Entry(racer_id, entry.status, entry.seconds, forfeit_seconds=entry.forfeit_seconds))
    linked = seed_links(race.seed or "") or ((re.sub(r"\s+", " ", race.seed),) if race.seed else ())
    return Race(
        key,
        race.started_at,
        _placed(entries),
        seeds=linked,
        version=race.version,
        mode=race.mode,
        reveal_at=race.reveal_at,
    )


def refuse_unless_copy(stored: Race, race: Race, found: FileRace, roster: Roster) -> None:
    """Raise FileError unless `race`, which the file gives as `found`, is a corrected copy of the stored race."""
    if (relation := _relation(stored, race, roster)) == "copy":
        return
    if relation == "other":
        problem = f"a race {found.name!r} of {day(stored.started_at)} is stored, and this one would erase it"
    else:
        gone = difference(race.name, stored, race, roster).gone
        listed = ", ".join(entry.racer for entry in gone[:_NAMES_LISTED]) + ", ..." * (len(gone) > _NAMES_LISTED)
        problem = f"these would erase {counted(len(gone), 'stored result')} of the race {found.name!r} ({listed})"
    ways = "Give another race another name, join late results with --add, or start the race afresh with --replace"
    public = "an imported race of that name has other results. Rename this one, or `seedrank drop` that one"
    raise row_error(found.places, f"{problem}. {ways}", public)


def difference(name: str, stored: Race | None, race: Race, roster: Roster) -> Difference:
    """Return how `race` differs from the stored race, entry by entry."""

    def shown(entry: Entry) -> ShownEntry:
        return ShownEntry(roster.shown_name(entry.racer_id), entry.status, entry.seconds, entry.forfeit_seconds)

    before, after = _by_person(stored, roster) if stored else {}, _by_person(race, roster)
    nameless = [entry for entry in stored.entries if not entry.racer_id] if stored else []
    both = [(shown(before[racer]), shown(entry)) for racer, entry in after.items() if racer in before]
    facts = {fact: (getattr(stored, fact), getattr(race, fact)) for fact in _FACTS} if stored else {}
    return Difference(
        name,
        race.started_at,
        new=[shown(entry) for racer, entry in after.items() if racer not in before],
        gone=[shown(entry) for racer, entry in before.items() if racer not in after]
        + [shown(entry) for entry in nameless if all(each.racer_id for each in race.entries)],
        corrected=[(was, now) for was, now in both if was != now],
        facts={fact: (was, now) for fact, (was, now) in facts.items() if was != now},
    )


def _by_person(race: Race, roster: Roster) -> dict[str, Entry]:
    return {roster.person(entry.racer_id): entry for entry in race.entries if entry.racer_id}


def _relation(stored: Race, found: Race, roster: Roster) -> Literal["copy", "part", "other"]:
    """Tell whether a race is a corrected copy of the stored one, a part such as late results, or another race.

    A copy keeps most of the racers, or their times under corrected names, or one racer of a duel.
    """
    before, after = _by_person(stored, roster), _by_person(found, roster)
    kept = before.keys() & after.keys()
    new_times = {after[racer].seconds for racer in after.keys() - kept}
    gone = [before[racer] for racer in before.keys() - kept]
    renamed = sum(entry.seconds in new_times for entry in gone if entry.seconds)
    finishes = sum(bool(entry.seconds) for entry in before.values())
    # With no racer in common, an equal time or two is chance.
    renamed = renamed if kept or renamed == finishes else 0
    same_times = renamed + sum(before[racer].seconds == after[racer].seconds for racer in kept if before[racer].seconds)
    moved = abs(found.started_at - stored.started_at) > SAME_OCCASION
    if moved and (2 * same_times < finishes or not (finishes or kept)):
        return "other"
    staying, lost, new = len(kept) + renamed, len(gone) - renamed, len(after) - len(kept) - renamed
    return "part" if lost and (staying < max(lost, new) or staying == lost > 1) else "copy"


def joined(stored: Race, found: Race, roster: Roster) -> Race:
    """Add the stored race's entries to a file's race. Where a racer is in both, the file's entry stands."""
    again = _by_person(found, roster)
    kept = [entry for entry in stored.entries if not (entry.racer_id and roster.person(entry.racer_id) in again)]
    return replace(
        found,
        started_at=min(stored.started_at, found.started_at),
        entries=_placed([*kept, *found.entries]),
        seeds=found.seeds or stored.seeds,
        version=found.version or stored.version,
        mode=found.mode or stored.mode,
        reveal_at=found.reveal_at or stored.reveal_at,
    )


def _placed(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """Return entries in finishing order, with equal times sharing a place."""
    ordered = sorted(entries, key=lambda entry: (entry.seconds is None, entry.seconds or 0, entry.racer_id or ""))
    places: dict[float, int] = {}
    return tuple(
        replace(entry, place=places.setdefault(entry.seconds, place)) if entry.seconds else entry
        for place, entry in enumerate(ordered, 1)
    )
