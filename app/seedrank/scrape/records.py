"""Describes how the polling of a category or a sheet stands, and what one sync did."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from seedrank.core.text import counted


@dataclass(frozen=True, kw_only=True)
class PollState:
    """The outcome of the latest polls of one source. `failures` counts those that failed in a row."""

    last_attempt_at: datetime | None = None
    last_sync_at: datetime | None = None
    paused_until: datetime | None = None
    failures: int = 0
    last_error: str | None = None

    def is_paused(self, at: datetime) -> bool:
        """Return whether the site has asked for no requests at this moment."""
        return bool(self.paused_until and self.paused_until > at)

    def was_tried_within(self, seconds: float, at: datetime) -> bool:
        return bool(self.last_attempt_at and self.last_attempt_at > at - timedelta(seconds=seconds))


@dataclass
class Tally:
    """The numbers of races and of seeds that a sync dealt with."""

    added: int = 0
    changed: int = 0
    withdrawn: int = 0
    unreadable: int = 0
    seeds_read: int = 0
    seeds_failed: int = 0

    def __bool__(self) -> bool:
        return self != Tally()

    def in_words(self) -> str:
        counts = {
            counted(self.added, "new race"): self.added,
            f"{self.changed} changed": self.changed,
            f"{self.withdrawn} withdrawn": self.withdrawn,
            f"{self.unreadable} unreadable and skipped": self.unreadable,
            f"{counted(self.seeds_read, 'seed')} read": self.seeds_read,
            f"{counted(self.seeds_failed, 'seed')} to try again": self.seeds_failed,
        }
        return (", ".join(phrase for phrase, count in counts.items() if count) or "Nothing new") + "."
