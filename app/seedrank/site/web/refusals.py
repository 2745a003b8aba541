"""Sets the limits that a visitor meets, and words each refusal so that it is safe to show to anyone."""

import difflib
from collections.abc import Container, Sequence
from ipaddress import IPv6Network

from limits import RateLimitItem, RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import QueryParams
from starlette.types import Scope

from seedrank.core.errors import FitError, InputError, UnknownError, describe
from seedrank.core.progress import log

DATABASE_DOWN = "The database cannot be reached. This recovers by itself when it is back."
SITE_DOWN = "racetime.gg cannot be reached, so rooms and results may be out of date. This recovers by itself."
# The jobs' advice names the commands' options.
_AS_PARAMETERS = {
    "--allow-new": "allow_new=true",
    "--race or --version": "race or version",
    "--race or --mode": "race or mode",
    "Give one --mode": "Give one mode",
    "--best-of": "best_of",
    "--score": "score",
}
WINDOW_SECONDS = 10
REQUESTS = RateLimitItemPerSecond(15_000, WINDOW_SECONDS)
# This limits the answers that are not in the cache.
COMPUTATIONS = RateLimitItemPerSecond(100, WINDOW_SECONDS)
LONGEST_QUEUE = 32
LONGEST_ADDRESS = 32_768
LONGEST_NAME = 200


class RefusedError(Exception):
    def __init__(self, status: int, message: str, close: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.status, self.close = status, close


def refusal_for(error: Exception) -> RefusedError:
    """Turn an error into a refusal. An unexpected error could tell of the server, so only the log gets its text."""
    if isinstance(error, RefusedError):
        return error
    if not isinstance(error, InputError | FitError):
        log("website", status="failed", detail=describe(error))
        return RefusedError(500, "Something went wrong here. The service's log says where.")
    message = str(error)
    for option, parameter in _AS_PARAMETERS.items():
        message = message.replace(option, parameter)
    if isinstance(error, UnknownError):
        return RefusedError(404, message, error.close)
    return RefusedError(409 if isinstance(error, FitError) else 400, message)


def refuse_other_parameters(given: QueryParams, known: Sequence[str], repeatable: Container[str], taker: str) -> None:
    """Refuse a parameter that is unknown or given twice. One that starts with `_` only gets past a cache."""
    for name in given:
        if name not in known and not name.startswith("_"):
            close = difflib.get_close_matches(name[:40].lower(), known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"It takes {', '.join(known) or 'none'}."
            raise RefusedError(422, f"This {taker} has no parameter {name[:40]!r}. {advice}")
        if name in known and name not in repeatable and len(given.getlist(name)) > 1:
            raise RefusedError(422, f"{name} is given twice.")


class Limiter:
    def __init__(self) -> None:
        self._windows = FixedWindowRateLimiter(MemoryStorage())

    def charge(self, scope: Scope, limit: RateLimitItem, cost: int = 1) -> None:
        if not self._windows.hit(limit, _visitor(scope), cost=cost):
            kind = "requests" if limit is REQUESTS else "new answers"
            raise RefusedError(429, f"The limit is {limit.amount:,} {kind} in {WINDOW_SECONDS} s. Wait, and ask again.")


def _visitor(scope: Scope) -> str:
    """Return the address that limits count against. One IPv6 subscriber has a whole /64 network to choose from."""
    host: str = (scope.get("client") or [""])[0]
    try:
        return str(IPv6Network((host, 64), strict=False)) if ":" in host and "." not in host else host
    except ValueError:
        return host
