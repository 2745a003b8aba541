"""Stores what a webhook has been told of each race, and reads it beside how that race stands."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from sqlalchemy import Connection, func, literal, select, text

from seedrank.core.digests import erased_id
from seedrank.db.bulk import copy_rows, is_any
from seedrank.db.tables.archive import racers
from seedrank.db.tables.operations import followed_leagues, message_racers, result_messages


class State(StrEnum):
    """A state says what a channel has of a race.

    `POSTING`, `EDITING` and `DELETING` are stored before the request, and stay if nothing tells what became of it.
    """

    PASSED_OVER = auto()
    POSTING = auto()
    SHOWN = auto()
    EDITING = auto()
    PLACEHOLDER = auto()
    DELETING = auto()
    DELETED = auto()
    DELETED_BY_MODERATOR = auto()


@dataclass(frozen=True)
class Verdict:
    """A verdict is what one league makes of one race. `rated` says whether its current fit has the race."""

    reason_code: str | None
    left_out: str
    rated: bool
    changed_at: datetime


@dataclass(frozen=True)
class Message:
    row_id: int
    state: State
    message_id: str
    league: str | None
    results: str | None
    left_out: str
    rated: bool


@dataclass(frozen=True)
class Subject:
    """A subject is a race that has or may be due a message. It lacks verdicts if unrevealed, and a name if deleted."""

    race: str | None
    recent: bool
    gone_from_sheet: bool
    results: str | None
    verdicts: Mapping[str, Verdict]
    message: Message | None


@dataclass(frozen=True)
class Exposure:
    """An exposure is a message that names a hidden or erased racer. Discord may have `refused` its last change."""

    race: str | None
    webhook: str
    state: State
    refused: bool


@dataclass(frozen=True)
class Placing:
    racer_id: str | None
    status: str
    seconds: float | None
    place: int | None


# Names and ratings are not in the digest, since a change to them must not edit every old message.
_SUBJECTS = """
    WITH recent AS (
      SELECT name AS race, at FROM store.races r
      LEFT JOIN (SELECT name AS imported_into, CAST(definition ->> 'reveal_at' AS timestamptz) AS league_reveal_at
                 FROM store.leagues) l USING (imported_into),
        greatest(coalesce(ended_at, started_at),
                 least(coalesce(reveal_at, league_reveal_at, started_at), started_at + :longest_hold)) at
      WHERE at > now() - :within AND held_until IS NULL),
    restored AS (SELECT coalesce(max(restored_at), '-infinity') AS restored_at FROM store.restores),
    wanted AS (
      SELECT m.id, race, m.state, m.message_id, m.league, m.results, m.left_out, m.rated, recent.at
      FROM (SELECT * FROM store.result_messages WHERE webhook = :webhook) m FULL JOIN recent USING (race), restored
      WHERE m.state IN ('shown', 'editing', 'placeholder', 'deleting') AND coalesce(m.retry_at <= now(), true)
        OR m.state = 'deleted' AND race IS NOT NULL AND m.deleted_at > restored_at
        OR m.id IS NULL AND at > restored_at)
    SELECT w.*, shown.digest, (NOT r.listed AND r.sheet IS NOT NULL AND r.held_until IS NULL) IS TRUE AS gone_from_sheet
    FROM wanted w
    LEFT JOIN store.races r ON r.name = w.race
    LEFT JOIN (SELECT race, encode(sha256(convert_to(race || string_agg(concat(' ', racer_id, status, seconds), ''
                 ORDER BY seconds, status, racer_id COLLATE "C"), 'UTF8')), 'hex') AS digest
               FROM store.shown_entries WHERE race IN (SELECT race FROM wanted) GROUP BY race) shown USING (race)
    ORDER BY w.at, w.id, race"""
_VERDICTS = """
    SELECT s.race, s.league, s.reason_code, coalesce(o.positions, ''), d.race IS NOT NULL, s.changed_at
    FROM store.race_selection s
    LEFT JOIN (SELECT league, race, string_agg(position::text, ' ' ORDER BY position) AS positions
               FROM store.left_out_entries GROUP BY 1, 2) o USING (league, race)
    LEFT JOIN dashboard.race_difficulties d USING (league, race)
    WHERE s.race = ANY(:races)"""
_PLACINGS = """
    SELECT racer_id, status, seconds, CASE WHEN seconds IS NOT NULL THEN rank() OVER (ORDER BY seconds) END
    FROM league_entries WHERE league = :league AND race = :race AND counted
    ORDER BY seconds, status DESC, name, racer_id"""
_NAMED = """
    SELECT DISTINCT person.id FROM store.entries e
    JOIN store.racers account ON account.id = e.racer_id
    JOIN store.racers person ON person.id = coalesce(account.merged_into, account.id)
    WHERE e.race = :race AND NOT person.hidden"""
_EXPOSURES = """
    SELECT race, webhook, state, retry_at IS NOT NULL FROM store.result_messages
    WHERE id IN (SELECT n.message FROM store.message_racers n
                 JOIN store.racers account ON account.id = n.racer_id
                 JOIN store.racers person ON person.id = coalesce(account.merged_into, account.id)
                 WHERE account.hidden OR person.hidden)
    ORDER BY id"""


def load_subjects(connection: Connection, webhook: str, within: timedelta, longest_hold: timedelta) -> list[Subject]:
    """Return the subjects, recent ones first. A held race is recent from its reveal, if within `longest_hold`."""
    rows = connection.execute(
        text(_SUBJECTS), {"webhook": webhook, "within": within, "longest_hold": longest_hold}
    ).all()
    verdicts: dict[str, dict[str, Verdict]] = {}
    for race, league, *verdict in connection.execute(text(_VERDICTS), {"races": [row.race for row in rows]}):
        verdicts.setdefault(race, {})[league] = Verdict(*verdict)
    return [
        Subject(
            row.race,
            bool(row.at),
            row.gone_from_sheet,
            row.digest,
            verdicts.get(row.race, {}),
            Message(row.id, State(row.state), row.message_id, row.league, row.results, row.left_out, row.rated)
            if row.id
            else None,
        )
        for row in rows
    ]


def load_placings(connection: Connection, league: str, race: str) -> list[Placing]:
    """Return the race's counted entries, with their places among those."""
    return [Placing(*row) for row in connection.execute(text(_PLACINGS), {"league": league, "race": race})]


