"""Records a job's run: a row, under the lock that keeps it alone, and a line in a service's log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from seedrank.core.errors import STOPPED, SeedrankError, describe
from seedrank.core.processes import stopping
from seedrank.core.progress import is_structured, log
from seedrank.db.database import Database, lock_timeout
from seedrank.db.queries import job_runs

# These are the subjects of the runs that write a service's copy of the report, and its backups.
SERVED_REPORT, DAILY_BACKUP = "served leagues", "the database"
_LOGGED = "This was recorded as a failed run."
_LOCK_WAIT_AT_EXIT_SECONDS = 1


@dataclass(eq=False)
class JobRun:
    """A run holds a job's outcome. `on_stop` mends the job's other rows, which would otherwise look like a failure."""

    id: int
    status: str = "ok"
    detail: str = ""
    on_stop: Callable[[Connection], object] | None = None


_under_way: set[JobRun] = set()


def was_logged(error: BaseException) -> bool:
    return _LOGGED in getattr(error, "__notes__", ())


@contextmanager
def recorded(database: Database, job: str, subject: str, backend_pid: int) -> Iterator[JobRun]:
    started = time.monotonic()
    with database.transaction() as connection:
        run = JobRun(job_runs.start_run(connection, job, subject, backend_pid))
    try:
        _under_way.add(run)
        yield run
    except BaseException as error:
        run.status, run.detail = ("stopped", STOPPED) if stopping.is_stop(error) else ("failed", describe(error))
        error.add_note(_LOGGED)
        raise
    finally:
        if is_structured():
            seconds = round(time.monotonic() - started, 2)
            log(job, subject=subject, status=run.status, detail=run.detail, seconds=seconds)
        if run.status == "stopped":
            _record_stop(database, run)
        else:
            # If the database is what failed, the row shows as failed once its lock has gone.
            with suppress(SeedrankError), database.transaction() as connection:
                job_runs.end_run(connection, run.id, run.status, run.detail)
        _under_way.discard(run)


def stop_runs_under_way(database: Database) -> None:
    """Record as stopped the jobs that an exiting service cannot wait for, which would otherwise look killed."""
    for run in _under_way.copy():
        _record_stop(database, run)


def _record_stop(database: Database, run: JobRun) -> None:
    with suppress(SeedrankError):
        with database.transaction() as connection:
            job_runs.end_run(connection, run.id, "stopped", STOPPED)
        if run.on_stop:
            with database.transaction() as connection:
                # The job's own thread may hold the row, and the process must still end promptly.
                connection.exec_driver_sql(lock_timeout(_LOCK_WAIT_AT_EXIT_SECONDS))
                run.on_stop(connection)
