"""Stores the modes that leagues' patterns have found, and reads what the current fit says of them."""

from collections.abc import Iterable, Mapping
from typing import cast

from sqlalchemy import Connection, select

from seedrank.core.fit_rows import ModeStanding, ModeSummary
from seedrank.db.bulk import copy_rows, is_any, query, replace_rows
from seedrank.db.tables.rooms import matched_modes, mode_crawls

_FITTED = "FROM shown_difficulties d JOIN race_selection s USING (league, race) WHERE league = :league"
SUMMARIES = "SELECT * FROM modes WHERE league = :league ORDER BY race_count DESC, mode"
STANDINGS = "SELECT * FROM mode_leaderboard WHERE league = :league"
BEST_FIRST = "ORDER BY rank, skill DESC, racer_id, mode"


def own_modes(connection: Connection, league: str) -> list[str]:
    """Return the modes of the league's counted races and history, commonest first. Races of no mode have ""."""
    statement = """
        SELECT coalesce(mode, '') AS mode FROM race_selection
        WHERE league = :league AND (included OR reason_code = 'history') GROUP BY 1 ORDER BY count(*) DESC, 1"""
    return [row["mode"] for row in query(connection, statement, league=league)]


def raced_modes(connection: Connection, league: str) -> list[str]:
    """Return the modes that a forecast can name: the league's own, and then those that inform its current fit."""
    statement = f"SELECT s.mode {_FITTED} AND NOT s.included GROUP BY 1 ORDER BY count(*) DESC, 1"
    informing = (row["mode"] for row in query(connection, statement, league=league))
    return list(filter(None, dict.fromkeys((*own_modes(connection, league), *informing))))


def mode_of_seed(connection: Connection, league: str, seed: str) -> str | None:
    """Return the mode in which the current fit knows a seed, or None if it does not know it."""
    statement = f"SELECT coalesce(s.mode, '') AS mode {_FITTED} AND d.seed = :seed ORDER BY NOT s.included LIMIT 1"
    return next((row["mode"] for row in query(connection, statement, league=league, seed=seed)), None)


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
