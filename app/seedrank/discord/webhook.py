"""Talks to a Discord webhook. Its address is a secret, so no error here holds more of it than the host."""

import json
import re
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, ClassVar

import httpx

from seedrank.core.digests import text_digest
from seedrank.core.errors import SiteError
from seedrank.core.http import NotConnectedError, PausedError, Reply, SiteClient
from seedrank.core.processes import stopping

MAX_CHARACTERS = 2000
_LONGEST_WAIT_SECONDS = 5
_ATTEMPTS = 3
_DAY_SECONDS = 86_400
# No header announces this limit of a channel.
_REQUESTS_A_MINUTE = 30
_FIRST_VERSION_IN_SECONDS = 8
# Discord assumes this version for an address that names none, such as one from a channel's settings.
_DEFAULT_VERSION = 6
# These are Discord's own error codes.
_UNKNOWN_MESSAGE = 10008
_UNKNOWN_WEBHOOK = 10015
_INVALID_TOKEN = 50027


class GoneError(SiteError):
    """The webhook was deleted. Discord bans an address that goes on asking."""


class RefusedError(SiteError):
    """Discord will not take this request, though it may take others."""


class UnconfirmedError(SiteError):
    """The request went out and no answer says what became of it, so it may have been carried out."""


class _UnconfirmedPauseError(PausedError, UnconfirmedError):
    """An answer left the request in doubt, and also asked for a pause."""


@dataclass
class _Allowance:
    """An allowance tracks a webhook's rate limit, in seconds of the monotonic clock."""

    refilled_at: float = 0
    used_at: deque[float] = field(default_factory=lambda: deque(maxlen=_REQUESTS_A_MINUTE))

    def wait_for_turn(self, host: str) -> None:
        if (seconds := self.refilled_at - time.monotonic()) > 60:
            raise PausedError(host, seconds)
        if len(self.used_at) == _REQUESTS_A_MINUTE:
            seconds = max(seconds, self.used_at[0] + 60 - time.monotonic())
        stopping.requested.wait(max(0, seconds))

    def note(self, reply: Reply) -> None:
        self.used_at.append(time.monotonic())
        if reply.headers.get("X-RateLimit-Remaining") == "0":
            # This header is in seconds in every version of the API.
            with suppress(ValueError):
                self.refilled_at = time.monotonic() + min(
                    _DAY_SECONDS, float(reply.headers.get("X-RateLimit-Reset-After", ""))
                )


def escape(text: str) -> str:
    """Escape anyone's text so that it neither formats, links nor pings."""
    marked = re.sub(r"([\\*_~`|<>\[\]@])", r"\\\1", " ".join(text.split())).replace("://", ":\\/\\/")
    # An invitation needs no scheme to become a link.
    marked = re.sub(r"(\.\w+)/", r"\1\\/", marked)
    # Headings and lists begin a line, and an emoji's name stands between colons.
    return re.sub(r"^(\d*)([#.-])(?=[ #])", r"\1\\\2", re.sub(r":(?=[\w\\+-]+:)", r"\\:", marked))


