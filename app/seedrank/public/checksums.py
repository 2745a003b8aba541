"""Reads the checksums by which a cache tells, in about a millisecond, that its source has changed.

The website polls them, since any process can hide a racer and `LISTEN` does not pass a connection pooler. Every table
that the API reads must therefore move a checksum.
"""

from dataclasses import dataclass

from sqlalchemy import Connection, text


@dataclass(frozen=True)
class Checksums:
    """The state of the public data. `withheld` moves with hiding, erasure, a ruling or a dropped league."""

    withheld: str
    fits: str
    archive: str


def read_checksums(connection: Connection) -> Checksums:
    return Checksums(*connection.execute(text("SELECT withheld, fits, archive FROM published.checksums")).one())
