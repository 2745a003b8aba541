"""Lets a service end its jobs promptly, although they run in threads that a signal cannot reach."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from typing import Any

requested = threading.Event()
# A service takes up to a fifth of a second to act on a signal that its children got at the same moment.
_SECONDS_TO_NOTICE_A_SIGNAL = 1.0


class Stopped(BaseException):
    """The service is stopping. This is no failure, so ordinary handlers let it through."""


def check() -> None:
    if requested.is_set():
        raise Stopped


def check_child(exit_code: int) -> None:
    """Raise Stopped if a child ended by the signal that is stopping this process too, as systemd sends it to all."""
    if -exit_code in (signal.SIGTERM, signal.SIGINT) and requested.wait(_SECONDS_TO_NOTICE_A_SIGNAL):
        raise Stopped


def is_stop(error: BaseException | None) -> bool:
    """Return whether the error is a stop on purpose, or was raised while one was unwinding."""
    if isinstance(error, BaseExceptionGroup) and any(map(is_stop, error.exceptions)):
        return True
    return error is not None and (isinstance(error, Stopped | KeyboardInterrupt) or is_stop(error.__context__))


def wait_then_kill_group(child: "subprocess.Popen[Any]", timeout_seconds: float) -> None:
    """Wait for a process group's leader or raise TimeoutError, and in either case kill what is left of the group."""
    deadline = time.monotonic() + timeout_seconds
    try:
        while child.poll() is None:
            if requested.wait(0.02):
                raise Stopped
            if time.monotonic() > deadline:
                raise TimeoutError
        check_child(child.returncode)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
