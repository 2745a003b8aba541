"""Holds the queries of the reading commands and the website, so that the terminal, the API and dashboards agree.

A view that is named without its schema is the trusted one or the public one, as the transaction was opened. Both share
each query this way, and the website's role can resolve only the public one.
"""

from collections.abc import Iterable

from sqlalchemy import Connection

from seedrank.core.records import Racer, Row
from seedrank.db.bulk import first_row, query


def leaderboard(connection: Connection, league: str) -> list[Row]:
    statement = "SELECT * FROM leaderboard WHERE league = :league ORDER BY rank, skill_rank"
    return query(connection, statement, league=league)


def past_leaderboard(connection: Connection, fit_id: int) -> list[Row]:
    statement = """
        SELECT h.*, r.discriminator, k.race_count, k.active, k.provisional
        FROM dashboard.skill_history h JOIN racers r USING (racer_id)
        JOIN store.skills k USING (fit_id, racer_id)
        WHERE fit_id = :fit_id ORDER BY h.rank, h.skill DESC, racer_id"""
    return query(connection, statement, fit_id=fit_id)


def names(connection: Connection, racer_ids: Iterable[str | None]) -> list[Row]:
    statement = "SELECT racer_id, name, discriminator FROM racers WHERE racer_id = ANY(:ids)"
    return query(connection, statement, ids=[each for each in racer_ids if each])


def definitions(connection: Connection) -> dict[str, Row]:
    """Return each league's settings, by its name."""
    rows = query(connection, "SELECT name, definition FROM league_definitions ORDER BY name")
    return {row["name"]: row["definition"] for row in rows}


def accounts(connection: Connection, league: str) -> tuple[list[Racer], dict[str, Racer]]:
    """Return the accounts that can be named in a league, and by id the racer that each is shown as."""
    rows = query(connection, "SELECT * FROM league_accounts WHERE league = :league ORDER BY account_id", league=league)
    found = [Racer(row["account_id"], row["account_name"], row["account_discriminator"]) for row in rows]
    return found, {row["account_id"]: Racer(row["racer_id"], row["name"], row["discriminator"]) for row in rows}


def race_names(connection: Connection, league: str) -> list[str]:
    rows = query(connection, "SELECT race FROM race_selection WHERE league = :league", league=league)
    return [row["race"] for row in rows]


def standing(connection: Connection, league: str, racer_id: str) -> Row | None:
    statement = "SELECT * FROM leaderboard WHERE league = :league AND racer_id = :racer_id"
    return first_row(connection, statement, league=league, racer_id=racer_id)


def rated_among(connection: Connection, league: str, racer_ids: Iterable[str]) -> set[str]:
    statement = "SELECT racer_id FROM leaderboard WHERE league = :league AND racer_id = ANY(:ids)"
    return {row["racer_id"] for row in query(connection, statement, league=league, ids=list(racer_ids))}


def components(connection: Connection, league: str) -> dict[str, int]:
    """Return for each racer of the current fit the group that shared finishes link them to."""
    statement = "SELECT racer_id, component FROM profiles WHERE league = :league"
    return {row["racer_id"]: row["component"] for row in query(connection, statement, league=league)}


_ENTRIES = """
    SELECT race, started_at, racer_id, name, status, seconds, place, entrants, counted, reason_code, reason,
           expected_seconds, skill_effect, informs
    FROM league_entries WHERE league = :league"""


def entries_of_racer(connection: Connection, league: str, racer_id: str) -> list[Row]:
    statement = f"{_ENTRIES} AND racer_id = :racer_id ORDER BY started_at DESC"
    return query(connection, statement, league=league, racer_id=racer_id)


def entries_of_race(connection: Connection, league: str, race: str) -> list[Row]:
    return query(connection, f"{_ENTRIES} AND race = :race ORDER BY position", league=league, race=race)


def points_of_race(connection: Connection, league: str, race: str) -> dict[str, Row]:
    """Return what each racer who is shown scored in a race, by their id."""
    statement = """
        SELECT racer_id, score, par_seconds, counted, dropped, registered FROM race_points
        WHERE league = :league AND race = :race AND racer_id IS NOT NULL"""
    return {row.pop("racer_id"): row for row in query(connection, statement, league=league, race=race)}


def race(connection: Connection, league: str, name: str) -> Row:
    statement = """
        SELECT r.*, s.league, s.included, s.informs, s.reason_code, s.reason, s.mode AS own_mode,
               d.difficulty, d.difficulty_q05, d.difficulty_q95, d.typical_seconds
        FROM races r
        JOIN race_selection s ON s.race = r.race AND s.league = :league
        LEFT JOIN race_difficulties d ON (d.league, d.race) = (s.league, s.race)
        WHERE r.race = :name"""
    found = query(connection, statement, league=league, name=name)[0]
    # Leagues may differ on a race's mode.
    found["mode"] = found.pop("own_mode")
    return found


