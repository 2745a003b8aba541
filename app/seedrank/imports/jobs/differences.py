"""How an import changes a race, entry by entry."""

from dataclasses import dataclass
from datetime import datetime

from seedrank.core.records import Entry, Race, Status
from seedrank.imports.files.results.copies import by_person
from seedrank.imports.jobs.roster import Roster

_FACTS = ("started_at", "version", "seeds", "mode", "reveal_at")


@dataclass(frozen=True, slots=True)
class Result:
    racer: str
    status: Status
    seconds: float | None
    forfeit_seconds: float | None


@dataclass(frozen=True, slots=True)
class Difference:
    """`corrected` and `facts` hold each thing as it was, and as it is now."""

    race: str
    started_at: datetime
    new: list[Result]
    gone: list[Result]
    corrected: list[tuple[Result, Result]]
    facts: dict[str, tuple[object, object]]


def difference(name: str, stored: Race | None, race: Race, roster: Roster) -> Difference:
    def shown(entry: Entry) -> Result:
        return Result(roster.shown_name(entry.racer_id), entry.status, entry.seconds, entry.forfeit_seconds)

    before, after = by_person(stored, roster.person) if stored else {}, by_person(race, roster.person)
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
