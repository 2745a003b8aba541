"""Decides the order of an event's entrants, and which places in it the results leave open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import hypot, inf

from seedrank.core.records import Row, fold
from seedrank.events.files.contests import Listed
from seedrank.events.records import Entrant, SeededBy

# The widths of 90% intervals are 3.29 standard deviations. A lead of 0.25 of them is a 60% chance of being the better.
_LEAD_PER_WIDTH = 0.25 / 3.29


@dataclass(frozen=True)
class Seeding:
    """The entrants, best first. `ratings` runs over them, and is all zeros if their list has none."""

    entrants: list[Entrant]
    by: SeededBy
    ratings: list[float]


def seed_entrants(
    entered: Mapping[Entrant, Listed], ranks: Mapping[str, int] | None, skills: Mapping[str, Row] | None
) -> Seeding:
    """Order entrants by their list's seeds, then by points, the list's ratings and skill. Newcomers come last.

    `ranks` is in the order of the points table.
    """

    def skill(entrant: Entrant) -> Row | None:
        return (skills or {}).get(entrant.racer_id or "")

    def given(entrant: Entrant) -> tuple[float, float, float]:
        each, rank = entered[entrant], (ranks or {}).get(entrant.racer_id or "", inf)
        return each.seed or inf, rank, inf if each.rating is None else -each.rating

    def close(one: Entrant, other: Entrant) -> bool:
        # The first thing that either of them has decides, so level points are level whatever the skills.
        deciding = [(a, b) for a, b in zip(given(one), given(other), strict=True) if min(a, b) < inf]
        return deciding[0][0] == deciding[0][1] if deciding else too_close(skill(one), skill(other))

    def tiebreak(entrant: Entrant) -> float:
        # Level points go as in the table, and not by skill, so that a fit changes no seed.
        if entrant.racer_id in table:
            return table[entrant.racer_id]
        return -row["skill"] if (row := skill(entrant)) else inf

    table: dict[str | None, int] = {racer_id: position for position, racer_id in enumerate(ranks or ())}
    listed = list(entered) if ranks is None else sorted(entered, key=lambda each: fold(entered[each].name))
    order = sorted(listed, key=lambda each: (given(each), tiebreak(each)))
    marks = order_determined([close(*pair) for pair in pairwise(order)])
    by = _by(entered[order[0]], ranks, skills)
    entrants = [replace(each, order_determined=mark or by == "list") for each, mark in zip(order, marks, strict=True)]
    return Seeding(entrants, by, [entered[each].rating or 0 for each in order])


def _by(first: Listed, ranks: object, skills: object) -> SeededBy:
    if first.seed or ranks is not None:
        return "file" if first.seed else "points"
    return "rating" if first.rating is not None else "list" if skills is None else "skill"


def too_close(one: Row | None, other: Row | None, by: str = "skill") -> bool:
    """Return whether two rows of a fit's skills are too close to order. None is a racer whom the fit lacks."""
    if not (one and other):
        return one is other
    width = hypot(*(row["skill_q95"] - row["skill_q05"] for row in (one, other)))
    return bool(abs(one[by] - other[by]) < _LEAD_PER_WIDTH * width)


def order_determined(close_to_next: Sequence[bool]) -> list[bool]:
    """Return whether each place is settled, given whether each but the last is too close to the next."""
    return [not (above or below) for above, below in pairwise([False, *close_to_next, False])]
