"""Writes the text of a first seedrank.toml."""

import json
from collections.abc import Mapping, Sequence

from seedrank.core.records import MAP_RANDO_CATEGORY
from seedrank.leagues.league import BUILT_IN, TRICKY_LIKE
from seedrank.scrape.mode_hints import ModeHint

_TEMPLATE = """\
# seedrank's leagues. `seedrank leagues` previews an edit, and `seedrank run` applies it.

# Commands use this league unless they are given --league.
default_league = "{category}"

[leagues.{category}]
category = "{category}"

# One goal or a list of them. A season of a goal, such as "... S2", counts as that goal.
# Rate together only goals that take the same skills. With no goal, all of them count.
{goals}
{seed_rules}{modes}
# since = 2025-01-01     # the first and last days that count, in UTC
# until = 2025-12-31
# min_finishes = 5       # racers with fewer are provisional
# active_days = 180      # racers idle for longer leave the ranking
# schedule = "0 6 * * *" # `serve` refits at these times (cron, UTC) instead of after every race

# Without this, the league's own times set the scale.
# priors.typical_finish_minutes = [60, 150]
"""
_SEED_RULES = f"""
# Read from each race's seed on maprando.com.
skill = "Hard"
progression = "{TRICKY_LIKE}"
"""


def starter_config(category: str, goal: str | None, counts: Mapping[str, int], hints: Sequence[ModeHint] = ()) -> str:
    lines = [
        f"{'' if name == goal else '# '}goal = {_quoted(name)}  # {count} recent races"
        for name, count in counts.items()
    ]
    is_map_rando = category == MAP_RANDO_CATEGORY and (goal or "").startswith(BUILT_IN.goal[0])
    return _TEMPLATE.format(
        category=category,
        goals="\n".join(lines),
        seed_rules=_SEED_RULES if is_map_rando else "",
        modes=_modes(counts, hints),
    )


def _modes(counts: Mapping[str, int], hints: Sequence[ModeHint]) -> str:
    lines = ["", "# Races of very different lengths or skills are best told apart as modes."]
    if len(counts) > 1:
        lines += ["# If you rate several goals together, each can be a mode:", '# modes = "goal"']
    if not hints:
        lines += ["# A mode can be found by a pattern in the goal or the room's info text:", "# modes.Open = 'open'"]
    else:
        lines.append("# These words of the rooms' info text go with longer or shorter races. The first match wins.")
    for hint in hints:
        about = f"{hint.race_count} recent races of about {hint.median_seconds / 60:.0f} minutes"
        lines.append(f"# modes.{_quoted(hint.word.title())} = '\\b{hint.word}\\b'  # {about}")
    return "\n".join([*lines, ""])


def _quoted(text: str) -> str:
    """Return a TOML string, which is a JSON string with DEL escaped too."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
