"""Opens connections and transactions, and takes locks."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from seedrank.core.errors import SetupError
from seedrank.core.processes import stopping
from seedrank.core.progress import log
from seedrank.db import locks
from seedrank.db.hooks import Hooks
from seedrank.db.waits import Watch

# Each kind of wait for a lock has a limit. Whoever changes the schema makes readers queue, and so gives up first.
SCHEMA_WAIT_SECONDS = 20.0
QUERY_WAIT_SECONDS = 60.0
WRITER_WAIT_SECONDS = 600.0
JOB_WAIT_SECONDS = 7200.0
_DEFAULTS: dict[str, Any] = {
    "connect_timeout": 5,
    "application_name": "seedrank",
    # A server that vanished is noticed within about a minute.
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
# These are set anew in each transaction, since behind a pooler the next one may get another session.
_SETTINGS = "SET LOCAL TIME ZONE 'UTC'; SET LOCAL jit = off"
# A query that serves both kinds of reader names its views without a schema, and these say where they are looked for.
_TRUSTED, _PUBLIC = "SET LOCAL search_path = dashboard, store", "SET LOCAL search_path = published"
_ONE_MOMENT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"


def connection_parameters(url: str) -> dict[str, Any]:
    """Return libpq's parameters for any usual spelling of a Postgres URL."""
    try:
        plain = re.sub(r"^(?:jdbc:)?(?:postgres(?:ql)?|pgsql)(?:\+\w+)?://", "postgresql://", url.strip(), flags=re.I)
        return conninfo_to_dict(plain)
    except psycopg.Error:
        # libpq's own message can quote the password.
        raise SetupError(
            "SEEDRANK_DATABASE_URL is not a Postgres URL, such as postgresql://user:pass@host/db."
        ) from None


class Database:
    """A database hands out transactions. It calls `url` for each connection, which can restart an embedded server."""

    def __init__(self, url: Callable[[], str], hooks: Hooks | None = None) -> None:
        self.url = url
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self._own_connection,
            pool_pre_ping=True,
            execution_options={"hooks": hooks},
        )
        # A job's lock keeps its connection for as long as the job runs.
        self._unpooled = create_engine("postgresql+psycopg://", creator=self.connect, poolclass=NullPool)

    def close(self) -> None:
        self._engine.dispose()

    def transaction(self) -> AbstractContextManager[Connection]:
        return self._begin()

    def changing(self) -> AbstractContextManager[Connection]:
        """Open a transaction that changes races, racers, selections or published rows.

        These are all short, and taking turns rules out deadlocks and a publish that races an erasure.
        """
        return self._begin(lock_timeout(WRITER_WAIT_SECONDS), locks.AS_WRITER, lock_timeout(QUERY_WAIT_SECONDS))

    def snapshot(self) -> AbstractContextManager[Connection]:
        """Open a read-only transaction in which every query sees the same moment."""
        return self._begin(_ONE_MOMENT, locks.AS_READER)

    def public_snapshot(self) -> AbstractContextManager[Connection]:
        """Open a snapshot in which views' plain names mean those of the public layer."""
        return self._begin(_ONE_MOMENT, _PUBLIC, locks.AS_PUBLIC_READER)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[int | None]:
        """Hold a lock across processes and containers. Yield the holding session's pid, or None if it is taken."""
        with ExitStack() as held:
            with as_one_line():
                holder = self._unpooled.connect()
                held.callback(_end, holder)
                backend_pid, key = locks.show_life(holder)
            if claimed := self._claim(name, backend_pid, key, wait=wait):
                held.callback(self._release, key)
            yield backend_pid if claimed else None

    def connect(self, advice: str = "Check SEEDRANK_DATABASE_URL.", **changes: str) -> psycopg.Connection[Any]:
        """Open a session outside the pool, which prepares no statement."""
        parameters: dict[str, Any] = _DEFAULTS | connection_parameters(self.url()) | changes
        parameters["client_encoding"] = "UTF8"
        try:
            return psycopg.connect(prepare_threshold=None, **parameters)
        except psycopg.Error as error:
            # An unescaped @ in a password makes its tail part of the host's name.
            cause = re.sub(r"[^\s'\"]*@", "", _first_line(error))
            raise SetupError(f"Cannot connect to Postgres: {cause}. {advice}") from None

    def _own_connection(self) -> psycopg.Connection[Any]:
        connection = self.connect()
        # A pooler makes up the pid that it greets with. Without one, prepared statements last and speed up bulk writes.
        # No single query is ever prepared, since the same text has other columns in the public layer.
        if connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,):
            connection.prepare_threshold = sys.maxsize
        connection.rollback()
        return connection

    @contextmanager
    def _begin(self, *statements: str) -> Iterator[Connection]:
        watch = Watch(self.connect)
        with as_one_line(), self._engine.connect() as connection, watch.running(), connection.begin():
            label, wait = f"SET LOCAL application_name = '{watch.label}'", lock_timeout(QUERY_WAIT_SECONDS)
            connection.exec_driver_sql("; ".join([_SETTINGS, _TRUSTED, label, wait, *statements]))
            yield connection

    def _claim(self, name: str, backend_pid: int, key: int, *, wait: bool) -> bool:
        deadline = None
        while True:
            with self.transaction() as connection:
                if (claimed := locks.claim(connection, name, backend_pid, key)) or not wait:
                    return claimed
            if not deadline:
                log(f"Waiting for another seedrank to finish its {name}")
                deadline = time.monotonic() + JOB_WAIT_SECONDS
            if time.monotonic() > deadline:
                raise SetupError(f"Gave up waiting for another seedrank to finish its {name}. See `seedrank status`.")
            stopping.requested.wait(0.25)
            stopping.check()

    def _release(self, key: int) -> None:
        """Delete the lock's row. This only tidies up, since a row whose holder has ended holds nothing."""
        with suppress(SetupError), self._begin(lock_timeout(1)) as connection:
            locks.release(connection, key)


@contextmanager
def as_public(connection: Connection) -> Iterator[None]:
    """Read from the public layer for a part of a trusted transaction."""
    connection.exec_driver_sql(_PUBLIC)
    yield
    connection.exec_driver_sql(_TRUSTED)


def lock_timeout(seconds: float) -> str:
    return f"SET LOCAL lock_timeout = {round(seconds * 1000)}"


def _end(holder: Connection) -> None:
    with suppress(DBAPIError):
        holder.rollback()
    holder.invalidate()


@contextmanager
def as_one_line() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, psycopg.Error) as error:
        raise SetupError(f"Postgres: {_first_line(getattr(error, 'orig', error))}.") from error


def _first_line(error: object) -> str:
    return " ".join(str(error).strip().partition("\n")[0].split()).rstrip(".")
