"""A plain statement of what should be shown after a history, with no database, digest or erased row."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class PlainRace:
    """`entries` pairs an account, or None where it was never known, with seconds, or None for a forfeit."""

    entries: list
    listed: bool = True
    title: str | None = None
    # The accounts that its title names.
    named: tuple = ()


@dataclass(frozen=True)
class PlainCorrection:
    kind: str
    account: str | None = None
    race: str | None = None
    into: str | None = None


@dataclass
class Known:
    """What has been synced, imported and ruled. A backup holds all of it."""

    # Each account's names, the present one last.
    names: dict = field(default_factory=dict)
    races: dict = field(default_factory=dict)
    corrections: dict = field(default_factory=dict)
    erased: set = field(default_factory=set)
    ever_erased: set = field(default_factory=set)

    def person(self, account):
        people = {each: each for each in self.names}
        for merge in (c for c in self.corrections.values() if c.kind == "merge"):
            old, kept = people[merge.account], people[merge.into]
            people = {each: kept if person == old else person for each, person in people.items()}
        return people.get(account)

    def ruled(self, kind, account, race=None):
        about = [c.account for c in self.corrections.values() if (c.kind, c.race) == (kind, race) and c.account]
        return account and self.person(account) in map(self.person, about)

    def is_anonymous(self, account):
        return not account or self.person(account) in self.erased or self.ruled("hide", account)

    def is_withheld(self, account):
        return account in self.erased or self.is_anonymous(account)

    def erase(self, deleted):
        guests = {each for each in self.names if is_guest(each) and self.person(each) in deleted}
        self.erased |= deleted | guests
        self.ever_erased |= self.erased

    def secrets(self):
        return [name for account, names in self.names.items() if self.is_withheld(account) for name in names]

    def results(self):
        """Of the races that count: race, name, seconds, and whether the entry counts."""
        rows = Counter()
        for key, race in self.races.items():
            people = Counter(self.person(account) for account, _ in race.entries if account)
            entries = [
                (
                    key,
                    None if self.is_anonymous(account) else self.names[self.person(account)][-1].lower(),
                    seconds,
                    not (self.ruled("exclude", account) or self.ruled("exclude", account, key))
                    and people[self.person(account)] < 2,
                )
                for account, seconds in race.entries
            ]
            void = PlainCorrection("exclude", race=key) in self.corrections.values()
            if race.listed and not void and any(counts for *_, counts in entries):
                rows.update(entries)
        return rows


def is_guest(account):
    return account.startswith("guest")
