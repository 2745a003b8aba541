"""Shows the progress of long work on stderr, as a bar on a terminal and as log lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

_SECONDS_BETWEEN_LINES = 15
_structured = False


def use_structured_lines() -> None:
    """Write every later line as JSON, as a service's log should be."""
    global _structured
    _structured = True


def is_structured() -> bool:
    return _structured


def log(event: str, **fields: Any) -> None:
    import structlog

    if _structured:
        renderer: Any = structlog.processors.JSONRenderer()
    else:
        renderer = structlog.dev.ConsoleRenderer(colors=False, pad_event_to=0, sort_keys=False)
    stamp = [structlog.processors.TimeStamper(fmt="iso" if _structured else "%H:%M:%S")]
    structlog.wrap_logger(structlog.WriteLogger(sys.stderr), processors=[*stamp, renderer]).info(event, **fields)


def task(description: str, total: int | None = None) -> AbstractContextManager[Callable[[], None]]:
    """Show a task's progress, or with no total its time, and yield a function to call after each step."""
    return (_bar if sys.stderr.isatty() and not _structured else _lines)(description, total)


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    from rich import progress
    from rich.console import Console

    timing = (
        [progress.MofNCompleteColumn(), progress.TimeRemainingColumn()] if total else [progress.TimeElapsedColumn()]
    )
    label = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(label, progress.BarColumn(), *timing, console=Console(stderr=True), transient=True) as bar:
        handle = bar.add_task(description, total=total)
        yield lambda: bar.advance(handle)


@contextmanager
def _lines(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    done, last_line = 0, time.monotonic()
    if total is None and not _structured:
        log(description)

    def advance() -> None:
        nonlocal done, last_line
        done += 1
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log(description, done=done, total=total)

    yield advance
