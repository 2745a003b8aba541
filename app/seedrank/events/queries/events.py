"""Stores and loads events: what is fixed at the start, and the matches and odds that follow from it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from math import isinf

from sqlalchemy import Connection, Table, bindparam, func, select

from seedrank.core.records import Row
from seedrank.db.bulk import copy_rows, is_any, query, replace_rows
from seedrank.db.tables import events as tables
from seedrank.db.tables.archive import racers
from seedrank.db.tables.events import (
    event_entrants,
    event_games_taken,
    event_matches,
    event_races,
    event_results,
    events,
)
from seedrank.events.queries.decisions import load_decisions
from seedrank.events.records import Decision, Entrant, Event, EventOdds, Progress, Rules, Source, TopFour


def add_named(connection: Connection, event: Event) -> int:
    """Store a new event with its rules and entrants, and return its id."""
    rules = asdict(event.rules) | {"modes": list(event.rules.modes), "source": event.source.kind}
    return _add(connection, event.entrants, league=event.league, name=event.name, seeded_by=event.seeded_by, **rules)


def replace_unnamed(connection: Connection, league: str, analysis: str, entrants: Sequence[Entrant]) -> int:
    """Store an event in place of the league's last answer to `analysis`, and return its id."""
    connection.execute(events.delete().filter_by(league=league, analysis=analysis))
    return _add(connection, entrants, league=league, analysis=analysis)


def _add(connection: Connection, entrants: Sequence[Entrant], **columns: object) -> int:
    event_id: int = connection.execute(events.insert().returning(events.c.id), columns).scalar_one()
    # A racer may have been erased since the entrants were read, and is then Anonymous.
    stored = set(connection.scalars(select(racers.c.id).where(is_any(racers.c.id, (each.key for each in entrants)))))
    rows = [
        asdict(each) | {"seed": seed, "racer_id": each.racer_id if each.racer_id in stored else None}
        for seed, each in enumerate(entrants, 1)
    ]
    copy_rows(connection, event_entrants, rows, event_id=event_id)
    return event_id


def save_standings(connection: Connection, event_id: int, rows: Sequence[Row]) -> None:
    _copy(connection, tables.event_standings, event_id, [row | {"seed": row["rank"]} for row in rows])


def save_pairings(connection: Connection, event_id: int, rows: Sequence[Row]) -> None:
    pairs = [row | {"seed": row["seeding"], "opponent_seed": row["opponent_seeding"]} for row in rows]
    _copy(connection, tables.event_pairings, event_id, pairs)


def _copy(connection: Connection, table: Table, event_id: int, rows: Sequence[Row]) -> None:
    columns = [column.name for column in table.c if column.name != "event_id"]
    copy_rows(connection, table, [{column: row[column] for column in columns} for row in rows], event_id=event_id)


def save_source(connection: Connection, event_id: int, source: Source) -> None:
    _update(connection, event_id, source=source.kind, since=source.since, until=source.until)
    places = [
        {"position": position, "seed": seed, "place": place}
        for position, result in enumerate(source.results)
        for seed, place in result.items()
    ]
    replace_rows(connection, event_results, places, event_id=event_id)
    replace_rows(connection, event_races, [{"race": race} for race in set(source.races)], event_id=event_id)


def save_lengths(connection: Connection, event_id: int, rules: Rules) -> None:
    """Store new lengths for an event's matches. Its digest goes, so that its matches and odds are worked out again."""
    _update(connection, event_id, best_of=rules.best_of, lengths=rules.lengths, modes=list(rules.modes), digest=None)


def save_top_four(connection: Connection, event_id: int, top_four: TopFour | None) -> None:
    seeds, pod_winners = (top_four.seeds, top_four.pod_winners) if top_four else (None, None)
    _update(connection, event_id, top_four=seeds, top_four_pod_winners=pod_winners)


def drop_event(connection: Connection, event_id: int) -> None:
    connection.execute(events.delete().where(events.c.id == event_id))


def event_ids(connection: Connection, league: str) -> dict[str, int]:
    """Return the ids of a league's named events by their names, oldest first."""
    named = select(events.c.name, events.c.id).filter_by(league=league, analysis=None).order_by(events.c.id)
    return dict(connection.execute(named).all())


def load_event(connection: Connection, event_id: int) -> Event:
    """Return a named event. An account that was merged stands as the racer that it joined."""
    row = connection.execute(select(events).where(events.c.id == event_id)).one()
    person, own = func.coalesce(racers.c.merged_into, racers.c.id), event_entrants.c
    seeded = select(person, own.newcomer, own.order_determined).select_from(event_entrants.outerjoin(racers))
    entrants = [Entrant(*each) for each in connection.execute(seeded.where(own.event_id == row.id).order_by(own.seed))]
    results = defaultdict[int, dict[int, float]](dict)
    places = select(event_results).where(event_results.c.event_id == row.id).order_by("position", "seed")
    for each in connection.execute(places):
        results[each.position][each.seed] = each.place
    races = connection.scalars(select(event_races.c.race).where(event_races.c.event_id == row.id)).all()
    source = Source(row.source, list(results.values()), races, row.since, row.until)
    return event_of(row._asdict(), entrants, source, load_decisions(connection, event_id))


