"""The limits that a visitor meets."""

from ipaddress import IPv6Network

from limits import RateLimitItem, RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.types import Scope

from seedrank.site.web.faults import RefusedError

WINDOW_SECONDS = 10
REQUESTS = RateLimitItemPerSecond(15_000, WINDOW_SECONDS)
# What is not in the cache. A forecast counts once more for each ten racers.
COMPUTATIONS = RateLimitItemPerSecond(100, WINDOW_SECONDS)
LONGEST_QUEUE = 32
LONGEST_ADDRESS = 32_768
LONGEST_NAME = 200


class Limiter:
    def __init__(self) -> None:
        self._windows = FixedWindowRateLimiter(MemoryStorage())

    def charge(self, scope: Scope, limit: RateLimitItem, cost: int = 1) -> None:
        if not self._windows.hit(limit, _visitor(scope), cost=cost):
            kind = "requests" if limit is REQUESTS else "new answers"
            raise RefusedError(429, f"The limit is {limit.amount:,} {kind} in {WINDOW_SECONDS} s. Wait, and ask again.")


def _visitor(scope: Scope) -> str:
    """One line has a whole IPv6 network to choose addresses from."""
    host: str = (scope.get("client") or [""])[0]
    try:
        return str(IPv6Network((host, 64), strict=False)) if ":" in host and "." not in host else host
    except ValueError:
        return host
