"""Makes everything shown follow the corrections in force, and the accounts that have been erased or have returned."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from seedrank.jobs import ranking
from seedrank.jobs.selecting import refresh_selections
from seedrank.records import Racer
from seedrank.store import corrections, fits, leagues, races
from seedrank.store.privacy import erasure, traces
from seedrank.store.privacy.redaction import redact


def enforce(connection: Connection, no_longer_shown: Collection[str] = ()) -> None:
    shown_or_not = corrections.apply_corrections(connection)
    redact(connection)
    leagues.mark_stale(connection)
    refresh_selections(connection)
    ranking.restate(connection, fits.fits_with(connection, {*shown_or_not, *no_longer_shown}))


def save_accounts(connection: Connection, found: Sequence[Racer]) -> None:
    """Accounts that the site shows now. One that was taken for deleted gets everything back."""
    if not (changed := races.renamed(connection, found)):
        return
    returning = erasure.erased_among(connection, changed)
    erasure.restore(connection, returning)
    was_renamed = races.save_racers(connection, changed)
    if returning:
        traces.read_again(connection, [racer.id for racer in returning.values()])
        enforce(connection)
    elif was_renamed:
        redact(connection)
