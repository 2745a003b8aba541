"""Plays a bracket as far as its games and the organiser's decisions go."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import Literal

from seedrank.core.series import Score, wins_needed
from seedrank.events.brackets.rules import Match, Round, Slot
from seedrank.events.records import WALKOVER, DecidedBy, Decision, Game, Rules

# This seed fills the places that follow a match from which both racers have withdrawn.
NOBODY = 0


@dataclass
class Series:
    """A match as it stands. A seed is None while an earlier match is open. `games` holds positions among the games."""

    seeds: tuple[int | None, int | None]
    best_of: int
    score: Score = (0, 0)
    winner: int | None = None
    decided_by: DecidedBy | None = None
    games: list[int] = field(default_factory=list)
    # False for a reset that the grand final made needless.
    needed: bool = True

    @property
    def state(self) -> Literal["waiting", "due", "done", "skipped"]:
        if self.winner is not None:
            return "done"
        return "due" if all(self.seeds) else "waiting" if self.needed else "skipped"


@dataclass
class Played:
    """A bracket as it stands, by match number. `seats` has the seed in each slot that is settled."""

    withdrawals: Mapping[int, Decision]
    series: dict[int, Series] = field(default_factory=dict)
    seats: dict[Slot, int] = field(default_factory=dict)
    champion: int | None = None
    # These are the positions of the games that fit no match.
    unused: list[int] = field(default_factory=list)


def play(rounds: Sequence[Round], rules: Rules, games: Sequence[Game], decisions: Sequence[Decision] = ()) -> Played:
    """Play a bracket, using each pair's games in their order. `decisions` are those in force."""
    played = Played({each.seed: each for each in decisions if each.kind == "withdrawal" and each.seed})
    by_hand = {(d.match, frozenset((d.seed, d.opponent_seed))): d for d in decisions if d.kind == "result"}
    unplayed = _Unplayed(games, {each.race for each in decisions if each.race})
    for name, match in ((each.name, match) for each in rounds for match in each.matches):
        played.seats |= {slot: slot.number for slot in match.slots if slot.kind == "seed"}
        one, other = map(played.seats.get, match.slots)
        series = played.series[match.number] = Series((one, other), rules.length_of(name))
        if match.reset and not _forces_a_reset(final := played.series[match.number - 1]):
            series.seeds, series.needed = (None, None), final.winner is None
            continue
        if one is not None and other is not None:
            entered = by_hand.get((match.number, frozenset((one, other))))
            ends = [played.withdrawals[seed] for seed in (one, other) if seed in played.withdrawals]
            unplayed.fill(series, one, other, entered, ends, is_grand_final=name == "grand final")
            _decide(series, match, entered, played.withdrawals)
            if series.winner is not None:
                loser = one + other - series.winner if series.winner else NOBODY
                played.seats |= {Slot("winner", match.number): series.winner, Slot("loser", match.number): loser}
        # Whoever wins the last match is the champion.
        played.champion = series.winner or None
    played.unused = unplayed.unused()
    return played


def _forces_a_reset(final: Series) -> bool:
    return bool(final.winner) and final.winner == final.seeds[1] and final.decided_by != "withdrawal"


def _surely_started_by(game: Game, moment: datetime) -> bool:
    """Say whether a game had started by a moment. One that was given only its day may have started late on it."""
    if not (start := game.started_at):
        return False
    return (start + timedelta(days=1) if start.time() == time.min else start) <= moment


def _decide(series: Series, match: Match, entered: Decision | None, withdrawals: Mapping[int, Decision]) -> None:
    """Settle a match by its result by hand, or else by a withdrawal if its games have not settled it."""
    seeds = [seed for seed in series.seeds if seed]
    staying = [seed for seed in seeds if seed not in withdrawals]
    if entered:
        series.winner, series.decided_by = entered.seed, "hand" if entered.wins else "walkover"
        if entered.wins:
            score = entered.wins, entered.losses or 0
            series.score = score if entered.seed == series.seeds[0] else score[::-1]
    elif not series.winner and len(staying) < 2:
        # A racer who was passed through, and withdrew only from a later match, keeps what they have played since.
        # After an undo that can be true of both, and the last to withdraw is then the one who was passed through.
        went_on = [seed for seed, each in withdrawals.items() if seed in seeds and (each.match or 0) > match.number]
        series.winner, series.decided_by = [NOBODY, *went_on, *staying][-1], "withdrawal"


class _Unplayed:
    """Holds the games that no match has taken yet, by their pair of seeds."""

    def __init__(self, games: Sequence[Game], set_aside: set[str]) -> None:
        self._games, self._waiting = games, defaultdict[frozenset[int], list[int]](list)
        self._last_played, self._overruled = dict[int, int](), set[frozenset[int]]()
        for position, game in enumerate(games):
            if game.race not in set_aside:
                self._waiting[frozenset(game.result)].append(position)

    def unused(self) -> list[int]:
        """Return the games that are left. Those of a pair with a result by hand are taken to be of that match."""
        return sorted(at for pair, left in self._waiting.items() if pair not in self._overruled for at in left)

    def fill(
        self,
        series: Series,
        one: int,
        other: int,
        entered: Decision | None,
        ends: Sequence[Decision],
        *,
        is_grand_final: bool,
    ) -> None:
        """Give a match its games. It takes none that started after its result by hand, or after a withdrawal."""
        pair, ended = frozenset((one, other)), [each.entered_at for each in (*ends, entered) if each]
        waiting = self._since_both_arrived(pair)
        # A match with a result by hand keeps the games that it had, and leaves the rest for a rematch.
        most = entered.game_count if entered else None
        if entered and is_grand_final:
            # The games of its score may be stored only after it was entered, and must not pass for the reset's.
            earlier = sum(_surely_started_by(self._games[position], entered.entered_at) for position in waiting)
            most = max(most or 0, min(earlier, (entered.wins or 0) + (entered.losses or 0)))
        for position in waiting[:most]:
            game, (wins, losses) = self._games[position], series.score
            if series.winner or (ended and game.started_at and game.started_at > min(ended)):
                break
            self._waiting[pair].remove(position)
            series.games.append(position)
            self._last_played |= {seed: max(position, self._last_played.get(seed, 0)) for seed in pair}
            first, second = game.result[one], game.result[other]
            if WALKOVER in (first, second):
                series.decided_by = "walkover"
            else:
                series.score = wins + (first < second), losses + (second < first)
            if series.decided_by or wins_needed(series.best_of) in series.score:
                series.winner = one if first < second else other
        if entered:
            self._overruled.add(pair)

    def _since_both_arrived(self, pair: frozenset[int]) -> list[int]:
        """Return a pair's games but for those from before either racer's last, which were practice."""
        left, last = self._waiting[pair], max(self._last_played.get(seed, -1) for seed in pair)
        if last < 0 or pair in self._overruled:
            return [at for at in left if at > last]
        start, order = self._games[last].turn
        together = [at for at in left if self._games[at].turn[0] == start]
        # A file need not list one day's races as they were played, so those above are taken if none is below.
        below = [at for at in together if self._games[at].file_order >= order]
        return (below or together) + [at for at in left if self._games[at].turn[0] > start]
