"""Named events: what is fixed at the start, and the matches and odds that follow from it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, bindparam, func, select

from seedrank.core.text import event_format
from seedrank.db.bulk import copy_rows, query, replace_rows
from seedrank.db.tables.archive import racers
from seedrank.db.tables.events import event_entrants, event_matches, event_races, event_results, events

Format = Literal["single", "double", "pods"]
SeededBy = Literal["file", "points", "rating", "skill", "list"]
# Each seed's place or time in one game or race; lower is better.
Result = Mapping[int, float]


@dataclass(frozen=True)
class Entrant:
    """A stored racer, who may be hidden or erased, or else the name of a newcomer."""

    racer_id: str | None
    newcomer: str | None = None
    order_determined: bool = True

    @property
    def key(self) -> str:
        return self.racer_id or self.newcomer or ""


@dataclass(frozen=True)
class Rules:
    """`modes` has one for each game of a series, or is empty."""

    format: Format
    best_of: int = 1
    pod_rounds: int | None = None
    modes: tuple[str, ...] = ()

    @property
    def in_words(self) -> str:
        return event_format(self.format, self.best_of, self.pod_rounds, self.modes)


@dataclass(frozen=True)
class Source:
    """Where results come from: a `file`, the league's counted `rooms`, or named `races`."""

    kind: Literal["file", "rooms", "races"]
    results: Sequence[Result] = ()
    races: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None


@dataclass(frozen=True)
class TopFour:
    """The seeds that pods have played on from, in order, and who had then won each pod game (0 for a level one)."""

    seeds: Sequence[int]
    pod_winners: Sequence[int]


@dataclass(frozen=True)
class Event:
    """`entrants` are in the order of their seeds. Only a stored event has an `id`, or keeps a `top_four`."""

    league: str | None
    name: str | None
    rules: Rules
    entrants: Sequence[Entrant]
    seeded_by: SeededBy
    source: Source
    id: int | None = None
    top_four: TopFour | None = None


@dataclass(frozen=True)
class MatchRow:
    """Described in the view `event_matches`."""

    match: int
    side: Literal["winners", "losers", "final", "pods"]
    round: str
    round_order: int
    state: Literal["waiting", "due", "done", "skipped"]
    seed: int | None
    opponent_seed: int | None
    wins: int
    losses: int
    winner_seed: int | None
    pod: int | None = None
    slot: str | None = None
    opponent_slot: str | None = None
    winner_to: int | None = None


@dataclass(frozen=True)
class EventOdds:
    """Lists run over the seeds. `p_reach` is by round, and `p_win` by the number of each match that is due."""

    p_title: Sequence[float]
    p_reach: Mapping[str, Sequence[float]]
    p_win: Mapping[int, float] = field(default_factory=dict)
    fit_id: int | None = None


def add_event(connection: Connection, event: Event) -> int:
    rules = asdict(event.rules) | {"modes": list(event.rules.modes), "source": event.source.kind}
    row = {"league": event.league, "name": event.name, "seeded_by": event.seeded_by} | rules
    number: int = connection.execute(events.insert().returning(events.c.id), row).scalar_one()
    rows = [asdict(entrant) | {"seed": seed} for seed, entrant in enumerate(event.entrants, 1)]
    copy_rows(connection, event_entrants, rows, event_id=number)
    return number


def save_source(connection: Connection, event_id: int, source: Source) -> None:
    _update(connection, event_id, source=source.kind, since=source.since, until=source.until)
    places = [
        {"position": position, "seed": seed, "place": place}
        for position, result in enumerate(source.results)
        for seed, place in result.items()
    ]
    replace_rows(connection, event_results, places, event_id=event_id)
    replace_rows(connection, event_races, [{"race": race} for race in set(source.races)], event_id=event_id)


def save_top_four(connection: Connection, event_id: int, top_four: TopFour | None) -> None:
    seeds, pod_winners = (top_four.seeds, top_four.pod_winners) if top_four else (None, None)
    _update(connection, event_id, top_four=seeds, top_four_pod_winners=pod_winners)


def drop_event(connection: Connection, event_id: int) -> None:
    connection.execute(events.delete().where(events.c.id == event_id))


def event_ids(connection: Connection, league: str) -> dict[str, int]:
    """By name, oldest first."""
    named = select(events.c.name, events.c.id).where(events.c.league == league).order_by(events.c.id)
    return dict(connection.execute(named).all())


def load_event(connection: Connection, event_id: int) -> Event:
    """An account that was merged stands as the racer that it joined."""
    row = connection.execute(select(events).where(events.c.id == event_id)).one()
    person, own = func.coalesce(racers.c.merged_into, racers.c.id), event_entrants.c
    seeded = select(person, own.newcomer, own.order_determined).select_from(event_entrants.outerjoin(racers))
    entrants = [Entrant(*each) for each in connection.execute(seeded.where(own.event_id == row.id).order_by(own.seed))]
    results = defaultdict[int, dict[int, float]](dict)
    places = select(event_results).where(event_results.c.event_id == row.id).order_by("position", "seed")
    for each in connection.execute(places):
        results[each.position][each.seed] = each.place
    races = connection.scalars(select(event_races.c.race).where(event_races.c.event_id == row.id)).all()
    rules = Rules(row.format, row.best_of, row.pod_rounds, tuple(row.modes))
    source = Source(row.source, list(results.values()), races, row.since, row.until)
    top_four = TopFour(row.top_four, row.top_four_pod_winners) if row.top_four else None
    return Event(row.league, row.name, rules, entrants, row.seeded_by, source, row.id, top_four)


