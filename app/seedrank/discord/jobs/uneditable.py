"""Finds the messages that still name a hidden or erased racer, and that someone must delete by hand."""

from datetime import datetime, timedelta

from pydantic import HttpUrl
from sqlalchemy import Connection

from seedrank.core.records import Row
from seedrank.discord.queries import messages, webhooks
from seedrank.discord.queries.messages import Exposure, State

_LONGEST_PASSING_PAUSE = timedelta(hours=1)
_DETAILS = {
    "unconfirmed": "Discord never confirmed the post.",
    "other_webhook": "Its webhook is not the one in SEEDRANK_RESULTS_WEBHOOK_URL.",
    "webhook_deleted": "Its webhook was deleted.",
    "refused": "Discord refuses to change it.",
    "webhook_failing": "Its webhook keeps failing.",
}


def uneditable_messages(connection: Connection, url: HttpUrl | None, at: datetime) -> list[Row]:
    """Return a row for each message that must be deleted by hand. One that only waits for its edit is left out."""
    webhook = failure = None
    if url:
        # This is imported late, so that `status` loads no HTTP client unless Discord is in use.
        from seedrank.discord.webhook import Webhook

        webhook, failure = Webhook(str(url)).key, webhooks.load_failure(connection, str(url))
    return [
        {"race": exposure.race, "cause": cause, "detail": _DETAILS[cause]}
        for exposure in messages.load_exposures(connection)
        if (cause := _cause(exposure, webhook, failure, at))
    ]


def _cause(exposure: Exposure, webhook: str | None, failure: webhooks.Failure | None, at: datetime) -> str | None:
    if exposure.state is State.POSTING:
        return "unconfirmed"
    if exposure.webhook != webhook:
        return "other_webhook"
    if failure and not failure.retry_at:
        return "webhook_deleted"
    if exposure.refused:
        return "refused"
    if failure and failure.retry_at and (failure.times > 1 or failure.retry_at > at + _LONGEST_PASSING_PAUSE):
        return "webhook_failing"
    return None
