"""Stores and reads what a league picks out: rooms by their info text, and the racers who are registered for points."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, select

from seedrank.core.digests import name_digest
from seedrank.db.bulk import copy_rows, is_any, replace_rows
from seedrank.db.queries.accounts import load_accounts
from seedrank.db.queries.newcomers import Bearers
from seedrank.db.tables.archive import entries
from seedrank.db.tables.leagues import race_selection, registered_racers
from seedrank.db.tables.rooms import matched_rooms
from seedrank.leagues.listed_names import ListedName


def load_matches(connection: Connection, league: str) -> set[str]:
    """Return the rooms in whose text the league's `info` was found."""
    return set(connection.scalars(select(matched_rooms.c.race).filter_by(league=league)))


def save_matches(connection: Connection, league: str, matches: Mapping[str, bool]) -> bool:
    """Store whether each room matches, and return whether that changed for any."""
    stored = load_matches(connection, league)
    if changed := [race for race, is_match in matches.items() if is_match != (race in stored)]:
        connection.execute(matched_rooms.delete().filter_by(league=league).where(is_any(matched_rooms.c.race, changed)))
        copy_rows(connection, matched_rooms, [{"race": race} for race in changed if matches[race]], league=league)
    return bool(changed)


def bearers(connection: Connection, league: str, names: Sequence[ListedName]) -> dict[ListedName, set[str]]:
    """Return the racers who go by each name. Those with a race that the league counts come before their namesakes."""
    if not names:
        return {}
    accounts = load_accounts(connection, league)
    counted = select(entries.c.racer_id).join(race_selection, race_selection.c.race == entries.c.race)
    counted = counted.where(race_selection.c.league == league, race_selection.c.included).distinct()
    entered = {accounts[each].person for each in connection.scalars(counted) if each in accounts}
    of_entered = Bearers(each for each in accounts.values() if each.person in entered)
    of_anyone, by_file_id = Bearers(accounts.values()), defaultdict[str | None, set[str]](set)
    for account in accounts.values():
        for file_id in (account.file_id, name_digest(account.racer.id.split("/", 2)[-1])):
            by_file_id[file_id].add(account.person)
    return {
        name: set(of_entered.of_digest(name.digest) or of_anyone.of_digest(name.digest) or by_file_id[name.digest])
        for name in names
    }


def register(connection: Connection, league: str, names: Sequence[ListedName]) -> None:
    """Store the racers whom the names of a league's `points.entrants` mean now."""
    racers = {racer for found in bearers(connection, league, names).values() for racer in found}
    replace_rows(connection, registered_racers, [{"racer_id": racer} for racer in sorted(racers)], league=league)
