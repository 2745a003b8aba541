"""Replays an event's games into the matches of its bracket."""

from collections.abc import Sequence

from seedrank.core import text
from seedrank.core.series import MAX_BEST_OF
from seedrank.events.brackets.play import Played, play
from seedrank.events.brackets.rules import Match, Round, Slot, draw_bracket, matches_of
from seedrank.events.decisions import in_force
from seedrank.events.outlook import deciding_match
from seedrank.events.records import Event, Game, MatchRow, Progress


def replay(event: Event, games: Sequence[Game]) -> tuple[list[Round], Played]:
    """Draw an event's bracket and play it. Both its matches and its odds start from here."""
    rounds = draw_bracket(len(event.entrants), event.rules)
    return rounds, play(rounds, event.rules, games, in_force(event))


def bracket_progress(event: Event, games: Sequence[Game]) -> Progress:
    rounds, played = replay(event, games)
    leads_to = {slot: match.number for match in matches_of(rounds) if not match.reset for slot in match.slots}
    rows = []
    for order, each in enumerate(rounds, 1):
        for match in each.matches:
            series, (slot, opponent_slot) = played.series[match.number], _slot_names(match)
            one, other, winner = (seed or None for seed in (*series.seeds, series.winner))
            standing = series.state, one, other, *series.score, winner
            links = slot, opponent_slot, leads_to.get(Slot("winner", match.number))
            rows.append(MatchRow(match.number, each.side, each.name, order, *standing, None, *links, series.decided_by))
    matches = {position: number for number, series in played.series.items() for position in series.games}
    return Progress(event, games, rows, played.champion, [games[position] for position in played.unused], matches)


def length_in_doubt(progress: Progress) -> str | None:
    """Return a warning if the finalists played on after the games that finished their final."""
    if not (final := deciding_match(progress.matches)) or final.decided_by:
        return None
    own = [game.turn for game in progress.games_of(final.match)]
    if not (later := [g for g in progress.unused if own and {*g.result} == {*final.seeds} and g.turn >= own[-1]]):
        return None
    name, length = "grand final" if final.round == "reset" else final.round, progress.event.rules.length_of(final.round)
    found = f"The finalists have {text.counted(len(later), 'later game')}, so the {name}'s length may be wrong"
    advice = f'--best-of "{name}={min(length + 2, MAX_BEST_OF)}"' + ", with --force if it is stored" * bool(
        progress.event.name
    )
    return f"{found}: it is a best of {length}. If it was longer, give its length, as in {advice}."


def _slot_names(match: Match) -> list[str]:
    slots = [Slot("loser", match.number - 1), Slot("winner", match.number - 1)] if match.reset else match.slots
    return [f"seed {number}" if kind == "seed" else f"{kind} of {number}" for kind, number in slots]
