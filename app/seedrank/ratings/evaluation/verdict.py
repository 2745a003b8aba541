"""Sums a model's checks up in words."""

from collections.abc import Sequence

from seedrank.core import text
from seedrank.core.records import Row

# A 90% band misses a tenth of the time. Twice that is a fault, once there are too many comparisons for it to be chance.
_TOO_MANY_OUTSIDE, _FEWEST_COMPARED = 0.2, 30


def verdict(checks: Sequence[Row], outside_band: Sequence[Row], *, rejected: bool) -> str:
    """Say whether the sampler worked, and where the real races differ from those that the fitted model simulates."""
    if not checks:
        return "The fit failed the sampler's gates, so there is nothing to judge the model by."
    misses = [
        f"the {text.STATISTICS[row['statistic']][0].lower()} is {text.check_miss(row)}"
        for row in checks
        if row["kind"] == "retrodictive" and row["statistic"] in text.STATISTICS and text.check_miss(row)
    ]
    misses += [
        f"{row['share']:.0%} of the checks of {row['statistic'].replace('_', ' ')} per {row['scope']} miss their band"
        for row in outside_band
        if row["share"] > _TOO_MANY_OUTSIDE and row["compared"] >= _FEWEST_COMPARED
    ]
    sampler = "The latest fit was rejected, so an earlier one is judged here" if rejected else "The sampler converged"
    if not misses:
        return f"{sampler}, and the model describes these races well: none of its checks shows a fault."
    return f"{sampler}, but the model does not describe everything about these races: {'; '.join(misses)}."
