"""Stores the failures of webhooks. Their addresses are secrets, so each is known by a digest."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from seedrank.core.digests import text_digest
from seedrank.db.bulk import upsert
from seedrank.db.tables.operations import webhook_failures


@dataclass(frozen=True)
class Failure:
    """A failure says why a webhook's last request failed. `retry_at` is None if the webhook was deleted."""

    error: str
    times: int
    retry_at: datetime | None


def load_failure(connection: Connection, url: str) -> Failure | None:
    row = connection.execute(select(webhook_failures).filter_by(digest=_key(url))).first()
    return Failure(row.error, row.times, row.retry_at) if row else None


def save_failure(connection: Connection, url: str, failure: Failure) -> None:
    upsert(connection, webhook_failures, [{"digest": _key(url), **asdict(failure)}])


def clear_failure(connection: Connection, url: str) -> None:
    connection.execute(webhook_failures.delete().where(webhook_failures.c.digest == _key(url)))


def _key(url: str) -> str:
    # The address is never stored, so no migration could make this again, and the digested text must never change.
    return text_digest(f"'{url}'")