@dataclass(frozen=True)
class Room:
    """`entries` are racers and finish times."""

    race: str
    started_at: datetime
    entries: list[tuple[str | None, float | None]]


def room_entries(connection: Connection, event: Event) -> list[Room]:
    """Each race of the source that an entrant was in, in start order.

    A named race counts even if the league's rule leaves it out, but not once it is excluded or withdrawn.
    """
    statement = """
        SELECT r.name, r.started_at, array_agg(coalesce(a.merged_into, a.id)) AS racers,
               array_agg(e.seconds) AS seconds
        FROM store.races r
        JOIN store.race_selection s ON s.race = r.name AND s.league = :league
        JOIN store.entries e ON e.race = r.name
        LEFT JOIN store.racers a ON a.id = e.racer_id
        WHERE CASE WHEN :named THEN r.name = ANY(:races) AND coalesce(s.reason_code, '') NOT IN ('excluded', 'unlisted')
                   ELSE s.included END
          AND r.started_at BETWEEN coalesce(:since, r.started_at) AND coalesce(:until, r.started_at)
          AND (e.race, e.position) NOT IN (SELECT race, position FROM store.left_out_entries WHERE league = :league)
        GROUP BY r.name HAVING array_agg(coalesce(a.merged_into, a.id)) && CAST(:ids AS text[])
        ORDER BY r.started_at, r.name"""
    source, ids = event.source, [entrant.racer_id for entrant in event.entrants if entrant.racer_id]
    scope = {"named": source.kind == "races", "races": list(source.races), "since": source.since, "until": source.until}
    rows = query(connection, statement, league=event.league, ids=ids, **scope)
    return [Room(row["name"], row["started_at"], list(zip(row["racers"], row["seconds"], strict=True))) for row in rows]


def save_matches(
    connection: Connection, event_id: int, matches: Sequence[MatchRow], champion: int | None, digest: str
) -> None:
    """Does nothing if they are stored already. Otherwise the odds go, since they are of an earlier state."""
    if digest != connection.scalar(select(events.c.digest).where(events.c.id == event_id)):
        names = [each.name for each in fields(MatchRow)]
        rows = [{name: getattr(match, name) for name in names} for match in matches]
        replace_rows(connection, event_matches, rows, event_id=event_id)
        own = event_entrants.update().where(event_entrants.c.event_id == event_id)
        connection.execute(own.values(p_title=None, p_reach=None))
        _update(connection, event_id, champion_seed=champion, digest=digest, fit_id=None, rounds=None)


def awaiting_odds(connection: Connection, event_id: int | None = None) -> list[int]:
    """Events of a fitted league that have no odds, or that are open and have those of an earlier fit."""
    statement = """
        SELECT e.id FROM store.events e JOIN store.fits f ON f.league = e.league AND f.is_current
        WHERE (e.fit_id IS NULL OR (e.fit_id <> f.id AND e.champion_seed IS NULL)) AND e.id = coalesce(:id, e.id)
        ORDER BY e.format = 'pods', e.id"""
    return [row["id"] for row in query(connection, statement, id=event_id)]


def save_odds(connection: Connection, event_id: int, odds: EventOdds, digest: str) -> bool:
    """False if the event has moved on from the state with that digest."""
    if digest != connection.scalar(select(events.c.digest).where(events.c.id == event_id)):
        return False
    _update(connection, event_id, fit_id=odds.fit_id, rounds=list(odds.p_reach))
    by_seed = [
        {"key": seed, "p_title": p_title, "p_reach": p_reach}
        for seed, (p_title, *p_reach) in enumerate(zip(odds.p_title, *odds.p_reach.values(), strict=True), 1)
    ]
    by_match = [{"key": match, "p_win": p_win} for match, p_win in odds.p_win.items()]
    for key, rows in ((event_entrants.c.seed, by_seed), (event_matches.c.match, by_match)):
        if rows:
            connection.execute(
                key.table.update().where(key.table.c.event_id == event_id, key == bindparam("key")), rows
            )
    return True


def load_odds(connection: Connection, event_id: int) -> EventOdds | None:
    event = connection.execute(select(events).where(events.c.id == event_id)).one()
    if event.fit_id is None:
        return None
    entrants = connection.execute(select(event_entrants).filter_by(event_id=event_id).order_by("seed")).all()
    p_reach = {name: [each.p_reach[at] for each in entrants] for at, name in enumerate(event.rounds)}
    due = select(event_matches.c.match, event_matches.c.p_win).filter_by(event_id=event_id, state="due")
    return EventOdds([each.p_title for each in entrants], p_reach, dict(connection.execute(due).all()), event.fit_id)


def _update(connection: Connection, event_id: int, **values: object) -> None:
    connection.execute(events.update().where(events.c.id == event_id).values(values))
