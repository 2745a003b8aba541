"""Gives each race of a results file its key."""

from sqlalchemy import Connection

from seedrank.core.digests import name_digest
from seedrank.core.records import fold
from seedrank.db.queries import races


class RaceNames:
    """A stored race is known by its key in any letter case, and by the title that it had before it was masked."""

    def __init__(self, connection: Connection, league: str) -> None:
        self._prefix = f"import/{league}/"
        self._stored = {fold(name): name for name in races.names_of(connection, races.of_source(None, [league]))}
        self._masked = races.masked_races(connection, league)

    def of(self, title: str) -> str:
        name = self._prefix + title
        return self._masked.get(name_digest(title)) or self._stored.get(fold(name), name)
