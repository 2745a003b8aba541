"""Reads from an event's matches what its racers ask: where each has placed, and what each plays next."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf

from seedrank.events.records import MatchRow
from seedrank.events.wording import THIRD_PLACE


@dataclass(frozen=True)
class NextMatch:
    """A racer's next match. Until it has an `opponent`, that is the `outcome` (winner or loser) of `waits_for`."""

    match: MatchRow
    seed: int
    opponent: int | None
    outcome: str = ""
    waits_for: MatchRow | None = None

    @property
    def score(self) -> tuple[int, int]:
        """Return the games won by the racer, and then by their opponent."""
        match = self.match
        return (match.wins, match.losses) if match.seed == self.seed else (match.losses, match.wins)

    def in_words(self, name: Callable[[int], str]) -> str:
        if self.opponent:
            return f"plays {name(self.opponent)}" + (" at {}-{}".format(*self.score) if any(self.score) else "")
        assert self.waits_for
        pair = " or ".join(map(name, self.waits_for.seeds)) if self.waits_for.state == "due" else ""
        return f"waits for the {self.outcome} of match {self.waits_for.match}" + (f" ({pair})" if pair else "")


def next_matches(matches: Sequence[MatchRow], withdrawn: Iterable[int] = ()) -> dict[int, NextMatch]:
    """Return the next match of each seed who has one."""
    found, gone = dict[int, NextMatch](), set(withdrawn)
    for match in (each for each in matches if each.state in ("due", "waiting")):
        sides = (match.seed, match.opponent_seed, match.opponent_slot), (match.opponent_seed, match.seed, match.slot)
        for seed, opponent, slot in sides:
            if seed and seed not in found and seed not in gone:
                outcome, _, number = ("" if opponent else slot or "").partition(" of ")
                found[seed] = NextMatch(match, seed, opponent, outcome, matches[int(number) - 1] if number else None)
    return found


def without_a_match(matches: Sequence[MatchRow], seed: int, place: int | None, *, withdrawn: bool) -> str:
    """Say where a racer who has no next match stands, in words that follow their name."""
    if place:
        return "is the champion" if place == 1 else f"{'withdrew, and ' * withdrawn}took place {place}"
    if withdrawn:
        return "has withdrawn"
    last = next(match for match in reversed(matches) if seed in match.seeds)
    if matches[-1].side == "pods" or (last.winner_seed == seed and last.round == matches[-1].round):
        return "waits for the next round to be drawn"
    return "is out" if last.round != THIRD_PLACE else f"took place {3 if last.winner_seed == seed else 4}"


def deciding_match(matches: Sequence[MatchRow]) -> MatchRow | None:
    """Return the match that settled the title, or None while that is open."""
    last = next(match for match in reversed(matches) if match.state != "skipped")
    return last if last.state == "done" and last.round in ("final", "grand final", "reset") else None


def placings(matches: Sequence[MatchRow]) -> dict[int, int]:
    """Return each seed's place, best first, or nothing while the title is open.

    Racers who went out in the same round share a place. If both finalists have withdrawn, nobody is first.
    """
    if not (final := deciding_match(matches)):
        return {}
    orders = {slot: match.round_order for match in reversed(matches) for slot in (match.slot, match.opponent_slot)}
    lasted = dict[int, float]()
    for match in matches:
        # Racers who withdraw together go out where one of them would have gone on losing.
        lasted |= dict.fromkeys(match.seeds, orders.get(f"loser of {match.match}", match.round_order))
        if match.winner_seed and (match is final or match.round == THIRD_PLACE):
            lasted[match.winner_seed] = inf if match is final else match.round_order + 0.5
    ascending, best = sorted(lasted.values()), 1 if final.winner_seed else 2
    places = {seed: max(best, 1 + len(lasted) - bisect_right(ascending, own)) for seed, own in lasted.items()}
    return dict(sorted(places.items(), key=lambda each: each[::-1]))
