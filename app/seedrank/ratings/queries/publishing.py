"""Starts, ends and publishes a fit, with everything that it found."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, func, select

from seedrank.core.fit_rows import FitTables, SuspectRow
from seedrank.db.bulk import copy_rows, is_any, query, replace_rows
from seedrank.db.queries.fits import DRAWS_KEPT_FOR, supersede
from seedrank.db.queries.job_runs import INTERRUPTED
from seedrank.db.queries.movement import note_new_races
from seedrank.db.tables import metadata
from seedrank.db.tables.archive import racers
from seedrank.db.tables.fits import draws, fits, suspects
from seedrank.ratings.queries.matches import save_pairs

_RACES = 5
# Hidden racers get theirs too, since showing one again makes no new fit. The view leaves them out.
_LATEST = """
    WITH results AS (
      SELECT e.race, e.position, e.racer_id, CASE WHEN e.status <> 'done' THEN upper(e.status) ELSE
        coalesce(e.place, rank() OVER (race ORDER BY e.seconds)) || '/' || count(*) OVER race END AS result
      FROM store.race_selection s JOIN store.entries e USING (race)
      WHERE s.league = :league AND s.included AND s.race = ANY(:races) WINDOW race AS (PARTITION BY e.race)),
    counted AS (
      SELECT coalesce(a.merged_into, a.id) AS racer_id, result, row_number() OVER (
        PARTITION BY coalesce(a.merged_into, a.id) ORDER BY r.started_at DESC, r.name DESC) AS age
      FROM results e JOIN store.races r ON r.name = e.race JOIN store.racers a ON a.id = e.racer_id
      WHERE (e.race, e.position) NOT IN (SELECT race, position FROM store.left_out_entries WHERE league = :league))
    SELECT racer_id, string_agg(result, ', ' ORDER BY age) AS results FROM counted WHERE age <= :most GROUP BY 1"""

R = TypeVar("R", bound=Mapping[str, Any])


def recent_results(connection: Connection, league: str, races: Iterable[str]) -> dict[str, str]:
    """Return each racer's latest counted results, such as `2/8, DNF`. A fit sees no places, so it cannot give them."""
    rows = query(connection, _LATEST, league=league, races=list(races), most=_RACES)
    return {row["racer_id"]: row["results"] for row in rows}


def start_fit(connection: Connection, league: str, **columns: Any) -> int:
    """Add a running fit's row. The caller holds the league's lock, so any fit still marked as running is dead."""
    abandoned = fits.update().where(fits.c.league == league, fits.c.status == "running")
    connection.execute(abandoned.values(status="failed", reason=INTERRUPTED))
    row = {"league": league, "status": "running", **columns}
    return int(connection.execute(fits.insert().returning(fits.c.id), row).scalar_one())


def end_fit(connection: Connection, fit_id: int, status: str, **columns: Any) -> bool:
    """End a fit, and return False if it was given up for dead meanwhile, as when Postgres restarted."""
    running = fits.update().where(fits.c.id == fit_id, fits.c.status == "running")
    return bool(connection.execute(running.values(status=status, ended_at=func.clock_timestamp(), **columns)).rowcount)


def confirm_fit(connection: Connection, fit_id: int, revision: int) -> None:
    """Note that the league has come back to the very data of this fit."""
    connection.execute(fits.update().where(fits.c.id == fit_id, fits.c.revision != revision).values(revision=revision))


def make_current(connection: Connection, league: str, fit_id: int, tables: FitTables, model: str) -> None:
    """Make a fit current and store its tables, without the rows of a racer who was erased since it began."""
    supersede(connection, league)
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
