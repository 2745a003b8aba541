"""A Discord webhook. Its address is a secret, so no message here holds more of it than the host."""

import json
import re
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, ClassVar

import httpx

from seedrank.errors import SiteError
from seedrank.runtime import stopping
from seedrank.sources.http import NotConnectedError, PausedError, Reply, SiteClient

MAX_CHARACTERS = 2000
_LONGEST_WAIT_SECONDS = 5
_ATTEMPTS = 3
_DAY_SECONDS = 86_400
# A channel's limit, which no header announces.
_REQUESTS_A_MINUTE = 30
# Discord's own error codes.
_UNKNOWN_MESSAGE = 10008
_UNKNOWN_WEBHOOK = 10015
_INVALID_TOKEN = 50027


class GoneError(SiteError):
    """The webhook was deleted. Discord bans an address that goes on asking."""


class RefusedError(SiteError):
    """Discord will not take this request, though it may take others."""


class UnconfirmedError(SiteError):
    """The request went out and no answer came, so it may have been carried out."""


@dataclass
class _Allowance:
    """In the monotonic clock's seconds."""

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
            with suppress(ValueError):
                self.refilled_at = time.monotonic() + min(
                    _DAY_SECONDS, float(reply.headers.get("X-RateLimit-Reset-After", ""))
                )


def escape(text: str) -> str:
    """Anyone's text, such that it neither formats, links nor pings."""
    marked = re.sub(r"([\\*_~`|<>\[\]@])", r"\\\1", " ".join(text.split())).replace("://", ":\\/\\/")
    # An invitation needs no scheme to become a link.
    marked = re.sub(r"(\.\w+)/", r"\1\\/", marked)
    # Headings and lists begin a line, and an emoji's name stands between colons.
    return re.sub(r"^(\d*)([#.-])(?=[ #])", r"\1\\\2", re.sub(r":(?=[\w\\+-]+:)", r"\\:", marked))


class Webhook:
    """Contents are Discord's Markdown, cut to its limit. Methods raise a SiteError.

    Only a request that was turned away with a short wait is made again, since any other may have been carried out.
    """

    _allowances: ClassVar[dict[str, _Allowance]] = {}

    def __init__(self, url: str) -> None:
        self._url = httpx.URL(url)
        self._allowance = self._allowances.setdefault(url, _Allowance())

    @property
    def identity(self) -> tuple[str, ...]:
        """Its id, token and thread, which are the same under each of Discord's hosts and API versions."""
        return (*self._url.path.rstrip("/").split("/")[-2:], self._url.params.get("thread_id", ""))

    def post(self, content: str) -> str | None:
        """The message's id. A service that only imitates Discord may give none."""
        # Without `wait`, Discord reports success for a message that it then fails to save.
        reply = self._send("POST", self._url.copy_set_param("wait", "true"), _message(content))
        message_id = str(_fields(reply).get("id", ""))
        return message_id if message_id.isdecimal() else None

    def edit(self, message_id: str, content: str) -> bool:
        """False if someone has deleted the message."""
        return self._send("PATCH", self._url_of(message_id), _message(content)).status != httpx.codes.NOT_FOUND

    def delete(self, message_id: str) -> None:
        self._send("DELETE", self._url_of(message_id), None)

    def _url_of(self, message_id: str) -> httpx.URL:
        """Keeps `thread_id`, without which a message in a thread is not found."""
        return self._url.copy_with(path=f"{self._url.path.rstrip('/')}/messages/{message_id}")

    def _send(self, method: str, url: httpx.URL, body: dict[str, Any] | None) -> Reply:
        agent = f"DiscordBot (seedrank, {version('seedrank')})"
        with SiteClient(f"{url.scheme}://{url.netloc.decode()}", 0, agent) as site:
            for attempt in range(1, _ATTEMPTS + 1):
                reply = self._exchange(site, method, url, body)
                wait = _wait_seconds(reply)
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
        if code in (_UNKNOWN_WEBHOOK, _INVALID_TOKEN):
            raise GoneError(f"{site.host} says that the webhook no longer exists. Make a new one.")
        answer = f"{site.host} answered {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".rstrip()
        if reply.status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND):
            # Not in Discord's own words, so a proxy may be at fault.
            raise PausedError(site.host, max(wait, _DAY_SECONDS), f"{answer}, and gets")
        if reply.status == httpx.codes.GATEWAY_TIMEOUT:
            raise UnconfirmedError(f"{answer}.")
        if reply.status == httpx.codes.BAD_REQUEST and not wait:
            raise RefusedError(
                f"{answer}, with Discord's error code {code}." if isinstance(code, int) else f"{answer}."
            )
        raise PausedError(site.host, wait) if wait else SiteError(f"{answer}.")

    def _exchange(self, site: SiteClient, method: str, url: httpx.URL, body: dict[str, Any] | None) -> Reply:
        self._allowance.wait_for_turn(site.host)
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


def _wait_seconds(reply: Reply) -> float:
    in_body = _fields(reply).get("retry_after")
    return reply.retry_after_seconds or (in_body if isinstance(in_body, int | float) and in_body > 0 else 0)


def _fields(reply: Reply) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(reply.body), dict):
            return fields
    return {}
