"""Notes which fit first saw each race, and reads rating changes and each racer's week."""

from typing import cast

from sqlalchemy import Connection, text

from seedrank.core.explaining import RatingChange, Week
from seedrank.db.bulk import query

CHANGES = f"SELECT {', '.join(RatingChange.__annotations__)} FROM rating_changes WHERE league = :league"
WEEKS = f"SELECT {', '.join(Week.__annotations__)} FROM weekly_movement WHERE league = :league"
# A merged racer's earlier rating is their own, or failing that the one of their busiest other account.
# Informing races that enter along with old ones, as when `learn_from` is widened, are no news and get no change.
_NOTE_NEW_RACES = """
    WITH fresh AS (
      INSERT INTO store.rated_races AS seen (league, race, informs)
      SELECT d.league, d.race, d.informs FROM store.race_difficulties d JOIN store.races r ON r.name = d.race
      WHERE d.league = :league
      ON CONFLICT (league, race) DO UPDATE SET informs = false WHERE seen.informs AND NOT excluded.informs
      RETURNING race, informs),
    earlier AS (
      SELECT f.id AS fit_id, f.as_of, l.history_from FROM store.fits f JOIN store.leagues l ON l.name = f.league
      WHERE f.league = :league AND f.status = 'published' AND f.id <> :fit_id ORDER BY f.id DESC LIMIT 1),
    backlog AS (
      SELECT FROM earlier, fresh JOIN store.races r ON r.name = fresh.race
      WHERE fresh.informs AND r.started_at < earlier.as_of - interval '7 days'),
    known AS (
      SELECT DISTINCT ON (1) coalesce(a.merged_into, a.id) AS person, a.id
      FROM earlier JOIN store.skills k USING (fit_id) JOIN store.racers a ON a.id = k.racer_id
      WHERE k.race_count > 0 OR earlier.history_from IS NOT NULL
      ORDER BY 1, a.merged_into IS NOT NULL, k.race_count DESC, a.id)
    INSERT INTO store.rated_entries (league, race, racer_id, fit_id, rated_as, earlier_fit_id, earlier_as, informs)
    SELECT DISTINCT ON (e.race, a.id) f.league, e.race, a.id, :fit_id, f.racer_id, earlier.fit_id, known.id,
      fresh.informs
    FROM earlier CROSS JOIN fresh
    JOIN store.entries e USING (race)
    JOIN store.racers a ON a.id = e.racer_id
    JOIN store.entry_fits f ON f.league = :league AND f.race = e.race AND f.racer_id IN (a.id, a.merged_into)
    LEFT JOIN known ON known.person = coalesce(a.merged_into, a.id)
    WHERE NOT fresh.informs OR NOT EXISTS (SELECT FROM backlog)
      AND f.racer_id IN (SELECT racer_id FROM store.skills WHERE fit_id = :fit_id AND race_count > 0)
    ON CONFLICT (league, race, racer_id) DO UPDATE SET (fit_id, rated_as, earlier_fit_id, earlier_as, informs)
      = (excluded.fit_id, excluded.rated_as, excluded.earlier_fit_id, excluded.earlier_as, excluded.informs)"""


def note_new_races(connection: Connection, league: str, fit_id: int) -> None:
    """Note the races that a fit is the first to count or to learn from, once its rows have been saved.

    A rating change points at two fits' rows of `skills` and copies nothing, so it follows when hiding renumbers ranks.
    """
    connection.execute(text(_NOTE_NEW_RACES), {"league": league, "fit_id": fit_id})


def changes_of_racer(connection: Connection, league: str, racer_id: str) -> dict[str, RatingChange]:
    """Return a racer's rating changes by race."""
    rows = query(connection, f"{CHANGES} AND racer_id = :racer_id", league=league, racer_id=racer_id)
    return {row["race"]: cast(RatingChange, row) for row in rows}


def changes_of_race(connection: Connection, league: str, race: str) -> dict[str, RatingChange]:
    """Return a race's rating changes by racer."""
    rows = query(connection, f"{CHANGES} AND race = :race", league=league, race=race)
    return {row["racer_id"]: cast(RatingChange, row) for row in rows}


def weeks(connection: Connection, league: str) -> dict[str, Week]:
    """Return how each racer has moved in the last week."""
    return {row["racer_id"]: cast(Week, row) for row in query(connection, WEEKS, league=league)}
