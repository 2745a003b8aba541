"""Lets a correction name an imported racer by a spelling that the files no longer use."""

from collections.abc import Iterable

from sqlalchemy import Connection

from seedrank.core.digests import name_digest
from seedrank.core.errors import InputError
from seedrank.core.records import Racer, is_erased
from seedrank.db.queries import races
from seedrank.db.queries.accounts import Account, leagues_that_lost, load_accounts
from seedrank.leagues.league import League


def bearer_of(name: str, accounts: Iterable[Account]) -> Account | None:
    """Return the imported account that bears the name, even with no result left, or else the one that once did."""
    digest, imported = name_digest(name), [each for each in accounts if each.league and not is_erased(each.racer.id)]
    found = [each for each in imported if digest in each.names] or [e for e in imported if digest in e.other_names]
    if len({each.person for each in found}) > 1:
        raise InputError(f"Several racers have been called {name!r}. Give --league, or a racer's id.")
    return found[0] if found else None


def former_account(connection: Connection, league: League | None, name: str) -> Account | None:
    """Find the name's bearer. A racer who was lately deleted for having no result left is stored again."""
    accounts = load_accounts(connection, league.name if league else None)
    if found := bearer_of(name, accounts.values()):
        return found
    losers = [each for each in leagues_that_lost(connection, name) if not league or each == league.name]
    if len(losers) > 1:
        raise InputError(f"Several leagues have had a racer called {name!r}. Give --league.")
    if not losers or any(name_digest(name) in each.names for each in accounts.values() if each.withheld):
        return None
    spelt = " ".join(name.split())
    if (key := f"import/{losers[0]}/{spelt}") in accounts:
        return None
    races.save_racers(connection, [Racer(key, spelt)])
    return load_accounts(connection, losers[0])[key]
