"""The modes that leagues' patterns have found."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, select

from seedrank.store.bulk import copy_rows, is_any, replace_rows
from seedrank.store.tables.leagues import race_selection
from seedrank.store.tables.rooms import matched_modes, mode_crawls


def raced_modes(connection: Connection, league: str) -> list[str]:
    raced = select(race_selection.c.mode).distinct().filter_by(league=league).where(race_selection.c.mode.is_not(None))
    return sorted(connection.scalars(raced))


def load_modes(connection: Connection, league: str, races: Iterable[str] | None = None) -> dict[str, str]:
    """By race."""
    rows = select(matched_modes.c.race, matched_modes.c.mode).where(matched_modes.c.league == league)
    return dict(connection.execute(rows if races is None else rows.where(is_any(matched_modes.c.race, races))).all())


def save_modes(connection: Connection, league: str, modes: Mapping[str, str | None]) -> bool:
    """Whether that changed any."""
    stored = load_modes(connection, league, modes)
    changed = {race: mode for race, mode in modes.items() if mode != stored.get(race)}
    if changed:
        outdated = (matched_modes.c.league == league) & is_any(matched_modes.c.race, changed)
        connection.execute(matched_modes.delete().where(outdated))
        rows = [{"race": race, "mode": mode} for race, mode in changed.items() if mode]
        copy_rows(connection, matched_modes, rows, league=league)
    return bool(changed)


def crawled_with(connection: Connection) -> dict[str, str]:
    """By league, the digest of the `modes` that all of its rooms were matched against."""
    return dict(connection.execute(select(mode_crawls.c.league, mode_crawls.c.digest)).all())


def save_crawled_with(connection: Connection, league: str, digest: str) -> None:
    replace_rows(connection, mode_crawls, [{"digest": digest}], league=league)
