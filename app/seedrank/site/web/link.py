"""The website's half of the exchange with the service."""

import threading
from dataclasses import replace
from multiprocessing.connection import Connection

from seedrank.live.records import Interest, ServiceState

_SECONDS_BETWEEN_EXCHANGES = 0.2


class Link:
    """`state` is the latest, with every room's odds; None before the first."""

    def __init__(self) -> None:
        self.state: ServiceState | None = None
        self.withheld: str | None = None
        self.wants_health = False
        self._watched: set[str] = set()
        self._lock = threading.Lock()

    def watch(self, room: str) -> None:
        with self._lock:
            self._watched.add(room)

    def keep_asking(self, service: Connection) -> None:
        """Ends with an error when the service does."""
        while True:
            with self._lock:
                watched, self._watched = frozenset(self._watched), set()
            known = self.state.odds if self.state else {}
            revisions = {name: each.revision for name, each in known.items() if each}
            wants_health, self.wants_health = self.wants_health, False
            service.send(Interest(watched, revisions, self.withheld, wants_health))
            news: ServiceState = service.recv()
            self.state = replace(news, odds={name: each or known[name] for name, each in news.odds.items()})
            if service.poll(_SECONDS_BETWEEN_EXCHANGES):
                return