class Webhook:
    """A webhook sends Discord's Markdown, cut to its limit. A request that fails raises a SiteError.

    Only a request that was turned away with a short wait is made again, since any other may have been carried out.
    """

    _allowances: ClassVar[dict[str, _Allowance]] = {}

    def __init__(self, url: str) -> None:
        self._url = httpx.URL(url)
        self._allowance = self._allowances.setdefault(url, _Allowance())
        # The id, token and thread are the same under each of Discord's hosts and API versions.
        identity = "', '".join([*self._url.path.rstrip("/").split("/")[-2:], self._url.params.get("thread_id", "")])
        # Messages are stored under this key. No migration could make it again, so the digested text must never change.
        self.key = text_digest(f"('{identity}')")

    def wait_for_turn(self) -> None:
        """Wait out the rate limit, as each request does, for a caller that has something to store just beforehand."""
        self._allowance.wait_for_turn(self._url.netloc.decode())

    def post(self, content: str) -> str | None:
        """Post a message and return its id. A service that only imitates Discord may give none."""
        # Without `wait`, Discord reports success for a message that it then fails to save.
        reply = self._send("POST", self._url.copy_set_param("wait", "true"), _message(content))
        message_id = str(_fields(reply).get("id", ""))
        return message_id if message_id.isdecimal() else None

    def edit(self, message_id: str, content: str) -> bool:
        """Edit a message, and return False if someone has deleted it."""
        return self._send("PATCH", self._url_of(message_id), _message(content)).status != httpx.codes.NOT_FOUND

    def delete(self, message_id: str) -> bool:
        """Delete a message, and return False if it had been deleted already."""
        return self._send("DELETE", self._url_of(message_id), None).status != httpx.codes.NOT_FOUND

    def _url_of(self, message_id: str) -> httpx.URL:
        """Return a message's address. It keeps `thread_id`, without which a message in a thread is not found."""
        return self._url.copy_with(path=f"{self._url.path.rstrip('/')}/messages/{message_id}")

    def _send(self, method: str, url: httpx.URL, body: dict[str, Any] | None) -> Reply:
        agent = f"DiscordBot (seedrank, {version('seedrank')})"
        with SiteClient(f"{url.scheme}://{url.netloc.decode()}", 0, agent) as site:
            for attempt in range(1, _ATTEMPTS + 1):
                reply = self._exchange(site, method, url, body)
                wait = _wait_seconds(reply, url)
                if (
                    reply.status != httpx.codes.TOO_MANY_REQUESTS
                    or wait > _LONGEST_WAIT_SECONDS
                    or attempt == _ATTEMPTS
                ):
                    break
                stopping.requested.wait(wait)
        code = _fields(reply).get("code")
        if httpx.codes.is_success(reply.status) or (method != "POST" and code == _UNKNOWN_MESSAGE):
            return reply
        answer = f"{site.host} answered {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".rstrip()
        if not httpx.codes.is_client_error(reply.status) or reply.status == httpx.codes.REQUEST_TIMEOUT:
            # A gateway can fail after Discord has done the work, and Discord itself after it has saved a message.
            if wait:
                raise _UnconfirmedPauseError(site.host, wait, f"{answer}, and asked for")
            raise UnconfirmedError(f"{answer}.")
        if code in (_UNKNOWN_WEBHOOK, _INVALID_TOKEN):
            raise GoneError(f"{site.host} says that the webhook no longer exists. Make a new one.")
        if reply.status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND):
            # The refusal is not in Discord's own words, so a proxy may be at fault.
            raise PausedError(site.host, max(wait, _DAY_SECONDS), f"{answer}, and gets")
        if reply.status == httpx.codes.BAD_REQUEST and not wait:
            raise RefusedError(
                f"{answer}, with Discord's error code {code}." if isinstance(code, int) else f"{answer}."
            )
        raise PausedError(site.host, wait) if wait else SiteError(f"{answer}.")

    def _exchange(self, site: SiteClient, method: str, url: httpx.URL, body: dict[str, Any] | None) -> Reply:
        self.wait_for_turn()
        try:
            reply = site.exchange(method, str(url), body)
        except NotConnectedError:
            raise
        except SiteError as error:
            raise UnconfirmedError(str(error)) from None
        self._allowance.note(reply)
        return reply


def _message(content: str) -> dict[str, Any]:
    return {"content": content[:MAX_CHARACTERS], "allowed_mentions": {"parse": []}}


def _wait_seconds(reply: Reply, url: httpx.URL) -> float:
    """Return the wait that a reply asks for, or 0.

    Discord's older versions give whole milliseconds, in the body and in `Retry-After`. Cloudflare, which stands in
    front of Discord, gives seconds at any address, and sends neither that body nor Discord's rate-limit headers.
    """
    field = _fields(reply).get("retry_after")
    in_body = field if isinstance(field, int | float) and field > 0 else 0
    in_header = reply.retry_after_seconds or 0
    from_discord = in_body or (
        reply.status == httpx.codes.TOO_MANY_REQUESTS and "X-RateLimit-Remaining" in reply.headers
    )
    if from_discord and _counts_milliseconds(url) and (wait := in_body or in_header) % 1 == 0:
        return min(wait, 1000 * _DAY_SECONDS) / 1000
    return in_header or in_body


def _counts_milliseconds(url: httpx.URL) -> bool:
    found = re.search(r"/api(?:/v(\d+))?/webhooks/", url.path)
    return found is not None and int(found[1] or _DEFAULT_VERSION) < _FIRST_VERSION_IN_SECONDS


def _fields(reply: Reply) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(reply.body), dict):
            return fields
    return {}
