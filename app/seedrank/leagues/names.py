"""Finds the racer that a user means."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from seedrank.core.errors import InputError, UnknownError
from seedrank.core.likeness import likeness
from seedrank.core.racer_keys import namesake_tag
from seedrank.core.records import Racer, fold, full_name
from seedrank.core.text import printable

# Pages show a namesake as `Sam (dd28)`, and commands as `Sam (id 7)`.
_TAGGED = re.compile(r"(.*\S) ?\(([0-9a-f]{4}|id .+)\)")


class Directory:
    """A directory finds racers by id, by any name that is shown for them, or by their id in a file.

    A merged account leads to its racer.
    """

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
            for name in (account.name, full_name(account), printable(account.name), printable(full_name(account))):
                self._by_name[fold(name)][racer.id] = racer

    def matches(self, text: str) -> list[Racer]:
        if racer := self._by_id.get(text.strip()):
            return [racer]
        if (found := self._by_name.get(fold(text))) or not (tagged := _TAGGED.fullmatch(fold(text))):
            return list((found or {}).values())
        namesakes = self._by_name.get(tagged[1], {}).values()
        return [each for each in namesakes if tagged[2] in (namesake_tag(each.id), fold(f"id {each.id}"))]

    def find(self, text: str, *, exact_wins: bool = True) -> Racer | None:
        """Return the racer, or None for an unknown name. A name that several racers share raises InputError.

        Someone's whole name wins over another's name without its `#1234`, and both over a merged account's.
        """
        found = self.matches(text) or list(self._by_file_id.get(text.strip(), {}).values())
        if exact_wins:
            whole = [racer for racer in found if _as_shown(full_name(racer)) == _as_shown(text)]
            found = whole or [racer for racer in found if _as_shown(racer.name) == _as_shown(text)] or found
        if len(found) > 1:
            listed = ", ".join(f"{full_name(racer)} (id {racer.id})" for racer in found)
            raise InputError(f"{text!r} could be {listed}. Give the full name or the id.")
        return found[0] if found else None

    def require(self, text: str, advice: str = "") -> Racer:
        if racer := self.find(text):
            return racer
        raise UnknownError(f"No racer is called {text!r}. {self.suggestion(text)}{advice}".strip(), self.close(text))

    def account(self, text: str) -> Racer:
        """Return the very account that is named, merged or not. Among merged namesakes it is the one that remains.

        Corrections name accounts, and some cannot be undone, so here no racer wins a name that several share.
        """
        racer = self.find(text, exact_wins=False) or self.require(text)
        accounts = sorted(self._accounts[racer.id], key=lambda each: (each.id != text.strip(), each != racer))
        named = (a for a in accounts if text.strip() == a.id or fold(text) in (fold(a.name), fold(full_name(a))))
        return next(named, racer)

    def suggestion(self, text: str) -> str:
        return f"Did you mean {' or '.join(close)}? " if (close := self.close(text)) else ""

    def close(self, text: str) -> tuple[str, ...]:
        """Return other spellings of the very name, or failing those the closest names."""
        wanted, names = likeness(text), self._by_likeness
        if "#" in wanted and (begun := [name for name in self._by_name if name.startswith(fold(text))]):
            return tuple(full_name(racer) for name in begun for racer in self._by_name[name].values())[:3]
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


def _as_shown(name: str) -> str:
    return fold(printable(name))
