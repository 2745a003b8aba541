"""The life of a fit's row, and publishing what it found."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, Numeric, func, literal, select, text

from seedrank.records import Row
from seedrank.results import FitTables, SuspectRow
from seedrank.store.bulk import copy_rows, is_any, replace_rows
from seedrank.store.matches import save_pairs
from seedrank.store.movement import note_new_races
from seedrank.store.recent_form import recent_results
from seedrank.store.tables import metadata
from seedrank.store.tables.archive import racers
from seedrank.store.tables.fits import draws, fits, seed_draws, skills, standings, suspects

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


def published_fit(
    connection: Connection, league: str, *, by: datetime | None = None, fit_id: int | None = None
) -> Row | None:
    """The one that was current at a moment, or the one with an id."""
    which = fits.c.ended_at <= by if by else fits.c.id == literal(fit_id, Numeric)
    published = select(fits).where(fits.c.league == league, fits.c.status == "published", which)
    return _first(connection, published.order_by(fits.c.id.desc()).limit(1))


def first_alike(connection: Connection, fit: Row) -> Row:
    """The first published fit of the same inputs. Later ones differ from it by Monte Carlo error alone."""
    alike = select(fits).filter_by(league=fit["league"], fingerprint=fit["fingerprint"], status="published")
    return _first(connection, alike.order_by(fits.c.id).limit(1)) or fit


def unpublished_fits(connection: Connection, league: str, after_id: int) -> list[Row]:
    """The tries since a fit, newest first."""
    later = select(fits).where(fits.c.league == league, fits.c.id > after_id).order_by(fits.c.id.desc()).limit(20)
    return [dict(row) for row in connection.execute(later).mappings()]


def confirm_fit(connection: Connection, fit_id: int, revision: int) -> None:
    """The league has come back to the very data of this fit."""
    connection.execute(fits.update().where(fits.c.id == fit_id, fits.c.revision != revision).values(revision=revision))


def make_current(connection: Connection, league: str, fit_id: int, tables: FitTables, model: str) -> None:
    """Rows of a racer erased since the fit began are dropped."""
    was_current = fits.update().where(fits.c.league == league, fits.c.is_current)
    connection.execute(was_current.values(is_current=False, superseded_at=func.clock_timestamp()))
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
    """By racer, with the shared row under None. Empty once they have expired."""
    rows = select(draws.c.racer_id, draws.c.content).where(draws.c.fit_id == fit_id, draws.c.purpose == purpose)
    if racer_ids is not None:
        rows = rows.where(draws.c.racer_id.is_(None) | is_any(draws.c.racer_id, racer_ids))
    return dict(connection.execute(rows).all())


def load_seed_draws(connection: Connection, league: str, seed: str) -> dict[str, bytes]:
    rows = select(seed_draws.c.seed, seed_draws.c.content).where(
        seed_draws.c.league == league, seed_draws.c.seed == seed
    )
    return dict(connection.execute(rows).all())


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
    """A fit's leaderboard, best first, with racers from before the season too."""
    shown = (
        select(skills).join(racers).where(skills.c.fit_id == fit_id, ~racers.c.hidden, racers.c.merged_into.is_(None))
    )
    return [
        dict(row) for row in connection.execute(shown.order_by(skills.c.skill.desc(), skills.c.racer_id)).mappings()
    ]


def save_standings(connection: Connection, league: str, rows: Sequence[Row]) -> None:
    replace_rows(connection, standings, rows, league=league)


def _first(connection: Connection, statement: Any) -> Row | None:
    row = connection.execute(statement).mappings().first()
    return dict(row) if row else None
