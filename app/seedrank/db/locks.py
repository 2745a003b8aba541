"""Takes locks that no reader can take, and that last no longer than a transaction, so that they pass a pooler.

Any role may take an advisory lock whose key it knows. A job's lock is therefore a row in `store.locks`, which holds
while its holder's open transaction has an advisory lock with a random key.
"""

import secrets

from sqlalchemy import Connection, text

from seedrank.db.tables.operations import locks

# Transactions take turns by locking this table, since it is the only one that every revision has.
_LOCK_TABLE = "store.alembic_version"
# A snapshot from before a restore would find the truncated tables empty, so this comes before the first query.
AS_READER = f"LOCK {_LOCK_TABLE} IN ACCESS SHARE MODE"
AS_WRITER = f"LOCK {_LOCK_TABLE} IN EXCLUSIVE MODE"
# Locking this view locks the table behind it too, on which the website's role has no rights.
AS_PUBLIC_READER = "LOCK published.revision IN ACCESS SHARE MODE"
ALONE = "LOCK published.revision IN ACCESS EXCLUSIVE MODE"

_CLAIM = """
    INSERT INTO store.locks AS held (name, backend_pid, key) VALUES (:name, :backend_pid, :key)
    ON CONFLICT (name) DO UPDATE SET backend_pid = excluded.backend_pid, key = excluded.key
    WHERE NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = held.backend_pid
                      AND (classid::bigint << 32 | objid::bigint) = held.key)
    RETURNING name"""
_NO_TIMEOUTS = """SELECT set_config(name, '0', true) FROM pg_settings
                  WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"""


def show_life(connection: Connection) -> tuple[int, int]:
    """Take an advisory lock with a random key until the transaction ends. Return the session's pid and the key.

    The transaction writes nothing and keeps no snapshot, so however long it lasts it does not hold vacuum back.
    """
    key = secrets.randbits(63)
    backend_pid = connection.scalar(text("SELECT pg_backend_pid(), pg_advisory_xact_lock(:key)"), {"key": key})
    connection.exec_driver_sql(_NO_TIMEOUTS)
    return backend_pid, key


def claim(connection: Connection, name: str, backend_pid: int, key: int) -> bool:
    """Claim the named lock unless its last holder is still alive, and return whether that succeeded."""
    return bool(connection.scalar(text(_CLAIM), {"name": name, "backend_pid": backend_pid, "key": key}))


def release(connection: Connection, key: int) -> None:
    connection.execute(locks.delete().where(locks.c.key == key))