def event_of(row: Row, entrants: Sequence[Entrant], source: Source, decisions: Sequence[Decision]) -> Event:
    """Return the event with the rules in a row of the table or the public view `events`."""
    rules = Rules(
        row["format"], row["best_of"], row["pod_rounds"], tuple(row["modes"]), row["lengths"], row["third_place"]
    )
    top_four = TopFour(row["top_four"], row["top_four_pod_winners"]) if row["top_four"] else None
    return Event(row["league"], row["name"], rules, entrants, row["seeded_by"], source, top_four, decisions)


def save_games(connection: Connection, event_id: int, progress: Progress, now: datetime) -> None:
    """Store an event's games if they have changed. One from no room keeps the moment at which it was first stored."""
    columns = (column for column in event_games_taken.c if column.name != "event_id")
    stored = query(connection, select(*columns).filter_by(event_id=event_id).order_by("position"))
    first_seen = defaultdict[object, deque[datetime]](deque)
    for row in stored:
        first_seen[row["race"], *row["seeds"], *row["places"]].append(row["known_at"])
    rows = []
    for position, game in enumerate(progress.games):
        seeds, times = sorted(game.result), sorted(game.result.values())
        places = [own if isinf(own := game.result[seed]) else times.index(own) + 1 for seed in seeds]
        seen = first_seen[game.race, *seeds, *places]
        facts = {"position": position, "race": game.race, "seeds": seeds, "places": places}
        known_at = game.known_at or (seen.popleft() if seen else now)
        rows.append(facts | {"known_at": known_at, "match": progress.taken_by.get(position)})
    if rows != stored:
        replace_rows(connection, event_games_taken, rows, event_id=event_id)


def stored_digest(connection: Connection, event_id: int) -> str | None:
    digest: str | None = connection.scalar(select(events.c.digest).where(events.c.id == event_id))
    return digest


def save_matches(
    connection: Connection, event_id: int, progress: Progress, digest: str | None = None, withdrawn: Sequence[int] = ()
) -> None:
    """Replace an event's matches, and clear its odds, since they are of an earlier state."""
    replace_rows(connection, event_matches, list(map(vars, progress.matches)), event_id=event_id)
    connection.execute(event_entrants.update().filter_by(event_id=event_id).values(p_title=None, p_reach=None))
    _update(
        connection,
        event_id,
        champion_seed=progress.champion,
        digest=digest,
        withdrawn=list(withdrawn),
        fit_id=None,
        rounds=None,
    )


def awaiting_odds(connection: Connection, event_id: int | None = None) -> list[int]:
    """Return the named events of fitted leagues that have no odds, or are open and have an earlier fit's."""
    statement = """
        SELECT e.id FROM store.named_events e JOIN store.fits f ON f.league = e.league AND f.is_current
        WHERE e.id = coalesce(:id, e.id) AND (e.fit_id IS NULL OR e.fit_id <> f.id
          AND EXISTS (SELECT FROM store.event_matches m WHERE m.event_id = e.id AND m.state = 'due'))
        ORDER BY e.format = 'pods', e.id"""
    return [row["id"] for row in query(connection, statement, id=event_id)]


def save_odds(connection: Connection, event_id: int, odds: EventOdds) -> None:
    _update(connection, event_id, fit_id=odds.fit_id, rounds=list(odds.p_reach))
    by_seed = [
        {"key": seed, "p_title": p_title, "p_reach": p_reach}
        for seed, (p_title, *p_reach) in enumerate(zip(odds.p_title, *odds.p_reach.values(), strict=True), 1)
    ]
    by_match = [{"key": match, "p_win": p_win} for match, p_win in odds.p_win.items()]
    for key, rows in ((event_entrants.c.seed, by_seed), (event_matches.c.match, by_match)):
        if rows:
            own = key.table.update().where(key.table.c.event_id == event_id, key == bindparam("key"))
            connection.execute(own, rows)


def load_odds(connection: Connection, league: str, name: str) -> EventOdds | None:
    """Return a named event's odds from the views of either layer. It has none while it waits for a forecast."""

    def rows(statement: str) -> list[Row]:
        return query(connection, statement, league=league, event=name)

    own = "WHERE league = :league AND event = :event"
    if not (fit_id := rows(f"SELECT fit_id FROM events {own}")[0]["fit_id"]):
        return None
    by_round = f"""
        SELECT round, array_agg(p_reach ORDER BY seed) AS p_reach FROM event_rounds {own}
        GROUP BY round, round_order ORDER BY round_order"""
    return EventOdds(
        [row["p_title"] for row in rows(f"SELECT p_title FROM event_entrants {own} ORDER BY seed")],
        {row["round"]: row["p_reach"] for row in rows(by_round)},
        {row["match"]: row["p_win"] for row in rows(f"SELECT * FROM event_matches {own} AND state = 'due'")},
        fit_id,
    )


def _update(connection: Connection, event_id: int, **values: object) -> None:
    connection.execute(events.update().where(events.c.id == event_id).values(values))
