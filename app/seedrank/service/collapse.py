"""Notices when a league stops counting the races that its community plays, as when a season renames the goal."""

import math
from collections import Counter
from collections.abc import Sequence

from seedrank.core.records import Row

RACES_TO_LOOK_AT = 2000
_BASELINE_RACES = 100
_FEWEST_RACES = 10
_MOST_STRAGGLERS = 4
_CHANCE_OF_A_FALSE_ALARM = 0.001


def collapse(timeline: Sequence[Row]) -> str | None:
    """Return an alarm's message if the share of races that count has collapsed. `timeline` lists them newest first."""
    counted = [n for n, race in enumerate(timeline) if race["included"]]
    if not counted:
        # A renamed goal changes every old race too. Those that counted before have a revision.
        lost = [race for race in timeline if race["revision"]]
        return _message(lost, 0, Counter(map(_cause, lost)).most_common(1)[0][0]) if lost else None
    for stragglers, start in reversed(list(enumerate(counted[: _MOST_STRAGGLERS + 1]))):
        recent, baseline = timeline[:start], timeline[start : start + _BASELINE_RACES]
        share = sum(race["included"] for race in baseline) / len(baseline)
        if min(len(recent), len(baseline)) < _FEWEST_RACES or stragglers > share * len(recent) / 4:
            continue
        chance = sum(
            math.comb(len(recent), k) * share**k * (1 - share) ** (len(recent) - k) for k in range(stragglers + 1)
        )
        if chance < _CHANCE_OF_A_FALSE_ALARM and (cause := _new_cause(recent, baseline)):
            return _message(recent, stragglers, cause)
    return None


def _new_cause(recent: Sequence[Row], baseline: Sequence[Row]) -> str | None:
    """Return a cause of exclusion that has become three times as frequent. Without one, the league is merely quiet."""
    recent_span = (recent[0]["started_at"] - baseline[0]["started_at"]).total_seconds()
    baseline_span = (baseline[0]["started_at"] - baseline[-1]["started_at"]).total_seconds()
    now, before = (Counter(_cause(race) for race in races if not race["included"]) for races in (recent, baseline))
    for cause, count in now.most_common():
        if count >= _FEWEST_RACES / 2 and count * baseline_span >= 3 * before[cause] * recent_span:
            return cause
    return None


def _cause(race: Row) -> str:
    return str(race["admitted_by"] or race["reason"])


def _message(races: Sequence[Row], counted: int, cause: str) -> str:
    alike = [race for race in races if not race["included"] and _cause(race) == cause]
    advice = f" To count them, add this to the league in seedrank.toml: {cause}" if alike[0]["admitted_by"] else ""
    return (
        f"Only {counted} of the last {len(races)} races count. For {len(alike)} of them: {alike[0]['reason']}{advice}"
    )
