"""Stores a row for each run of a job, and the alarms in force."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select

from seedrank.core.clock import now
from seedrank.core.records import Row
from seedrank.db.bulk import is_any, query, upsert
from seedrank.db.tables.operations import alarms, job_runs

RUNS_KEPT_FOR = timedelta(days=30)
UNWATCHED_ALARMS_KEPT_FOR = timedelta(hours=1)

INTERRUPTED = "Its process was stopped before it finished."


def start_run(connection: Connection, job: str, subject: str, backend_pid: int) -> int:
    """Store a new run and return its id. The caller holds the job's lock, so any other run of it is dead."""
    abandoned = job_runs.update().where(
        job_runs.c.status == "running", job_runs.c.job == job, job_runs.c.subject == subject
    )
    connection.execute(abandoned.values(status="failed", detail=INTERRUPTED))
    connection.execute(job_runs.delete().where(job_runs.c.started_at < func.now() - RUNS_KEPT_FOR))
    row = job_runs.insert().values(
        job=job, subject=subject, status="running", backend_pid=backend_pid, started_at=func.now()
    )
    return int(connection.execute(row.returning(job_runs.c.id)).scalar_one())


def end_run(connection: Connection, run_id: int, status: str, detail: str) -> None:
    """Store how a run ended. One that was recorded as stopped stays so, whatever its thread meets afterwards."""
    ended = job_runs.update().where(job_runs.c.id == run_id, job_runs.c.status != "stopped")
    connection.execute(ended.values(status=status, detail=detail, ended_at=func.now()))


def load_alarms(connection: Connection) -> dict[tuple[str, str], Row]:
    return {(row["kind"], row["subject"]): row for row in query(connection, select(alarms))}


def save_alarm(connection: Connection, kind: str, subject: str, message: str, announced: bool) -> None:
    row = {"kind": kind, "subject": subject, "message": message, "announced": announced, "seen_at": now()}
    upsert(connection, alarms, [row])


def clear_alarm(connection: Connection, kind: str, subject: str) -> None:
    connection.execute(alarms.delete().where(alarms.c.kind == kind, alarms.c.subject == subject))


def forget_unwatched_alarms(connection: Connection, watched: Iterable[str]) -> None:
    """Delete other subjects' alarms that no service has looked at lately, since their leagues are not served."""
    unseen = alarms.c.seen_at < now() - UNWATCHED_ALARMS_KEPT_FOR
    connection.execute(alarms.delete().where(unseen, ~is_any(alarms.c.subject, watched)))


def latest_failure(connection: Connection, job: str, subject: str, since: datetime) -> str | None:
    """Return why a job failed, if that is how its latest run ended and it began after a moment."""
    statement = """
        SELECT status, detail FROM dashboard.job_runs
        WHERE (job, subject) = (:job, :subject) AND status IN ('ok', 'failed') AND started_at > :since
        ORDER BY run_id DESC LIMIT 1"""
    runs = query(connection, statement, job=job, subject=subject, since=since)
    return next((run["detail"] for run in runs if run["status"] == "failed"), None)
