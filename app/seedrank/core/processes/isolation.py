"""Runs a function in a child process group with a temporary folder of its own.

Sampler chains outlive a killed parent, and their files stay behind. Here the group and its folder go together.
"""

import contextlib
import fcntl
import gc
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from seedrank.core.errors import FitError, SeedrankError
from seedrank.core.processes.stopping import wait_then_kill_group

T = TypeVar("T")
_PREFIX = "seedrank-fit-"
FOR_SPEED = {
    # BLAS threads would only compete with the chains.
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each large temporary back to the kernel, and take a page fault per page of the next one.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
    # Each thread would otherwise keep a heap of that size.
    "MALLOC_ARENA_MAX": "1",
    # A large league's gradient sweeps over 100 MB, and takes a seventh less time in huge pages.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


def run_isolated(work: Callable[[], T], timeout_seconds: float, niceness: int = 0) -> T:
    """Call picklable `work` in a child process, and return its value or raise its SeedrankError."""
    with _scratch_folder() as folder, (folder / "stderr").open("w+") as errors:
        (folder / "work").write_bytes(pickle.dumps(work))
        environment = os.environ | FOR_SPEED | {"TMPDIR": str(folder)}
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        with subprocess.Popen(
            command, env=environment, start_new_session=True, stdin=subprocess.PIPE, stdout=errors, stderr=errors
        ) as child:
            try:
                if niceness > os.getpriority(os.PRIO_PROCESS, 0):
                    _lower_priority(child.pid, niceness)
                wait_then_kill_group(child, timeout_seconds)
            except TimeoutError:
                raise FitError(f"The sampler was stopped after {timeout_seconds:.0f} s without an answer.") from None
        if child.returncode:
            errors.seek(0)
            cause = (errors.read().strip().splitlines() or [f"exit code {child.returncode}"])[-1]
            raise FitError(f"The fit's process failed: {cause[:300]}")
        with (folder / "outcome").open("rb") as file:
            outcome: T | SeedrankError = pickle.load(file)
    if isinstance(outcome, SeedrankError):
        raise outcome
    return outcome


def _lower_priority(pid: int, niceness: int) -> None:
    os.setpriority(os.PRIO_PROCESS, pid, niceness)
    # Where Linux shares the cores out by session, a process's niceness counts only within its own.
    with contextlib.suppress(OSError):
        Path(f"/proc/{pid}/autogroup").write_text(str(niceness))


@contextlib.contextmanager
def _scratch_folder() -> Iterator[Path]:
    _remove_abandoned_folders()
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        with (folder / "claim").open("w") as claim:
            fcntl.flock(claim, fcntl.LOCK_EX)
            (folder / "claim").rename(folder / "in-use")
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned_folders() -> None:
    """Remove the folders whose lock is free, which were left by a process that was killed together with its child."""
    for marker in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/in-use"):
        with contextlib.suppress(OSError), marker.open() as claim:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(marker.parent)


def _die_with_parent(folder: Path) -> None:
    os.read(0, 1)  # This returns when the parent's end of the pipe closes, however the parent ended.
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _child_main(folder: Path) -> None:
    # Imports and rows make many objects and little garbage.
    gc.set_threshold(100_000)
    threading.Thread(target=_die_with_parent, args=(folder,), daemon=True).start()
    try:
        outcome = pickle.loads((folder / "work").read_bytes())()
    except SeedrankError as error:
        outcome = error
    with (folder / "outcome").open("wb") as file:
        pickle.dump(outcome, file, protocol=5)
    # The parent removes whatever exit hooks would, and is waiting.
    os._exit(0)


if __name__ == "__main__":
    _child_main(Path(sys.argv[1]))
