"""Records a job's run: a row, under the lock that keeps it alone, and a line in a service's log."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from seedrank.errors import SeedrankError
from seedrank.jobs.context import Context
from seedrank.progress import is_structured, log
from seedrank.store import job_runs

_LOGGED = "This was recorded as a failed run."


@dataclass
class JobRun:
    status: str = "ok"
    detail: str = ""


def describe(error: BaseException) -> str:
    if isinstance(error, SeedrankError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}" + (f": {error.filename}." if error.filename else ".")
    # The text of an unforeseen error could name a racer, and so stays out of the database.
    if isinstance(error, Exception):
        places = [f" at {Path(each.filename).name}:{each.lineno}" for each in traceback.extract_tb(error.__traceback__)]
        return f"Unexpected {type(error).__name__}{''.join(places[-1:])}."
    return "It was stopped."


def was_logged(error: BaseException) -> bool:
    return _LOGGED in getattr(error, "__notes__", ())


@contextmanager
def recorded(context: Context, job: str, subject: str, backend_pid: int) -> Iterator[JobRun]:
    run, started = JobRun(), time.monotonic()
    with context.database.transaction() as connection:
        run_id = job_runs.start_run(connection, job, subject, backend_pid)
    try:
        yield run
    except BaseException as error:
        run.status, run.detail = "failed", describe(error)
        error.add_note(_LOGGED)
        raise
    finally:
        if is_structured():
            log(job, subject=subject, **vars(run), seconds=round(time.monotonic() - started, 2))
        # If the database is what failed, the row shows as failed once its lock has gone.
        with suppress(SeedrankError), context.database.transaction() as connection:
            job_runs.end_run(connection, run_id, run.status, run.detail)