def load_named(connection: Connection, race: str | None) -> list[str]:
    """Return the racers whom a message of the race may name, in its lines or its title, if it is written now."""
    return list(connection.scalars(text(_NAMED), {"race": race}))


def load_exposures(connection: Connection) -> list[Exposure]:
    """Return the exposures of every webhook, in the order of posting."""
    rows = connection.execute(text(_EXPOSURES))
    return [Exposure(race, webhook, State(state), refused) for race, webhook, state, refused in rows]


def followed(connection: Connection, webhook: str) -> set[str]:
    return set(connection.scalars(select(followed_leagues.c.league).where(followed_leagues.c.webhook == webhook)))


def follow(connection: Connection, webhook: str, leagues: Collection[str]) -> None:
    copy_rows(connection, followed_leagues, [{"league": league} for league in leagues], webhook=webhook)


def pass_over(connection: Connection, webhook: str, races: Sequence[str | None]) -> None:
    copy_rows(connection, result_messages, [{"race": race} for race in races], webhook=webhook)


def reserve(connection: Connection, webhook: str, subject: Subject, named: Collection[str]) -> int:
    """Note that the race's message is being posted, and return the id of its row."""
    if subject.message:
        row_id = subject.message.row_id
    else:
        inserted = result_messages.insert().values(webhook=webhook, race=subject.race)
        row_id = int(connection.execute(inserted.returning(result_messages.c.id)).scalar_one())
    update(connection, row_id, state=State.POSTING)
    _save_named(connection, row_id, named)
    return row_id


def update(connection: Connection, row_id: int, **values: object) -> None:
    connection.execute(result_messages.update().where(result_messages.c.id == row_id).values(values))


def record_shown(
    connection: Connection, row_id: int, message_id: str, subject: Subject, league: str, named: Collection[str]
) -> None:
    verdict = subject.verdicts[league]
    shown = {"results": subject.results, "left_out": verdict.left_out, "rated": verdict.rated}
    # The league may have been dropped while Discord answered.
    stored = text("(SELECT name FROM store.leagues WHERE name = :name)").bindparams(name=league)
    update(connection, row_id, state=State.SHOWN, message_id=message_id, league=stored, retry_at=None, **shown)
    _save_named(connection, row_id, named)


def record_not_shown(connection: Connection, row_id: int, state: State) -> None:
    """Note that the channel has none of the race's results, and so none of its names."""
    deleted_at = func.now() if state is State.DELETED else None
    update(connection, row_id, state=state, results=None, retry_at=None, deleted_at=deleted_at)
    _save_named(connection, row_id, ())


def _save_named(connection: Connection, row_id: int, named: Collection[str]) -> None:
    connection.execute(message_racers.delete().where(message_racers.c.message == row_id))
    # A racer may have been erased, which changes their id, while Discord answered.
    stored = select(literal(row_id), racers.c.id).where(is_any(racers.c.id, [*named, *map(erased_id, named)]))
    connection.execute(message_racers.insert().from_select(["message", "racer_id"], stored))


def postpone(connection: Connection, message: Message, wait: timedelta) -> None:
    update(connection, message.row_id, state=message.state, retry_at=func.now() + wait)


def forget(connection: Connection, row_id: int) -> None:
    connection.execute(result_messages.delete().where(result_messages.c.id == row_id))
