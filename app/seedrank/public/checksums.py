"""Checksums by which a cache tells, in about a millisecond, that what it was read from has changed."""

from dataclasses import dataclass

from sqlalchemy import Connection, text


@dataclass(frozen=True)
class Checksums:
    """`withheld` changes with whatever can take something out of view: hiding, erasure, a ruling, a dropped league."""

    withheld: str
    fits: str
    archive: str


def read_checksums(connection: Connection) -> Checksums:
    return Checksums(*connection.execute(text("SELECT withheld, fits, archive FROM published.checksums")).one())
