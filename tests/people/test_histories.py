"""Any order of syncs, renames, deletions, imports, corrections, undos, backups and restores."""

import os
from collections import Counter
from copy import deepcopy
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from seedrank.core.records import Racer
from seedrank.imports.jobs.importing import import_results
from seedrank.people.jobs import correcting
from seedrank.ratings.jobs.refit import refit
from seedrank.scrape.jobs.sync import sync
from seedrank.service.demo.server import serving
from seedrank.site.jobs import report
from tests.conftest import point_at
from tests.people.plain_history import Known, PlainCorrection, PlainRace, is_guest
from tests.people.scene import OPENING, SmallSite, dump, every_page, every_view, results_file, traces

pytestmark = pytest.mark.slow
ACCOUNTS = [f"user{n}x" for n in range(5)]
GUESTS = ["guest0x", "guest1x", "guest2x"]
PICK = st.integers(0, 59)
RESULTS = "SELECT race, lower(name), seconds, counted FROM dashboard.league_results"
HISTORIES = int(os.environ.get("HISTORIES", "6"))


def pick(options, number):
    return options[number % len(options)] if options else None


class History(RuleBasedStateMachine):
    """`rooms`, `names` and `deleted` are the site's truth, and `known` is what seedrank has been told."""

    def __init__(self, site, install):
        super().__init__()
        site.__init__()
        del site.rooms[OPENING]["entrants"][1:]
        self.site, self.install, self.context, self.numbers = site, install, install.context, count(1)
        bystander = site.rooms[OPENING]["entrants"][0]
        bystander.update(status={"value": "done"}, finish_time="PT4000S", user={"id": "bystander", "name": "Bystander"})
        self.names = {"bystander": "Bystander"} | {account: f"Zed{account}" for account in ACCOUNTS}
        self.rooms = {OPENING: PlainRace([("bystander", 4000)])}
        self.deleted, self.removed, self.known, self.backed_up = set(), set(), Known(), None
        self.restores, self.searched_for = 0, None
        # Each account has a finish that staff leave alone, so that its deletion is never in doubt.
        for account in ACCOUNTS:
            self.add_room({account: 3600 + 100 * len(self.rooms), "bystander": 4100})
        self.fixed = set(self.rooms)
        self.add_room({"user0x": 4000, "user1x": None, "user2x": None})

    def add_room(self, results):
        self.site.racers |= {account: Racer(account, self.names[account]) for account in results}
        self.rooms[self.site.add_race(f"room-{next(self.numbers)}", results)["name"]] = PlainRace(list(results.items()))

    def favouring_ruled(self, accounts):
        """Faults lie where one thing after another befalls the same account."""
        ruled = {account for each in self.known.corrections.values() for account in (each.account, each.into)}
        return [account for account in accounts if account in ruled] * 4 + accounts

    def living(self):
        return [account for account in ACCOUNTS if account not in self.deleted]

    @rule(field=st.dictionaries(st.sampled_from(ACCOUNTS), st.sampled_from([None, None, 3900, 4400]), min_size=1))
    def race(self, field):
        self.add_room({"bystander": 4200} | {each: time for each, time in field.items() if each not in self.deleted})

    @rule(who=PICK, syncs=st.booleans())
    def rename(self, who, syncs):
        if account := pick(self.living(), who):
            self.names[account] = f"Renamed{next(self.numbers)}x"
            self.site.rename(account, self.names[account])
        if syncs:
            self.sync()

    @rule(who=PICK, syncs=st.booleans())
    def delete(self, who, syncs):
        if account := pick(self.favouring_ruled([each for each in self.living() if each not in self.removed]), who):
            self.deleted.add(account)
            self.site.delete(account)
        if syncs:
            self.sync()

    @rule(which=PICK)
    def take_out(self, which):
        rooms = {name: room for name, room in self.rooms.items() if room.listed and name not in self.fixed}
        entries = [(name, entry) for name, room in rooms.items() for entry in room.entries[1:]]
        if chosen := pick([(name, entry) for name, entry in entries if entry[0] in self.living()], which):
            name, entry = chosen
            self.rooms[name].entries.remove(entry)
            self.removed.add(entry[0])
            self.site.remove(entry[0], name.removeprefix("smr/"))

    @precondition(lambda self: sum(not room.listed for room in self.rooms.values()) < 2)
    @rule(which=PICK)
    def withdraw(self, which):
        name = pick(list(self.rooms), which)
        self.rooms[name].listed, self.site.rooms[name]["unlisted"] = False, True

    @rule()
    def sync(self):
        sync(self.context, full=True)
        self.note_sync()
        self.check()

    def note_sync(self):
        known = self.known
        for name, room in self.rooms.items():
            if room.listed or name in known.races:
                met = {account for account, _ in known.races.get(name, PlainRace([])).entries}
                entries = [(each if each in met or each not in self.deleted else None, t) for each, t in room.entries]
                known.races[name] = PlainRace(entries, room.listed)
        for account, name in self.names.items():
            if account not in self.deleted and known.names.setdefault(account, [name])[-1] != name:
                known.names[account].append(name)
        known.erase(self.deleted - known.erased)

    @rule(
        day=st.integers(0, 2),
        field=st.lists(st.sampled_from(ACCOUNTS + GUESTS * 2), min_size=1, max_size=3),
        shout=st.booleans(),
    )
    def import_race(self, day, field, shout):
        spelled = self.note_import(day, field, shout)
        file = results_file((self.known.races[f"day {day}"].title, spelled, day))
        guests = [name for name in spelled if "guest" in name.lower()]
        import_results(self.context, Path(file), "main", guests, stored="replace", force=True)
        self.check()

    def note_import(self, day, field, shout):
        known = self.known
        for guest in filter(is_guest, field):
            known.names.setdefault(guest, [f"Zed{guest}"])
        field = list({known.person(account): account for account in field}.values())
        for guest in filter(is_guest, field):
            if is_guest(known.person(guest)) or known.person(guest) not in known.erased:
                known.erased.discard(guest)
        title = f"R{day} " + " vs ".join(known.names[account][-1] for account in field)
        race = known.races.setdefault(f"day {day}", PlainRace([], title=title, named=tuple(field)))
        race.entries = [(account, 3500 + 250 * place) for place, account in enumerate(field)]
        return {(str.upper if shout else str)(known.names[account][-1]): time for account, time in race.entries}

    def findable(self):
        raced = {account for race in self.known.races.values() for account, _ in race.entries}
        return [each for each in ACCOUNTS + GUESTS if each in raced and not self.known.is_withheld(each)]

    def name(self, account):
        return account and self.known.names[account][-1]

    def rows(self, statement):
        with self.context.database.snapshot() as connection:
            return connection.exec_driver_sql(statement).all()

    def keys(self):
        """Each race's present key."""
        stored = [name for (name,) in self.rows("SELECT race FROM dashboard.races")]
        return {f"day {name[13]}" if name.startswith("import/") else name: name for name in stored}

    def correct(self, correction, make):
        """`make` takes the reason, which names everyone."""
        if correction not in self.known.corrections.values():
            number = make("Seen by " + ", ".join(map(self.name, self.known.names)))
            self.known.corrections[number] = correction
            self.check()

    @rule(who=PICK)
    def hide(self, who):
        if account := pick(self.favouring_ruled(self.findable()), who):
            self.correct(
                PlainCorrection("hide", account), lambda why: correcting.hide(self.context, self.name(account), why)
            )

    @rule(who=PICK, which=PICK, of=st.sampled_from(["racer", "entry", "entry", "race"]), public=st.booleans())
    def exclude(self, who, which, of, public):
        if not (account := pick(self.favouring_ruled(self.findable()), who)):
            return
        race = pick([key for key, race in self.known.races.items() if account in dict(race.entries)], which)
        account, race = None if of == "race" else account, None if of == "racer" else race
        self.correct(
            PlainCorrection("exclude", account, race),
            lambda why: correcting.exclude(self.context, self.keys().get(race), self.name(account), why, public=public),
        )

    @rule(which=PICK)
    def merge(self, which):
        known = self.known
        fields = [{known.person(account) for account, _ in race.entries} for race in known.races.values()]
        pairs = [(old, kept) for old in self.findable()[::-1] for kept in self.findable()]
        apart = [pair for pair in pairs if not any(set(map(known.person, pair)) <= field for field in fields)]
        if pair := pick(apart, which):
            self.correct(
                PlainCorrection("merge", pair[0], into=pair[1]),
                lambda why: correcting.merge(self.context, *map(self.name, pair), why, public=True),
            )

    @precondition(lambda self: self.known.corrections)
    @rule(which=PICK)
    def undo(self, which):
        number = pick(list(self.known.corrections), which)
        correcting.undo(self.context, number)
        del self.known.corrections[number]
        self.check()

    @precondition(lambda self: self.restores < 2)
    @rule()
    def back_up_or_restore(self):
        if not self.backed_up:
            self.install.run("db", "backup", "backup", "--overwrite")
            self.backed_up = deepcopy(self.known)
        else:
            self.install.run("db", "restore", "backup", "--overwrite")
            self.known, self.backed_up, self.restores = self.backed_up, None, self.restores + 1
            self.check()

    def check(self):
        known, keys = self.known, self.keys()
        assert keys.keys() == known.races.keys()
        plain = {name: key for key, name in keys.items()}
        shown = Counter((plain[race], *rest) for race, *rest in self.rows(RESULTS))
        assert shown == known.results()
        in_force = "SELECT correction_id FROM dashboard.corrections WHERE undone_at IS NULL ORDER BY 1"
        assert [number for (number,) in self.rows(in_force)] == sorted(known.corrections)
        for key, race in known.races.items():
            if race.title and not any(each in known.ever_erased or known.is_withheld(each) for each in race.named):
                assert keys[key] == f"import/main/{race.title}"
        # Reading every view is slow, and it takes new names or new text to make a leak.
        at_stake = (secrets := known.secrets(), [race.title for race in known.races.values()], len(known.corrections))
        if secrets and at_stake != self.searched_for:
            self.searched_for = at_stake
            shown = every_view(self.install, self.context.database) + str(correcting.listed(self.context))
            assert traces(shown, *secrets) == []

    def finish(self):
        self.searched_for = None
        self.sync()
        report(self.context, Path("site"))
        assert traces(every_page("site"), *self.known.secrets()) == []
        if erased := [name for account in self.known.erased for name in self.known.names[account]]:
            assert traces(dump(self.install), *erased, *self.known.erased) == []


def test_any_history_ends_as_its_plain_model_does(cluster, empty_template, clone, monkeypatch):
    site, first_import = SmallSite(), (0, ["user3x", "guest0x", "user4x"], False)

    def prepare(install, patch):
        history = History(site, install)
        history.sync()
        refit(history.context, model="inverse-gamma")
        history.import_race(*first_import)
        refit(history.context, model="inverse-gamma")
        assert install.value("SELECT count(*) FROM dashboard.rating_changes") == 3

    class FromTheFit(History):
        def __init__(self):
            super().__init__(site, clone(template))
            self.note_sync()
            self.note_import(*first_import)

        @initialize(first=PICK, second=PICK)
        def begin_with_merges(self, first, second):
            self.merge(first)
            self.merge(second)

        def teardown(self):
            try:
                self.finish()
            finally:
                self.install.close()

    with serving(lambda request: site.reply(request)) as url:
        point_at(monkeypatch, url)
        template = cluster.prepare(empty_template, prepare)
        effort = settings(
            max_examples=HISTORIES,
            stateful_step_count=25,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        )
        run_state_machine_as_test(FromTheFit, settings=effort)
