"""Replays an event's games into the matches of its pods and their top four."""

from collections.abc import Sequence

from seedrank.events.pods.rules import Played, Recorded, run, run_in_order
from seedrank.events.records import Event, Game, MatchRow, Progress


def pods_progress(event: Event, games: Sequence[Game]) -> Progress:
    """Replay pods. A top four that has played is kept, so that a corrected pod or a new rule undoes no game.

    It is chosen again only if none of its games counts and a pod's result has changed.
    """
    if event.top_four:
        progress = _replay(event, games, event.top_four.seeds)
        if progress.played_on or progress.pod_winners == event.top_four.pod_winners or not progress.kept:
            return progress
    return _replay(event, games, ())


def _replay(event: Event, games: Sequence[Game], top_four: Sequence[int]) -> Progress:
    rounds, results = event.rules.pod_rounds or 0, [game.result for game in games]
    if event.source.kind == "file":
        played = run(event.seeds, rounds, referee := Recorded(results), top_four)
        unused = [Game(result) for result in referee.unused()]
    else:
        played, positions = run_in_order(event.seeds, rounds, results, top_four)
        unused = [games[position] for position in positions]
    used = [game.result for stage in played.stages for game in stage.games if game.result]
    return Progress(
        event, games, _rows(played, rounds), played.champion, unused, {}, used, played.qualified, played.kept
    )


def _rows(played: Played, rounds: int) -> list[MatchRow]:
    slots = {seed: f"{'kept' if played.kept else 'place'} {at}" for at, seed in enumerate(played.qualified, 1)}
    games = [(order, stage.name, game) for order, stage in enumerate(played.stages, 1) for game in stage.games]
    return [
        MatchRow(
            match=number,
            side="pods" if order <= rounds else "winners",
            round=name,
            round_order=order,
            state="done" if game.result else "due",
            seed=game.racer,
            opponent_seed=game.opponent,
            wins=int(game.winner == game.racer),
            losses=int(game.winner == game.opponent),
            winner_seed=game.winner or (game.racer if game.result and order > rounds else None),
            pod=game.pod,
            slot=slots[game.racer] if order > rounds else None,
            opponent_slot=slots[game.opponent] if order > rounds else None,
        )
        for number, (order, name, game) in enumerate(games, 1)
    ]
