"""Finds words in rooms' info text that look like modes, for `init` to suggest."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from seedrank.core.records import Race

_MOST_HINTS, _FEWEST_RACES, _WORDS_TRIED = 8, 5, 200
_LEAST_LOG_GAP, _LEAST_STANDARD_ERRORS = 0.1, 4


@dataclass(frozen=True)
class ModeHint:
    word: str
    race_count: int
    median_seconds: float


def mode_hints(races: Sequence[Race], info: Mapping[str, str], names: Iterable[str]) -> list[ModeHint]:
    """Return the words whose rooms are clearly longer or shorter than the rest, in the order in which to try them.

    No word of `names` is suggested, since a strong racer's rooms are short too.
    """
    barred = {word for name in names for word in _words(name)}
    finishes = {race.name: [entry.seconds for entry in race.entries if entry.seconds] for race in races}
    level = {race: math.log(statistics.median(times)) for race, times in finishes.items() if times}
    words = {race: _words(info.get(race, "")) - barred for race in level}
    counts = Counter(word for race in level for word in sorted(words[race]))
    common = [word for word, _ in counts.most_common(_WORDS_TRIED)]
    hints: list[ModeHint] = []
    left = list(level)
    while common and len(hints) < _MOST_HINTS:
        # Rooms that no earlier word has taken are set against all others, so that the last mode stands out too.
        inside = {word: [level[race] for race in left if word in words[race]] for word in common}
        contrast = {w: _contrast(inside[w], [level[race] for race in level if w not in words[race]]) for w in common}
        best = max(common, key=contrast.__getitem__)
        if contrast[best] < _LEAST_STANDARD_ERRORS:
            break
        hints.append(ModeHint(best, len(inside[best]), math.exp(statistics.median(inside[best]))))
        left = [race for race in left if best not in words[race]]
    return hints


def _words(text: str) -> set[str]:
    return set(re.findall(r"\b[^\W\d_]{3,30}\b", re.sub(r"https?://\S+", " ", text).lower()))


def _contrast(inside: list[float], outside: list[float]) -> float:
    """Return the gap between two groups' means in standard errors, or 0 if it is too small to matter."""
    if min(len(inside), len(outside)) < _FEWEST_RACES:
        return 0
    means = statistics.fmean(inside), statistics.fmean(outside)
    gap = abs(means[0] - means[1])
    groups = zip((inside, outside), means, strict=True)
    squares = sum((value - mean) ** 2 for group, mean in groups for value in group)
    variance = squares / (len(inside) + len(outside) - 2) * (1 / len(inside) + 1 / len(outside))
    return gap / math.sqrt(variance + 1e-12) if gap >= _LEAST_LOG_GAP else 0
