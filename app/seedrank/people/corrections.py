"""Defines organisers' corrections, and decides what each kind does."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Literal

from seedrank.core.records import Rulings


@dataclass(frozen=True, slots=True)
class Correction:
    """A correction is an organiser's ruling, which holds in every league unless it names one.

    It stores the very accounts that it named, and merges are applied afterwards. Undoing a merge therefore moves no
    other correction.
    """

    kind: Literal["exclude", "include", "merge", "seed", "hide"]
    reason: str
    league: str | None = None
    race: str | None = None
    racer_id: str | None = None
    into_racer_id: str | None = None
    seed: str | None = None
    # Views and reports show the reason only if this is set.
    public: bool = False


@dataclass(frozen=True)
class Effects:
    """Effects hold in every league. They say which racer each account joins, who is hidden, and races' seeds."""

    merged_into: Mapping[str, str]
    hidden: Set[str]
    seeds: Mapping[str, str]


def effects_of(corrections: Iterable[Correction], erased: Set[str]) -> Effects:
    """Work out the effects of the corrections, which come oldest first. An erased account counts as hidden."""
    joins, hides, seeds = dict[str, str](), set[str](), dict[str, str]()
    for correction in corrections:
        match correction:
            case Correction("merge", racer_id=str(account), into_racer_id=str(into)):
                # A merge joins whoever its accounts are part of by then, so undoing one leaves no cycle.
                joins[_follow(joins, account)] = _follow(joins, into)
            case Correction("hide", racer_id=str(account)):
                hides.add(account)
            case Correction("seed", race=str(race), seed=str(seed)):
                seeds[race] = seed
    merged_into = {account: _follow(joins, account) for account in joins}
    hidden = {merged_into.get(account, account) for account in hides} | set(erased)
    return Effects(merged_into, hidden | {account for account, racer in merged_into.items() if racer in hidden}, seeds)


def rulings_of(corrections: Iterable[Correction], leagues: Collection[str], merged_into: Mapping[str, str]) -> Rulings:
    """Gather what is ruled in or out of the leagues. A ruling on a merged account holds for the racer it joined."""
    included, races, racers, entries = set[str](), dict[str, str](), dict[str, str](), dict[tuple[str, str], str]()
    for correction in (each for each in corrections if not each.league or each.league in leagues):
        reason = correction.reason if correction.public else ""
        match correction:
            case Correction("include", race=str(race)):
                included.add(race)
            case Correction("exclude", race=str(race), racer_id=None):
                races[race] = reason
            case Correction("exclude", race=None, racer_id=str(account)):
                racers[merged_into.get(account, account)] = reason
            case Correction("exclude", race=str(race), racer_id=str(account)):
                entries[race, merged_into.get(account, account)] = reason
    return Rulings(included, races, racers, entries)


def _follow(joins: Mapping[str, str], account: str) -> str:
    while account in joins:
        account = joins[account]
    return account
