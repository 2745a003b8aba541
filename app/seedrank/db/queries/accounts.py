"""Reads accounts for imports and masking: hidden and erased ones too, under every name that they have had."""

from dataclasses import dataclass

from sqlalchemy import Connection, select, true

from seedrank.core.digests import digests_of, name_digest
from seedrank.core.records import ERASED, Racer, fold, is_erased
from seedrank.db.queries import races
from seedrank.db.tables import archive
from seedrank.db.tables.leagues import corrections, leagues
from seedrank.db.tables.sheets import lost_names


@dataclass(frozen=True)
class Account:
    """An account belongs to `person`, which is itself unless it was merged. Names and `file_id` are digests."""

    racer: Racer
    person: str
    # A withheld account is hidden or erased.
    withheld: bool
    raced: bool
    names: frozenset[str]
    other_names: frozenset[str]
    file_id: str | None

    def is_of(self, league: str | None) -> bool:
        """Say whether the account was imported into the league, or into a dropped one in another letter case."""
        return bool(self.league and league and fold(self.league) == fold(league))

    @property
    def league(self) -> str | None:
        """Return the league that the racer was imported into, or None for an account of the site."""
        parts = self.racer.id.removeprefix(ERASED).split("/")
        return parts[1] if len(parts) > 2 else None


def load_accounts(connection: Connection, league: str | None = None) -> dict[str, Account]:
    """Return every account, or those that a league's files could mean. These include hidden ones with no race."""
    racers, category, imports = archive.racers, None, [league]
    if league:
        row = connection.execute(select(leagues).where(leagues.c.name == league)).one()
        category, imports = row.category, [league, row.history_from]
    raced = select(archive.entries.c.racer_id).join(archive.races).distinct()
    with_race = set(connection.scalars(raced.where(races.of_source(category, imports) if league else true())))
    hides = select(corrections.c.racer_id).where(corrections.c.kind == "hide", corrections.c.undone_at.is_(None))
    hidden = set(connection.scalars(hides)) if category else set()
    accounts = {}
    for row in connection.execute(select(racers).order_by(racers.c.id)).all():
        racer, other_names = Racer(row.id, row.name, row.discriminator, row.url), frozenset(row.other_names)
        names = other_names if is_erased(row.id) else frozenset(digests_of(racer))
        person = row.merged_into or row.id
        accounts[row.id] = Account(racer, person, row.hidden, row.id in with_race, names, other_names, row.file_id)
    people = {
        account.person
        for account in accounts.values()
        if account.raced or (any(map(account.is_of, imports)) if account.league else account.racer.id in hidden)
    }
    return {key: account for key, account in accounts.items() if not league or account.person in people}


def leagues_that_lost(connection: Connection, name: str) -> list[str]:
    """Return the leagues that have lately deleted a racer of this name."""
    return list(connection.scalars(select(lost_names.c.league).where(lost_names.c.digest == name_digest(name))))
