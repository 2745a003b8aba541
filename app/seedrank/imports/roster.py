"""Gives each row of a results file its racer."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count

from seedrank.core.digests import erased_id, id_digest, name_digest
from seedrank.core.errors import InputError
from seedrank.core.likeness import likeness
from seedrank.core.records import ERASED, Racer, fold, full_name, is_erased
from seedrank.db.queries.accounts import Account
from seedrank.imports.files.faults import FileError, name_rows
from seedrank.imports.files.results.races import FileEntry, FileRace
from seedrank.leagues.league import League
from seedrank.leagues.names import Directory


class Roster:
    """Matches rows to accounts, hidden and erased ones too, so that no file brings one back as someone new.

    A name matches in any letter case. An id matches exactly, and never a name. `entered` has the accounts that are
    stored in each of the file's races, by the race's name in the file.
    """

    def __init__(
        self,
        league: League,
        new: Sequence[str],
        found: Sequence[FileRace],
        accounts: dict[str, Account],
        last_raced: Mapping[str, datetime],
        entered: Mapping[str, Container[str]],
    ) -> None:
        self._league, self._declared = league, {fold(name) for name in new}
        self.accounts, self._last_raced, self._entered = accounts, last_raced, entered
        self._by_name, self._by_other_name = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        self._by_file_id: dict[str, str] = {}
        for account in list(self.accounts.values()):
            self._index(account)
        self._ids_in_file = defaultdict[str, set[str]](set)
        for entry in (entry for race in found for entry in race.entries if entry.racer_id):
            self._ids_in_file[fold(entry.racer)].add(entry.racer_id)
        self._likenesses: dict[str, str] = {}
        # The caller stores what gathers in these four.
        self.named: dict[str, Racer] = {}
        self.file_ids: dict[str, str] = {}
        self.other_names = defaultdict[str, set[str]](set)
        self.returning: dict[str, Racer] = {}
        self.new_names: list[str] = []
        self._attach_ids(found)

    def bearers(self, entry: FileEntry) -> list[Account]:
        """Return the accounts that a row could mean, likeliest first. A shown racer's old name means none."""
        if given := self.given_id(entry):
            return [account] if (account := self._with_id(given)) else []
        found = self._called(entry.racer) or [each for each in self._once_called(entry.racer) if each.withheld]
        return sorted(found, key=lambda each: (not each.raced, not each.is_of(self._league.name)))

    def is_declared(self, entry: FileEntry) -> bool:
        return fold(entry.racer) in self._declared

    def may_add(self, entry: FileEntry) -> bool:
        """Tell whether a row may make a new racer. Beside scraped races that must be declared, to catch typos."""
        return not self._league.category or self.is_declared(entry)

    def racer_id(self, entry: FileEntry, race: FileRace) -> str:
        """Return a row's account, adding one if need be. Give races oldest first, so that the newest name wins."""
        account = self._known(entry, race) or self.add(entry)
        key = account.racer.id
        if is_erased(key) and account.league and self._lives(account.person):
            key = self.returning.setdefault(key, Racer(self._free_id(entry, account), entry.racer)).id
        elif entry.racer_id:
            self.other_names[key].add(name_digest(entry.racer))
            is_newest = race.started_at >= self._last_raced.get(key, race.started_at)
            if is_newest and account.is_of(self._league.name) and not is_erased(key):
                self.named[key] = Racer(key, entry.racer)
        return key

    def person(self, racer_id: str) -> str:
        return self.accounts[racer_id].person

    def shown_name(self, racer_id: str | None) -> str:
        account = self.accounts.get(racer_id or "")
        if not account or account.withheld:
            return "a hidden or deleted racer"
        return full_name(self.named.get(account.racer.id, account.racer))

    def likeness(self, racer_id: str) -> str:
        """Return a text that is the same for all accounts of a racer, and for another spelling of their name."""
        if racer_id not in self._likenesses:
            person = self.accounts.get(self.person(racer_id))
            self._likenesses[racer_id] = likeness(person.racer.name if person else "") or self.person(racer_id)
        return self._likenesses[racer_id]

    def lookalikes(self) -> dict[str, list[str]]:
        """Return, for each new racer, the earlier ones whose names are another spelling of theirs."""
        earlier, found, new = defaultdict[str, list[str]](list), {}, set(self.new_names)
        for account in self.accounts.values() if new else ():
            if account.raced and not account.withheld:
                name, alike = full_name(account.racer), earlier[likeness(account.racer.name)]
                if name in new and (others := [other for other in alike[:3] if other != name]):
                    found[name] = others
                alike.append(name)
        return found

    def _index(self, account: Account) -> None:
        self.accounts[key := account.racer.id] = account
        for name in account.names:
            self._by_name[name].append(key)
        for name in account.other_names:
            self._by_other_name[name].append(key)
        if account.file_id and account.is_of(self._league.name):
            self._by_file_id[account.file_id] = key

    def _known(self, entry: FileEntry, race: FileRace) -> Account | None:
        if given := self.given_id(entry):
            return self._with_id(given)
        named, declared = self._called(entry.racer), self.is_declared(entry)
        own = next((each for each in named if each.is_of(self._league.name) and not each.file_id), None)
        if own and (declared or (not self._league.category and (own.raced or own.withheld))):
            return own
        entered = self._entered[race.name]
        matches = [each for each in named if each.withheld or (each.raced and not declared)]
        if not matches:
            matches = [each for each in self._once_called(entry.racer) if each.withheld or each.racer.id in entered]
        # Importing a race again leaves each entry on the account that has it.
        matches = [each for each in matches if each.racer.id in entered] or matches
        if len({each.person for each in matches}) > 1:
            raise self._ambiguous(entry, matches)
        return matches[0] if matches else own

    def _called(self, name: str) -> list[Account]:
        if name in self.accounts:
            return [self.accounts[name]]
        found = (self.accounts[key] for key in self._by_name.get(name_digest(name), ()))
        return [
            each for each in found if each.withheld or fold(name) in map(fold, (each.racer.name, full_name(each.racer)))
        ]

    def _once_called(self, name: str) -> list[Account]:
        return [self.accounts[key] for key in self._by_other_name.get(name_digest(name), ())]

    def _with_id(self, given: str) -> Account | None:
        keys = (given, erased_id(given), self._by_file_id.get(id_digest(given)))
        return next((self.accounts[key] for key in keys if key in self.accounts), None)

    def given_id(self, entry: FileEntry) -> str:
        ids = {entry.racer_id} if entry.racer_id else self._ids_in_file.get(fold(entry.racer), {""})
        if len(ids) > 1:
            raise entry.row.error(
                f"{entry.racer!r} has no racer_id here, and several in other rows", "it needs a racer_id"
            )
        return next(iter(ids))

    def _attach_ids(self, found: Sequence[FileRace]) -> None:
        """Give a file's new ids to the racers whom it knew by name before it had a racer_id column."""
        rows = {(e.racer_id, fold(e.racer)): e for race in found for e in race.entries if e.racer_id}
        for (given, name), entry in rows.items():
            if self._with_id(given):
                continue
            file_id, named = id_digest(given), self._called(entry.racer)
            bearers = [
                each
                for each in named
                if each.file_id in (None, file_id) and each.league and (each.is_of(self._league.name) or each.withheld)
            ]
            if len(bearers) == 1 == sum(not self._with_id(each) for each in self._ids_in_file[name]):
                self.accounts[key := bearers[0].racer.id] = replace(bearers[0], file_id=file_id)
                self._by_file_id[file_id], self.file_ids[key] = key, file_id
            elif any(each.withheld for each in bearers):
                raise entry.row.error(
                    "a hidden racer has this name, and several new ids do; import theirs alone first",
                    "several new ids share its name",
                )

    def add(self, entry: FileEntry) -> Account:
        racer, given = Racer(self._free_id(entry), entry.racer), self.given_id(entry)
        names, file_id = frozenset([name_digest(racer.name)]), id_digest(given) if given else None
        self._index(account := Account(racer, racer.id, False, True, names, frozenset(), file_id))
        self.named[racer.id] = racer
        if file_id:
            self.file_ids[racer.id] = file_id
        self.new_names.append(racer.name)
        return account

    def _free_id(self, entry: FileEntry, erased: Account | None = None) -> str:
        """Return an unused id for a row's racer. If an erased racer is returning, reserve it for them."""
        if erased and erased.racer.id in self.returning:
            return self.returning[erased.racer.id].id
        wanted = f"import/{erased.league if erased else self._league.name}/{self.given_id(entry) or entry.racer}"
        ids = (f"{wanted}~{number}" if number > 1 else wanted for number in count(1))
        own_row = erased.racer.id if erased else None
        free = next(
            each
            for each in ids
            if each not in self.accounts and (erased_id(each) == own_row or erased_id(each) not in self.accounts)
        )
        if erased:
            self.accounts[free] = erased
        return free

    def _lives(self, person: str) -> bool:
        """Tell whether a racer may return. One who was merged into an erased account of the site stays erased."""
        return not is_erased(person) or person.startswith(f"{ERASED}import/")

    def _ambiguous(self, entry: FileEntry, matches: Sequence[Account]) -> InputError:
        shown = [f"{full_name(each.racer)} (id {each.racer.id})" for each in matches if not each.withheld]
        listed = ", ".join(shown if len(shown) == len(matches) else [*shown, "a hidden or deleted racer"])
        mend = "give the full name, or a racer_id column"
        return entry.row.error(f"{entry.racer!r} could be {listed}; {mend}", f"several racers have its name; {mend}")

    def refuse_strangers(self, found: Sequence[FileRace], directory: Callable[[], Directory]) -> None:
        """Raise FileError if a name is neither known nor may be added. `directory` gives the names to suggest."""
        rows = [(entry, race) for race in found for entry in race.entries] if self._league.category else []
        unknown = {fold(e.racer): e for e, race in reversed(rows) if not (self._known(e, race) or self.may_add(e))}
        if not unknown:
            return
        listed, shown = sorted(unknown.values(), key=lambda e: e.row.line), directory()
        faults = [
            f"{name_rows([e.row.place])}: no racer is called {e.racer!r}. {shown.suggestion(e.racer)}"
            for e in listed[:10]
        ]
        more = f"{len(listed) - 10} more names are unknown. " if len(listed) > 10 else ""
        advice = "Correct each name, or declare a new racer with --new NAME."
        where = name_rows(e.row.place for e in listed)
        public = f"{where}: no racer has that name. Correct it, or list a new racer in the key `new`."
        raise FileError(f"{''.join(faults)}{more}{advice}", public)
