"""What the page of seeds says."""

import math
from collections.abc import Sequence

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.site.report.league import LeagueReport

_MOST_LISTED = 5


def extremes(league: LeagueReport) -> tuple[list[list[Row]], list[list[Row]]]:
    """The hardest seeds and the easiest, with none in both. A seed is its rooms, oldest first."""
    rooms: dict[str, list[Row]] = {}
    for race in reversed(league.counted_races):
        if race["difficulty"] is not None:
            rooms.setdefault(race["seed"] or race["race"], []).append(race)
    ordered = sorted(rooms.values(), key=lambda races: races[0]["difficulty"])
    count = min(_MOST_LISTED, len(ordered) // 2)
    return ordered[::-1][:count], ordered[:count]


def newest_version(versions: Sequence[Row]) -> str:
    """`versions` are newest first. A difference is called only where the two ranges lie apart."""
    if len(versions) < 2:
        return "Every race is on one version, so there is none to compare it with."
    newest, before = versions[:2]
    subject = f"The newest version, {newest['version']},"
    longer = math.expm1(newest["difficulty"] - before["difficulty"])
    gap = f"{abs(longer):.1%} {'more' if longer > 0 else 'less'} time"
    evidence = f"over {text.counted(newest['race_count'], 'race')}, its seeds take {gap}"
    if newest["difficulty_q05"] > before["difficulty_q95"]:
        return f"{subject} is slower than {before['version']}: {evidence}."
    if newest["difficulty_q95"] < before["difficulty_q05"]:
        return f"{subject} is faster than {before['version']}: {evidence}."
    return f"{subject} is not clearly slower or faster than {before['version']}: {evidence}, but the ranges overlap."
