"""Lists the leagues, with what an edit to the configuration would select."""

from collections import Counter

from seedrank.core.records import Row
from seedrank.db.queries import reads
from seedrank.leagues.config import lost_its_history
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.selecting import checked_config, compute_selection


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
            row["preview"] = None
            is_left_behind = league not in configured and lost_its_history(league, known)
            if edited & {league.name, league.history_from} and not is_left_behind:
                verdicts = compute_selection(connection, league, known).races
                included = {race for race, reason in verdicts.items() if not reason}
                before = reads.included_races(connection, league.name)
                row["preview"] = {
                    "rule": league.rule,
                    "race_count": len(included),
                    "races_gained": len(included - before),
                    "races_lost": len(before - included),
                    "left_out": dict(Counter(reason.code for reason in verdicts.values() if reason)),
                }
        if only:
            return [rows[only if only in rows else context.league(connection, only).name]]
    return list(rows.values())
