"""Makes everything shown follow the corrections in force, and the accounts that have been erased or have returned."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from seedrank.core.records import Racer
from seedrank.db.queries import fits, races
from seedrank.leagues.jobs import ranking
from seedrank.leagues.jobs.selecting import refresh_selections
from seedrank.leagues.queries import leagues
from seedrank.people.queries import erasure
from seedrank.people.queries.corrections import apply_corrections
from seedrank.people.queries.redaction import redact


def enforce(connection: Connection, no_longer_shown: Collection[str] = ()) -> None:
    shown_or_not = apply_corrections(connection)
    redact(connection)
    leagues.mark_stale(connection)
    refresh_selections(connection)
    ranking.restate(connection, fits.fits_with(connection, {*shown_or_not, *no_longer_shown}))


def save_accounts(connection: Connection, found: Sequence[Racer]) -> None:
    """Store the accounts that the site shows. One that was taken for deleted gets everything back."""
    if not (changed := races.renamed(connection, found)):
        return
    returning = erasure.erased_among(connection, changed)
    erasure.restore(connection, returning)
    was_renamed = races.save_racers(connection, changed)
    if returning:
        erasure.read_again(connection, [racer.id for racer in returning.values()])
        enforce(connection)
    elif was_renamed:
        redact(connection)
