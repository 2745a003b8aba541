"""Decides how stored races and racers carry over to the names that a file gives them."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import count

from seedrank.core.digests import name_digest
from seedrank.core.likeness import likeness
from seedrank.core.records import Race, fold, is_erased
from seedrank.imports import renames
from seedrank.imports.files.results.oddities import Oddity
from seedrank.imports.files.results.races import FileEntry, FileRace
from seedrank.imports.records import LostEntry
from seedrank.imports.renames import RaceResults, Result
from seedrank.imports.roster import Roster


@dataclass
class Followed:
    """The changes that carry stored races and racers over to the names in a file."""

    # These give new keys by old key, for the renamed races and for those that had to give up their names.
    races: dict[str, str] = field(default_factory=dict)
    displaced: dict[str, str] = field(default_factory=dict)
    # Each displaced race that was joined to another gives that one its corrections.
    heirs: dict[str, str] = field(default_factory=dict)
    # These give new names by account. An erased account gains only their digests.
    racers: dict[str, str] = field(default_factory=dict)
    erased_names: dict[str, set[str]] = field(default_factory=dict)
    # These new racers may be hidden ones, and so are hidden too.
    to_hide: list[str] = field(default_factory=list)
    # These stop the import unless their races are forced.
    doubts: list[Oddity] = field(default_factory=list)


class Follower:
    """Compares a file's races, by key, with the `stored` races that it may replace.

    Those that are `staying` are left as they are unless they are found renamed, for which `moving` must be set.
    """

    def __init__(
        self,
        league: str,
        roster: Roster,
        found: Mapping[str, FileRace],
        stored: Sequence[Race],
        lost: Mapping[str, Sequence[LostEntry]],
        staying: Set[str],
        *,
        moving: bool,
    ) -> None:
        self._league, self._roster, self._typed = league, roster, found
        self._prefix = f"import/{league}/"
        self._rows: dict[str, FileEntry] = {}
        self._namesakes: set[str] = set()
        labels: dict[tuple[str, str], str] = {}

        def result(entry: FileEntry) -> Result:
            if (key := (entry.racer, entry.racer_id)) not in labels:
                labels[key] = self._label(entry)
            return Result(labels[key], entry.status, entry.seconds)

        self._found = {name: RaceResults(race.started_at, [*map(result, race.entries)]) for name, race in found.items()}
        self._stored = {
            race.name: RaceResults(
                race.started_at,
                [Result(each.racer_id, each.status, each.seconds) for each in race.entries],
                [Result(each.racer_id, each.status, each.seconds) for each in lost.get(race.name, ())],
            )
            for race in stored
        }
        accounts = roster.accounts
        self._unknown = self._rows.keys() - accounts.keys()
        self._newcomers = self._unknown | {key for key in self._rows if key in accounts and not accounts[key].raced}
        self.moves = renames.renamed_races(self._stored, self._found, self._newcomers) if moving else {}
        for name in staying - self.moves.keys():
            del self._stored[name]

    def _label(self, entry: FileEntry) -> str:
        """Return the id of the row's account, or else a label that all rows of that new racer share."""
        bearers = [account.racer.id for account in self._roster.bearers(entry)]
        given = self._roster.given_id(entry)
        label = bearers[0] if bearers else f"new id {given}" if given else f"new name {fold(entry.racer)}"
        self._namesakes.update(bearers[1:])
        self._rows.setdefault(label, entry)
        return label

    def follow(
        self, forced: Callable[[str], bool], stored_keys: Iterable[str], count_entries: Callable[[str], int]
    ) -> Followed:
        """Return the renames to store, and the new racers to hide because they may be hidden ones.

        A racer who is declared as new, and whose races are all `forced`, is taken to be nobody else. `stored_keys` are
        those of all the league's imported races, and `count_entries` counts an account's stored entries.
        """
        done = Followed()
        unforced = (race for name, race in self._found.items() if not forced(self._typed[name].name))
        vouched = {label for label in self._newcomers if self._roster.is_declared(self._rows[label])}
        vouched -= {racer for race in unforced for racer in race.racers if racer} if vouched else set()
        self._move_races(done, stored_keys)
        self._unknown -= vouched
        self._newcomers -= vouched
        self._rename_racers(done, count_entries)
        self._keep_anonymous(done)
        return done

    def _move_races(self, done: Followed, stored_keys: Iterable[str]) -> None:
        arriving = {new: self._prefix + self._typed[new].name for new in self.moves.values()}
        done.races = {old: arriving[new] for old, new in self.moves.items()}
        unmoved = [name for name in self._found if name in self._stored and name not in self.moves]
        in_the_way = [name for name in unmoved if name in arriving or self._is_another_race(name)]
        taken = {*map(fold, stored_keys), *map(fold, self._found)}
        free = (name for number in count(1) if fold(name := f"{self._prefix}(replaced {number})") not in taken)
        done.displaced = aside = dict(zip(in_the_way, free, strict=False))
        for name in aside.keys() & arriving.keys():
            # Where two races were joined, the rulings on both hold.
            race = self._stored[name]
            if 2 * renames.shared_results(race.results, race, self._found[name], self._newcomers) > len(race.results):
                done.heirs[aside[name]] = arriving[name]
        self._stored = {(self.moves | aside).get(name, name): race for name, race in self._stored.items()}

    def _is_another_race(self, name: str) -> bool:
        """Say whether the name of a vanished race is being used afresh, on another day and for other results."""
        was, now = self._stored[name], self._found[name]
        is_unrelated = not (was.is_same_day(now) or renames.shared_results(was.known, was, now, self._newcomers))
        return bool(was.lost) and not was.results and is_unrelated

    def _rename_racers(self, done: Followed, count_entries: Callable[[str], int]) -> None:
        new_names = {label for label in self._unknown if not self._roster.given_id(self._rows[label])}
        own = {key for key, each in self._roster.accounts.items() if each.is_of(self._league)}
        renamable = {key for key in own - self._namesakes if not is_erased(key)}
        renamed = renames.renamed_racers(self._stored, self._found, renamable, new_names) if new_names else {}
        for old, label in renamed.items():
            rows = sum(old in race.racers for race in self._stored.values())
            # Results in other files keep the old name in the league.
            if count_entries(old) == rows:
                done.racers[old] = self._rows[label].racer
        accounts = {renamed[old]: old for old in done.racers}
        for name, race in self._found.items() if accounts else ():
            results = [each._replace(racer=accounts.get(each.racer or "", each.racer)) for each in race.results]
            self._found[name] = replace(race, results=results)
        self._unknown -= accounts.keys()

    def _keep_anonymous(self, done: Followed) -> None:
        accounts = self._roster.accounts
        if not (withheld := {key for key, each in accounts.items() if each.withheld} - self._namesakes):
            return
        suspects = self._lookalikes(withheld)
        for each in renames.stand_ins(self._stored, self._found, withheld, self._newcomers):
            if each.racer not in self._newcomers:
                done.doubts.append(self._doubt(each))
            elif is_erased(each.withheld) and each.same_result and self._can_be(each.racer, each.withheld):
                # An account of its own would store the name that was erased.
                done.erased_names.setdefault(each.withheld, set()).add(name_digest(self._rows[each.racer].racer))
            else:
                suspects.add(each.racer)
        for label in sorted(suspects):
            if label in accounts:
                done.to_hide.append(label)
            elif self._roster.may_add(self._rows[label]):
                done.to_hide.append(self._roster.add(self._rows[label]).racer.id)

    def _lookalikes(self, withheld: Set[str]) -> set[str]:
        """Return the new names that differ from a hidden racer's only in accents and the like."""
        accounts = self._roster.accounts
        hidden = {likeness(accounts[key].racer.name) for key in withheld} - {""}
        hidden -= {likeness(each.racer.name) for each in accounts.values() if not each.withheld} if hidden else set()
        by_name = (label for label in self._unknown if not self._roster.given_id(self._rows[label]))
        return {label for label in by_name if likeness(self._rows[label].racer) in hidden}

    def _can_be(self, label: str, account: str) -> bool:
        """Say whether a new name can be given to an account, which it cannot if the two meet in a race."""
        meet = any({label, account} <= race.racers for race in self._found.values())
        return label in self._unknown and not self._roster.given_id(self._rows[label]) and not meet

    def _doubt(self, stand_in: renames.StandIn) -> Oddity:
        typed = self._typed[stand_in.race]
        rows = zip(typed.entries, self._found[stand_in.race].results, strict=True)
        entry = next(entry for entry, result in rows if result.racer == stand_in.racer)
        advice = "Put the name back"
        problem = f"{entry.racer!r} would show the result of a hidden or deleted racer in {typed.name!r}. {advice}"
        return Oddity(typed.name, [entry.row.place], problem, f"a result has passed to another racer. {advice}")
