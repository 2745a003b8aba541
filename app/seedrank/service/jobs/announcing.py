"""Tells a webhook of each alarm once, and of its end."""

from collections.abc import Sequence

from seedrank.core.clock import now
from seedrank.core.progress import log
from seedrank.db.queries import job_runs
from seedrank.discord.jobs.delivering import deliver
from seedrank.discord.webhook import UnconfirmedError, Webhook, escape
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.selecting import served_leagues
from seedrank.leagues.league import League
from seedrank.service.jobs.health import alarms


def announce_alarms(context: Context, leagues: Sequence[League] | None = None) -> None:
    """Log and post each new alarm and each recovery. A message that surely did not arrive is tried again next time."""
    with context.database.lock("alarms", wait=False) as held:
        if not held:
            return
        with context.database.snapshot() as connection:
            leagues = list(served_leagues(context, connection).values()) if leagues is None else leagues
            raised, known = alarms(context, connection, leagues, now()), job_runs.load_alarms(connection)
        for alarm in raised:
            was = known.pop((alarm.kind, alarm.subject), None)
            if not was:
                log("alarm", kind=alarm.kind, subject=alarm.subject, detail=alarm.message)
            told = bool(was and was["announced"]) or (
                alarm.lasting and _tell(context, f"Alarm for {alarm.subject}: {alarm.message}")
            )
            with context.database.transaction() as connection:
                job_runs.save_alarm(connection, alarm.kind, alarm.subject, alarm.message, told)
        # Other containers look after other leagues' alarms.
        watched = {subject for league in leagues for subject in (league.name, league.category) if subject}
        for (kind, subject), was in known.items():
            recovery = f"Recovered for {subject}: {kind.replace('_', ' ')} is over."
            if subject in watched and (not was["announced"] or _tell(context, recovery)):
                log("recovered", kind=kind, subject=subject)
                with context.database.transaction() as connection:
                    job_runs.clear_alarm(connection, kind, subject)
        with context.database.transaction() as connection:
            job_runs.forget_unwatched_alarms(connection, watched)


def _tell(context: Context, message: str) -> bool:
    """Post a message, and return whether it may have arrived, in which case it must not be sent again."""
    if not (url := context.settings.webhook_url):
        return False
    in_doubt = False

    def post(webhook: Webhook) -> None:
        nonlocal in_doubt
        try:
            webhook.post(escape(f"seedrank: {message}"))
        except UnconfirmedError:
            in_doubt = True
            raise

    return deliver(context, str(url), post) or in_doubt
