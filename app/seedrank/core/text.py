"""Words numbers and names as people read them, for commands and pages alike."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, time

from seedrank.core import records
from seedrank.core.clock import format_duration, format_result, now
from seedrank.core.fit_rows import ModeSummary
from seedrank.core.records import TREND_DAYS, TREND_FINISHES, Row, fold

# With control characters and direction overrides, a name could rewrite the screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Under this, live odds are said to be rough.
FEWEST_EFFECTIVE_DRAWS = 50
NONE = "-"
# Commands and pages both give these cautions.
GROUPS_NEVER_MET = "Some groups of racers never met, so their order against each other rests on the prior."
NO_FORFEITS_CHECKED = "This model has no forfeits, so none are checked."
LOO_UNRELIABLE = "LOO is unreliable where Pareto k is high."
RESAMPLES_AGREE = "Every resample agrees. The interval cannot allow for a kind of round that is not in the record."


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("\ufffd", re.sub(r"[\t\r\n]+", " ", text))


def duration(seconds: float | None) -> str:
    """Round an estimate to the second. A time that somebody ran takes `result_time`."""
    return NONE if seconds is None else format_duration(seconds)


def result_time(seconds: float | None) -> str:
    return NONE if seconds is None else format_result(seconds)


def forecast_time(status: str | None, seconds: float | None) -> str:
    """Show a racer's median in a forecast, which is their result once they have a status."""
    return result_time(seconds) if status else duration(seconds)


def chance(probability: float | None) -> str:
    """Show a probability as a percentage, never rounding a possibility to 0% or 100%."""
    if probability is None:
        return NONE
    return "<1%" if 0 < probability < 0.005 else ">99%" if 0.995 <= probability < 1 else f"{probability:.0%}"


def score(points: float | None) -> str:
    return NONE if points is None else f"{points:z.2f}"


def time_saved(skill: float, digits: int = 0) -> str:
    """Show a skill as the share of time that it saves: +32% is 32% less time than average."""
    return f"{-math.expm1(-skill):+z.{digits}%}"


def skill_interval(row: Row) -> str:
    return f"{time_saved(row['skill_q05'])} to {time_saved(row['skill_q95'])}"


def finish_rate(row: Row) -> str:
    return chance(1 - row["forfeit_count"] / row["race_count"])


def result(row: Row) -> str:
    return {"dnf": "forfeit", "dq": "disqualified"}.get(row["status"]) or result_time(row["seconds"])


def day(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d}"


def age(moment: datetime | None) -> str:
    if not moment:
        return "never"
    seconds = (now() - moment).total_seconds()
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit} ago"
    return "just now"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("sh") else "s")


def mode(name: str | None) -> str:
    return name or "(no mode)"


def mode_in_words(summary: ModeSummary) -> str:
    typical, low, high = map(duration, (summary["typical_seconds"], summary["seconds_q05"], summary["seconds_q95"]))
    races = counted(summary["race_count"], "race")
    return f"{races}. An average racer takes {typical} on a new seed, and {low} to {high} nine times in ten."


def no_offsets(modes: Iterable[str | None]) -> str:
    """Say of some modes what stands in place of their boards, whose rows would repeat the overall one."""
    named = " or ".join(map(mode, modes))
    return f"Nobody can be told to be better or worse in {named} than overall, so overall skill holds there too."


def mode_note(name: str | None, *, models_modes: bool, is_new: bool = False) -> str:
    """Return the caution that a forecast must give about its mode, or an empty text."""
    if not models_modes:
        return "This fit does not tell modes apart, so the mode changes nothing." if name else ""
    if name is None:
        return "No mode was given, so this is for the league's recent mix of modes."
    return "The fit has no race in this mode, so its times could be those of any." if is_new else ""


def in_mode(name: str | None) -> str:
    return "" if name is None else f" in {name}" if name else " with no mode"


def forecast_cautions(forecast: Row) -> list[str]:
    notes = [mode_note(forecast["mode"], models_modes=forecast["models_modes"], is_new=forecast["new_mode"])]
    if (draws := forecast["effective_draws"]) is not None and draws < FEWEST_EFFECTIVE_DRAWS:
        few = counted(int(draws), "effective draw")
        notes.append(f"The race so far is unlike what the fit expected: some odds rest on {few}, and are rough.")
    if unrated := [racer["name"] for racer in forecast["racers"] if racer["only_informs"]]:
        notes.append(f"Unranked, with odds from races that inform but do not count: {', '.join(unrated)}.")
    return [note for note in notes if note]


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {code.replace('_', ' ')}" for code, count in sorted(counts.items(), key=lambda c: -c[1]))


def full_name(row: Row) -> str:
    return records.full_name(records.Racer(row["racer_id"], row["name"], row["discriminator"]))


