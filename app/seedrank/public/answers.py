"""Gives what `leaderboard`, `points` and `event` give, from the public layer and without storing anything."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from seedrank.core.errors import UnknownError
from seedrank.core.fit_rows import ModeStanding
from seedrank.core.records import Row
from seedrank.db.bulk import query
from seedrank.db.queries import reads
from seedrank.events.jobs.brackets import bracket_json, outlooks
from seedrank.events.jobs.named_events import EventState
from seedrank.events.jobs.pods import pods_json, title_chances
from seedrank.events.queries import points as tables
from seedrank.events.queries.points import Part, Standing
from seedrank.events.records import EventOdds
from seedrank.leagues.context import PublicReader
from seedrank.leagues.jobs.lookup import directory, require_fit
from seedrank.leagues.league import League
from seedrank.public.events import event_record, event_row
from seedrank.ratings.jobs import reading

_AFTER_EVERYTHING = datetime.max.replace(tzinfo=UTC)


def leaderboard(reader: PublicReader, league: str, top: int | None) -> list[Row]:
    with reader.reading(league) as (connection, chosen):
        require_fit(connection, chosen)
        return reads.leaderboard(connection, chosen.name)[:top]


def mode_leaderboard(reader: PublicReader, league: str, mode: str, top: int | None) -> list[ModeStanding]:
    return reading.mode_leaderboard(reader, mode, league).rows[:top]


def points(reader: PublicReader, league: str, top: int | None) -> list[Standing]:
    """Return a league's points table down to a rank."""
    with reader.reading(league) as (connection, chosen):
        _require_points(chosen)
        return tables.down_to(tables.standings(connection, chosen.name), top)


def racer_points(reader: PublicReader, league: str, name: str) -> list[Part]:
    with reader.reading(league) as (connection, chosen):
        _require_points(chosen)
        return tables.parts(connection, chosen.name, directory(connection, chosen).require(name).id)


def events(reader: PublicReader, league: str) -> list[Row]:
    """Return a league's events, the open ones first and then the newest."""
    with reader.reading(league) as (connection, chosen):
        return reads.view_rows(connection, "events", "finished, created_at DESC", chosen.name)


def event(reader: PublicReader, league: str, name: str) -> Row:
    """Return an event's JSON. The entrants of pods also get their rows of `event next` and `event odds`."""
    with reader.reading(league) as (connection, chosen):
        about = event_row(connection, chosen.name, name)
        record, odds = event_record(connection, about), _odds(connection, about)
    latest = record.at(_AFTER_EVERYTHING)
    state = EventState(latest.progress, latest.people, odds)
    if about["format"] != "pods":
        return bracket_json(state)
    answer = pods_json(state.progress, state.people)
    chances = {row["seeding"]: row for row in title_chances(record.event, state.people, odds)} if odds else {}
    rows = zip(answer["entrants"], outlooks(state), strict=True)
    return about | answer | {"entrants": [row | outlook | chances.get(row["seeding"], {}) for row, outlook in rows]}


def _odds(connection: Connection, about: Row) -> EventOdds | None:
    """Read the stored odds of a row of the public view `events`. It has none while it waits for a forecast."""
    if about["fit_id"] is None:
        return None
    own = "WHERE league = :league AND event = :event"
    entrants = query(connection, f"SELECT p_title FROM event_entrants {own} ORDER BY seed", **about)
    due = query(connection, f"SELECT match, p_win FROM event_matches {own} AND state = 'due'", **about)
    by_round = f"""
        SELECT round, array_agg(p_reach ORDER BY seed) AS p_reach FROM event_rounds {own}
        GROUP BY round, round_order ORDER BY round_order"""
    return EventOdds(
        [row["p_title"] for row in entrants],
        {row["round"]: row["p_reach"] for row in query(connection, by_round, **about)},
        {row["match"]: row["p_win"] for row in due},
        about["fit_id"],
    )


def _require_points(league: League) -> None:
    if not league.points:
        raise UnknownError(f"{league.name} has no points table.")
