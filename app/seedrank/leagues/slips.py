"""Finds what a league's table could be read as, but its writer cannot have meant.

Only the configuration file is held to this, so that a league which is stored always opens.
"""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from seedrank.core.records import fold
from seedrank.leagues.league import League
from seedrank.leagues.patterns import LONGEST_WRITTEN_OUT, written_out_length

_MEANT_BY = {"goal": "goal", "none": "none", "no": "none", "nothing": "none", "off": "none", "false": "none"}


def slips(table: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each key that holds a slip, and what is wrong with it."""
    if isinstance(source := table.get("learn_from"), str) and fold(source) not in ("goal", "none"):
        for close in difflib.get_close_matches(fold(source), _MEANT_BY, 1, 0.75):
            as_goal = f"A further goal of that name goes in a list, as in [{source!r}]"
            yield "learn_from", f'{source!r} looks like a slip. Did you mean "{_MEANT_BY[close]}"? {as_goal}'
    # These two tables take any key, so one of the league's own that is typed under their heading would pass.
    free = {name: table[name] for name in ("modes", "settings") if isinstance(table.get(name), dict)}
    for name, keys in free.items():
        for key in (each for each in keys if "_" in each):
            for close in difflib.get_close_matches(key, League.model_fields, 1, 0.85):
                yield name, f"{key} looks like the league's own key {close}, which goes under the league's heading"
    for name, rules in (("modes", free.get("modes", {}).values()), ("info", [table.get("info")])):
        patterns = (each for rule in rules for each in (rule if isinstance(rule, list) else [rule]))
        if sum(written_out_length(each) for each in patterns if isinstance(each, str)) > LONGEST_WRITTEN_OUT:
            too_long = f"with their repeats written out, its patterns are over the size limit of {LONGEST_WRITTEN_OUT}"
            yield name, f"{too_long} symbols. Use * or + in place of a large {{count}}"
