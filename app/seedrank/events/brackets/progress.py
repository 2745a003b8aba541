"""Replays an event's games into the matches of its bracket."""

from collections.abc import Sequence
from dataclasses import replace

from seedrank.events.brackets.rules import Match, Played, Round, Slot, draw_bracket, matches_of, play
from seedrank.events.records import Event, Game, MatchRow, Progress


def replay(event: Event, games: Sequence[Game]) -> tuple[list[Round], Played]:
    """Draw an event's bracket and play it. Both its matches and its odds start from here."""
    rounds = draw_bracket(len(event.entrants), double=event.rules.format == "double")
    starts = [game.started_at.timestamp() for game in games if game.started_at]
    return rounds, play(rounds, event.rules.best_of, [game.result for game in games], starts=starts)


def bracket_progress(event: Event, games: Sequence[Game]) -> Progress:
    rounds, played = replay(event, games)
    leads_to = {slot: match.number for match in matches_of(rounds) if not match.reset for slot in match.slots}
    rows = []
    for order, each in enumerate(rounds, 1):
        for match in each.matches:
            series, (slot, opponent_slot) = played.series[match.number], _slot_names(match)
            standing = series.state, *series.seeds, *series.score, series.winner
            row = MatchRow(match.number, each.side, each.name, order, *standing, slot=slot, opponent_slot=opponent_slot)
            rows.append(replace(row, winner_to=leads_to.get(Slot("winner", match.number))))
    return Progress(event, games, rows, played.champion, [games[position] for position in played.unused])


def _slot_names(match: Match) -> list[str]:
    slots = [Slot("loser", match.number - 1), Slot("winner", match.number - 1)] if match.reset else match.slots
    return [f"seed {number}" if kind == "seed" else f"{kind} of {number}" for kind, number in slots]
