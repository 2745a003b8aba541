"""Tells a deleted account from an entrant whom staff took out of a race.

Deletion leaves an entry with no user in every race of the account. An entry has no id, and forfeits all look alike.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from operator import attrgetter

from sqlalchemy import Connection

from seedrank.core.digests import erased_id
from seedrank.core.records import Entry, Race, is_erased
from seedrank.db.queries import races
from seedrank.leagues.context import Context
from seedrank.people.jobs.enforcing import enforce
from seedrank.people.queries import erasure
from seedrank.people.queries.redaction import redact_goals

Field = Sequence[Entry]
_MOST_ROOMS_ASKED = 3
_result = attrgetter("status", "seconds")


def find_deleted(context: Context, fields: Mapping[str, Field], read: Callable[[str], Field | None]) -> set[str]:
    """Return the deleted accounts. `fields` are races as the site has them, and `read` asks it for another's field."""
    alive = _accounts(entry for field in fields.values() for entry in field)
    if not (with_gaps := [name for name, field in fields.items() if not all(entry.racer_id for entry in field)]):
        return set()
    with context.database.snapshot() as connection:
        pairs = [(race.entries, fields[race.name]) for race in _stored(connection, with_gaps)]
        suspects = _accounts(entry for pair in pairs for entry in _departed(*pair)) - alive
        others = [erasure.latest_rooms(connection, each, fields, _MOST_ROOMS_ASKED) for each in sorted(suspects)]
    asked: list[tuple[Field, Field]] = []
    for suspect, rooms in zip(sorted(suspects), others, strict=True):
        for room in rooms:
            if suspect in alive or suspect in _certain(asked, alive):
                break
            if field := read(room.name):
                alive |= _accounts(field)
                asked.append((room.entries, field))
    return _certain(pairs + asked, alive)


def save_races(connection: Connection, found: Sequence[Race], deleted: Set[str]) -> set[str]:
    """Store races, erase deleted accounts while keeping their entries on a nameless row, and return who was erased.

    An account whose last entry has gone is erased too, since nothing could ever show its deletion.
    """
    after = {race.name: race.entries for race in found}
    before = {race.name: race.entries for race in _stored(connection, after)}
    departed = _accounts(entry for name in before for entry in _departed(before[name], after[name]))
    races.save_races(connection, found)
    redact_goals(connection, after)
    unused = erasure.unused(connection, departed - deleted) if departed else set()
    for name, field in before.items():
        erasure.link_entries(connection, name, _owners(field, after[name], deleted, unused))
    if erased := {*deleted, *unused}:
        enforce(connection, erasure.erase(connection, erased))
    return erased


def _stored(connection: Connection, names: Iterable[str]) -> list[Race]:
    return races.load_races(connection, races.named(names), corrected=False)


def _accounts(entries: Iterable[Entry]) -> set[str]:
    return {entry.racer_id for entry in entries if entry.racer_id}


def _is_nameless(entry: Entry) -> bool:
    return not entry.racer_id or is_erased(entry.racer_id)


def _departed(before: Field, after: Field) -> list[Entry]:
    remaining = _accounts(after)
    return [entry for entry in before if not _is_nameless(entry) and entry.racer_id not in remaining]


def _certain(pairs: Iterable[tuple[Field, Field]], alive: Set[str]) -> set[str]:
    """Return the accounts that left a race which gained enough entries with no user to cover all who left it."""
    deleted = set()
    for before, after in pairs:
        gone = [entry for entry in _departed(before, after) if entry.racer_id not in alive]
        returned = set(map(erased_id, _accounts(after)))
        was = Counter(_result(e) for e in before if _is_nameless(e) and e.racer_id not in returned)
        now, wanted = Counter(_result(e) for e in after if not e.racer_id), Counter(map(_result, gone))
        all_of_them = now.total() - was.total() >= len(gone)
        deleted |= _accounts(e for e in gone if all_of_them or (now - was)[_result(e)] >= wanted[_result(e)])
    return deleted


def _owners(before: Field, after: Field, deleted: Set[str], unused: Set[str]) -> dict[int, str]:
    """Return the former owner of each entry with no user, by position. One with the same result is preferred."""
    known = [e for e in before if _is_nameless(e) or e.racer_id in deleted]
    possible = [e for e in before if e.racer_id in unused]
    unowned, owners = {position: e for position, e in enumerate(after) if not e.racer_id}, {}
    likenesses: list[tuple[list[Entry], Callable[[Entry], object]]] = [
        (known, lambda entry: replace(entry, racer_id=None, place=None)),
        (known, _result),
        (possible, _result),
        (known, lambda entry: None),
    ]
    for candidates, likeness in likenesses:
        for position, entry in list(unowned.items()):
            if owner := next((each for each in candidates if likeness(each) == likeness(entry)), None):
                candidates.remove(owner)
                del unowned[position]
                if owner.racer_id:
                    owners[position] = owner.racer_id
    return owners
