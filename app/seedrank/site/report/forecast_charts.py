"""The charts that judge forecasts."""

from collections.abc import Mapping, Sequence

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.site.report.charts import milliseconds
from seedrank.site.report.verdicts import SEEDRANK, SITE, Rating


def calibration(bins: Sequence[Row], ratings: Mapping[str, Rating]) -> Row:
    """Each forecaster's chances against how often those things happened."""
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
    """Where the site has rated some races, both lines keep to those."""
    compared = any(race["running_site"] is not None for race in races)
    columns = (
        {SEEDRANK: "running_seedrank_compared", SITE: "running_site"} if compared else {SEEDRANK: "running_seedrank"}
    )
    lines = [
        {"x": milliseconds(race["started_at"]), "value": round(race[column], 4), "series": rating.colour}
        for rating, column in columns.items()
        for race in races
        if race[column] is not None
    ]
    axes = {"x": "date", "y": "share", "label": "Pairs in the wrong order"}
    series = {rating.name: rating.colour for rating in columns}
    return {"kind": "curve", **axes, "series": series, "lines": lines, "dots": []}
