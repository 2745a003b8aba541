"""Makes the reads that only the website needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.db.database import Database
from seedrank.db.queries import fits, reads
from seedrank.db.queries import mode_boards as modes
from seedrank.leagues.context import PublicReader
from seedrank.public.checksums import Checksums, read_checksums
from seedrank.scrape.sites.racetime import room_name

__all__ = ["Checksums", "RatedLeague", "SiteSettings", "checksums", "leagues", "rated_leagues", "room_name"]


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
    """A league that has a fit, with its racers' full names, best first. `all_modes` has those that only inform too."""

    name: str
    racers: list[str]
    modes: list[str]
    all_modes: list[str]
    events: list[str]


def checksums(reader: PublicReader) -> Checksums:
    with reader.database.public_snapshot() as connection:
        return read_checksums(connection)


def leagues(reader: PublicReader) -> list[Row]:
    with reader.database.public_snapshot() as connection:
        return reads.leagues(connection)


def rated_leagues(reader: PublicReader, served: Sequence[str]) -> list[RatedLeague]:
    """Return those of the served leagues that have a fit."""
    with reader.database.public_snapshot() as connection:
        return [
            RatedLeague(
                name,
                list(map(text.full_name, reads.leaderboard(connection, name))),
                _offered_modes(connection, name),
                modes.raced_modes(connection, name),
                [row["event"] for row in reads.view_rows(connection, "events", "created_at DESC", name)],
            )
            for name in served
            if fits.shown_fit(connection, name)
        ]


def _offered_modes(connection: Connection, league: str) -> list[str]:
    """Return the modes for a menu. Those that only inform are left out, though an address may still name them."""
    fitted = modes.summaries(connection, league)
    informing = {row["mode"] for row in fitted if row["informing_race_count"] and not row["race_count"]}
    return [mode for mode in modes.raced_modes(connection, league) if mode not in informing]
