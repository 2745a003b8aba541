"""What a webhook has been told of each race, beside how that race stands now."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select, text

from seedrank.store.bulk import copy_rows
from seedrank.store.tables.operations import followed_leagues, result_messages


@dataclass(frozen=True)
class Verdict:
    """A league's, on one race. `rated` is whether its current fit has the race."""

    reason_code: str | None
    left_out: str
    rated: bool
    changed_at: datetime


@dataclass(frozen=True)
class Message:
    row_id: int
    message_id: str
    league: str | None
    results: str
    left_out: str
    rated: bool


@dataclass(frozen=True)
class Subject:
    """A race that has a message or may be due one. It has no verdicts if it is unrevealed, and no name if deleted."""

    race: str | None
    recent: bool
    results: str | None
    verdicts: Mapping[str, Verdict]
    message: Message | None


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
    wanted AS (
      SELECT m.id, race, m.message_id, m.league, m.results, m.left_out, m.rated, recent.at
      FROM (SELECT * FROM store.result_messages WHERE webhook = :webhook) m FULL JOIN recent USING (race)
      WHERE m.message_id IS NOT NULL AND coalesce(m.retry_at <= now(), true)
        OR m.id IS NULL AND at > (SELECT coalesce(max(restored_at), '-infinity') FROM store.restores))
    SELECT w.*, shown.digest FROM wanted w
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
    FROM dashboard.league_results WHERE league = :league AND race = :race AND counted
    ORDER BY seconds, status DESC, name, racer_id"""


def load_subjects(connection: Connection, webhook: str, within: timedelta, longest_hold: timedelta) -> list[Subject]:
    """Recent ones first, as they ended. A held race is recent from its reveal, but no later than `longest_hold`."""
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
            row.digest,
            verdicts.get(row.race, {}),
            Message(row.id, row.message_id, row.league, row.results, row.left_out, row.rated) if row.id else None,
        )
        for row in rows
    ]


def load_placings(connection: Connection, league: str, race: str) -> list[Placing]:
    """Among the entries that count."""
    return [Placing(*row) for row in connection.execute(text(_PLACINGS), {"league": league, "race": race})]


def followed(connection: Connection, webhook: str) -> set[str]:
    return set(connection.scalars(select(followed_leagues.c.league).where(followed_leagues.c.webhook == webhook)))


def follow(connection: Connection, webhook: str, leagues: Collection[str]) -> None:
    copy_rows(connection, followed_leagues, [{"league": league} for league in leagues], webhook=webhook)


def pass_over(connection: Connection, webhook: str, races: Sequence[str | None]) -> None:
    copy_rows(connection, result_messages, [{"race": race} for race in races], webhook=webhook)


def reserve(connection: Connection, webhook: str, race: str | None) -> int:
    """Until `record` gives it a message, the race stands as passed over."""
    inserted = result_messages.insert().values(webhook=webhook, race=race).returning(result_messages.c.id)
    return int(connection.execute(inserted).scalar_one())


def record(connection: Connection, row_id: int, message_id: str | None, subject: Subject, league: str) -> None:
    verdict = subject.verdicts[league]
    shown = {"results": message_id and subject.results, "left_out": verdict.left_out, "rated": verdict.rated}
    # The league may have been dropped while Discord answered.
    stored = text("(SELECT name FROM store.leagues WHERE name = :name)").bindparams(name=league)
    row = result_messages.update().where(result_messages.c.id == row_id)
    connection.execute(row.values(message_id=message_id, league=stored, retry_at=None, **shown))


def postpone(connection: Connection, row_id: int, wait: timedelta) -> None:
    connection.execute(
        result_messages.update().where(result_messages.c.id == row_id).values(retry_at=func.now() + wait)
    )


def forget(connection: Connection, row_id: int) -> None:
    connection.execute(result_messages.delete().where(result_messages.c.id == row_id))
