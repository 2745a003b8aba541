"""Turns rows into the values that assets/charts.js draws. Every tip is worded here, as the tables are."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.site.report.league import LeagueReport
from seedrank.site.report.verdicts import SEEDRANK, SITE, Rating

# A finish after a night's sleep would flatten the rest of the chart. Its tip still gives the real time.
_LOWEST_DOT = -1.5
_BANDS = ("observed", "q05", "q25", "q50", "q75", "q95")


def saved(skill: float) -> float:
    return round(-math.expm1(-skill), 4)


def added(difficulty: float) -> float:
    return round(math.expm1(difficulty), 4)


def spread(row: Row, columns: str | Sequence[str], scale: Callable[[float], float] = lambda v: round(v, 4)) -> Row:
    """Return a value and its interval, from three columns or from the stem of `x`, `x_q05` and `x_q95`."""
    names = [columns + end for end in ("", "_q05", "_q95")] if isinstance(columns, str) else columns
    return {part: scale(row[name]) for part, name in zip(("value", "low", "high"), names, strict=True)}


def skill_curve(league: LeagueReport, racer_id: str) -> Row:
    curve = [
        {"x": _milliseconds(row["at"]), **spread(row, "skill", saved)}
        for row in league.of_racer("skill_curves", racer_id)
    ]
    dots = []
    for entry in league.of_racer("results", racer_id):
        race = league.races[entry["race"]]
        if entry["seconds"] and entry["expected_seconds"] and race["typical_seconds"]:
            pace = math.log(race["typical_seconds"] / entry["seconds"])
            tip = f"{text.day(race['started_at'])}: {text.result_time(entry['seconds'])}\n{text.pace(pace)}"
            dots.append({"x": _milliseconds(race["started_at"]), "value": max(saved(pace), _LOWEST_DOT), "tip": tip})
    return {"kind": "curve", "x": "date", "y": "change", "label": "Time saved", "lines": curve, "dots": dots}


def seed_difficulties(league: LeagueReport) -> Row:
    dots = [
        {
            "x": _milliseconds(race["started_at"]),
            "value": added(race["difficulty"]),
            "tip": f"{text.short_race(race['race'])}\n{text.time_added(race['difficulty'])} time",
        }
        for race in league.counted_races
        if race["difficulty"] is not None
    ]
    return {"kind": "curve", "x": "date", "y": "change", "label": "Time added", "lines": [], "dots": dots}


def version_difficulties(league: LeagueReport) -> Row:
    rows = [
        {"name": row["version"] or "unknown", **spread(row, "difficulty", added)}
        for row in league.rows["version_difficulties"]
    ]
    return {"kind": "intervals", "x": "change", "label": "Time added", "rows": rows, "mark": 0}


def bands(bins: Sequence[Row], unit: str, label: str) -> Row:
    """Chart a histogram of what happened over the model's simulated bands. `unit` is that of the bins' edges."""
    # A count's bin runs from n to n + 1, and reads best centred on n.
    shift = 0.5 if unit == "count" else 0
    rows = [[row["bin_low"] - shift, row["bin_high"] - shift, *(row[name] for name in _BANDS)] for row in bins]
    return {"kind": "bands", "x": unit, "label": label, "bins": [[round(value, 3) for value in row] for row in rows]}


def _milliseconds(at: datetime) -> int:
    return round(at.timestamp()) * 1000


def calibration(bins: Sequence[Row], ratings: Mapping[str, Rating]) -> Row:
    """Chart each forecaster's chances against how often those things happened."""
    dots = [
        {
            "x": row["forecast"],
            "value": row["observed"],
            "count": row["count"],
            "series": ratings[row["forecaster"]].colour,
            "tip": f"{ratings[row['forecaster']].name} said {text.chance(row['forecast'])}\n"
            f"It happened in {text.chance(row['observed'])} of {text.counted(row['count'], 'case')}",
        }
        for row in bins
    ]
    drawn = [rating for name, rating in ratings.items() if any(row["forecaster"] == name for row in bins)]
    return {"kind": "calibration", "series": {rating.name: rating.colour for rating in drawn}, "dots": dots}


def running_score(races: Sequence[Row]) -> Row:
    """Chart the running share of misordered pairs. If racetime.gg rated some races, both lines keep to those."""
    compared = any(race["running_site"] is not None for race in races)
    columns = (
        {SEEDRANK: "running_seedrank_compared", SITE: "running_site"} if compared else {SEEDRANK: "running_seedrank"}
    )
    lines = [
        {"x": _milliseconds(race["started_at"]), "value": round(race[column], 4), "series": rating.colour}
        for rating, column in columns.items()
        for race in races
        if race[column] is not None
    ]
    axes = {"x": "date", "y": "share", "label": "Pairs in the wrong order"}
    series = {rating.name: rating.colour for rating in columns}
    return {"kind": "curve", **axes, "series": series, "lines": lines, "dots": []}
