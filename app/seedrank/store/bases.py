"""What each stored analysis rests on, so that the views can say when it is out of date."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, text

from seedrank.store.tables.analyses import analysis_bases


@dataclass(frozen=True)
class Basis:
    """The counted races of `leagues`, narrowed to some names, a span or a racer's own, and perhaps a fit.

    The answer is stored under the first league. `read_at` is a moment before the races were read.
    """

    analysis: str
    leagues: Sequence[str]
    read_at: datetime
    racer_id: str | None = None
    subject: str | None = None
    races: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None
    fit_id: int | None = None


def save_basis(connection: Connection, basis: Basis) -> None:
    """If races changed while the analysis ran it gets no checksum, and is out of date at once."""
    key = {"league": basis.leagues[0], "analysis": basis.analysis, "racer_id": basis.racer_id, "subject": basis.subject}
    connection.execute(analysis_bases.delete().where(*(analysis_bases.c[name] == value for name, value in key.items())))
    # A race's name can hold a racer's, which may have to be erased.
    races = [hashlib.sha256(name.encode()).digest() for name in basis.races]
    scope = {"leagues": list(basis.leagues), "races": races, "since": basis.since, "until": basis.until}
    row = {**key, **scope, "fit_id": basis.fit_id}
    number = connection.scalar(analysis_bases.insert().returning(analysis_bases.c.id), row)
    statement = """
        UPDATE store.analysis_bases b SET checksum = c.checksum FROM store.analysis_checksums c
        WHERE b.id = :id AND c.id = :id AND NOT EXISTS (
          SELECT FROM store.race_selection s WHERE s.league = ANY(b.leagues) AND s.changed_at > :read_at)"""
    connection.execute(text(statement), {"id": number, "read_at": basis.read_at})
