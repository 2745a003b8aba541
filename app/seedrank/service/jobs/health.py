"""Works out the report of `status`, and the alarms behind its exit code."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from pydantic import HttpUrl
from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError, describe
from seedrank.core.records import Row
from seedrank.core.schedules import due_at
from seedrank.core.text import counted
from seedrank.db.queries import fits, job_runs, reads
from seedrank.db.runs import DAILY_BACKUP, SERVED_REPORT
from seedrank.discord.jobs.uneditable import uneditable_messages
from seedrank.discord.queries import webhooks
from seedrank.imports.queries import sheets
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.previewing import is_open, unclaimed_goal
from seedrank.leagues.jobs.selecting import checked_config, served_leagues
from seedrank.leagues.league import League
from seedrank.scrape import queries as crawls
from seedrank.service.collapse import RACES_TO_LOOK_AT, collapse

LONGEST_WAIT = timedelta(hours=1)


@dataclass(frozen=True)
class Alarm:
    kind: str
    subject: str
    message: str
    # This is False for a single failed sync, which is not worth waking anyone for.
    lasting: bool = True


def status(context: Context, league: str | None = None) -> Row:
    """Return the status of one league or of all. Among all, a league that is not served raises no alarm."""
    with context.database.snapshot() as connection:
        chosen = [context.league(connection, league)] if league else list(stored_leagues(connection).values())
        served = served_leagues(context, connection)
        raised = alarms(context, connection, chosen if league else list(served.values()), now())
        return {
            "healthy": not raised,
            "alarms": [asdict(alarm) for alarm in raised],
            "leagues": [_league_status(connection, each, raised) | {"served": each.name in served} for each in chosen],
            "recent_failures": reads.recent_failures(connection),
            "sync_problems": reads.view_rows(connection, "sync_problems", "kind, subject"),
            "webhook_problem": _webhook_problem(connection, context.settings.webhook_url),
            "results_webhook_problem": _webhook_problem(connection, context.settings.results_webhook_url),
            "uneditable_messages": uneditable_messages(connection, context.settings.results_webhook_url, now()),
        }


def _webhook_problem(connection: Connection, url: HttpUrl | None) -> str | None:
    failure = webhooks.load_failure(connection, str(url)) if url else None
    return failure.error if failure else None


def _league_status(connection: Connection, league: League, raised: Sequence[Alarm]) -> Row:
    current = fits.current_fit(connection, league.name)
    freshness = reads.view_rows(connection, "freshness", "1", league.name)[0]
    goal = unclaimed_goal(connection, league)
    # The alarm of a collapsed share may name the same goal.
    is_news = goal and not any(each.subject == league.name and goal["goal"] in each.message for each in raised)
    return freshness | {
        "recent_races": reads.recent_races(connection, league.name),
        "unclaimed_goal": goal if is_news else None,
        "category": league.category,
        "fit": reads.shown_fit(connection, current["id"]) if current else None,
    }


def alarms(context: Context, connection: Connection, leagues: Sequence[League], at: datetime) -> list[Alarm]:
    """Return the alarms of some leagues. Those of the whole service are raised under the first league's name."""
    shared = _alarms_of_the_service(context, connection, leagues[0].name if leagues else "seedrank", at)
    return list(
        dict.fromkeys([*shared, *(alarm for league in leagues for alarm in _alarms_of(connection, league, at))])
    )


def _alarms_of_the_service(context: Context, connection: Connection, subject: str, at: datetime) -> Iterator[Alarm]:
    try:
        checked_config(context, connection)
    except (InputError, OSError) as error:
        yield Alarm("configuration_invalid", subject, f"{describe(error)} The last good configuration stays in force.")
    # A service tries again every minute, so an older failure is of a folder that is no longer kept.
    if cause := job_runs.latest_failure(connection, "report", SERVED_REPORT, at - LONGEST_WAIT):
        yield Alarm("report_failing", subject, f"The report cannot be written: {cause}")
    if cause := job_runs.latest_failure(connection, "backup", DAILY_BACKUP, at - LONGEST_WAIT):
        yield Alarm("backup_failing", subject, f"The daily backup failed: {cause}")


def _alarms_of(connection: Connection, league: League, at: datetime) -> Iterator[Alarm]:
    name, freshness = league.name, reads.view_rows(connection, "freshness", "1", league.name)[0]
    if league.category and (crawl := crawls.load_crawl(connection, league.category)).failures:
        yield Alarm("sync_failing", league.category, f"Sync is failing: {crawl.last_error}", crawl.failures > 1)
    if league.sheet and (sheet := sheets.load_state(connection, name)).last_error:
        yield Alarm("sheet_failing", name, sheet.last_error, sheet.failures > 1)

    waiting_since = freshness["waiting_since"]
    late = waiting_since and at > due_at(league.schedule, waiting_since) + LONGEST_WAIT
    if late and reads.has_counted_finish(connection, name):
        waiting = f"{waiting_since:%Y-%m-%d %H:%M} UTC: {counted(freshness['races_waiting'], 'race')}"
        yield Alarm(
            "races_waiting",
            name,
            f"Waiting for a fit since {waiting}. Check that `seedrank serve` runs, or drop the league.",
        )

    current = fits.current_fit(connection, name) or {"id": 0, "revision": 0}
    judged = [fit for fit in fits.unpublished_fits(connection, name, current["id"]) if fit["status"] == "rejected"]
    if judged and judged[0]["revision"] >= current["revision"]:
        yield Alarm("fit_rejected", name, f"Fit {judged[0]['id']} was rejected: {judged[0]['reason']}")

    if is_open(league, at) and not freshness["backfilling"]:
        timeline = reads.selection_timeline(connection, name, RACES_TO_LOOK_AT)
        if message := collapse(timeline):
            yield Alarm("share_collapsed", name, message)
