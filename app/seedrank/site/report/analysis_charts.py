"""Describes the report's charts of events, gauntlets, audits and careers."""

from collections.abc import Mapping, Sequence

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.site.report.charts import saved, spread
from seedrank.site.report.league import grouped

_STANDARD_ERRORS_IN_90 = 1.645


def event_strengths(component: Sequence[Row], labels: Mapping[str, str]) -> Row:
    """Chart the Elo strengths of one component, whose racers can be compared."""
    rows = []
    for row in component:
        reach = _STANDARD_ERRORS_IN_90 * (row["elo_se"] or 0)
        name = f"{row['rank']}. {text.printable(labels.get(row['racer_id'], row['name']))}"
        rows.append({"name": name, "value": row["elo"], "low": row["elo"] - reach, "high": row["elo"] + reach})
    return {"kind": "intervals", "x": "count", "label": "Elo", "rows": rows, "mark": 1000}


def title_odds(entrants: Sequence[Row], labels: Mapping[str, str]) -> Row:
    rows = [
        {
            # Bars go by name, and several entrants can be Anonymous.
            "name": text.printable(labels.get(row["racer_id"], f"{row['name']} ({row['seeding']})")),
            "value": row["p_title"],
            "low": 0,
            "high": row["p_title"],
            "against": row["p_bracket"],
        }
        for row in entrants
    ]
    return {"kind": "intervals", "x": "share", "label": "Chance", "rows": rows}


def survival(rounds: Sequence[Row]) -> Row:
    lines = [
        {
            "x": row["rounds"],
            **spread(row, ["p_survive", "low", "high"]),
            "tip": f"{text.chance(min(row['p_survive'], 0.999))} after {text.counted(row['rounds'], 'race')}",
        }
        for row in rounds
    ]
    return {
        "kind": "curve",
        "x": "count",
        "y": "share",
        "label": "Still alive",
        "xLabel": "Races",
        "lines": lines,
        "dots": [],
    }


def audited_chances(posteriors: Sequence[Row]) -> Row:
    rows = [
        {
            "name": text.printable(f"{row['context']} > {row['symbol']}" if row["context"] else row["symbol"]),
            **spread(row, ["mean", "low", "high"]),
            "against": row["claimed"],
        }
        for row in posteriors
    ]
    return {"kind": "intervals", "x": "share", "label": "Chance", "rows": rows}


def careers(levels: Sequence[Row]) -> Row:
    """Chart one discipline's clusters, in the periods in which a member raced."""
    clusters = grouped((row for row in levels if row["racer_count"]), "cluster")
    lines = [
        {
            "x": row["period_order"],
            **spread(row, "pace", saved),
            "series": number,
            "tip": f"Group {cluster}, {row['period']}: {text.time_saved(row['pace'])}",
        }
        for number, (cluster, rows) in enumerate(clusters.items())
        for row in rows
    ]
    axes = {
        "x": "count",
        "y": "change",
        "label": "Time saved",
        "ticks": {row["period_order"]: row["period"] for row in levels},
    }
    series = {f"Group {cluster}": number for number, cluster in enumerate(clusters)}
    return {"kind": "curve", **axes, "series": series, "lines": lines, "dots": []}
