"""Runs the `seedrank` command, and turns its errors into one line."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module

from seedrank.cli.app import app
from seedrank.core.errors import SeedrankError
from seedrank.core.text import printable

# Each module adds its commands when imported.
for module in (
    "pipeline",
    "importing",
    "reading",
    "points",
    "forecasting",
    "organising",
    "dropping",
    "judging",
    "analyses.event",
    "analyses.gauntlet",
    "analyses.audit",
    "analyses.careers",
    "reporting",
    "operating",
):
    import_module(f"seedrank.cli.{module}")


def main() -> None:
    # Unwinding, as after Ctrl-C, ends the sampler and records the job.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Every matrix here is small, and starting BLAS threads takes longer than using them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would read the metadata of every installed package, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Imports make some 150,000 objects and little garbage, so a short command ends before the first collection.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="seedrank")
    except SeedrankError as error:
        sys.exit(f"seedrank: {printable(str(error))}")
    except OSError as error:
        file = f": {error.filename!r}" if error.filename else ""
        sys.exit(f"seedrank: {printable(error.strerror or str(error))}{file}.")
