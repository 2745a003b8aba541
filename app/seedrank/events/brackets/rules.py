"""The rules of single and double elimination: who meets whom, and who goes on. Seeds count from 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seedrank.core.errors import InputError
from seedrank.events.records import Rules
from seedrank.events.wording import THIRD_PLACE

Side = Literal["winners", "losers", "third", "final"]


class Slot(NamedTuple):
    """A place in a match, to be filled by a seed, or by the winner or loser of the match with this number."""

    kind: Literal["seed", "winner", "loser"]
    number: int


@dataclass(frozen=True)
class Match:
    """A match of the draw. A `reset` replays the grand final if its second racer wins that."""

    number: int
    slots: tuple[Slot, Slot]
    reset: bool = False


@dataclass(frozen=True)
class Round:
    name: str
    side: Side
    matches: list[Match]
    byes: list[Slot]


def draw_bracket(entrants: int, rules: Rules) -> list[Round]:
    """Return a bracket's rounds in an order of play. The top seeds get the byes, and a bye is no match."""
    order, double = [1], rules.format == "double"
    if rules.third_place and (double or entrants < 4):
        cause = "double elimination settles it in the losers' final" if double else "it takes four entrants"
        raise InputError(f"This bracket can have no match for third place: {cause}.")
    while len(order) < entrants:
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    drawn, upper = _Draw(), [Slot("seed", seed) if seed <= entrants else None for seed in order]
    upper, lower = drawn.add("winners", _winners_name(len(upper), 1, double), upper)
    for number in range(2, len(order).bit_length()):
        if double:
            lower, _ = drawn.add("losers", drawn.losers_name(), lower)
        elif rules.third_place and len(upper) == 2:
            drawn.add("third", THIRD_PLACE, lower)
        upper, dropped = drawn.add("winners", _winners_name(len(upper), number, double), upper)
        if not double:
            lower = dropped
        else:
            meeting = [slot for pair in zip(_crossed(dropped, number), lower, strict=True) for slot in pair]
            lower, _ = drawn.add("losers", drawn.losers_name() if len(upper) > 1 else "losers' final", meeting)
    if double:
        drawn.add("final", "grand final", upper + lower)
        drawn.add("final", "reset", upper + lower, reset=True)
    return drawn.rounds


def matches_of(rounds: Sequence[Round]) -> list[Match]:
    return [match for each in rounds for match in each.matches]


class _Draw:
    def __init__(self) -> None:
        self.rounds: list[Round] = []

    def add(
        self, side: Side, name: str, slots: Sequence[Slot | None], *, reset: bool = False
    ) -> tuple[list[Slot | None], list[Slot | None]]:
        """Add a round that pairs neighbours, and return its winners and its losers. None is an empty place."""
        new, before = Round(name, side, [], []), len(matches_of(self.rounds))
        winners, losers = list[Slot | None](), list[Slot | None]()
        for one, other in zip(slots[::2], slots[1::2], strict=True):
            if one and other:
                new.matches.append(match := Match(before + len(new.matches) + 1, (one, other), reset))
                winners.append(Slot("winner", match.number))
                losers.append(Slot("loser", match.number))
            else:
                new.byes.extend(filter(None, (one, other)))
                winners.append(one or other)
                losers.append(None)
        if new.matches:
            self.rounds.append(new)
        return winners, losers

    def losers_name(self) -> str:
        return f"losers' round {sum(each.side == 'losers' for each in self.rounds) + 1}"


def _winners_name(places: int, number: int, double: bool) -> str:
    name = {2: "final", 4: "semifinals", 8: "quarterfinals"}.get(places, f"round {number}")
    return f"winners' {name}" if double else name


def _crossed(dropped: Sequence[Slot | None], number: int) -> Sequence[Slot | None]:
    """Order the losers of a winners' round differently each time, which puts off rematches."""
    half = len(dropped) // 2
    swapped = [*dropped[half:], *dropped[:half]]
    return (dropped[::-1], swapped[::-1], swapped, dropped)[(number - 2) % 4]
