"""Entrants who had no account when they were entered. Their name is kept only until an account bears it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Set

from sqlalchemy import Connection, select

from seedrank.core.digests import name_digest
from seedrank.db.bulk import is_any
from seedrank.db.queries.accounts import Account, load_accounts
from seedrank.db.tables.analyses import event_games, event_odds, event_pairings
from seedrank.db.tables.archive import racers
from seedrank.db.tables.events import event_entrants, events

_NAMES_AND_IDS = [
    *((table.c.newcomer, table.c.racer_id) for table in (event_entrants, event_games, event_odds, event_pairings)),
    *((table.c.opponent_newcomer, table.c.opponent_id) for table in (event_games, event_pairings)),
]


class Bearers:
    """Who goes by a name or an id, be they hidden or erased. A former name counts if nobody bears it now."""

    def __init__(self, accounts: Iterable[Account]) -> None:
        self._now, self._formerly = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for account in accounts:
            for name in account.names:
                self._now[name].add(account.person)
            for name in account.other_names:
                self._formerly[name].add(account.person)

    def __call__(self, typed: str) -> Set[str]:
        return self._now.get(name := name_digest(typed)) or self._formerly.get(name, frozenset())


def link_newcomers(connection: Connection, league: str) -> None:
    """From then on they are hidden and erased with their account, and their rooms count for the event."""
    found = []
    for name, racer_id in _NAMES_AND_IDS:
        own, its_events = name.table.c, select(events.c.id).where(events.c.league == league)
        of_league = own.league == league if "league" in own else own.event_id.in_(its_events)
        typed = connection.scalars(select(name).distinct().where(of_league, name.is_not(None)))
        found += [(each, name, racer_id, of_league) for each in typed]
    if not found:
        return
    accounts = load_accounts(connection, league).values()
    held = set(connection.scalars(select(racers.c.id).where(racers.c.held_until.is_not(None))))
    withheld = Bearers(each for each in accounts if each.withheld)
    shown = {each.person for each in accounts if not each.withheld} - held
    present = Bearers(each for each in accounts if each.person in shown)
    for each, name, racer_id, of_league in found:
        # Namesakes who are shown cannot be told apart, and neither has a name to keep back.
        if len(people := present(each)) == 1 or (not people and (people := withheld(each))):
            linked = name.table.update().where(of_league, name == each)
            connection.execute(linked.values({name: None, racer_id: min(people)}))


def unlink(connection: Connection, racer_ids: Collection[str]) -> None:
    """Before racers who are left with no race are deleted: they stay in their events, as newcomers."""
    for name, racer_id in _NAMES_AND_IDS:
        theirs = name.table.update().where(racer_id == racers.c.id, is_any(racers.c.id, racer_ids), ~racers.c.hidden)
        connection.execute(theirs.values({name: racers.c.name, racer_id: None}))
