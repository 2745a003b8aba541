"""Says what moved a rating, which races it rests on and why a racer has no rank, for commands and pages alike."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypedDict

from seedrank.core import text
from seedrank.core.records import Eligibility, Row

_PASSERS_NAMED = 4
_BEFORE_THE_SEASON = {"history", "before_start"}
_WHY_NOT_COUNTED = {
    "no_seed": "with no seed link",
    "several_seeds": "with several seed links",
    "seed_unread": "with an unread seed page",
    "other_settings": "with other settings",
    "further_goal": "of a further goal",
    "team_race": "in teams",
    "other": "for another reason",
}


class RatingChange(TypedDict):
    """A row of `dashboard.rating_changes`."""

    race: str
    racer_id: str
    skill_before: float | None
    skill_after: float
    rank_before: int | None
    rank_after: int | None
    fit_id: int
    published_at: datetime
    joint_race_count: int


class Week(TypedDict):
    """A row of `dashboard.weekly_movement`."""

    racer_id: str
    since: datetime
    skill_before: float | None
    skill: float
    rank_before: int | None
    rank: int | None
    raced: bool
    passed_by: list[str]


def skill_move(change: RatingChange) -> str:
    """Show a rating change as the difference between the two skills as they are displayed."""
    if change["skill_before"] is None:
        return "debut"
    return f"{_as_shown(change['skill_after']) - _as_shown(change['skill_before']):+z.1f}%"


def rest_of_move(change: RatingChange, effects: Iterable[float | None]) -> str:
    """Show what is left of a rating change beside its races' own effects, so that the displayed figures add up."""
    if change["skill_before"] is None:
        return ""
    own = sum(_as_shown(effect) for effect in effects if effect)
    return f"{_as_shown(change['skill_after']) - _as_shown(change['skill_before']) - own:+z.1f}%"


def joint_effect(effects: Iterable[float | None]) -> str:
    return f"{sum(_as_shown(effect) for effect in effects if effect):+z.1f}%"


def _as_shown(skill: float) -> float:
    return float(text.time_saved(skill, 1).removesuffix("%"))


def rank_move(change: RatingChange) -> str:
    """Say how a rank changed, or return an empty text for a racer who had none on either side."""
    before, after = change["rank_before"], change["rank_after"]
    if before and after:
        return f"rank {before} to {after}" if before != after else f"still rank {after}"
    return f"enters at {after}" if after else f"lost rank {before}" if before else ""


def sharing(change: RatingChange) -> str:
    return f"over {change['joint_race_count']} races" if change["joint_race_count"] > 1 else ""


def change_in_words(change: RatingChange) -> str:
    after, before = text.time_saved(change["skill_after"], 1), change["skill_before"]
    skill = f"a first skill of {after}" if before is None else f"skill {text.time_saved(before, 1)} to {after}"
    return ", ".join(filter(None, (skill, rank_move(change))))


def drift_in_words(latest: RatingChange, standing: Row) -> str:
    """Say how later updates took a racer from their latest rating change to today's row of the leaderboard."""
    if (_as_shown(latest["skill_after"]), latest["rank_after"]) == (_as_shown(standing["skill"]), standing["rank"]):
        return ""
    drift = latest.copy()
    drift["skill_before"], drift["skill_after"] = latest["skill_after"], standing["skill"]
    drift["rank_before"], drift["rank_after"] = latest["rank_after"], standing["rank"]
    return f"Since then, from other results: {change_in_words(drift)}."


def places_gained(week: Week) -> int:
    return week["rank_before"] - week["rank"] if week["rank_before"] and week["rank"] else 0


def week_mark(week: Week) -> str:
    """Show a week's change of rank in brief: `+2` is two places up."""
    gained = places_gained(week)
    return f"{gained:+}" if gained else "new" if week["rank"] and not week["rank_before"] else ""


def passers(week: Week, names: Mapping[str, str], most: int = _PASSERS_NAMED) -> str:
    named, others = [names[racer] for racer in week["passed_by"][:most]], week["passed_by"][most:]
    *first, last = [*named, text.counted(len(others), "other")] if others else named
    return f"{', '.join(first)} and {last}" if first else last


def week_in_words(week: Week, names: Mapping[str, str]) -> str:
    """Say how a racer's rank moved in the week, or return an empty text if it did not."""
    before, after, since = week["rank_before"], week["rank"], f"since {text.day(week['since'])}"
    if before == after:
        return ""
    if not (before and after):
        return f"Entered the ranking at {after} {since}." if after else f"Left the ranking from rank {before} {since}."
    move = f"{'Up' if after < before else 'Down'} from rank {before} to {after} {since}"
    move += "" if week["raced"] else ", without a counted race"
    return f"{move}: passed by {passers(week, names)}." if week["passed_by"] else f"{move}."


def why_unrated(league: str, results: Sequence[Row]) -> str:
    """Say why a racer is not on the leaderboard. Each of their results has `counted`, `informs` and `reason_code`."""
    if any(result["counted"] for result in results):
        return "Their races are waiting for the next fit."
    if any(result["reason_code"] in _BEFORE_THE_SEASON for result in results):
        return f"None of their races counts in {league}. They raced before it began, and one race in it rates them."
    if any(result["informs"] for result in results):
        return f"None of their races counts in {league}. Those that inform give them odds, but no place on the board."
    return f"None of their races counts in {league}."


def recent_races_in_words(recent: Row) -> str:
    """Word a row of `dashboard.recent_races`."""

    def part(kind: str, one: str, several: str) -> str:
        count, reasons = recent[f"{kind}_race_count"], recent.get(f"{kind}_reasons", {})
        commonest = sorted(reasons, key=lambda code: (-reasons[code], code))
        why = ", ".join(f"{reasons[code]} {_WHY_NOT_COUNTED[code]}" for code in commonest)
        return f"{count or 'none'} {several if count > 1 else one}{why and f' ({why})'}"

    counted, informing = part("counted", "counts", "count"), part("informing", "only informs", "only inform")
    rest = f", {informing} and {part('unused', 'does neither', 'do neither')}"
    rest = rest if recent["unused_race_count"] else f" and {informing}"
    return f"Of the latest {text.counted(recent['race_count'], 'race')} of the league's goals, {counted}{rest}."


def why_unranked(standing: Row, eligibility: Eligibility, as_of: datetime) -> str:
    """Say why a row of the leaderboard has no rank, or return an empty text if it has one."""
    reasons = []
    if standing["provisional"]:
        reasons.append(f"Provisional: {standing['finishes_known']} of the {eligibility.min_finishes} finishes needed.")
    if not standing["active"]:
        idle, limit = (as_of - standing["last_raced_at"]).days, eligibility.active_days
        reasons.append(f"Inactive: no race in the league's last {idle} days, and the limit is {limit}.")
        if not standing["provisional"]:
            reasons.append("One race brings their rank back.")
    return " ".join(reasons)
