"""The life of a fit's row, and publishing what it found."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, func, select, text

from seedrank.records import Row
from seedrank.results import FitTables, SuspectRow
from seedrank.store.bulk import copy_rows, is_any, query, replace_rows
from seedrank.store.matches import save_pairs
from seedrank.store.movement import note_new_races
from seedrank.store.recent_form import recent_results
from seedrank.store.tables import metadata
from seedrank.store.tables.archive import racers
from seedrank.store.tables.fits import draws, fits, match_sides, skills, standings, suspects

R = TypeVar("R", bound=Mapping[str, Any])
DRAWS_KEPT_FOR = timedelta(hours=48)
INTERRUPTED = "Its process was stopped before it finished."


def start_fit(connection: Connection, league: str, **columns: Any) -> int:
    """The caller holds the league's lock, so any fit still marked as running is dead."""
    abandoned = fits.update().where(fits.c.league == league, fits.c.status == "running")
    connection.execute(abandoned.values(status="failed", reason=INTERRUPTED))
    row = {"league": league, "status": "running", **columns}
    return int(connection.execute(fits.insert().returning(fits.c.id), row).scalar_one())


def end_fit(connection: Connection, fit_id: int, status: str, **columns: Any) -> bool:
    """False if it was given up for dead meanwhile, as when its lock went with a restart of Postgres."""
    running = fits.update().where(fits.c.id == fit_id, fits.c.status == "running")
    return bool(connection.execute(running.values(status=status, ended_at=func.clock_timestamp(), **columns)).rowcount)


def current_fit(connection: Connection, league: str) -> Row | None:
    return _first(connection, select(fits).where(fits.c.league == league, fits.c.is_current))


def shown_fit(
    connection: Connection, league: str, *, by: datetime | None = None, fit_id: int | None = None
) -> Row | None:
    """Return what readers may know of the current fit, of the one that was current at a moment, or of one by its id."""
    which = "ended_at <= :by" if by else "id = CAST(:id AS numeric)" if fit_id else "is_current"
    statement = f"SELECT * FROM shown_fits WHERE league = :league AND {which} ORDER BY id DESC LIMIT 1"
    return next(iter(query(connection, statement, league=league, by=by, id=fit_id)), None)


def is_spoilt(connection: Connection, league: str) -> bool:
    """Return whether the league's current fit holds a race that has since been made secret."""
    return bool(query(connection, "SELECT 1 FROM store.fitted_secrets WHERE league = :league", league=league))


def withdraw(connection: Connection, league: str) -> None:
    """Leave the league with no current fit, and with none of that fit's summaries."""
    _supersede(connection, league)
    for table in (standings, match_sides, *(metadata.tables[f"store.{name}"] for name in FitTables.__annotations__)):
        if "league" in table.c:
            connection.execute(table.delete().where(table.c.league == league))


def _supersede(connection: Connection, league: str) -> None:
    was_current = fits.update().where(fits.c.league == league, fits.c.is_current)
    connection.execute(was_current.values(is_current=False, superseded_at=func.clock_timestamp()))


def first_alike(connection: Connection, fit: Row) -> Row:
    """The first published fit of the same inputs. Later ones differ from it by Monte Carlo error alone."""
    alike = select(fits).filter_by(league=fit["league"], fingerprint=fit["fingerprint"], status="published")
    return _first(connection, alike.order_by(fits.c.id).limit(1)) or fit


def unpublished_fits(connection: Connection, league: str, after_id: int) -> list[Row]:
    """Return the tries since a fit, newest first. A fit that was stopped on purpose is no try."""
    later = select(fits).where(fits.c.league == league, fits.c.id > after_id, fits.c.status != "stopped")
    return [dict(row) for row in connection.execute(later.order_by(fits.c.id.desc()).limit(20)).mappings()]


def confirm_fit(connection: Connection, fit_id: int, revision: int) -> None:
    """The league has come back to the very data of this fit."""
    connection.execute(fits.update().where(fits.c.id == fit_id, fits.c.revision != revision).values(revision=revision))


def make_current(connection: Connection, league: str, fit_id: int, tables: FitTables, model: str) -> None:
    """Rows of a racer erased since the fit began are dropped."""
    _supersede(connection, league)
    connection.execute(fits.update().where(fits.c.id == fit_id).values(is_current=True))
    expired = select(fits.c.id).where(fits.c.superseded_at < func.now() - DRAWS_KEPT_FOR)
    of_league = select(fits.c.id).where(fits.c.league == league)
    connection.execute(draws.delete().where(draws.c.fit_id.in_(expired)))
    # Only draws for forecasts outlive their fit.
    connection.execute(draws.delete().where(draws.c.purpose == "skill", draws.c.fit_id.in_(of_league)))
    connection.execute(suspects.delete().where(suspects.c.league == league))
    save_pairs(connection, league, of_stored_racers(connection, tables["pairs"]))
    recent = recent_results(connection, league, (row["race"] for row in tables["race_difficulties"]))
    profiles = [{**row, "recent_results": recent.get(row["racer_id"], "")} for row in tables["profiles"]]
    for name, rows in cast(Mapping[str, Sequence[Mapping[str, Any]]], {**tables, "profiles": profiles}).items():
        table = metadata.tables[f"store.{name}"]
        if "fit_id" in table.c:
            copy_rows(connection, table, of_stored_racers(connection, rows), fit_id=fit_id)
        elif name != "pairs":
            scope = {"model": model} if "model" in table.c else {}
            replace_rows(connection, table, of_stored_racers(connection, rows), league=league, **scope)
    note_new_races(connection, league, fit_id)


def save_suspects(connection: Connection, league: str, fit_id: int, rows: Sequence[SuspectRow]) -> None:
    stored = [{**row, "fit_id": fit_id} for row in of_stored_racers(connection, rows)]
    replace_rows(connection, suspects, stored, league=league)


def of_stored_racers(connection: Connection, rows: Sequence[R]) -> list[R]:
    ids = {row.get("racer_id") or "" for row in rows}
    gone = ids - {"", *connection.scalars(select(racers.c.id).where(is_any(racers.c.id, ids)))}
    return [row for row in rows if row.get("racer_id") not in gone]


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
    """Ranks the racers who are shown, without gaps."""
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


def current_among(connection: Connection, fit_ids: Sequence[int]) -> dict[str, Row]:
    current = connection.execute(select(fits).where(fits.c.is_current)).mappings()
    return {fit["league"]: dict(fit) for fit in current if fit["id"] in fit_ids}


def load_skills(connection: Connection, fit_id: int) -> dict[str, Row]:
    """By racer, hidden ones too."""
    rows = connection.execute(select(skills).where(skills.c.fit_id == fit_id)).mappings()
    return {row["racer_id"]: dict(row) for row in rows}


def load_shown_skills(connection: Connection, fit_id: int) -> list[Row]:
    """Return a fit's leaderboard, best first, with racers from before the season too."""
    statement = """
        SELECT k.* FROM store.skills k JOIN store.shown_racers r ON r.id = k.racer_id
        WHERE k.fit_id = :fit_id ORDER BY k.skill DESC, k.racer_id"""
    return query(connection, statement, fit_id=fit_id)


def save_standings(connection: Connection, league: str, rows: Sequence[Row]) -> None:
    replace_rows(connection, standings, rows, league=league)


def _first(connection: Connection, statement: Any) -> Row | None:
    row = connection.execute(statement).mappings().first()
    return dict(row) if row else None
