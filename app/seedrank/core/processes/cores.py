"""Counts the cores that this process may use, and spreads work over them."""

import math
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_WORKER = "seedrank-core"


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Return the number of cores that this process may run on, or fewer under a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = cgroup / "cpu.max"
    quota, period = limit.read_text().split() if limit.exists() else ("max", "")
    return cores if quota == "max" else min(cores, math.ceil(int(quota) / int(period)))


def on_every_core(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Map a function over items in threads, which suits work that is mostly in numpy and so releases the GIL."""
    if threading.current_thread().name.startswith(_WORKER):
        # The cores are taken already, and a pool in each worker would square the threads.
        return list(map(function, items))
    with workers() as threads:
        return list(threads.map(function, items))


def workers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores(), _WORKER)
