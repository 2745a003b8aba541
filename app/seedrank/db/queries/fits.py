"""Reads fits and their draws, and keeps their ranks and their secrets right."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select, text

from seedrank.core.fit_rows import FitTables
from seedrank.core.records import Row
from seedrank.db.bulk import first_row, is_any, query, replace_rows
from seedrank.db.tables import metadata
from seedrank.db.tables.fits import fits, match_sides, skills, standings

DRAWS_KEPT_FOR = timedelta(hours=48)


def current_fit(connection: Connection, league: str) -> Row | None:
    return first_row(connection, select(fits).where(fits.c.league == league, fits.c.is_current))


def shown_fit(
    connection: Connection, league: str, *, by: datetime | None = None, fit_id: int | None = None
) -> Row | None:
    """Return what readers may know of the current fit, of the one that was current at a moment, or of one by its id."""
    which = "ended_at <= :by" if by else "id = CAST(:id AS numeric)" if fit_id else "is_current"
    statement = f"SELECT * FROM shown_fits WHERE league = :league AND {which} ORDER BY id DESC LIMIT 1"
    return first_row(connection, statement, league=league, by=by, id=fit_id)


def is_spoilt(connection: Connection, league: str) -> bool:
    """Return whether the league's current fit holds a race that has since been made secret."""
    return bool(query(connection, "SELECT 1 FROM store.fitted_secrets WHERE league = :league", league=league))


def withdraw(connection: Connection, league: str) -> None:
    """Leave the league with no current fit, and with none of that fit's summaries."""
    supersede(connection, league)
    for table in (standings, match_sides, *(metadata.tables[f"store.{name}"] for name in FitTables.__annotations__)):
        if "league" in table.c:
            connection.execute(table.delete().where(table.c.league == league))


def supersede(connection: Connection, league: str) -> None:
    was_current = fits.update().where(fits.c.league == league, fits.c.is_current)
    connection.execute(was_current.values(is_current=False, superseded_at=func.clock_timestamp()))


def first_alike(connection: Connection, fit: Row) -> Row:
    """Return the first published fit of the same inputs. Later ones differ from it by Monte Carlo error alone."""
    fingerprint = connection.scalar(select(fits.c.fingerprint).filter_by(id=fit["id"]))
    alike = select(fits).filter_by(league=fit["league"], fingerprint=fingerprint, status="published")
    return first_row(connection, alike.order_by(fits.c.id).limit(1)) or fit


def unpublished_fits(connection: Connection, league: str, after_id: int) -> list[Row]:
    """Return the tries since a fit, newest first. A fit that was stopped on purpose is no try."""
    later = select(fits).where(fits.c.league == league, fits.c.id > after_id, fits.c.status != "stopped")
    return query(connection, later.order_by(fits.c.id.desc()).limit(20))


def outdated_since(connection: Connection, fit: Row) -> datetime:
    """Return when a race first changed after a fit, even one that only informs, or else when the fit ended."""
    statement = "SELECT min(changed_at) AS at FROM store.race_selection WHERE league = :league AND revision > :revision"
    changed_at: datetime | None = query(connection, statement, league=fit["league"], revision=fit["revision"])[0]["at"]
    return changed_at or fit["ended_at"]


def load_draws(
    connection: Connection, fit_id: int, purpose: str, racer_ids: Collection[str] | None = None
) -> dict[str | None, bytes]:
    """Return a fit's draws by racer, with the shared row under None. There are none once they have expired."""
    statement = "SELECT racer_id, content FROM draws WHERE fit_id = :fit_id AND purpose = :purpose"
    statement += "" if racer_ids is None else " AND (racer_id IS NULL OR racer_id = ANY(:ids))"
    rows = query(connection, statement, fit_id=fit_id, purpose=purpose, ids=list(racer_ids or ()))
    return {row["racer_id"]: row["content"] for row in rows}


def load_seed_draws(connection: Connection, league: str, seed: str) -> dict[str, bytes]:
    statement = "SELECT seed, content FROM seed_draws WHERE league = :league AND seed = :seed"
    return dict(connection.execute(text(statement), {"league": league, "seed": seed}).all())


def fits_with(connection: Connection, racer_ids: Collection[str]) -> list[int]:
    return list(connection.scalars(select(skills.c.fit_id).where(is_any(skills.c.racer_id, racer_ids)).distinct()))


def renumber(connection: Connection, fit_ids: Sequence[int]) -> None:
    """Rank the fits' shown racers again, without gaps."""
    statement = """
        UPDATE store.skills k SET rank = ranked.rank FROM (
          SELECT fit_id, racer_id,
                 CASE WHEN counts THEN row_number() OVER (PARTITION BY fit_id, counts ORDER BY skill DESC, racer_id)
                 END AS rank
          FROM (SELECT k.*, r.id IS NOT NULL AS counts
                FROM store.skills k LEFT JOIN store.shown_racers r ON r.id = k.racer_id
                WHERE k.fit_id = ANY(:fit_ids) AND k.active AND NOT k.provisional) eligible
        ) ranked
        WHERE (k.fit_id, k.racer_id) = (ranked.fit_id, ranked.racer_id) AND k.rank IS DISTINCT FROM ranked.rank"""
    connection.execute(text(statement), {"fit_ids": list(fit_ids)})


def current_among(connection: Connection, fit_ids: Sequence[int]) -> list[Row]:
    return [fit for fit in query(connection, select(fits).where(fits.c.is_current)) if fit["id"] in fit_ids]


def load_skills(connection: Connection, fit_id: int) -> dict[str, Row]:
    """Return a fit's skills by racer, including hidden racers."""
    return {row["racer_id"]: row for row in query(connection, select(skills).filter_by(fit_id=fit_id))}


def load_shown_skills(connection: Connection, fit_id: int) -> list[Row]:
    """Return a fit's leaderboard, best first, with racers from before the season too."""
    statement = """
        SELECT k.* FROM store.skills k JOIN store.shown_racers r ON r.id = k.racer_id
        WHERE k.fit_id = :fit_id ORDER BY k.skill DESC, k.racer_id"""
    return query(connection, statement, fit_id=fit_id)


def save_standings(connection: Connection, league: str, rows: Sequence[Row]) -> None:
    replace_rows(connection, standings, rows, league=league)
