"""Checksums by which a cache tells, in about a millisecond, that what it was read from has changed."""

from dataclasses import dataclass

from sqlalchemy import Connection, text

from seedrank.records import ERASED

# A row's `xmin` changes whenever it is written, and every change to races writes to its leagues' rows.
_MARKS = """
    SELECT concat_ws(' ',
        (SELECT sum(hashtextextended(id, 0)) FROM store.racers WHERE hidden OR starts_with(id, :erased)),
        (SELECT sum(hashtextextended(c::text, 0)) FROM store.corrections c),
        (SELECT sum(hashtextextended(name, 0)) FROM store.races WHERE held_until > now() OR NOT listed),
        (SELECT sum(hashtextextended(name, 0)) FROM store.leagues)),
      (SELECT concat(sum(xmin::text::bigint), ' ', sum(id)) FROM store.fits WHERE is_current),
      concat_ws(' ',
        (SELECT sum(xmin::text::bigint) FROM store.leagues),
        (SELECT sum(xmin::text::bigint) FROM store.racers))"""


@dataclass(frozen=True)
class Marks:
    """`withheld` changes with whatever can take something out of view: hiding, erasure, a ruling, a dropped league."""

    withheld: str
    fits: str
    archive: str


def read_marks(connection: Connection) -> Marks:
    return Marks(*connection.execute(text(_MARKS), {"erased": ERASED}).one())
