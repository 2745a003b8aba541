"""Reads what an export of the posterior needs beyond racers' draws."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from seedrank.db.bulk import query
from seedrank.db.tables.fits import seed_draws


@dataclass(frozen=True)
class FittedRace:
    race: str
    seed: str
    started_at: datetime
    informs: bool


def fitted_races(connection: Connection, league: str) -> list[FittedRace]:
    """Return the fit's races, oldest first, without those that have been unlisted or held back since."""
    statement = """
        SELECT race, d.seed, r.started_at, d.informs FROM store.race_difficulties d JOIN dashboard.races r USING (race)
        JOIN store.seed_draws s ON (s.league, s.seed) = (d.league, d.seed)
        WHERE d.league = :league AND r.listed ORDER BY r.started_at, race"""
    return [FittedRace(**row) for row in query(connection, statement, league=league)]


def load_every_seeds_draws(connection: Connection, league: str) -> dict[str, bytes]:
    of_league = select(seed_draws.c.seed, seed_draws.c.content).where(seed_draws.c.league == league)
    return dict(connection.execute(of_league).all())


def fitted_entries(connection: Connection, league: str) -> list[tuple[str, str]]:
    """Return the race and the racer of each entry whose result the current fit used."""
    statement = "SELECT race, racer_id FROM store.entry_fits WHERE league = :league AND NOT untimed"
    return [(row["race"], row["racer_id"]) for row in query(connection, statement, league=league)]


def unchanged_digests(connection: Connection, league: str, revision: int) -> set[str]:
    """Return the digests of the races that the model has seen in the same way ever since a revision of the league."""
    statement = "SELECT digest FROM store.race_selection WHERE league = :league AND revision <= :revision"
    return {row["digest"] for row in query(connection, statement, league=league, revision=revision)}
