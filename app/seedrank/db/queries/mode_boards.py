"""Stores the modes that leagues' patterns have found, and reads what the current fit says of them."""

from collections.abc import Iterable, Mapping
from typing import cast

from sqlalchemy import Connection, select

from seedrank.core.fit_rows import ModeStanding, ModeSummary
from seedrank.db.bulk import copy_rows, is_any, query, replace_rows
from seedrank.db.tables.rooms import matched_modes, mode_crawls

SUMMARIES = "SELECT * FROM modes WHERE league = :league ORDER BY race_count DESC, mode"
STANDINGS = "SELECT * FROM mode_leaderboard WHERE league = :league"
BEST_FIRST = "ORDER BY rank, skill DESC, racer_id, mode"


def raced_modes(connection: Connection, league: str) -> list[str]:
    """Return the modes of the races that a fit would see, commonest first."""
    statement = """
        SELECT mode FROM race_selection
        WHERE league = :league AND mode IS NOT NULL AND (included OR reason_code = 'history')
        GROUP BY mode ORDER BY count(*) DESC, mode"""
    return [row["mode"] for row in query(connection, statement, league=league)]


def summaries(connection: Connection, league: str) -> list[ModeSummary]:
    return cast(list[ModeSummary], query(connection, SUMMARIES, league=league))


def leaderboard(connection: Connection, league: str, mode: str) -> list[ModeStanding]:
    statement = f"{STANDINGS} AND coalesce(mode, '') = :mode {BEST_FIRST}"
    return cast(list[ModeStanding], query(connection, statement, league=league, mode=mode))


def of_racer(connection: Connection, league: str, racer_id: str) -> list[ModeStanding]:
    statement = f"{STANDINGS} AND racer_id = :racer_id ORDER BY race_count DESC, mode"
    return cast(list[ModeStanding], query(connection, statement, league=league, racer_id=racer_id))


def load_modes(connection: Connection, league: str, races: Iterable[str] | None = None) -> dict[str, str]:
    """Return the mode that the league's patterns found in each race."""
    rows = select(matched_modes.c.race, matched_modes.c.mode).where(matched_modes.c.league == league)
    return dict(connection.execute(rows if races is None else rows.where(is_any(matched_modes.c.race, races))).all())


def save_modes(connection: Connection, league: str, modes: Mapping[str, str | None]) -> bool:
    """Store each race's mode, and return whether any changed."""
    stored = load_modes(connection, league, modes)
    changed = {race: mode for race, mode in modes.items() if mode != stored.get(race)}
    if changed:
        outdated = (matched_modes.c.league == league) & is_any(matched_modes.c.race, changed)
        connection.execute(matched_modes.delete().where(outdated))
        rows = [{"race": race, "mode": mode} for race, mode in changed.items() if mode]
        copy_rows(connection, matched_modes, rows, league=league)
    return bool(changed)


def crawled_with(connection: Connection) -> dict[str, str]:
    """Return for each league the digest of the `modes` that all of its rooms were matched against."""
    return dict(connection.execute(select(mode_crawls.c.league, mode_crawls.c.digest)).all())


def save_crawled_with(connection: Connection, league: str, digest: str) -> None:
    replace_rows(connection, mode_crawls, [{"digest": digest}], league=league)
