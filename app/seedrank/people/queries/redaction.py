"""Masks withheld names in the text that people wrote: imported races' names, custom goals and corrections' reasons.

Races are renamed in the tables, so that every view, report and file name agrees with no rule of its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count

from sqlalchemy import Connection, bindparam, select, true

from seedrank.core.digests import name_digest
from seedrank.core.records import Row, fold, is_erased
from seedrank.db.queries import races
from seedrank.db.queries.accounts import Account, load_accounts
from seedrank.db.tables import archive
from seedrank.db.tables.leagues import corrections
from seedrank.leagues.queries import leagues
from seedrank.people.mentions import Names, masked
from seedrank.people.queries import fitted_races


def redact(connection: Connection) -> dict[str, str]:
    """Mask all text again after names, text or who is withheld have changed. Return renamed races' new names."""
    _redact_reasons(connection)
    redact_goals(connection)
    imports = select(archive.races.c.imported_into).where(archive.races.c.imported_into.is_not(None)).distinct()
    if not connection.scalar(select(select(archive.racers).where(archive.racers.c.hidden).exists())):
        # Only what was masked can change, and reading every league's racers would slow each import.
        imports = imports.where(archive.races.c.title.is_not(None))
    renamed: dict[str, str] = {}
    for league in connection.scalars(imports).all():
        renamed |= _redact_races(connection, league)
    return renamed


class _Masker:
    def __init__(self, accounts: Mapping[str, Account]) -> None:
        self._accounts, self._everyone = accounts, _names(accounts.values())
        self._erased = _names(accounts.values(), erased_only=True)
        self._of_person = defaultdict(list)
        for account in accounts.values():
            self._of_person[account.person].append(account)

    def __call__(self, text: str, racer_ids: Iterable[str | None]) -> tuple[str, str]:
        """Return the text to keep, which lacks erased names, and the text to show, which lacks hidden ones too."""
        if not self._everyone.withheld:
            return text, text
        people = {self._accounts[each].person for each in racer_ids if each and each in self._accounts}
        involved = [account for person in people for account in self._of_person[person]]
        shown = masked(text, self._everyone, _names(involved))
        return text if shown == text else masked(text, self._erased, _names(involved, erased_only=True)), shown


def _names(accounts: Iterable[Account], *, erased_only: bool = False) -> Names:
    """Sort the accounts' names into withheld and shown. With `erased_only`, hidden racers count as shown."""
    withheld, shown = set[str](), set[str]()
    for account in accounts:
        if account.withheld and (not erased_only or is_erased(account.racer.id)):
            withheld |= account.names | account.other_names
        else:
            shown |= account.names
    return Names(withheld, shown)


def _redact_reasons(connection: Connection) -> None:
    if not (rows := connection.execute(select(corrections)).all()):
        return
    mask = _Masker(load_accounts(connection))
    fields = races.fields_of(connection, races.named(row.race for row in rows if row.race))
    for row in rows:
        kept, shown = mask(row.reason, [row.racer_id, row.into_racer_id, *fields.get(row.race, ())])
        if (kept, shown) != (row.reason, row.shown_reason):
            redacted = corrections.update().where(corrections.c.id == row.id)
            connection.execute(redacted.values(reason=kept, shown_reason=shown))
            if row.public:
                leagues.mark_stale(connection)


def redact_goals(connection: Connection, names: Iterable[str] | None = None) -> None:
    """Mask the custom goals of the races named, or of all. Until this is done, the views give such a race no goal."""
    table = archive.races
    custom = table.c.custom_goal & table.c.goal.is_not(None) & (true() if names is None else races.named(names))
    if not (rows := connection.execute(select(table.c.name, table.c.goal, table.c.shown_goal).where(custom)).all()):
        return
    # A namesake in someone's results file says nothing of whom a room's goal means.
    accounts = {key: each for key, each in load_accounts(connection).items() if each.withheld or not each.league}
    mask, fields = _Masker(accounts), races.fields_of(connection, custom)
    changes = [
        {"key": name, "goal": texts[0], "shown_goal": texts[1]}
        for name, goal, shown_goal in rows
        if (texts := mask(goal, fields.get(name, ()))) != (goal, shown_goal)
    ]
    if changes:
        connection.execute(table.update().where(table.c.name == bindparam("key")), changes)


def _redact_races(connection: Connection, league: str) -> dict[str, str]:
    table, prefix = archive.races, f"import/{league}/"
    source, accounts = races.of_source(None, [league]), load_accounts(connection, league)
    columns = select(table.c.name, table.c.title, table.c.title_digest).order_by(table.c.started_at, table.c.name)
    anyone_withheld = any(account.withheld for account in accounts.values())
    rows = connection.execute(columns.where(source if anyone_withheld else source & table.c.title.is_not(None))).all()
    if not rows:
        return {}
    mask, fields = _Masker(accounts), races.fields_of(connection, source)
    taken = set(map(fold, races.names_of(connection, source)))
    renamed: dict[str, Row] = {}
    for name, stored_title, title_digest in rows:
        title = stored_title or name.removeprefix(prefix)
        kept, shown = mask(title, fields.get(name, ()))
        if shown == title and not stored_title:
            continue
        title_digest = title_digest or name_digest(title)
        as_given = name_digest(shown) == title_digest
        values = {"title": None if as_given else kept, "title_digest": None if as_given else title_digest}
        if not re.fullmatch(rf"{re.escape(prefix + shown)}( \(\d+\))?", name):
            renamed[name] = values | {"name": _free_name(prefix + shown, taken)}
        elif kept != stored_title:
            connection.execute(table.update().where(table.c.name == name).values(values))
    if new_names := {old: row["name"] for old, row in renamed.items()}:
        races.rename(connection, renamed)
        fitted_races.rename(connection, leagues.selecting_from(connection, league), new_names)
        leagues.mark_stale(connection, league=league)
    return new_names


def _free_name(wanted: str, taken: set[str]) -> str:
    names = (f"{wanted} ({number})" if number > 1 else wanted for number in count(1))
    name = next(name for name in names if fold(name) not in taken)
    taken.add(fold(name))
    return name
