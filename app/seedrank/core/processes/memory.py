"""Keeps a long-lived process's memory flat."""

import ctypes

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Have glibc keep one heap for all threads. Each would otherwise keep one as large as its largest job needed."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
