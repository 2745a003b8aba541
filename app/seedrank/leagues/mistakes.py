"""Finds the finishes that are too fast to be true."""

import statistics
from collections import defaultdict
from collections.abc import Mapping

from seedrank.core.clock import format_duration
from seedrank.leagues.rules import Reason

_FINISHES_FOR_A_MEDIAN = 5
_NO_TIME = Reason("too_fast", "A finish with no time, or a time of zero, is taken for a mistake.")

# An entry is known by its race's name and its position there.
EntryKey = tuple[str, int]


def too_fast(
    finishes: Mapping[EntryKey, float], modes: Mapping[str, str | None], share: float
) -> dict[EntryKey, Reason]:
    """Return the finishes under a share of every known median: the league's, their mode's and their opponents'."""
    reasons = {key: _NO_TIME for key, seconds in finishes.items() if seconds <= 0}
    timed = {key: seconds for key, seconds in finishes.items() if seconds > 0}
    if not timed:
        return reasons
    by_race, by_mode = defaultdict(list), defaultdict(list)
    for (race, _), seconds in timed.items():
        by_race[race].append(seconds)
        by_mode[modes[race]].append(seconds)
    of_league = statistics.median(timed.values())
    of_mode = {m: statistics.median(each) for m, each in by_mode.items() if m and len(each) >= _FINISHES_FOR_A_MEDIAN}
    for (race, position), seconds in timed.items():
        if seconds >= share * of_league:
            continue
        medians = {"the league's median": of_league, "its mode's median": of_mode.get(modes[race] or "", of_league)}
        others = by_race[race].copy()
        others.remove(seconds)
        if others:
            medians["the median of the race's other finishes"] = statistics.median(others)
        lowest = min(medians, key=medians.__getitem__)
        if seconds < (limit := share * medians[lowest]):
            sentence = f"A finish under {format_duration(limit)}, {share:.0%} of {lowest}, is taken for a mistake."
            reasons[race, position] = Reason("too_fast", sentence)
    return reasons