def labels(racers: Iterable[Row], tag: Callable[[str], str] = "id {}".format) -> dict[str, str]:
    """Return a name for each racer's id, telling namesakes apart by their `#1234` or else by a `tag` of the id."""
    shown = {row["racer_id"]: row for row in racers}
    names = Counter(fold(row["name"]) for row in shown.values())
    full = {key: full_name(row) if names[fold(row["name"])] > 1 else row["name"] for key, row in shown.items()}
    # A name that holds a # can be another racer's full name, even where that is not shown.
    alike = Counter(name for key, row in shown.items() for name in {fold(full[key]), fold(full_name(row))})
    return {key: f"{name} ({tag(key)})" if alike[fold(name)] > 1 else name for key, name in full.items()}


def trend_verdict(racer: Row) -> str:
    return "Improving" if racer["trend_q05"] > 0 else "Slowing" if racer["trend_q95"] < 0 else "No clear change"


def trend(racer: Row) -> str:
    if racer["trend"] is None:
        return f"None to show: {why_no_trend(racer)}."
    change, low, high = (time_saved(racer[name], 1) for name in ("trend", "trend_q05", "trend_q95"))
    return f"{trend_verdict(racer)}: {change} against the field over the last {TREND_DAYS} days ({low} to {high})."


def why_no_trend(racer: Row) -> str:
    if racer["model"] != "form":
        return "this fit holds their skill fixed"
    return f"it takes {TREND_FINISHES} finishes in the league's last {TREND_DAYS} days, and others with as many"


def moment(at: datetime) -> str:
    """Show a date and time, or the day alone for a race that was given no time of day."""
    return day(at) if at.time() == time.min else f"{at:%Y-%m-%d %H:%M}"


def short_race(race: str) -> str:
    return race.split("/", 2)[2] if race.startswith("import/") else race


def pace(skill: float) -> str:
    saved = -math.expm1(-skill)
    if abs(saved) < 0.005:
        return "about the average time"
    return f"{abs(saved):.0%} {'less' if saved >= 0 else 'more'} time than average"


def time_added(difficulty: float) -> str:
    """Show a difficulty as the share of time that it adds: +10% is a seed that takes 10% longer than average."""
    return f"{math.expm1(difficulty):+z.0%}"


STATISTICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "median_seconds": ("Median finish", duration),
    "time_skewness": ("Skewness of times", "{:.2f}".format),
    "residual_skewness": ("Skewness around expected times", "{:.2f}".format),
    "forfeit_share": ("Share of forfeits", "{:z.1%}".format),
    "skill_skewness": ("Skewness of skills", "{:.2f}".format),
}


def check_miss(row: Row) -> str:
    """Say which way a real statistic falls outside the central 95% of simulated ones, or nothing if it does not."""
    if 0.025 <= row["p_higher"] <= 0.975:
        return ""
    return f"{'higher' if row['p_higher'] < 0.025 else 'lower'} than the model expects"


def check_cells(row: Row) -> list[str]:
    label, shown = STATISTICS[row["statistic"]]
    return [label, shown(row["observed"]), f"{shown(row['q05'])} to {shown(row['q95'])}", check_miss(row)]


METRICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "pair_log_loss": ("Pair log loss", "{:z.4f}".format),
    "duel_log_loss": ("Duel log loss", "{:z.4f}".format),
    "pair_wrong_order": ("Pairs in the wrong order", "{:z.1%}".format),
    "winner_log_loss": ("Winner log loss", "{:z.4f}".format),
    "forfeit_log_loss": ("Forfeit log loss", "{:z.4f}".format),
    "time_crps": ("Time CRPS", "{:z.0f} s".format),
    "log_time_crps": ("Log time CRPS", "{:z.4f}".format),
    "time_interval_score": ("Time interval score", "{:z.0f} s".format),
    "time_coverage": ("Times in their 90% interval", "{:z.1%}".format),
}
CALIBRATIONS = {
    "pair": "Favourite's chance",
    "forfeit": "Forfeit chance",
    "forfeit_by_earlier_races": "Forfeits, by earlier races",
}


def difference_cells(row: Row) -> list[str]:
    label, shown = METRICS[row["metric"]]
    interval = NONE if row["low"] is None else f"{shown(row['low'])} to {shown(row['high'])}"
    return [row["against"], label, shown(row["difference"]), interval]


def bin_cells(row: Row) -> list[object]:
    if row["kind"] != "forfeit_by_earlier_races":
        span = f"{row['low']:.0%} to {row['high']:.0%}"
    else:
        span = f"{row['low']:.0f} " + (f"to {row['high'] - 1:.0f}" if row["high"] else "or more")
    return [span, row["count"], f"{row['forecast']:.1%}", f"{row['observed']:.1%}"]
