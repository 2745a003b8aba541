"""Makes every request to a site, at a polite rate and within limits on size and time."""

import asyncio
import re
import threading
import time
import zlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from typing import Any, ClassVar, Self, TypeVar

import httpx
import stamina

from seedrank.core.clock import now
from seedrank.core.errors import SiteError
from seedrank.core.processes import stopping
from seedrank.core.progress import log

T = TypeVar("T")

MAX_REPLY_MEBIBYTES = 16
MAX_REPLY_SECONDS = 60.0
MAX_REDIRECTS = 3
ATTEMPTS = 7
FIRST_WAIT_SECONDS = 0.2
_ATTEMPTS_TO_CONNECT = 3
_LONGEST_WAIT_SECONDS = 30
_LONGEST_PAUSE = timedelta(days=1)

stamina.instrumentation.set_on_retry_hooks([])
# Loading the certificates takes longer than a poll that finds nothing new.
_tls_context = cache(httpx.create_ssl_context)


class NotFoundError(SiteError):
    """The site answered 404."""


class UnreachableError(SiteError):
    """The site could not be reached, or did not answer."""


class NotConnectedError(UnreachableError):
    """The request was never sent."""


class PassingError(SiteError):
    """A reply failed in a way that is worth a retry. Parsers raise this too, for a page of the wrong kind."""

    def __init__(self, message: str, wait_seconds: float | None = None) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class PausedError(SiteError):
    """The site asked for a longer pause than a sync waits out."""

    def __init__(self, host: str, seconds: float, why: str | None = None) -> None:
        self.until = now() + timedelta(seconds=min(seconds, _LONGEST_PAUSE.total_seconds()))
        super().__init__(f"{why or f'{host} asked for'} no requests until {self.until:%Y-%m-%d %H:%M} UTC.")


@dataclass(frozen=True)
class Reply:
    status: int
    retry_after_seconds: float | None
    body: bytes
    headers: Mapping[str, str]


class SiteClient:
    """A client for one site. It uses asyncio only because that can put one deadline on a reply and its headers."""

    # Turns are kept by host, since jobs that run side by side must keep to one rate between them.
    _next_turn: ClassVar[dict[str, float]] = {}
    _turns = threading.Lock()

    def __init__(self, base_url: str, requests_per_second: float, agent: str | None = None) -> None:
        agent = agent or f"seedrank/{version('seedrank')} (open-source race ratings; caches what it reads)"
        headers = {"User-Agent": agent, "Accept-Encoding": "gzip"}
        timeout = httpx.Timeout(20, connect=5)
        self._client = httpx.AsyncClient(base_url=base_url, headers=headers, timeout=timeout, verify=_tls_context())
        self._runner = asyncio.Runner()
        self.host = self._client.base_url.netloc.decode()
        self.seconds_per_request = 1 / requests_per_second if requests_per_second else 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        with self._runner:
            self._runner.run(self._client.aclose())

    def get(self, path: str, parse: Callable[[bytes], T], **query: str | int) -> T:
        """Fetch and parse a page, with retries. Raise a SiteError once the attempts are used up."""
        request = self._client.build_request("GET", path, params=query or None)
        return self._with_retries(lambda: parse(self._runner.run(self._send(request, self._read_success))))

    def exchange(self, method: str, url: str, content: dict[str, Any] | None) -> Reply:
        """Send a request once, and return the reply whatever its status."""
        return self._runner.run(self._send(self._client.build_request(method, url, json=content), self._read_reply))

    def _with_retries(self, action: Callable[[], T]) -> T:
        failures = 0

        def wait_for(error: BaseException) -> bool | float:
            nonlocal failures
            failures += 1
            if isinstance(error, PassingError):
                if failures == 1 and error.wait_seconds:
                    log(f"{error} Waiting {error.wait_seconds:.0f} s.")
                return error.wait_seconds or True
            return isinstance(error, UnreachableError) and failures < _ATTEMPTS_TO_CONNECT

        waits = {"wait_initial": FIRST_WAIT_SECONDS, "wait_max": 3.0, "wait_jitter": FIRST_WAIT_SECONDS}
        return stamina.retry(on=wait_for, attempts=ATTEMPTS, timeout=120, **waits)(action)()

    def _take_turn(self) -> float:
        with self._turns:
            turn = max(time.monotonic(), self._next_turn.get(self.host, 0))
            self._next_turn[self.host] = turn + self.seconds_per_request
        return turn

    async def _send(self, request: httpx.Request, read: Callable[[httpx.Response], Awaitable[T]]) -> T:
        for _ in range(MAX_REDIRECTS + 1):
            stopping.check()
            await asyncio.sleep(self._take_turn() - time.monotonic())
            try:
                async with asyncio.timeout(MAX_REPLY_SECONDS):
                    response = await self._client.send(request, stream=True)
                    try:
                        if not response.next_request:
                            return await read(response)
                    finally:
                        await response.aclose()
            except TimeoutError:
                raise SiteError(f"A reply from {self.host} took over {MAX_REPLY_SECONDS:.0f} s.") from None
            except (httpx.ConnectError, httpx.TimeoutException, httpx.ProxyError) as error:
                cause = str(error) or "it does not answer"
                unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
                kind = NotConnectedError if unsent else UnreachableError
                raise kind(f"Cannot reach {self.host}: {cause}. Check the address and network.") from None
            except (httpx.HTTPError, httpx.InvalidURL, zlib.error):
                raise PassingError(f"A reply from {self.host} was broken or cut short.") from None
            request = self._redirected(response.next_request)
        raise SiteError(f"{self.host} redirected more than {MAX_REDIRECTS} times.")

    def _redirected(self, request: httpx.Request) -> httpx.Request:
        base = self._client.base_url
        if (request.url.scheme, request.url.netloc) != (base.scheme, base.netloc):
            raise SiteError(f"{self.host} redirected to another address, which was not followed.")
        return request

    async def _read_success(self, response: httpx.Response) -> bytes:
        self._check_status(response)
        return await self._read(response)

    async def _read_reply(self, response: httpx.Response) -> Reply:
        wait = _retry_after_seconds(response.headers.get("Retry-After", ""))
        return Reply(response.status_code, wait, await self._read(response), response.headers)

    def _check_status(self, response: httpx.Response) -> None:
        status = response.status_code
        message = f"{self.host} answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip() + "."
        if status == httpx.codes.NOT_FOUND:
            raise NotFoundError(message)
        if status in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.REQUEST_TIMEOUT) or response.is_server_error:
            wait = _retry_after_seconds(response.headers.get("Retry-After", ""))
            if wait and wait > _LONGEST_WAIT_SECONDS:
                raise PausedError(self.host, wait)
            raise PassingError(message, wait)
        if not response.is_success:
            raise SiteError(message)

    async def _read(self, response: httpx.Response) -> bytes:
        # httpx would inflate each chunk whole, however large it became.
        limit, body, received = MAX_REPLY_MEBIBYTES * 2**20, bytearray(), 0
        gzip = zlib.decompressobj(wbits=31) if response.headers.get("Content-Encoding") == "gzip" else None
        async for chunk in response.aiter_raw():
            received += len(chunk)
            body += gzip.decompress(chunk, limit + 1 - len(body)) if gzip else chunk
            if max(len(body), received) > limit:
                raise SiteError(f"A reply from {self.host} is over the limit of {MAX_REPLY_MEBIBYTES} MiB.")
        if gzip and not gzip.eof:
            raise zlib.error
        return bytes(body)


def _retry_after_seconds(header: str) -> float | None:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    try:
        return max(0, (parsedate_to_datetime(header) - now()).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return None
