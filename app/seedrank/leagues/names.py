"""Finds the racer that a user means."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from seedrank.core.errors import InputError, UnknownError
from seedrank.core.likeness import likeness
from seedrank.core.records import Racer, fold, full_name


class Directory:
    """A directory finds racers by id, `name#1234`, name or their id in a file. A merged account leads to its racer."""

    def __init__(self, racers: Iterable[Racer], merged: Mapping[str, Racer] | None = None) -> None:
        self._by_id: dict[str, Racer] = {}
        self._by_file_id: defaultdict[str, dict[str, Racer]] = defaultdict(dict)
        self._by_name: defaultdict[str, dict[str, Racer]] = defaultdict(dict)
        self._accounts: defaultdict[str, list[Racer]] = defaultdict(list)
        for account in racers:
            racer = self._by_id[account.id] = (merged or {}).get(account.id, account)
            self._accounts[racer.id].append(account)
            if account.id.startswith("import/"):
                self._by_file_id[account.id.split("/", 2)[2]][racer.id] = racer
            for name in (account.name, full_name(account)):
                self._by_name[fold(name)][racer.id] = racer

    def matches(self, text: str) -> list[Racer]:
        if racer := self._by_id.get(text.strip()):
            return [racer]
        return list(self._by_name.get(fold(text), {}).values())

    def find(self, text: str) -> Racer | None:
        """Return the racer, or None for an unknown name. A name that several racers share raises InputError."""
        found = self.matches(text) or list(self._by_file_id.get(text.strip(), {}).values())
        if len(found) > 1:
            listed = ", ".join(f"{full_name(racer)} (id {racer.id})" for racer in found)
            raise InputError(f"{text!r} could be {listed}. Give the full name or the id.")
        return found[0] if found else None

    def require(self, text: str, advice: str = "") -> Racer:
        if racer := self.find(text):
            return racer
        raise UnknownError(f"No racer is called {text!r}. {self.suggestion(text)}{advice}".strip(), self.close(text))

    def account(self, text: str) -> Racer:
        """Return the very account that is named, merged or not. Among merged namesakes it is the one that remains."""
        racer = self.require(text)
        accounts = sorted(self._accounts[racer.id], key=lambda each: (each.id != text.strip(), each != racer))
        named = (a for a in accounts if text.strip() == a.id or fold(text) in (fold(a.name), fold(full_name(a))))
        return next(named, racer)

    def suggestion(self, text: str) -> str:
        return f"Did you mean {' or '.join(close)}? " if (close := self.close(text)) else ""

    def close(self, text: str) -> tuple[str, ...]:
        """Return other spellings of the very name, or failing those the closest names."""
        wanted, names = likeness(text), self._by_likeness
        close = [wanted] if wanted in names else difflib.get_close_matches(wanted, names, 3, 0.7)
        if wanted not in names:
            close += [name for name in names if len(wanted) > 2 and wanted in name][:3]
        return tuple(dict.fromkeys(full_name(racer) for name in close for racer in names[name]))[:3]

    @cached_property
    def _by_likeness(self) -> dict[str, list[Racer]]:
        alike: dict[str, list[Racer]] = {}
        for name, racers in self._by_name.items():
            alike.setdefault(likeness(name), []).extend(racers.values())
        return alike
