"""Progress of long work, on stderr: a bar on a terminal and log lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_SECONDS_BETWEEN_LINES = 15
_structured = False


def use_structured_lines() -> None:
    """From here on every line is JSON, as a service's log should be."""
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


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each of `total` steps. Without a total, it shows the time spent."""
    with (_bar if sys.stderr.isatty() and not _structured else _lines)(description, total) as advance:
        yield advance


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
