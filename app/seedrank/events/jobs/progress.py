"""Replays an event's results into its matches. Stored events follow in the transaction that changes their races."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import inf

from sqlalchemy import Connection

from seedrank.db.bulk import digest
from seedrank.db.queries.newcomers import link_newcomers
from seedrank.events.brackets import rules as brackets
from seedrank.events.brackets.rules import Slot
from seedrank.events.queries import events
from seedrank.events.queries.events import Event, MatchRow, Result, TopFour


@dataclass(frozen=True)
class Game:
    """`race` and `started_at` are None for a file's."""

    result: Result
    race: str | None = None
    started_at: datetime | None = None


@dataclass(frozen=True)
class Progress:
    """`used` holds results between two, in order. `unused` are the games that fit no match."""

    event: Event
    games: Sequence[Game]
    matches: list[MatchRow]
    champion: int | None
    used: list[Result]
    unused: list[Game]
    # Pods have a top four once every pod game is played. It is `kept` if the standings would now give another.
    qualified: Sequence[int] = ()
    kept: bool = False

    @property
    def played_on(self) -> bool:
        """Whether a game of the pods' top four has been played."""
        return bool(self.qualified) and any(each.side != "pods" and each.state == "done" for each in self.matches)

    @property
    def pod_winners(self) -> list[int]:
        return [each.winner_seed or 0 for each in self.matches if each.side == "pods"]

    @property
    def digest(self) -> str:
        # No id goes in, since the digest would outlive its erasure.
        return digest(([bool(each.racer_id) for each in self.event.entrants], self.matches))


def refresh_events(connection: Connection, league: str) -> None:
    link_newcomers(connection, league)
    for event_id in events.event_ids(connection, league).values():
        save_progress(connection, progress_of(connection, events.load_event(connection, event_id)))


def save_progress(connection: Connection, progress: Progress) -> None:
    assert progress.event.id
    stored = progress.event.top_four
    if progress.qualified and not (stored and stored.seeds == progress.qualified):
        top_four = TopFour(progress.qualified, progress.pod_winners) if progress.played_on else None
        events.save_top_four(connection, progress.event.id, top_four)
    events.save_matches(connection, progress.event.id, progress.matches, progress.champion, progress.digest)


def progress_of(connection: Connection | None, event: Event) -> Progress:
    """Only results from a league need a connection."""
    if event.source.kind == "file":
        games = [Game(result) for result in event.source.results]
    else:
        assert connection
        games = games_in_rooms(connection, event, open_rooms=event.source.kind == "races")
    return (_pods if event.rules.format == "pods" else _bracket)(event, games)


def drawn(event: Event) -> list[brackets.Round]:
    return brackets.draw_bracket(len(event.entrants), double=event.rules.format == "double")


def as_seeding(event: Event) -> list[str]:
    """Pods and pairings know racers by text, and get their seeds."""
    return [str(seed) for seed in range(1, len(event.entrants) + 1)]


def as_contest(result: Result) -> dict[str, float]:
    return {str(seed): place for seed, place in result.items()}


def games_in_rooms(connection: Connection, event: Event, *, open_rooms: bool = False) -> list[Game]:
    """A match's room has its two racers alone, and a pod's only entrants. With `open_rooms`, others may be there."""
    seeds = {each.racer_id: seed for seed, each in reversed(list(enumerate(event.entrants, 1))) if each.racer_id}
    games = []
    for room in events.room_entries(connection, event):
        result = {seeds[racer]: seconds or inf for racer, seconds in room.entries if racer in seeds}
        private = len(result) == len(room.entries) and (len(result) == 2 or event.rules.format == "pods")
        if len(result) > 1 and (open_rooms or private):
            games.append(Game(result, room.race, room.started_at))
    return games


def _bracket(event: Event, games: Sequence[Game]) -> Progress:
    rounds, results = drawn(event), [game.result for game in games]
    starts = [game.started_at.timestamp() for game in games if game.started_at]
    played = brackets.play(rounds, event.rules.best_of, results, starts=starts)
    leads_to = {slot: match.number for match in brackets.matches_of(rounds) if not match.reset for slot in match.slots}
    rows = []
    for order, each in enumerate(rounds, 1):
        for match in each.matches:
            series = played.series[match.number]
            sources = (
                [Slot("loser", match.number - 1), Slot("winner", match.number - 1)] if match.reset else match.slots
            )
            slot, opponent_slot = (f"{kind} {'' if kind == 'seed' else 'of '}{number}" for kind, number in sources)
            rows.append(
                MatchRow(
                    match.number,
                    each.side,
                    each.name,
                    order,
                    series.state,
                    *series.seeds,
                    *series.score,
                    series.winner,
                    slot=slot,
                    opponent_slot=opponent_slot,
                    winner_to=leads_to.get(Slot("winner", match.number)),
                )
            )
    unused = set(played.unused)
    used = [result for position, result in enumerate(results) if position not in unused]
    return Progress(event, games, rows, played.champion, used, [games[position] for position in played.unused])


def _pods(event: Event, games: Sequence[Game]) -> Progress:
    """A top four that has been played on from stays, unless none of its games counts and a pod's result has changed."""
    if event.top_four:
        progress = _pods_with(event, games, list(map(str, event.top_four.seeds)))
        if progress.played_on or progress.pod_winners == event.top_four.pod_winners or not progress.kept:
            return progress
    return _pods_with(event, games, ())


def _pods_with(event: Event, games: Sequence[Game], top_four: Sequence[str]) -> Progress:
    from seedrank.events.pods import rules as pods

    seeding, rounds = as_seeding(event), event.rules.pod_rounds or 0
    contests = [as_contest(game.result) for game in games]
    if event.source.kind == "file":
        progress = pods.run(seeding, rounds, referee := pods.Recorded(contests), top_four)
        unused = [Game({int(seed): place for seed, place in left.items()}) for left in referee.unused()]
    else:
        progress, positions = pods.run_in_order(seeding, rounds, contests, top_four)
        unused = [games[position] for position in positions]
    rows, used = list[MatchRow](), list[Result]()
    slots = {seed: f"{'kept' if progress.kept else 'place'} {at}" for at, seed in enumerate(progress.qualified, 1)}
    for order, stage in enumerate(progress.stages, 1):
        for game in stage.games:
            winner = game.winner if order <= rounds or not game.result else game.winner or game.racer
            rows.append(
                MatchRow(
                    len(rows) + 1,
                    "pods" if order <= rounds else "winners",
                    stage.name,
                    order,
                    "done" if game.result else "due",
                    int(game.racer),
                    int(game.opponent),
                    int(game.winner == game.racer),
                    int(game.winner == game.opponent),
                    int(winner) if winner else None,
                    pod=game.pod,
                    slot=slots[game.racer] if order > rounds else None,
                    opponent_slot=slots[game.opponent] if order > rounds else None,
                )
            )
            used += [{int(seed): place for seed, place in game.result.items()}] if game.result else []
    champion = int(progress.champion) if progress.champion else None
    return Progress(event, games, rows, champion, used, unused, list(map(int, progress.qualified)), progress.kept)
