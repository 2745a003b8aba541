"""Gives what `leaderboard`, `points` and `event` give, from the public layer and without storing anything."""

from dataclasses import replace
from datetime import UTC, datetime

from seedrank.core.errors import UnknownError
from seedrank.core.fit_rows import ModeStanding
from seedrank.core.records import Row
from seedrank.db.queries import reads
from seedrank.events.jobs.brackets import bracket_json, outlooks
from seedrank.events.jobs.pods import pods_json, title_chances
from seedrank.events.queries import points as tables
from seedrank.events.queries.events import load_odds
from seedrank.events.queries.points import Part, Standing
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
        record, odds = event_record(connection, about), load_odds(connection, chosen.name, about["event"])
    state = replace(record.at(_AFTER_EVERYTHING), odds=odds)
    if about["format"] != "pods":
        return bracket_json(state)
    answer = pods_json(state.progress, state.people)
    chances = {row["seeding"]: row for row in title_chances(record.event, state.people, odds)} if odds else {}
    rows = zip(answer["entrants"], outlooks(state), strict=True)
    return about | answer | {"entrants": [row | outlook | chances.get(row["seeding"], {}) for row, outlook in rows]}


def _require_points(league: League) -> None:
    if not league.points:
        raise UnknownError(f"{league.name} has no points table.")
