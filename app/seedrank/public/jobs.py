"""Makes the reads that only the website needs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from sqlalchemy import Connection

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.db.bulk import query
from seedrank.db.database import Database
from seedrank.db.queries import fits, reads
from seedrank.db.queries import mode_boards as modes
from seedrank.leagues.context import PublicReader
from seedrank.public.addresses import namesake_tag
from seedrank.public.checksums import Checksums, read_checksums
from seedrank.scrape.sites.racetime import room_name

# The website may import nothing of `scrape`, and so takes `room_name` from here.
__all__ = ["room_name"]


@dataclass(frozen=True)
class SiteSettings:
    """All that the website's process is told. The demo has no `racetime_url`, since its rooms exist nowhere."""

    connection: str
    report_dir: Path
    racetime_url: str | None
    live_interval_seconds: float

    def reader(self) -> PublicReader:
        return PublicReader(Database(lambda: self.connection))


@dataclass(frozen=True)
class RatedLeague:
    """A league that has a fit. `board` has its rows by id, best first, and `labels` a name for all who can be named.

    `all_modes` has those that only inform too.
    """

    name: str
    board: dict[str, Row]
    labels: dict[str, str]
    modes: list[str]
    all_modes: list[str]
    events: list[str]

    @property
    def racers(self) -> list[str]:
        return [row["label"] for row in self.board.values()]


def checksums(reader: PublicReader) -> Checksums:
    with reader.database.public_snapshot() as connection:
        return read_checksums(connection)


def leagues(reader: PublicReader) -> list[Row]:
    with reader.database.public_snapshot() as connection:
        return reads.leagues(connection)


def rated_leagues(reader: PublicReader, served: Sequence[str]) -> list[RatedLeague]:
    """Return those of the served leagues that have a fit."""
    with reader.database.public_snapshot() as connection:
        return [_rated_league(connection, name) for name in served if fits.shown_fit(connection, name)]


def head_to_head(reader: PublicReader, league: str, pair: Sequence[str | None]) -> list[tuple[int | None, list[str]]]:
    """Return for each of two racers their wins over the other, if their match is stored, and their latest results."""
    statement = """
        SELECT (SELECT own.wins[other.slot] FROM match_figures own JOIN match_figures other USING (league)
                WHERE league = :league AND own.racer_id = :own AND other.racer_id = :other) AS wins,
               (SELECT string_to_array(recent_results, ', ') FROM recent_form
                WHERE league = :league AND racer_id = :own) AS form"""
    with reader.database.public_snapshot() as connection:
        rows = [
            query(connection, statement, league=league, own=own, other=other)[0] for own, other in (pair, pair[::-1])
        ]
    return [(row["wins"], row["form"] or []) for row in rows]


def _rated_league(connection: Connection, name: str) -> RatedLeague:
    board = reads.leaderboard(connection, name)
    # A namesake who is not rated can be named too, so a label must tell a racer from them.
    known = [asdict(racer) | {"racer_id": racer.id} for racer in reads.accounts(connection, name)[1].values()]
    labels = text.labels([*known, *board], namesake_tag)
    rows = {row["racer_id"]: row | {"label": labels[row["racer_id"]]} for row in board}
    events = [row["event"] for row in reads.view_rows(connection, "events", "created_at DESC", name)]
    return RatedLeague(
        name, rows, labels, _offered_modes(connection, name), modes.raced_modes(connection, name), events
    )


def _offered_modes(connection: Connection, league: str) -> list[str]:
    """Return the modes for a menu. Those that only inform are left out, though an address may still name them."""
    fitted = modes.summaries(connection, league)
    informing = {row["mode"] for row in fitted if row["informing_race_count"] and not row["race_count"]}
    return [mode for mode in modes.raced_modes(connection, league) if mode not in informing]
