"""Lists the leagues, with what an edit to the configuration would select and any goal that they may be missing."""

import json
from collections import Counter
from datetime import datetime

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.records import Row, fold
from seedrank.db.queries import reads
from seedrank.leagues.config import lost_its_history
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.selecting import checked_config, compute_selection
from seedrank.leagues.league import League

_RECENT_ROOMS, _FEWEST_ROOMS_OF_A_GOAL = 30, 5


def leagues(context: Context, only: str | None = None) -> list[Row]:
    """Return the stored leagues. One that the configuration adds or edits has a `preview` of what it would select."""
    with context.database.snapshot() as connection:
        rows, stored = {row["league"]: row for row in reads.leagues(connection)}, stored_leagues(connection)
        config = checked_config(context, connection)
        configured = config.named or [each for each in config.leagues if each.name in stored or not stored]
        known = stored | {league.name: league for league in configured}
        edited = {league.name for league in configured if league != stored.get(league.name)}
        for league in known.values():
            row = rows.setdefault(league.name, {"league": league.name, "rule": None, "model": league.model_name})
            row |= {"preview": None, "unclaimed_goal": None if edited else unclaimed_goal(connection, league)}
            is_left_behind = league not in configured and lost_its_history(league, known)
            if edited & {league.name, league.history_from} and not is_left_behind:
                selection = compute_selection(connection, league, known)
                verdicts = selection.races
                included = {race for race, reason in verdicts.items() if not reason}
                before = reads.included_races(connection, league.name)
                row["preview"] = {
                    "rule": league.rule,
                    "race_count": len(included),
                    "informing_race_count": sum(race.role == "informs" for race in selection.fitted),
                    "races_gained": len(included - before),
                    "races_lost": len(before - included),
                    "left_out": dict(Counter(reason.code for reason in verdicts.values() if reason)),
                }
        if only:
            return [rows[only if only in rows else context.league(connection, only).name]]
    return list(rows.values())


def is_open(league: League, at: datetime) -> bool:
    """Say whether a league still expects to count a steady share of its category's new rooms."""
    has_ended = (league.until and league.until < at.date()) or league.max_version
    return bool(league.category and not (has_ended or league.picks_races))


def unclaimed_goal(connection: Connection, league: League) -> Row | None:
    """Return the category's busiest recent goal, if it begins like the league's and no league has it.

    This is for the organiser alone, since it may quote a custom goal.
    """
    found = reads.busiest_goal(connection, league.category or "", _RECENT_ROOMS) if is_open(league, now()) else None
    if not found or found["is_taken"] or found["race_count"] < _FEWEST_ROOMS_OF_A_GOAL:
        return None
    if not fold(goal := found["goal"] or "").startswith(tuple(map(fold, league.goal))):
        return None
    lines = [f"goal = {json.dumps([*league.goal, goal], ensure_ascii=False)}"]
    lines += ["custom_goals = true"] if found["custom_goal"] and not league.custom_goals else []
    table = league.name if league.name.isascii() and league.name.isidentifier() else f'"{league.name}"'
    advice = (
        f"{found['race_count']} of the latest {found['room_count']} solo rooms of {league.category} have the goal "
        f"{goal}, which is in no league. To count them, put this under [leagues.{table}] in seedrank.toml: "
        f"{' and '.join(lines)}"
    )
    return {"goal": goal, "race_count": found["race_count"], "lines": lines, "advice": advice}
