"""Watches a transaction from outside: says whom it waits for, and ends a dashboard's session that is in its way."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg

from seedrank.core.errors import SetupError
from seedrank.core.progress import log
from seedrank.core.text import printable
from seedrank.db.roles import role_name

SECONDS_BETWEEN_LOOKS = 2.0
_BLOCKERS = """
    SELECT blocker.pid, blocker.usename, blocker.application_name
    FROM pg_stat_activity waiter JOIN pg_stat_activity blocker ON blocker.pid = ANY (pg_blocking_pids(waiter.pid))
    WHERE waiter.application_name = %s ORDER BY blocker.pid"""


class Watch:
    """A watch finds its transaction by the application name `label`, since a pooler hides which session it has."""

    def __init__(self, connect: Callable[[], psycopg.Connection[Any]]) -> None:
        self.label = f"seedrank {secrets.token_hex(6)}"
        self._connect, self._ended = connect, threading.Event()
        self._waiting_for: str | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self._keep_looking, daemon=True).start()
        try:
            yield
        except Exception as error:
            if isinstance(getattr(error, "orig", error), psycopg.errors.LockNotAvailable):
                holder = self._waiting_for or "another session"
                raise SetupError(f"Gave up waiting for a lock of {holder}. Try again when it has finished.") from error
            raise
        finally:
            self._ended.set()

    def _keep_looking(self) -> None:
        while not self._ended.wait(SECONDS_BETWEEN_LOOKS):
            with suppress(psycopg.Error, SetupError), closing(self._connect()) as connection:
                connection.autocommit = True
                self._look(connection)

    def _look(self, connection: psycopg.Connection[Any]) -> None:
        holders = []
        for pid, user, application in connection.execute(_BLOCKERS, [self.label]).fetchall():
            if user == role_name(connection, "dashboard"):
                with suppress(psycopg.errors.InsufficientPrivilege):
                    connection.execute("SELECT pg_terminate_backend(%s)", [pid])
                    log(f"Ended the session of {user} (Postgres process {pid}), whose transaction was in the way")
                    continue
            is_ours = user and (application or "").startswith("seedrank")
            holder = "another seedrank" if is_ours else f"a session of {printable(user or 'the server')}"
            holders.append(f"{holder} (Postgres process {pid})")
        if holders and holders[0] != self._waiting_for:
            self._waiting_for = holders[0]
            log(f"Waiting for a lock of {holders[0]}")
