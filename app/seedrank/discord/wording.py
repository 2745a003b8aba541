"""Writes a race's message in Discord's Markdown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from seedrank.core import explaining, text
from seedrank.core.explaining import RatingChange
from seedrank.core.records import ANONYMOUS
from seedrank.discord.queries.messages import Placing
from seedrank.discord.webhook import MAX_CHARACTERS, escape

# An upset is a win over someone who was rated to take this much less time.
UPSET_MARGIN = 0.1
# It leaves out the race's name, which may hold a racer's, and so needs no edit when a racer is hidden.
PLACEHOLDER = "-# The results of this race have been withdrawn."
_LONGEST_NAME, _LONGEST_TITLE, _LONGEST_LINK = 48, 100, 500


@dataclass(frozen=True)
class Story:
    """A story is what a message tells of a race, which is `rated` once fitted. `names` and `changes` are by racer."""

    race: str
    league: str
    started_at: datetime
    placings: Sequence[Placing]
    names: Mapping[str, str]
    changes: Mapping[str, RatingChange]
    rated: bool
    link: str | None


def message(story: Story) -> str:
    """Write the message. A field too large for one message loses its last places, and nothing else."""
    title = f"**{_plain(text.short_race(story.race), _LONGEST_TITLE)}**"
    head = f"{title} · {escape(story.league)} · <t:{story.started_at.timestamp():.0f}:d>"
    foot = [_upset(story), _legend(story)]
    if story.link and len(story.link) <= _LONGEST_LINK:
        # Without the brackets Discord adds a preview of the page, which no later edit would correct.
        foot.append(f"<{story.link}>")
    lines = [_line(story, placing) for placing in story.placings[: MAX_CHARACTERS // 10]]
    while True:
        cut = len(story.placings) - len(lines)
        content = "\n".join(filter(None, [head, *lines, f"... and {cut} more" if cut else "", *foot]))
        # An emoji may count as two.
        if len(content.encode("utf-16-le")) <= 2 * MAX_CHARACTERS:
            return content
        lines.pop()


def _line(story: Story, placing: Placing) -> str:
    parts = [_name(story, placing.racer_id), text.result(asdict(placing))]
    if change := story.changes.get(placing.racer_id or ""):
        moves = (explaining.skill_move, explaining.rank_move, explaining.sharing)
        parts.append(", ".join(filter(None, (move(change) for move in moves))))
    # A plain "1." would start a list, which Discord numbers itself, ties or not.
    return f"**{f'{placing.place}.' if placing.place else '–'}** {' · '.join(parts)}"  # noqa: RUF001


def _upset(story: Story) -> str:
    """Describe the widest upset between ranked racers. Only the winner can upset someone who did not finish."""
    ranked = [
        (placing, change)
        for placing in story.placings
        if (change := story.changes.get(placing.racer_id or "")) and change["rank_before"]
    ]
    wins = [
        ((loser["skill_before"] or 0) - (winner["skill_before"] or 0), winner, loser)
        for n, (ahead, winner) in enumerate(ranked)
        for behind, loser in ranked[n + 1 :]
        if ahead.place and (behind.place > ahead.place if behind.place else ahead.place == 1)
    ]
    if not wins:
        return ""
    gap, winner, loser = max(wins, key=lambda win: win[0])
    if (margin := -math.expm1(-gap)) < UPSET_MARGIN:
        return ""
    first, second = (f"{_name(story, each['racer_id'])} (rank {each['rank_before']})" for each in (winner, loser))
    return f"**Upset:** {first} beat {second}, who was rated to take {margin:.0%} less time."


def _legend(story: Story) -> str:
    if story.changes:
        return "-# Percentages are changes in skill: time saved against an average racer."
    return "" if story.rated else "-# Rating changes follow with the next update."


def _name(story: Story, racer_id: str | None) -> str:
    return _plain(story.names[racer_id], _LONGEST_NAME) if racer_id else ANONYMOUS


def _plain(words: str, longest: int) -> str:
    return escape(text.printable(words if len(words) <= longest else f"{words[: longest - 1]}…"))
