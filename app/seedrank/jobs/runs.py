"""Records a job's run: a row, under the lock that keeps it alone, and a line in a service's log."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from seedrank.errors import SeedrankError
from seedrank.jobs.context import Context
from seedrank.progress import is_structured, log
from seedrank.runtime import stopping
from seedrank.store import job_runs
from seedrank.store.database import lock_timeout

# The subject of the runs that write the copy of the report which a service keeps.
SERVED_REPORT = "served leagues"
_LOGGED = "This was recorded as a failed run."
_STOPPED = "It was stopped."
_LOCK_WAIT_AT_EXIT_SECONDS = 1


@dataclass(eq=False)
class JobRun:
    """A job sets `on_stop` to put right its other rows, which would pass for a failure or delay the next run."""

    id: int
    status: str = "ok"
    detail: str = ""
    on_stop: Callable[[Connection], object] | None = None


_under_way: set[JobRun] = set()


def describe(error: BaseException) -> str:
    if isinstance(error, SeedrankError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}" + (f": {error.filename}." if error.filename else ".")
    # The text of an unforeseen error could name a racer, and so stays out of the database.
    if isinstance(error, Exception):
        places = [f" at {Path(each.filename).name}:{each.lineno}" for each in traceback.extract_tb(error.__traceback__)]
        return f"Unexpected {type(error).__name__}{''.join(places[-1:])}."
    return _STOPPED


def was_logged(error: BaseException) -> bool:
    return _LOGGED in getattr(error, "__notes__", ())


@contextmanager
def recorded(context: Context, job: str, subject: str, backend_pid: int) -> Iterator[JobRun]:
    started = time.monotonic()
    with context.database.transaction() as connection:
        run = JobRun(job_runs.start_run(connection, job, subject, backend_pid))
    try:
        _under_way.add(run)
        yield run
    except BaseException as error:
        run.status, run.detail = ("stopped", _STOPPED) if stopping.is_stop(error) else ("failed", describe(error))
        error.add_note(_LOGGED)
        raise
    finally:
        if is_structured():
            seconds = round(time.monotonic() - started, 2)
            log(job, subject=subject, status=run.status, detail=run.detail, seconds=seconds)
        if run.status == "stopped":
            _record_stop(context, run)
        else:
            # If the database is what failed, the row shows as failed once its lock has gone.
            with suppress(SeedrankError), context.database.transaction() as connection:
                job_runs.end_run(connection, run.id, run.status, run.detail)
        _under_way.discard(run)


def stop_runs_under_way(context: Context) -> None:
    """Records as stopped the jobs that an exiting service cannot wait for, which would otherwise look killed."""
    for run in _under_way.copy():
        _record_stop(context, run)


def _record_stop(context: Context, run: JobRun) -> None:
    with suppress(SeedrankError):
        with context.database.transaction() as connection:
            job_runs.end_run(connection, run.id, "stopped", _STOPPED)
        if run.on_stop:
            with context.database.transaction() as connection:
                # The job's own thread may hold the row, and the process must still end promptly.
                connection.exec_driver_sql(lock_timeout(_LOCK_WAIT_AT_EXIT_SECONDS))
                run.on_stop(connection)
