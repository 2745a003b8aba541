"""Marks the seeds that the results cannot tell from a neighbour's."""

from collections.abc import Iterable, Mapping
from typing import Any


def seed_label(entrant: Mapping[str, Any], column: str = "seed") -> str:
    return f"{'' if entrant['order_determined'] else '~'}{entrant[column]}"


def seed_note(entrants: Iterable[Mapping[str, Any]]) -> list[str]:
    settled = all(entrant["order_determined"] for entrant in entrants)
    return [] if settled else ["~ marks a seed that the results cannot separate from the one above or below."]