def fitted_seed(connection: Connection, league: str, name: str) -> Row | None:
    statement = """
        SELECT d.seed, d.version, coalesce(s.mode, '') AS mode
        FROM shown_difficulties d LEFT JOIN race_selection s USING (league, race)
        WHERE league = :league AND race = :name"""
    return first_row(connection, statement, league=league, name=name)


def fitted_versions(connection: Connection, league: str) -> list[str]:
    statement = "SELECT version FROM version_difficulties WHERE league = :league ORDER BY version_order"
    return [row["version"] for row in query(connection, statement, league=league) if row["version"]]


def leagues(connection: Connection) -> list[Row]:
    statement = """
        SELECT l.*, (SELECT coalesce(jsonb_object_agg(reason_code, races), '{}') FROM (
                       SELECT reason_code, count(*) AS races FROM race_selection s
                       WHERE s.league = l.league AND NOT included GROUP BY 1) reasons) AS left_out
        FROM leagues l ORDER BY league"""
    return [row | {"recent_races": recent_races(connection, row["league"])} for row in query(connection, statement)]


def recent_races(connection: Connection, league: str) -> Row | None:
    """Return how many of a league's recent races count and inform. A league with no category has no such row."""
    return next(iter(view_rows(connection, "recent_races", "league", league)), None)


def busiest_goal(connection: Connection, category: str, room_count: int) -> Row | None:
    """Return the commonest goal of a category's latest solo rooms, and whether some league has it or learns from it."""
    statement = """
        SELECT goal, custom_goal, count(*) AS race_count, sum(count(*)) OVER ()::integer AS room_count, bool_or(EXISTS (
            SELECT FROM store.race_selection s WHERE s.race = latest.name
              AND (s.included OR s.informs OR s.reason_code NOT IN ('other_goal', 'not_picked', 'excluded'))
          )) AS is_taken
        FROM (SELECT * FROM store.shown_races WHERE category = :category AND listed AND NOT team_race
              ORDER BY started_at DESC LIMIT :room_count) latest
        GROUP BY 1, 2 ORDER BY race_count DESC, is_taken DESC, goal LIMIT 1"""
    return first_row(connection, statement, category=category, room_count=room_count)


def included_races(connection: Connection, league: str) -> set[str]:
    statement = "SELECT race FROM race_selection WHERE league = :league AND included"
    return {row["race"] for row in query(connection, statement, league=league)}


def view_rows(connection: Connection, view: str, order: str, league: str | None = None) -> list[Row]:
    """Return a view's rows. `view` and `order` must be the program's own text, never a user's."""
    of_league = "WHERE league = :league" if league else ""
    return query(connection, f"SELECT * FROM {view} {of_league} ORDER BY {order}", league=league)


def imported_too_fast(connection: Connection, league: str) -> list[Row]:
    statement = """
        SELECT race, name, status, seconds, reason FROM dashboard.league_results
        WHERE league = :league AND reason_code = 'too_fast' AND race LIKE 'import/%' ORDER BY started_at DESC, name"""
    return query(connection, statement, league=league)


def shown_fit(connection: Connection, fit_id: int) -> Row | None:
    return first_row(connection, "SELECT * FROM dashboard.fits WHERE fit_id = :id", id=fit_id)


def recent_failures(connection: Connection, limit: int = 5) -> list[Row]:
    statement = """
        SELECT job, subject, detail, max(started_at) AS started_at, count(*) AS times FROM dashboard.job_runs
        WHERE status = 'failed' AND started_at > now() - interval '7 days'
        GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT :limit"""
    return query(connection, statement, limit=limit)


def has_counted_finish(connection: Connection, league: str) -> bool:
    statement = "SELECT 1 FROM dashboard.league_results WHERE league = :league AND counted AND status = 'done' LIMIT 1"
    return bool(query(connection, statement, league=league))


def selection_timeline(connection: Connection, league: str, limit: int) -> list[Row]:
    """Return the latest rooms of a league's category with their verdicts, newest first."""
    statement = """
        SELECT r.started_at, s.included, s.reason_code, s.reason, s.admitted_by, s.revision
        FROM store.race_selection s JOIN store.races r ON r.name = s.race
        WHERE s.league = :league AND r.category IS NOT NULL
          AND coalesce(s.reason_code, '') NOT IN ('unlisted', 'excluded', 'history', 'before_start')
        ORDER BY r.started_at DESC LIMIT :limit"""
    return query(connection, statement, league=league, limit=limit)
