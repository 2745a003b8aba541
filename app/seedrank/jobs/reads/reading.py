"""The commands that only read."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import datetime

from seedrank.jobs.context import Context
from seedrank.jobs.lookup import directory, find_race, require_fit
from seedrank.jobs.readers import dashboard_session
from seedrank.jobs.selecting import check_config, compute_selection, stored_leagues
from seedrank.leagues.config import lost_its_history
from seedrank.leagues.league import League
from seedrank.records import Row
from seedrank.store import fits, reads
from seedrank.store.users_queries import Answer, run_users_query


@dataclass(frozen=True)
class Leaderboard:
    league: League
    fit: Row
    freshness: Row
    rows: list[Row]


def leaderboard(context: Context, league: str | None = None) -> Leaderboard:
    with context.reading(league) as (connection, chosen):
        fit, freshness = require_fit(connection, chosen), reads.view_rows(connection, "freshness", "1", chosen.name)[0]
        return Leaderboard(chosen, fit, freshness, reads.leaderboard(connection, chosen.name))


def racer(context: Context, name: str, league: str | None = None) -> Row:
    """Their leaderboard row if they have one, why they are unranked, and all their results, newest first."""
    with context.reading(league) as (connection, chosen):
        found = directory(connection, chosen).require(name)
        standing, fit = reads.standing(connection, chosen.name, found.id), fits.current_fit(connection, chosen.name)
        results = reads.entries_of_racer(connection, chosen.name, found.id)
    identity = {"league": chosen.name, "racer_id": found.id, "name": found.name, "discriminator": found.discriminator}
    unranked = _why_unranked(chosen, standing, results, fit["as_of"] if fit else None)
    return identity | (standing or {"rank": None}) | {"unranked_reason": unranked, "results": results}


def _why_unranked(league: League, standing: Row | None, results: list[Row], as_of: datetime | None) -> str | None:
    if not (standing and as_of):
        waiting = any(result["counted"] for result in results)
        return (
            "Their races are waiting for the next fit." if waiting else f"None of their races counts in {league.name}."
        )
    reasons = []
    if standing["provisional"]:
        reasons.append(f"Provisional: {standing['finishes_known']} of the {league.min_finishes} finishes needed.")
    if not standing["active"]:
        idle = (as_of - standing["last_raced_at"]).days
        reasons.append(f"Inactive: no race in the league's last {idle} days, and the limit is {league.active_days}.")
    return " ".join(reasons) or None


def race(context: Context, name: str, league: str | None = None) -> Row:
    with context.reading(league) as (connection, chosen):
        found = find_race(connection, chosen, name)
        return reads.race(connection, chosen.name, found) | {
            "results": reads.entries_of_race(connection, chosen.name, found)
        }


def leagues(context: Context, only: str | None = None) -> list[Row]:
    """Stored leagues. One that the configuration adds or edits has a `preview` of what it would select."""
    with context.database.snapshot() as connection:
        rows, stored = {row["league"]: row for row in reads.leagues(connection)}, stored_leagues(connection)
        check_config(config := context.config(stored))
        configured = config.named or [each for each in config.leagues if each.name in stored or not stored]
        known = stored | {league.name: league for league in configured}
        edited = {league.name for league in configured if league != stored.get(league.name)}
        for league in known.values():
            row = rows.setdefault(league.name, {"league": league.name, "rule": None, "model": league.model_name})
            row["preview"] = None
            is_left_behind = league not in configured and lost_its_history(league, known)
            if edited & {league.name, league.history_from} and not is_left_behind:
                verdicts = compute_selection(connection, league, known).races
                included = {race for race, reason in verdicts.items() if not reason}
                before = reads.included_races(connection, league.name)
                left_out = Counter(reason.code for reason in verdicts.values() if reason)
                preview = _Preview(
                    league.rule, len(included), len(included - before), len(before - included), dict(left_out)
                )
                row["preview"] = asdict(preview)
        if only:
            return [rows[only if only in rows else context.league(connection, only).name]]
    return list(rows.values())


@dataclass(frozen=True)
class _Preview:
    rule: str
    race_count: int
    races_gained: int
    races_lost: int
    left_out: dict[str, int]


def sql(context: Context, statement: str) -> Answer:
    with dashboard_session(context) as (session, role):
        return run_users_query(session, role, statement)
