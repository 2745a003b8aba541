"""Remembers a webhook's pauses and deletion. Every use goes through here, as Discord bans those who ignore them."""

from collections.abc import Callable
from datetime import timedelta

from seedrank.core.clock import now
from seedrank.core.errors import SiteError
from seedrank.core.http import PausedError
from seedrank.core.progress import log
from seedrank.discord.queries import webhooks
from seedrank.discord.webhook import GoneError, Webhook
from seedrank.leagues.context import Context

_LONGEST_WAIT_MINUTES = 60


def deliver(context: Context, url: str, send: Callable[[Webhook], object]) -> bool:
    """Call `send` unless the webhook is paused or gone, and return whether it ran to its end."""
    with context.database.transaction() as connection:
        failed = webhooks.load_failure(connection, url)
    if failed and (not failed.retry_at or now() < failed.retry_at):
        return False
    try:
        send(Webhook(url))
    except SiteError as error:
        log("webhook", status="failed", detail=str(error))
        times = failed.times if failed else 0
        retry_at = now() + timedelta(minutes=min(2**times - 1, _LONGEST_WAIT_MINUTES))
        if isinstance(error, PausedError):
            retry_at = max(retry_at, error.until)
        failure = webhooks.Failure(str(error), times + 1, None if isinstance(error, GoneError) else retry_at)
        with context.database.transaction() as connection:
            webhooks.save_failure(connection, url, failure)
        return False
    if failed:
        with context.database.transaction() as connection:
            webhooks.clear_failure(connection, url)
    return True
