"""Keeps the name of an entrant who has no account, but only until an account bears it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Set

from sqlalchemy import Connection, Table, select

from seedrank.core.digests import name_digest
from seedrank.db.bulk import is_any
from seedrank.db.queries.accounts import Account, load_accounts
from seedrank.db.tables.archive import racers
from seedrank.db.tables.events import event_decisions, event_entrants, events

# A decision keeps the entrant whom it replaced.
_NAMING_ENTRANTS = (event_entrants, event_decisions)


class Bearers:
    """Finds who goes by a name or an id, even if hidden or erased. A former name counts if nobody else bears it."""

    def __init__(self, accounts: Iterable[Account]) -> None:
        self._now, self._formerly = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for account in accounts:
            for name in account.names:
                self._now[name].add(account.person)
            for name in account.other_names:
                self._formerly[name].add(account.person)

    def __call__(self, typed: str) -> Set[str]:
        return self.of_digest(name_digest(typed))

    def of_digest(self, name: str) -> Set[str]:
        return self._now.get(name) or self._formerly.get(name, frozenset())


def link_newcomers(connection: Connection, league: str) -> None:
    """Join newcomers to the accounts that bear their names, so that their rooms count and hiding reaches them."""
    for table in _NAMING_ENTRANTS:
        _link(connection, league, table)


def _link(connection: Connection, league: str, table: Table) -> None:
    of_league = table.c.event_id.in_(select(events.c.id).where(events.c.league == league))
    newcomer = table.c.newcomer
    if not (names := connection.scalars(select(newcomer).distinct().where(of_league, newcomer.is_not(None))).all()):
        return
    accounts = load_accounts(connection, league).values()
    held = set(connection.scalars(select(racers.c.id).where(racers.c.held_until.is_not(None))))
    withheld = Bearers(each for each in accounts if each.withheld)
    shown = {each.person for each in accounts if not each.withheld} - held
    present = Bearers(each for each in accounts if each.person in shown)
    for name in names:
        # Namesakes who are shown cannot be told apart, and neither has a name to keep back.
        if len(people := present(name)) == 1 or (not people and (people := withheld(name))):
            linked = table.update().where(of_league, newcomer == name)
            connection.execute(linked.values(newcomer=None, racer_id=min(people)))


def unlink(connection: Connection, racer_ids: Collection[str]) -> None:
    """Turn racers who are about to be deleted back into newcomers of their events. Standings show no newcomer."""
    standings = select(events.c.id).where(events.c.analysis == "event standings")
    for table in _NAMING_ENTRANTS:
        theirs = table.update().where(table.c.racer_id == racers.c.id, is_any(racers.c.id, racer_ids))
        kept = theirs.where(~racers.c.hidden, table.c.event_id.not_in(standings))
        connection.execute(kept.values(newcomer=racers.c.name, racer_id=None))
